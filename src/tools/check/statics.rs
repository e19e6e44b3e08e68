//! The checks that need no run, which `mr submit` makes too.

use crate::base::finding::Finding;
use crate::base::os_text::to_text;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::shell_quote::posix_word;
use crate::base::text::{show, show_path};
use crate::base::units::{self, MIB, count};
use crate::engine::ChainStep;
use crate::hadoop::config;
use crate::hadoop::storage::Listing;
use crate::mapreduce::job::Job;
use crate::mapreduce::read::{FileFormat, is_utf16};
use crate::mapreduce::split::Method;

/// Fewer small files than this are not worth a finding.
const MIN_SMALL_FILES: usize = 100;

const MAX_CONVERSIONS: usize = 10;

fn utf16_input(job: &Job, listing: &Listing) -> Option<Finding> {
    let reads_lines = matches!(
        job.spec.input_format,
        FileFormat::Lines | FileFormat::BareLines | FileFormat::KeyValue | FileFormat::Auto
    );
    if !reads_lines {
        return None;
    }
    let file = listing.files.iter().find(|file| is_utf16(file))?;
    let path = show_path(&file.path);
    let summary = format!("{path} is UTF-16, which a cluster would garble");
    let mut changes = Vec::new();
    for file in listing.files.iter().filter(|file| is_utf16(file)) {
        changes.push(conversion_to_utf8(&to_text(&file.path)));
    }
    // A long list would hide the finding, so the rule's general fix stands in for it.
    let finding = Finding::new(Rule::Utf16Input, summary);
    if changes.len() > MAX_CONVERSIONS {
        return Some(finding);
    }
    Some(finding.with_remedy(Remedy::new("convert it", changes)))
}

fn conversion_to_utf8(path: &str) -> JobChange {
    let old = posix_word(path);
    let new = posix_word(&format!("{path}.utf8"));
    let command = format!("iconv -f UTF-16 -t UTF-8 {old} > {new} && mv {new} {old};");
    JobChange::Run { command }
}

fn many_small_files(job: &Job, listing: &Listing) -> Option<Finding> {
    let files = &listing.files;
    let small = files.iter().filter(|file| file.size < MIB as u64).count();
    let are_many = small >= MIN_SMALL_FILES && 2 * small > files.len();
    if !are_many || job.split_rules.method == Method::Combine {
        return None;
    }
    let small = count(small as u64, "input file");
    let summary = format!("{small} are under 1 MiB, and each gets a map");
    let finding = Finding::new(Rule::ManySmallFiles, summary);
    if !matches!(job.spec.input_format, FileFormat::Lines) {
        return Some(finding);
    }
    // Under any format but the default, streaming would put each line's offset before it.
    let changes = [
        JobChange::set("stream.map.input.ignoreKey", true),
        JobChange::set(config::keys::MAX_SIZE, 128 * MIB),
        JobChange::option(
            "-inputformat",
            "org.apache.hadoop.mapred.lib.CombineTextInputFormat",
        ),
    ];
    Some(finding.with_remedy(Remedy::new(
        "join the files, or give each map several",
        changes,
    )))
}

/// Reports the largest file that cannot be split, if it fills more than two blocks.
fn huge_unsplittable_file(job: &Job, listing: &Listing) -> Option<Finding> {
    let rules = &job.split_rules;
    if rules.method == Method::WholeFiles {
        return None;
    }
    let unsplittable = listing
        .files
        .iter()
        .filter(|file| !rules.is_splittable(file));
    let largest = unsplittable.max_by_key(|file| file.size)?;
    if largest.size / 2 <= rules.block.value {
        return None;
    }
    let path = show_path(&largest.path);
    let summary = format!(
        "{path} has {} and cannot be split",
        units::size(largest.size)
    );
    Some(Finding::new(Rule::HugeUnsplittableFile, summary))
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

/// The files of this machine that a job's text names, for a caller that cannot run the job to see
/// whether it uses them.
pub fn suspicions(step: &ChainStep) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for (_, code) in step.job.user_code() {
        for finding in code.suspicions(step.task_files(None)) {
            if findings
                .iter()
                .all(|known| known.summary != finding.summary)
            {
                findings.push(finding);
            }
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
    // What follows rests on mr's own formats.
    if step.job.spec.own_formats.is_some() {
        findings.extend(job_xml_findings(step));
        return findings;
    }
    for inspect in [utf16_input, many_small_files, huge_unsplittable_file] {
        if let Some(finding) = inspect(&step.job, listing) {
            findings.push(finding);
        }
    }
    findings.extend(job_xml_findings(step));
    findings
}
