//! Puts a job's staging into words, step by step, for `mr stage` and `--verbose`.

use serde::Serialize;

use crate::base::text::{show, show_path};
use crate::base::units::{self, count};
use crate::engine::stage::{NameSource, StagingReport, split_files};
use crate::hadoop::config::{Shipment, keys};
use crate::mapreduce::split::Api;

/// One step of Hadoop's job submission, with this job's values.
#[derive(Serialize)]
pub struct LessonStep {
    pub title: &'static str,
    pub lines: Vec<String>,
}

impl LessonStep {
    /// The label and the text of step `number`, which counts from 1.
    pub fn label_and_text(&self, number: usize) -> (String, String) {
        let label = format!("{number:>2}. {:<17}", self.title);
        let indent = " ".repeat(label.len());
        (label, self.lines.join(&format!("\n{indent}")))
    }
}

pub fn lesson(report: &StagingReport) -> Vec<LessonStep> {
    let step = |title, lines| LessonStep { title, lines };
    let api = match report.api {
        Api::Old => "old API (mapred)",
        Api::New => "new API (mapreduce)",
    };
    let staging_area = show_path(report.folder.parent().unwrap_or(&report.folder));
    let user = show(&report.user);
    let reducers = count(report.reducers as u64, "reducer");
    vec![
        step(
            "State",
            vec![format!("DEFINE, so it can be submitted. It uses the {api}")],
        ),
        step("Local or tracker", tracker_lines(report)),
        step(
            "Staging area",
            vec![format!("{staging_area} (mode 700, owner {user})")],
        ),
        step(
            "Job id",
            vec![format!(
                "{}, with a new folder of that name (mode 700)",
                report.id
            )],
        ),
        step("Shipped files", shipped_lines(report)),
        step("Jar and name", name_lines(report)),
        step("Working folder", vec![show(&report.working_uri)]),
        step(
            "Submitting host",
            vec![format!("{} as {user}", show(&report.host))],
        ),
        step("Output check", vec![output_line(report)]),
        step("Splits", split_lines(report)),
        step(
            "Map count",
            vec![format!(
                "{} becomes {}; the job has {reducers}",
                keys::MAPS,
                report.maps
            )],
        ),
        step("Queue", vec![queue_line(report)]),
        step(
            "job.xml",
            vec![format!(
                "{}, written last",
                count(report.settings as u64, "setting")
            )],
        ),
    ]
}

fn tracker_lines(report: &StagingReport) -> Vec<String> {
    let runner = if report.plays_cluster {
        "playing a cluster's tracker (--cluster), here on this machine"
    } else {
        "the local runner, which sets the maps hint to 1"
    };
    let mut lines = vec![runner.to_owned()];
    if let Some(cluster) = &report.ignored_cluster {
        lines.push(format!(
            "the settings name a cluster ({}), which is not used",
            show(cluster)
        ));
    }
    lines
}

fn shipped_lines(report: &StagingReport) -> Vec<String> {
    let mut lines = Vec::new();
    for how in [Shipment::File, Shipment::Archive, Shipment::Jar] {
        let word = how.word();
        if report.shipped.iter().all(|copy| copy.item.how != how) {
            lines.push(format!(
                "{word}/ is not made: nothing is shipped with -{word}"
            ));
        }
        for copy in report.shipped.iter().filter(|copy| copy.item.how == how) {
            let name = show(&copy.item.name);
            let source = show_path(&copy.item.path);
            lines.push(format!(
                "{word}/{name} from {source} ({})",
                units::size(copy.size)
            ));
        }
    }
    lines
}

fn name_lines(report: &StagingReport) -> Vec<String> {
    let is_java = report.java_format.is_some();
    let jar = match &report.jar {
        Some(jar) if is_java => format!("job.jar from {}, with the job's classes", show_path(jar)),
        Some(jar) => format!(
            "job.jar from {}, which this job does not use",
            show_path(jar)
        ),
        None if is_java => {
            "no job.jar: a cluster gets the job's classes only after setJarByClass".to_owned()
        }
        None => "no job.jar: the job's code is in this binary, or in its scripts".to_owned(),
    };
    let source = match report.name_source {
        NameSource::Setting => keys::JOB_NAME,
        NameSource::Jar => "the jar",
        NameSource::Program => "the job's program",
    };
    vec![
        jar,
        format!("the job is named {}, after {source}", show(&report.name)),
    ]
}

fn output_line(report: &StagingReport) -> String {
    if report.output.as_os_str().is_empty() {
        return "the job names no folder, and its output format has accepted that".to_owned();
    }
    let verdict = if !report.has_new_output {
        "is left to the job's output format, which has accepted it"
    } else if report.output_exists {
        "exists, and --overwrite may replace it"
    } else {
        "does not exist yet, as it must not"
    };
    format!("{} {verdict}", show_path(&report.output))
}

fn split_lines(report: &StagingReport) -> Vec<String> {
    let files = count(report.input_files as u64, "file");
    let size = units::size(report.input_bytes);
    let splits = count(report.maps as u64, "split");
    let mut lines = Vec::new();
    if report.input_files == 0 && report.maps > 0 && report.java_format.is_some() {
        lines.push(format!("{splits}, sorted largest first"));
    } else {
        lines.push(format!(
            "{files} ({size}) in {splits}, sorted largest first"
        ));
    }
    if let Some(format) = &report.java_format {
        lines.push(format!("made by {}", show(format)));
    }
    for (number, split) in report.first_splits.iter().enumerate() {
        lines.push(format!("map {number}: {split}"));
    }
    lines.push(format!(
        "written to {} and {}; mr splits explains them",
        split_files::SPLITS,
        split_files::INDEX
    ));
    lines
}

fn queue_line(report: &StagingReport) -> String {
    let admins = if report.queue_admins.trim().is_empty() {
        "nobody (one space)".to_owned()
    } else {
        show(&report.queue_admins)
    };
    format!("{}, whose admins are {admins}", show(&report.queue))
}
