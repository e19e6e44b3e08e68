//! Does each of the user's Writables come back as it was written?

use super::trial::{is_users_class, named_class};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::study::probes::{Mishap, ROUND_TRIPS, ReadMismatch};
use crate::runtime::jvm::study::vary;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::{Conditions, Lab, job_outcome};

const MAX_SHOWN_FIELDS: usize = 4;

/// The format inside a `LazyOutputFormat` comes first, and then those of the two APIs.
const OUTPUT_FORMAT: [&str; 3] = [
    "mapreduce.output.lazyoutputformat.outputformat",
    "mapreduce.job.outputformat.class",
    "mapred.output.format.class",
];
const OUTPUT_CLASSES: [&str; 2] = [
    "mapreduce.job.output.key.class",
    "mapreduce.job.output.value.class",
];

/// A finding for each class whose round trips have gone wrong under these conditions.
pub fn findings(study: &JavaStudy, conditions: &Conditions) -> Result<Vec<Finding>> {
    let mismatches = job_outcome(study.take_mismatches(&conditions.context))?;
    Ok(mismatches.iter().flatten().map(describe).collect())
}

/// Tries the classes of the final records, if the job stores them for another job to read.
pub fn of_final_output(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    let is_stored = named_class(lab, &OUTPUT_FORMAT).ends_with(".SequenceFileOutputFormat");
    let is_own = |setting| is_users_class(study, named_class(lab, &[setting]));
    if !is_stored || !OUTPUT_CLASSES.into_iter().any(is_own) {
        return Ok(None);
    }
    let mut conditions = lab.conditions();
    vary(&mut conditions.context, ROUND_TRIPS, true);
    let outcome = match lab.reducers() {
        0 => lab.map(&conditions, &lab.sample.inputs).map(drop),
        _ => lab.finish(&conditions, &baseline.records()).map(drop),
    };
    if job_outcome(outcome)?.is_err() {
        return Ok(None);
    }
    Ok(findings(study, &conditions)?.into_iter().next())
}

fn describe(mismatch: &ReadMismatch) -> Finding {
    let class = show(&mismatch.class);
    let detail = show(&mismatch.detail);
    let what = match mismatch.mishap {
        Mishap::Throws => "fails on the bytes that write has written".to_owned(),
        Mishap::LeavesBytes => format!("leaves {detail} bytes unread that write has written"),
        Mishap::ChangesFields => "does not give back what write has written".to_owned(),
        Mishap::KeepsState => "keeps something of the record before".to_owned(),
    };
    let mut evidence = vec![format!("the record is {}", quote(&mismatch.emitted))];
    if !detail.is_empty() && !matches!(mismatch.mishap, Mishap::LeavesBytes) {
        evidence.push(format!("reading it throws {detail}"));
    }
    let keeps_state = matches!(mismatch.mishap, Mishap::KeepsState);
    for field in mismatch.fields.iter().take(MAX_SHOWN_FIELDS) {
        let name = show(&field.name);
        let expected = quote(&field.expected);
        let found = quote(&field.found);
        evidence.push(if keeps_state {
            format!("the field {name} is {expected} in a new object, but {found} in a used one")
        } else {
            format!("the field {name} was {expected}, and comes back as {found}")
        });
    }
    let fix = if keeps_state {
        "make readFields set every field, and clear each collection before it adds to it"
    } else {
        "make readFields read the fields that write writes, in the same order and with the \
         matching methods, such as readUTF for writeUTF"
    };
    Finding::new(Rule::BrokenWritable, format!("{class}.readFields {what}"))
        .with(evidence)
        .with_fix(fix)
}
