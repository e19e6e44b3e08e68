//! `mr stage` and `mr job start`: submission without the run, and the run without the submission.

use serde_json::json;

use super::Cli;
use super::console::STRONG;
use super::run::job_document;
use super::staging_lesson::lesson;
use crate::base::error::Result;
use crate::base::text::show_path;
use crate::engine::LoadedChain;
use crate::engine::history::State;
use crate::engine::run_chain;
use crate::engine::stage::{StagedJob, check_admission, stage};

impl Cli<'_> {
    pub(super) fn stage(&self, job: Vec<String>) -> Result<u8> {
        if self.print_job_help(&job)? {
            return Ok(0);
        }
        let loaded = self.define(job)?;
        self.catch_signals()?;
        let step = self.session.step(&loaded, 0)?;
        check_admission(step.config())?;
        let (staged, report) = stage(&self.session, step, None)?;
        let record = staged.keep()?;
        self.tell_staging(&report);
        let folder = &report.folder;
        let steps = lesson(&report);
        if self.options.json {
            let mut document = job_document(&record);
            document["folder"] = json!(folder.to_string_lossy());
            document["steps"] = json!(steps);
            self.console.document(document);
            return Ok(0);
        }
        if !self.options.quiet && !self.options.verbose {
            for (index, step) in steps.iter().enumerate() {
                let (label, text) = step.label_and_text(index + 1);
                self.console.out_labelled(STRONG, &label, text);
            }
        }
        self.console.out(format!(
            "\n{} is staged in {}\nStart it with: mr job start {0}",
            record.id,
            show_path(folder)
        ));
        Ok(0)
    }

    /// Runs a staged job, once. Like a tracker, it answers a second start with the job's state.
    pub(super) fn start(&self, id: Option<&str>) -> Result<u8> {
        let home = &self.session.home;
        let mut folder = home
            .find(id, |record| record.state == State::Staged)
            .or_else(|_| home.find(id, |_| true))?;
        let (before, claimed) = (folder.record()?, folder.claim());
        let record = folder.record()?;
        if !claimed || record.state != State::Staged {
            let record = if claimed && before.state != State::Staged {
                before
            } else {
                record
            };
            if self.options.json {
                self.console.document(job_document(&record));
            } else {
                self.console.out(format!(
                    "{} was started before; its state is {}",
                    record.id,
                    record.state.name()
                ));
            }
            return Ok(u8::from(matches!(
                record.state,
                State::Failed | State::Killed
            )));
        }
        let mut loaded =
            LoadedChain::restore(self.session.programs, &folder.path, &self.session.reporter)?;
        loaded.invocation.overwrite |= self.options.overwrite;
        loaded.invocation.no_sync |= self.options.no_sync;
        loaded.invocation.isolate |= self.options.isolate;
        self.console.keep_secret(&loaded.secrets);
        self.catch_signals()?;
        let step = self.session.step(&loaded, loaded.invocation.step)?;
        let staged = StagedJob::restore(step, folder, record)?;
        let records = run_chain(&self.session, staged, |report| self.tell_staging(report))?;
        Ok(self.conclude(&records))
    }
}
