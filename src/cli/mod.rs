//! The command line. Only this module prints or exits.

mod args;
mod cat;
mod check;
mod console;
mod hadoop;
mod job;
mod progress;
mod replay;
mod run;
mod splits;
mod stage;
mod staging_lesson;
mod submit;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::engine::history::Home;
use crate::engine::{Invocation, LoadedChain, Program, Session};
use crate::hadoop::config::{Config, Secrets, keys};
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::Model;
use args::{Options, Verb};
use console::{Console, DataOut};

/// Runs the process's command line, with `programs` as the jobs that it can name.
pub fn main(programs: impl IntoIterator<Item = Program>) -> ExitCode {
    main_with(programs, std::env::args_os())
}

/// Like [`main`], for a command line of your own. Its first word is the program's name.
pub fn main_with(
    programs: impl IntoIterator<Item = Program>,
    words: impl IntoIterator<Item: Into<OsString>>,
) -> ExitCode {
    let programs: Vec<_> = programs.into_iter().collect();
    let texts: Vec<String> = words
        .into_iter()
        .map(|word| crate::base::os_text::to_text(word.into()))
        .collect();
    let words: Vec<OsString> = texts.iter().map(OsString::from).collect();
    let typed = texts.first().map_or("mr", String::as_str);
    let base = typed.rsplit('/').next().unwrap_or(typed);
    let stands_in = crate::tools::fs_shell::NAMES.contains(&base);
    let name = crate::base::shell_quote::shell_words([if stands_in || base == "mr" {
        "mr"
    } else {
        typed
    }]);
    let console = Arc::new(Console::new(Secrets::of_words(&texts)));
    let listener = Arc::clone(&console);
    let reporter = Reporter::new(move |event| listener.show(event));
    let cancel = Cancel::default();
    let outcome = crate::base::parallel::guarded(|| {
        let (options, verb) = match stands_in {
            true => (Options::default(), None),
            false => match args::parse(&words, &console)? {
                Some((options, verb)) => (options, Some(verb)),
                None => return Ok(0),
            },
        };
        let resources = Resources::new(options.threads, options.memory);
        let (home, scratch) = (Home::locate(), options.scratch.clone());
        let session = Session {
            name: name.clone(),
            programs: &programs,
            home,
            reporter,
            cancel: cancel.clone(),
            resources,
            scratch,
        };
        let cli = Cli {
            session,
            options,
            console: &console,
        };
        verb.map_or_else(|| cli.stand_in(&texts[1..]), |verb| cli.dispatch(verb))
    });
    let code = outcome
        .and_then(|code| console.check_written().map(|()| code))
        .unwrap_or_else(|error| console.fail(&error));
    ExitCode::from(
        cancel
            .signal()
            .filter(|_| code != 0)
            .map_or(code, |signal| 128 + signal as u8),
    )
}

/// What every verb works with.
struct Cli<'a> {
    session: Session<'a>,
    options: Options,
    console: &'a Console,
}

impl Cli<'_> {
    /// Returns the exit code.
    fn dispatch(&self, verb: Verb) -> Result<u8> {
        let prints_bytes = matches!(
            verb,
            Verb::Fs { .. }
                | Verb::Cat { .. }
                | Verb::HadoopHome { .. }
                | Verb::Completions { .. }
                | Verb::Man { .. }
        );
        if self.options.json && prints_bytes {
            return Err(Error::usage("this command has no JSON form").advise("leave --json out"));
        }
        match verb {
            Verb::Run { job } => self.run(job),
            Verb::Stage { job } => self.stage(job),
            Verb::Splits(args) => self.splits(&args),
            Verb::Job { action } => self.job(action),
            Verb::Check(args) => self.check(args),
            Verb::Replay(args) => self.replay(&args),
            Verb::Trace(args) => self.trace(&args),
            Verb::Submit(args) => self.submit(&args),
            Verb::Serve { role, step, words } => self.serve(&role, step, &words),
            Verb::Jar { job } => self.jar(&job),
            Verb::Streaming { job } => {
                self.run_in_hdfs([vec![crate::runtime::streaming::NAME.to_owned()], job].concat())
            }
            Verb::Fs { job } => self.fs(&job, None),
            Verb::HadoopHome { folder } => self.hadoop_home(&folder),
            Verb::Completions { shell } => {
                DataOut::with(|out| out.write(&args::completions(shell, &self.session.name)))
                    .map(|()| 0)
            }
            Verb::Man { folder } => args::write_man_pages(&folder).map(|()| 0),
            Verb::Cat { paths } => self.cat(&paths),
        }
    }

    /// Turns signals into a request to stop, so that the job can clean up. A second one ends the process at once.
    fn catch_signals(&self) -> Result<()> {
        let (signal, repeated) = (
            self.session.cancel.signal_flag(),
            Arc::new(AtomicBool::new(false)),
        );
        let register = |number: i32| {
            signal_hook::flag::register_conditional_shutdown(
                number,
                128 + number,
                Arc::clone(&repeated),
            )?;
            signal_hook::flag::register(number, Arc::clone(&repeated))?;
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)
        };
        // With a handler for the file size limit, a write past it fails instead of killing the process.
        signal_hook::flag::register_usize(SIGXFSZ, Arc::<AtomicUsize>::default(), 0)
            .and_then(|_| {
                [SIGINT, SIGTERM, SIGHUP]
                    .into_iter()
                    .filter(|n| *n != SIGHUP || !crate::base::sys::is_ignored(*n))
                    .try_for_each(|n| register(n).map(drop))
            })
            .map_err(|error| Error::new(Cause::Io, format!("cannot catch signals: {error}")))
    }

    fn model(&self) -> Model {
        let Options {
            cluster,
            maps,
            block_size,
            ..
        } = self.options;
        Model {
            cluster,
            maps,
            block_size,
            obeys_hint: false,
        }
    }

    /// Applies the options of ours that stand for settings.
    fn apply_options(&self, config: &mut Config) {
        if let Some(reducers) = self.options.reducers {
            config.set_from(keys::REDUCES, reducers, "--reducers");
        }
    }

    fn define_in(
        &self,
        words: Vec<String>,
        namespace: Namespace,
        config: Config,
        reporter: &Reporter,
    ) -> Result<LoadedChain> {
        let Options {
            isolate,
            overwrite,
            no_sync,
            ..
        } = self.options;
        let invocation = Invocation {
            isolate,
            overwrite,
            no_sync,
            ..Invocation::new(words, namespace, self.model())
        };
        let loaded = LoadedChain::new(
            self.session.programs,
            invocation,
            config,
            |config| self.apply_options(config),
            reporter,
        )?;
        self.console.keep_secret(&loaded.secrets);
        Ok(loaded)
    }

    /// The job that these words name, on real files.
    fn define(&self, words: Vec<String>) -> Result<LoadedChain> {
        self.define_in(
            words,
            Namespace::local()?,
            Config::new(),
            &self.session.reporter,
        )
    }
}
