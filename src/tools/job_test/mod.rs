//! Runs a Rust job inside a user's test: records in, records and counters out.

mod input;
mod output;
mod running;

pub use output::{TestFinding, TestOutput};

use std::env;

use tempfile::TempDir;

use crate::base::cancel::Cancel;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::base::parallel::guarded;
use crate::engine::history::Home;
use crate::engine::{Invocation, LoadedChain, Program, Session};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::Model;
use crate::runtime::rust::Datum;
use crate::tools::check::{DEFAULT_SAMPLE, check};
use input::TestInput;

/// A job with input that a test gives it. It prints nothing, and leaves no file and no history.
///
/// ```
/// let wordcount = mr::examples().into_iter().find(|job| job.name() == "wordcount").unwrap();
/// let test = mr::JobTest::new(wordcount, ["in", "out"]).lines("in", ["to be or", "not to be"]);
/// assert_eq!(test.run()?.lines(), ["be\t2", "not\t1", "or\t1", "to\t2"]);
/// assert!(!test.check()?.iter().any(|finding| finding.is_fault));
/// # Ok::<(), mr::Error>(())
/// ```
#[must_use]
pub struct JobTest {
    program: Program,
    arguments: Vec<String>,
    inputs: Vec<TestInput>,
}

impl JobTest {
    /// `arguments` follow the job's name, as on a command line. They may start with `-D` options.
    pub fn new(program: Program, arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            program,
            arguments: arguments.into_iter().map(Into::into).collect(),
            inputs: Vec::new(),
        }
    }

    /// Adds a file of lines, which gets one map. `name` is an input of the job, or lies in one.
    pub fn lines(mut self, name: &str, lines: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        self.inputs.push(TestInput::of_lines(name, lines));
        self
    }

    /// Like [`Self::lines`], for a job that reads records of another format.
    pub fn records<'a, K: Datum, V: Datum>(
        mut self,
        name: &str,
        records: impl IntoIterator<Item = (K::Ref<'a>, V::Ref<'a>)>,
    ) -> Self {
        self.inputs
            .push(TestInput::of_records::<K, V>(name, records));
        self
    }

    /// Runs the job, or each job of its chain, with the same tasks as `mr run`.
    pub fn run(&self) -> Result<TestOutput> {
        self.with_job(|session, loaded| running::run_chain(session, loaded, &self.inputs))
    }

    /// Returns what `mr check` finds. Every input must be made of [`Self::lines`].
    pub fn check(&self) -> Result<Vec<TestFinding>> {
        self.with_job(|session, loaded| {
            // The experiments cut real files.
            for input in &self.inputs {
                input.save(&loaded.invocation.namespace.working_folder)?;
            }
            let report = check(session, loaded, &session.reporter, DEFAULT_SAMPLE)?;
            Ok(report.findings.into_iter().map(TestFinding::of).collect())
        })
    }

    /// Loads the job, with a temporary folder as its home and as the place of its inputs.
    fn with_job<T>(&self, work: impl FnOnce(&Session, &LoadedChain) -> Result<T>) -> Result<T> {
        for input in &self.inputs {
            input.check_name()?;
        }
        let folder = TempDir::with_prefix("mr-").at("create a folder in", env::temp_dir())?;
        let session = Session {
            name: "mr".to_owned(),
            programs: std::slice::from_ref(&self.program),
            home: Home::at(folder.path().join("home")),
            reporter: Reporter::muted(),
            cancel: Cancel::default(),
            resources: Resources::new(None, None),
            scratch: None,
        };
        let mut words = vec![self.program.name.to_owned()];
        words.extend_from_slice(&self.arguments);
        let mut invocation = Invocation::new(words, Namespace::local()?, Model::default());
        invocation.isolate = true;
        let mut loaded = LoadedChain::new(
            session.programs,
            invocation,
            Config::new(),
            |_| {},
            &session.reporter,
        )?;
        // Only now, because the files that the options ship are real ones.
        let input_folder = folder.path().join("input");
        std::fs::create_dir(&input_folder).at("create", &input_folder)?;
        loaded.invocation.namespace.working_folder = input_folder;
        guarded(|| work(&session, &loaded))
    }
}
