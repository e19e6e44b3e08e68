//! Would a value that the driver set too late have changed the result?
//!
//! `WatchedSettings.java` finds such values. Here the tasks get them after all.

use super::variation::whole_job;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::config::{Config, Secrets};
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::study::{MissedSetting, vary};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::lab::Lab;

/// Each setting costs a run of the job to find out whether it matters.
const MAX_TRIED_ALONE: usize = 8;

/// The starts of settings that shape the job itself, which a single task cannot be given.
const STRUCTURAL: &str = "mapreduce.job. mapreduce.map. mapreduce.reduce. mapreduce.task. \
    mapreduce.framework. mapreduce.input.fileinputformat. mapreduce.output.fileoutputformat. \
    mapred. fs. io. dfs. yarn. hadoop.";

const OUTPUT_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
const OUTPUT_FORMATS: [&str; 2] = [
    "mapreduce.job.outputformat.class",
    "mapred.output.format.class",
];
/// A study runs no output format, and `OutputLines.java` takes the separator from here.
const STUDY_SEPARATOR: &str = "mr.study.separator";

pub fn run(lab: &Lab, _baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    let late = candidates(study);
    if late.is_empty() {
        return Ok(None);
    }
    let (Some(usual), Some(intended)) = (run_with(lab, &[])?, run_with(lab, &late)?) else {
        return Ok(None);
    };
    let Some(difference) = usual.real_difference(&intended) else {
        return Ok(None);
    };
    let evidence = difference.evidence("as it is", "if set in time");
    Ok(Some(blame(&needed(lab, late, &intended)?, evidence)))
}

/// The finding for a job that fails, if it works with the late values.
pub fn cure(lab: &Lab, study: &JavaStudy) -> Result<Option<Finding>> {
    let late = candidates(study);
    if late.is_empty() {
        return Ok(None);
    }
    let Some(intended) = run_with(lab, &late)? else {
        return Ok(None);
    };
    let note = "the job works if that is set in time, and fails as it is".to_owned();
    Ok(Some(blame(&needed(lab, late, &intended)?, vec![note])))
}

fn candidates(study: &JavaStudy) -> Vec<&MissedSetting> {
    let can_be_tried = |setting: &&MissedSetting| {
        let mut starts = STRUCTURAL.split(' ');
        !setting.value.is_empty() && !starts.any(|start| setting.name.starts_with(start))
    };
    study
        .missed_settings()
        .iter()
        .filter(can_be_tried)
        .collect()
}

fn run_with(lab: &Lab, settings: &[&MissedSetting]) -> Result<Option<Lines>> {
    let mut conditions = lab.conditions();
    for setting in settings {
        vary(&mut conditions.context, &setting.name, &setting.value);
        if setting.name == OUTPUT_SEPARATOR && writes_text(&lab.run.job.config) {
            vary(&mut conditions.context, STUDY_SEPARATOR, &setting.value);
        }
    }
    whole_job(lab, &conditions)
}

fn writes_text(config: &Config) -> bool {
    let mut formats = OUTPUT_FORMATS.iter().filter_map(|name| config.entry(name));
    formats.all(|format| format.value.ends_with(".TextOutputFormat"))
}

/// Leaves out the settings without which the job still gives the intended result.
fn needed<'a>(
    lab: &Lab,
    mut settings: Vec<&'a MissedSetting>,
    intended: &Lines,
) -> Result<Vec<&'a MissedSetting>> {
    for index in (0..settings.len().min(MAX_TRIED_ALONE)).rev() {
        let mut others = settings.clone();
        others.remove(index);
        if !others.is_empty()
            && run_with(lab, &others)?.is_some_and(|result| result.is_same_as(intended))
        {
            settings = others;
        }
    }
    Ok(settings)
}

/// The job never had these values, so they are not among the secrets that the console masks.
fn blame(settings: &[&MissedSetting], results: Vec<String>) -> Finding {
    let mut config = Config::new();
    let mut names = Vec::new();
    let mut evidence = Vec::new();
    for setting in settings {
        config.set_from(&setting.name, &setting.value, &setting.place);
        names.push(show(&setting.name));
        evidence.push(show(format!(
            "{} is set in {}",
            setting.name, setting.place
        )));
    }
    let secrets = Secrets::default().with_settings(&config);
    evidence.extend(results.iter().map(|line| secrets.mask(line)));
    let summary = format!(
        "the driver sets {} after the job has copied its configuration",
        names.join(", ")
    );
    Finding::new(Rule::LateSetting, summary).with(evidence)
}
