//! `mr stage` and `mr job start`: submission without the run, and the run without the submission.

use serde_json::json;

use super::Cli;
use super::console::{Console, STRONG};
use super::run::job_document;
use crate::engine::Defined;
use crate::error::{Result, show_path};
use crate::history::State;

impl Cli<'_> {
    pub(super) fn stage(&self, job: Vec<String>) -> Result<u8> {
        if self.print_job_help(&job)? {
            return Ok(0);
        }
        let defined = self.define(job)?;
        self.catch_signals()?;
        defined.prepare(0, 1, &self.session.events)?.check_admission()?;
        let staged = self.session.stage(&defined, 0, None)?;
        let (folder, record) = (staged.folder.path.clone(), staged.keep()?);
        let steps = self.console.take_steps();
        if self.options.json {
            let mut document = job_document(&record);
            document["folder"] = json!(folder.to_string_lossy());
            document["steps"] = steps.iter().map(|(title, lines)| json!({ "title": title, "lines": lines })).collect();
            self.console.document(document);
            return Ok(0);
        }
        for (index, (title, lines)) in steps.iter().enumerate().filter(|_| !self.options.quiet && !self.options.verbose)
        {
            let (label, text) = Console::step_lines(index + 1, title, lines);
            self.console.out_labelled(STRONG, &label, text);
        }
        self.console.out(format!(
            "\n{} is staged in {}\nStart it with: mr job start {0}",
            record.id,
            show_path(&folder)
        ));
        Ok(0)
    }

    /// Runs a staged job, once. Like a tracker, it answers a second start with the job's state.
    pub(super) fn start(&self, id: Option<&str>) -> Result<u8> {
        let home = &self.session.home;
        let mut folder = home.find(id, |record| record.state == State::Staged).or_else(|_| home.find(id, |_| true))?;
        let (before, claimed) = (folder.record()?, folder.claim());
        let record = folder.record()?;
        if !claimed || record.state != State::Staged {
            let record = if claimed && before.state != State::Staged { before } else { record };
            if self.options.json {
                self.console.document(job_document(&record));
            } else {
                self.console.out(format!("{} was started before; its state is {}", record.id, record.state.name()));
            }
            return Ok(u8::from(matches!(record.state, State::Failed | State::Killed)));
        }
        let mut defined = Defined::restore(self.session.programs, &folder.path, &self.session.events)?;
        defined.request.overwrite |= self.options.overwrite;
        defined.request.no_sync |= self.options.no_sync;
        defined.request.isolate |= self.options.isolate;
        self.console.keep_secret(&defined.secrets);
        self.catch_signals()?;
        Ok(self.conclude(&self.session.run(self.session.restore(&defined, folder, record)?)?))
    }
}
