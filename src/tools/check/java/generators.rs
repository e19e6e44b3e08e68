//! Jobs that make data instead of reading it, such as Hadoop's `randomwriter`.

use crate::base::finding::Finding;
use crate::base::rule::{Rule, Severity};
use crate::engine::schedule::JobRun;
use crate::hadoop::config::keys;

/// The setting that gives `DBInputFormat` its class of rows.
const DATABASE_INPUT: &str = "mapreduce.jdbc.input.class";

/// Makes advice of random output if the job reads nothing, since it is then random on purpose.
pub fn excuse_generator(run: &JobRun, findings: &mut [Finding]) {
    let reads_files = run.splits.iter().any(|split| {
        let mut ranges = split.ranges.iter();
        ranges.any(|range| range.file.path.is_file())
    });
    let config = &run.job.config;
    let names_input =
        config.entry(keys::INPUT_DIR).is_some() || config.entry(DATABASE_INPUT).is_some();
    if reads_files || names_input {
        return;
    }
    for finding in findings {
        if finding.rule == Rule::Nondeterministic {
            finding.severity = Severity::Advice;
            finding.summary += "; the job reads no input, so that may be its purpose";
        }
    }
}

/// The advice for a job that makes more of one record than the experiments can hold.
pub fn too_large_to_try() -> Finding {
    let summary = "no experiments were made, because one record's output outgrows the memory";
    let mut finding = Finding::new(Rule::Unchecked, summary);
    finding.cause = "the experiments hold a sample's whole output in memory".to_owned();
    finding.with_fix("have the job write less for the check, or raise --memory")
}
