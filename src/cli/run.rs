//! `mr run`, and the summary with which a job ends.

use serde_json::json;

use super::Cli;
use super::console::GOOD;
use super::console::STRONG;
use super::staging_lesson::lesson;
use crate::base::counters::{Counters, FRAMEWORK, names};
use crate::base::error::Result;
use crate::base::text::show_path;
use crate::base::units;
use crate::base::units::{count, grouped};
use crate::engine::Program;
use crate::engine::history::JobRecord;
use crate::engine::stage::{StagingReport, stage};
use crate::engine::{LoadedChain, run_chain};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;

/// The framework's counters that the summary shows.
const HEADLINE: [&str; 4] = [
    names::MAP_INPUT,
    names::MAP_OUTPUT,
    names::REDUCE_GROUPS,
    names::REDUCE_OUTPUT,
];

/// Counters as aligned lines under their groups.
pub fn counter_lines(counters: &Counters, all: bool) -> Vec<String> {
    let is_shown = |group: &str, name: &str| {
        all || Counters::is_users(group) || group == FRAMEWORK && HEADLINE.contains(&name)
    };
    let (mut lines, mut last_group) = (Vec::new(), if all { "" } else { FRAMEWORK });
    for (group, name, value) in counters
        .iter()
        .filter(|(group, name, _)| is_shown(group, name))
    {
        if std::mem::replace(&mut last_group, group) != group {
            lines.push(format!("  {group}"));
        }
        let indent = if all || group != FRAMEWORK { "  " } else { "" };
        lines.push(format!(
            "  {:<32} {:>15}",
            format!("{indent}{name}"),
            grouped(value)
        ));
    }
    lines
}

impl Cli<'_> {
    pub(super) fn run(&self, job: Vec<String>) -> Result<u8> {
        self.run_in(job, Namespace::local()?, Config::new())
    }

    pub(super) fn run_in(
        &self,
        job: Vec<String>,
        namespace: Namespace,
        config: Config,
    ) -> Result<u8> {
        if self.print_job_help(&job)? {
            return Ok(0);
        }
        let loaded = self.define_in(job, namespace, config, &self.session.reporter)?;
        Ok(self.conclude(&self.stage_and_run(&loaded)?))
    }

    pub(super) fn stage_and_run(&self, loaded: &LoadedChain) -> Result<Vec<JobRecord>> {
        self.catch_signals()?;
        let (staged, report) = stage(&self.session, self.session.step(loaded, 0)?, None)?;
        self.tell_staging(&report);
        run_chain(&self.session, staged, |report| self.tell_staging(report))
    }

    /// Under `--verbose`, tells each step of a job's staging.
    pub(super) fn tell_staging(&self, report: &StagingReport) {
        if !self.options.verbose {
            return;
        }
        for (index, step) in lesson(report).iter().enumerate() {
            let (label, text) = step.label_and_text(index + 1);
            self.console.err_labelled(STRONG, &label, text);
        }
    }

    /// Lists the jobs if none is named, or shows one job's usage if that is asked for.
    pub(super) fn print_job_help(&self, job: &[String]) -> Result<bool> {
        let programs = self.session.programs;
        match job {
            [] if self.options.json => {
                let jobs: Vec<_> = programs
                    .iter()
                    .map(|job| json!({ "name": job.name, "usage": job.usage, "about": job.about }))
                    .collect();
                self.console.document(json!({ "jobs": jobs }));
            }
            [] => {
                programs
                    .iter()
                    .for_each(|job| self.console.out(format!("{:<22} {}", job.name, job.about)));
                self.console
                    .out("\nmr run JOB --help shows a job's arguments.");
            }
            [name, rest @ ..]
                if rest.iter().any(|word| word == "--help")
                    || matches!(rest, [only] if ["-h", "-help", "-info"].contains(&&**only)) =>
            {
                let Program {
                    name,
                    usage,
                    about,
                    help,
                    ..
                } = Program::find(programs, name)?;
                if self.options.json {
                    self.console.document(
                        json!({ "name": name, "usage": usage, "about": about, "help": help }),
                    );
                    return Ok(true);
                }
                self.console.out(format!(
                    "{about}\n\nUsage: mr run {name} [GENERIC OPTIONS] {usage}\n{help}"
                ));
                self.console
                    .out("Generic options: -D NAME=VALUE, -conf FILE, -files LIST, -archives LIST, -libjars LIST");
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reports on a chain's jobs, and returns the exit code.
    pub(super) fn conclude(&self, records: &[JobRecord]) -> u8 {
        let Some(last) = records.last() else { return 0 };
        if self.options.json {
            let mut document = job_document(last);
            document["printed"] = json!(self.console.take_printed());
            document["earlier_jobs"] = records[..records.len() - 1]
                .iter()
                .map(job_document)
                .collect();
            self.console.document(document);
        }
        for record in records.iter().filter(|_| !self.options.quiet) {
            if record.error.is_none() {
                self.summarise(record, record.id == last.id);
            }
        }
        last.error
            .as_ref()
            .map_or(0, |error| self.console.explain(error))
    }

    fn summarise(&self, record: &JobRecord, is_last: bool) {
        let counters = &record.statistics.counters;
        let tasks = format!(
            "{}, {}",
            count(record.maps as u64, "map"),
            count(record.reducers as u64, "reducer")
        );
        let written = units::size(counters.get(names::OUTPUT_GROUP, "Bytes Written") as u64);
        let place = if is_last {
            show_path(&record.output)
        } else {
            "the next job".to_owned()
        };
        let time = units::duration(record.seconds().unwrap_or_default());
        // A jar's output and reducers are its own business.
        let facts = if record.output.as_os_str().is_empty() {
            String::new()
        } else {
            format!(", {tasks}, {written} to {place}")
        };
        self.console
            .err_labelled(GOOD, "done: ", format!("{} in {time}{facts}", record.id));
        counter_lines(counters, self.options.verbose)
            .iter()
            .for_each(|line| self.console.err(line));
    }
}

pub fn job_document(record: &JobRecord) -> serde_json::Value {
    let mut document = json!({
        "job": record.id,
        "name": record.name,
        "state": record.state,
        "maps": record.maps,
        "reducers": record.reducers,
        "output": record.output.to_string_lossy(),
        "seconds": record.seconds(),
        "counters": record.statistics.counters,
        "warnings": record.warnings,
        "kept_files": record.kept_files,
        "cluster": record.cluster,
    });
    if let Some(error) = &record.error {
        document["error"] = json!(error);
    }
    document
}
