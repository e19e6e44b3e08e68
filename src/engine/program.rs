//! The jobs that a command line can name.

use std::sync::Arc;

use super::chain::Chain;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::parallel::guarded;
use crate::base::text::{nearest, show};
use crate::base::way_in;
use crate::hadoop::config::{self, Config};

/// Describes a program's jobs, given its arguments.
type Definition = dyn Fn(&mut Arguments) -> Result<Chain> + Send + Sync;

/// A job that the command line can name.
#[derive(Clone)]
pub struct Program {
    pub(crate) name: &'static str,
    pub(crate) usage: &'static str,
    pub(crate) about: &'static str,
    pub(crate) help: &'static str,
    /// Whether its arguments replace the inputs that a setting names. Most programs add to them.
    pub(super) replaces_input_setting: bool,
    define: Arc<Definition>,
}

impl Program {
    /// `usage` shows the job's own arguments, such as `IN OUT`. `define` must only describe the
    /// work, since every verb calls it, and `mr replay` calls it again later.
    pub fn new(
        name: &'static str,
        usage: &'static str,
        about: &'static str,
        define: impl Fn(&mut Arguments) -> Result<Chain> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            usage,
            about,
            help: "",
            replaces_input_setting: false,
            define: Arc::new(define),
        }
    }

    /// Adds text for `mr run JOB --help`, such as a list of the job's options.
    #[must_use]
    pub fn with_help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// The name by which the command line knows it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn replacing_input_setting(self) -> Self {
        Self {
            replaces_input_setting: true,
            ..self
        }
    }

    pub(crate) fn find<'a>(programs: &'a [Self], name: &str) -> Result<&'a Self> {
        if let Some(program) = programs.iter().find(|program| program.name == name) {
            return Ok(program);
        }
        if name.ends_with(".jar") || name.ends_with(".java") {
            let message = format!(
                "this command does not take a Java job, such as {}",
                show(name)
            );
            return Err(Error::usage(message)
                .advise("mr run and mr jar run it here, and mr submit sends a jar to a cluster"));
        }
        let names: Vec<&str> = programs.iter().map(|program| program.name).collect();
        let advice = if name.ends_with(".class") {
            "give its .java file, or a jar that holds it".to_owned()
        } else if let Some(meant) = nearest(name, names.iter().copied()) {
            format!("did you mean {meant}?")
        } else {
            format!("the jobs are {}", names.join(", "))
        };
        Err(Error::usage(format!("there is no job named {}", show(name))).advise(advice))
    }

    /// Has the program describe its jobs. It may change the settings in `arguments`.
    pub(super) fn describe(&self, arguments: &mut Arguments) -> Result<Chain> {
        if let Some(late) = arguments
            .words
            .iter()
            .find(|word| config::is_generic_option(word))
        {
            return Err(config::late_generic_option(late));
        }
        guarded(|| (self.define)(arguments)).map_err(|error| {
            if error.cause() != Cause::Usage {
                return error;
            }
            error.advise(format!(
                "usage: {} {} [GENERIC OPTIONS] {}",
                way_in::command("run"),
                self.name,
                self.usage
            ))
        })
    }
}

/// What follows a job's generic options, and the settings that those options made.
pub struct Arguments {
    /// The job's own arguments.
    pub words: Vec<String>,
    /// The settings, which the job may read and change.
    pub config: Config,
    pub(crate) reporter: Reporter,
}

impl Arguments {
    /// The arguments, if there are exactly `N`.
    pub fn exactly<const N: usize>(&self) -> Result<[String; N]> {
        self.words
            .clone()
            .try_into()
            .map_err(|_| self.wrong_count(&N.to_string()))
    }

    /// Reads `IN... OUT`: one or more inputs, and then the output.
    pub fn inputs_and_output(&self) -> Result<(Vec<String>, String)> {
        let [inputs @ .., output] = &self.words[..] else {
            return Err(self.wrong_count("at least 2"));
        };
        if inputs.is_empty() {
            return Err(self.wrong_count("at least 2"));
        }
        if let Some(option) = self.words.iter().find(|word| word.starts_with('-')) {
            return Err(Error::usage(format!(
                "{} is not an option of mr or of this job",
                show(option)
            )));
        }
        Ok((inputs.to_vec(), output.clone()))
    }

    /// The error for a wrong number of arguments.
    pub fn wrong_count(&self, wanted: &str) -> Error {
        Error::usage(format!(
            "this job takes {wanted} arguments, but got {}",
            self.words.len()
        ))
    }
}
