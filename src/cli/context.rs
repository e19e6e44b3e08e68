//! What every verb works with: the session, the shared options and the console.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

use super::console::Console;
use super::options::SharedOptions;
use super::script::ScriptContext;
use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::sys;
use crate::engine::{Invocation, LoadedChain, Session};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::storage::{Namespace, ScratchLayer};
use crate::mapreduce::split::Model;
use crate::tools::check::driver::JobChecker;

/// A process that a signal ends exits with this plus the signal's number.
pub const SIGNAL_EXIT_BASE: u8 = 128;

/// The context that every verb takes.
pub struct Cli<'a> {
    pub session: Session<'a>,
    pub options: SharedOptions,
    pub console: &'a Console,
    /// Set if this process was started under `mr run script` or `mr check script`.
    pub script: Option<&'a ScriptContext>,
}

impl Cli<'_> {
    /// Turns signals into a request to stop, so that the job can clean up.
    pub fn catch_signals(&self) -> Result<()> {
        register_handlers(&self.session.cancel)
            .map_err(|error| Error::new(Cause::Io, format!("cannot catch signals: {error}")))
    }

    /// What checks each job before it runs, if a checked script has started this process.
    pub fn checker(&self) -> Option<&JobChecker> {
        self.script?.checker.as_ref()
    }

    /// How the options ask for the input to be split.
    pub fn model(&self) -> Model {
        Model {
            cluster: self.options.cluster,
            maps: self.options.maps,
            block_size: self.options.block_size,
            obeys_hint: false,
        }
    }

    /// This machine's own files, with `hdfs:` addresses leading into the private HDFS.
    pub fn namespace(&self) -> Result<Namespace> {
        Ok(Namespace {
            hdfs_root: Some(self.session.home.hdfs()),
            layer: ScratchLayer::from_environment()?,
            ..Namespace::local()?
        })
    }

    /// These words with the options that a job keeps.
    pub fn invocation(&self, words: Vec<String>, namespace: Namespace) -> Invocation {
        // The version of classes that `mr` compiles itself is no fault of the user's.
        let is_source = words.first().is_some_and(|word| word.ends_with(".java"));
        Invocation {
            cluster_java: if is_source {
                None
            } else {
                self.options.cluster_java
            },
            isolate: self.options.isolate,
            overwrite: self.options.overwrite,
            no_sync: self.options.no_sync,
            driver: self.script.map(|script| script.driver.clone()),
            ..Invocation::new(words, namespace, self.model())
        }
    }

    /// The job that these words name, with its paths in `namespace` and `config` as its base.
    pub fn define_in(
        &self,
        words: Vec<String>,
        namespace: Namespace,
        config: Config,
        reporter: &Reporter,
    ) -> Result<LoadedChain> {
        let invocation = self.invocation(words, namespace);
        let apply_options = |config: &mut Config| {
            if let Some(reducers) = self.options.reducers {
                config.set_from(keys::REDUCES, reducers, "--reducers");
            }
        };
        let programs = self.session.programs;
        let loaded = LoadedChain::new(programs, invocation, config, apply_options, reporter)?;
        self.console.keep_secret(&loaded.secrets);
        Ok(loaded)
    }

    /// Prints the document under `--json`, and the text otherwise.
    pub fn answer(&self, document: Value, text: String) {
        if self.options.json {
            self.console.document(document);
        } else {
            self.console.out(text);
        }
    }
}

/// The first signal sets `cancel`. A second one ends the process at once.
fn register_handlers(cancel: &Cancel) -> io::Result<()> {
    // With a handler for the file size limit, a write past it fails and does not kill the process.
    flag::register_usize(SIGXFSZ, Arc::<AtomicUsize>::default(), 0)?;
    let was_signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Under `nohup`, a hangup must stay ignored.
        if signal == SIGHUP && sys::is_ignored(signal) {
            continue;
        }
        let exit_code = i32::from(SIGNAL_EXIT_BASE) + signal;
        flag::register_conditional_shutdown(signal, exit_code, Arc::clone(&was_signalled))?;
        flag::register(signal, Arc::clone(&was_signalled))?;
        flag::register_usize(signal, cancel.signal_flag(), signal as usize)?;
    }
    Ok(())
}
