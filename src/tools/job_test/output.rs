//! What a test gets back from a job.

use bstr::ByteSlice;

use crate::base::counters::Counters;
use crate::base::finding::Finding;
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;
use crate::runtime::rust::{Datum, record_type};

/// The records and counters of a job that a [`JobTest`](crate::JobTest) has run.
#[derive(Default)]
pub struct TestOutput {
    /// The last job's records, part after part.
    pub(super) batches: Vec<Batch>,
    pub(super) counters: Counters,
}

impl TestOutput {
    /// Each record as a line of key, tab and value, whatever the job's output format is.
    pub fn lines(&self) -> Vec<String> {
        let text: Vec<u8> = self.batches.iter().flat_map(lines_of).collect();
        let lines = text.lines().map(|line| line.to_str_lossy().into_owned());
        lines.collect()
    }

    /// The records, part after part.
    ///
    /// # Panics
    /// If the job has emitted other types.
    #[track_caller]
    pub fn records<K: Datum, V: Datum>(&self) -> Vec<(K::Ref<'_>, V::Ref<'_>)> {
        let wanted = record_type::<K, V>();
        let mut records = Vec::new();
        for batch in &self.batches {
            assert_eq!(batch.record_type, wanted, "the job emits other types");
            for (key, value) in batch.iter() {
                records.push((K::decode(key), V::decode(value)));
            }
        }
        records
    }

    /// A counter, summed over the jobs of a chain. It is 0 if nothing has added to it.
    pub fn counter(&self, group: &str, name: &str) -> i64 {
        self.counters.get(group, name)
    }
}

impl std::fmt::Debug for TestOutput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.lines()).finish()
    }
}

/// Something that `mr check` has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestFinding {
    /// The rule's name, such as `split-dependent`.
    pub rule: &'static str,
    /// False for advice.
    pub is_fault: bool,
    /// What is wrong, in one sentence.
    pub summary: String,
    /// The lines that show it.
    pub evidence: Vec<String>,
}

impl TestFinding {
    pub(super) fn of(finding: Finding) -> Self {
        Self {
            rule: finding.rule.name(),
            is_fault: finding.is_fault(),
            summary: finding.summary,
            evidence: finding.evidence,
        }
    }
}
