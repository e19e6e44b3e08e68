//! Does a task survive a second attempt, if its first has left files outside its own folder?

use std::path::Path;
use std::slice;

use bstr::ByteSlice;

use super::file_notices::{by_whom, file_name, of_kind};
use super::file_systems::may_mean_local_disk;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::id::{Phase, TaskId};
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::mapreduce::task::Notice;
use crate::runtime::jvm::study::{JavaStudy, SideTexts};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Conditions, Lab, job_outcome};

/// A job with a side file for each task needs only a few of them tried.
const MAX_TASKS_OF_A_PHASE: usize = 3;
const MAX_SHOWN_FILES: usize = 3;

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    let mut tried: Vec<TaskId> = Vec::new();
    for notice in of_kind(baseline, "side-file") {
        let task = notice.task;
        let of_phase = tried.iter().filter(|other| other.phase == task.phase);
        if tried.contains(&task) || of_phase.count() >= MAX_TASKS_OF_A_PHASE {
            continue;
        }
        let retry = Retry {
            lab,
            study,
            baseline,
            notice,
        };
        if retry.may_be_on_node(Path::new(&notice.subject)) {
            continue;
        }
        tried.push(task);
        if let Some(finding) = retry.run()? {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

/// A task that has written a side file, and is to be run twice.
struct Retry<'a> {
    lab: &'a Lab<'a>,
    study: &'a JavaStudy,
    baseline: &'a Baseline,
    notice: &'a Notice,
}

impl Retry<'_> {
    fn run(&self) -> Result<Option<Finding>> {
        let Ok(once) = job_outcome(self.files_after(&[0]))? else {
            return Ok(None);
        };
        let twice = match job_outcome(self.files_after(&[0, 1]))? {
            Ok(files) => files,
            Err(error) => return Ok(Some(self.finding("fails").with(brief(&error)))),
        };
        if twice == once {
            return Ok(None);
        }
        // The files may hold the time or the attempt's name, and then only their size counts.
        let Ok(other) = job_outcome(self.files_after(&[1]))? else {
            return Ok(None);
        };
        let usual = line_count(&once).max(line_count(&other));
        let has_grown = line_count(&twice) > usual + usual / 2;
        if other != once && !has_grown {
            return Ok(None);
        }
        let effect = match has_grown {
            true => "adds to what the first has left",
            false => "changes the result",
        };
        Ok(Some(self.finding(effect).with([
            format!("after one attempt: {}", self.describe(&once)),
            format!("after two: {}", self.describe(&twice)),
        ])))
    }

    /// The side files that these attempts leave, when one runs after the other.
    fn files_after(&self, attempts: &[u32]) -> Result<SideTexts> {
        let mut conditions = self.lab.conditions();
        let phase = self.notice.task.phase;
        let files = self.study.keep_files(&mut conditions.context, phase)?;
        for &attempt in attempts {
            conditions.attempt = attempt;
            self.run_task(&conditions)?;
        }
        let mut texts = files.side_texts()?;
        texts.retain(|file, _| !self.may_be_on_node(file));
        Ok(texts)
    }

    fn run_task(&self, conditions: &Conditions) -> Result<()> {
        let lab = self.lab;
        let task = self.notice.task;
        if task.phase == Phase::Reduce {
            let mut partitions = lab.own_partitions(&self.baseline.records())?;
            partitions.retain(|partition| partition.number == task.number);
            lab.reduce_parts(conditions, &partitions)?;
            return Ok(());
        }
        let mut inputs = lab.sample.inputs.iter();
        if let Some(input) = inputs.find(|input| input.number == task.number) {
            lab.map(conditions, slice::from_ref(input))?;
        }
        Ok(())
    }

    /// What a task leaves on its node's own disk is no part of the job's result.
    fn may_be_on_node(&self, file: &Path) -> bool {
        let output = self.study.output_folder();
        let is_in_output = !output.as_os_str().is_empty() && file.starts_with(output);
        !is_in_output && may_mean_local_disk(self.lab, self.study, self.notice)
    }

    fn finding(&self, effect: &str) -> Finding {
        let summary = format!(
            "{} writes {} outside its attempt's folder, and a second attempt {effect}",
            by_whom(self.lab, self.notice),
            file_name(self.lab, Path::new(&self.notice.subject))
        );
        Finding::new(Rule::UnsafeSideFile, summary)
    }

    fn describe(&self, texts: &SideTexts) -> String {
        let mut files = Vec::new();
        for (file, text) in texts.iter().take(MAX_SHOWN_FILES) {
            let start = text.lines().next().unwrap_or_default();
            let name = file_name(self.lab, file);
            let lines = text.lines().count();
            files.push(format!("{name} (lines: {lines}, first {})", quote(start)));
        }
        files.join(", ")
    }
}

fn line_count(texts: &SideTexts) -> usize {
    texts.values().map(|text| text.lines().count()).sum()
}
