//! The checks that need no run, which `mr submit` makes too.

use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{show, show_path};
use crate::base::units::{self, MIB, count};
use crate::engine::ChainStep;
use crate::hadoop::config;
use crate::hadoop::storage::Listing;
use crate::mapreduce::job::Job;
use crate::mapreduce::read::{FileFormat, is_utf16};
use crate::mapreduce::split::Method;

const MANY_FILES: usize = 100;

fn input_findings(job: &Job, listing: &Listing) -> Vec<Finding> {
    let (files, rules, mut findings) = (&listing.files, &job.split_rules, Vec::new());
    let is_lines = matches!(
        job.spec.input_format,
        FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue | FileFormat::Auto
    );
    if let Some(file) = files.iter().find(|file| is_lines && is_utf16(file)) {
        findings.push(Finding::new(
            Rule::Utf16Input,
            format!(
                "{} is UTF-16, which a cluster would garble",
                show_path(&file.path)
            ),
        ));
    }
    let small = files.iter().filter(|file| file.size < MIB as u64).count();
    if small >= MANY_FILES && 2 * small > files.len() && rules.method != Method::Combine {
        findings.push(Finding::new(
            Rule::ManySmallFiles,
            format!(
                "{} are under 1 MiB, and each gets a map",
                count(small as u64, "input file")
            ),
        ));
    }
    let unsplittable = files
        .iter()
        .filter(|file| rules.method != Method::WholeFiles && !rules.is_splittable(file));
    if let Some(file) = unsplittable
        .max_by_key(|file| file.size)
        .filter(|file| file.size / 2 > rules.block.value)
    {
        findings.push(Finding::new(
            Rule::HugeUnsplittableFile,
            format!(
                "{} has {} and cannot be split",
                show_path(&file.path),
                units::size(file.size)
            ),
        ));
    }
    findings
}

/// Hadoop writes a job's settings to `job.xml`, and then cannot read a control character there.
fn job_xml_findings(step: &ChainStep) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut inspect = |holder: &str, text: &str| {
        if let Some(character) = config::xml::forbidden_character(text) {
            let code = u32::from(character);
            let summary = format!(
                "{} holds the character U+{code:04X}, which Hadoop cannot read in job.xml",
                show(holder)
            );
            findings.push(Finding::new(Rule::UnreadableSetting, summary));
        }
    };
    for (name, entry) in step.config().entries() {
        // Streaming stores its commands with such characters escaped.
        if !name.ends_with(".streamprocessor") {
            inspect(name, &entry.value);
        }
    }
    for pair in step.invocation().own_words().windows(2) {
        if pair[0] == "-cmdenv" || pair[0] == "-inputreader" {
            inspect(&pair[0], &pair[1]);
        }
    }
    findings
}

/// The findings that a job's code, input and settings give without a run.
pub fn without_running(step: &ChainStep, listing: &Listing) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, code) in step.job.user_code() {
        for finding in code.lint(step.task_files(None), step.config()) {
            // A mapper and a reducer share their variables and their shipped scripts.
            if !findings
                .iter()
                .any(|known: &Finding| known.summary == finding.summary)
            {
                findings.push(finding);
            }
        }
    }
    findings.extend(input_findings(&step.job, listing));
    findings.extend(job_xml_findings(step));
    findings
}
