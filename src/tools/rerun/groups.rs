//! Tells which keys a reducer gets as one group, in a job of any language.

use crate::base::error::Result;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::KeyEncoder;
use crate::mapreduce::shuffle::SortedRuns;
use crate::runtime::jvm::JavaStudy;

/// Gives the same bytes to all the keys of a group, and to no other.
pub struct GroupEncoder {
    /// Without it, each key is a group of its own.
    encode: Option<KeyEncoder>,
}

impl GroupEncoder {
    /// For a Java job it knows only `keys`, since the JVM has to compare them.
    pub fn for_keys(run: &JobRun, keys: &[&[u8]]) -> Result<Self> {
        if run.job.reducers == 0 {
            return Ok(Self { encode: None });
        }
        let study = JavaStudy::of(run.job).filter(|study| study.may_group_different_keys());
        let encode = match study {
            Some(study) => study.order_of(&run.context.for_experiment(), keys)?.group,
            None => run.job.spec.grouping().map(|grouping| grouping.encode),
        };
        Ok(Self { encode })
    }

    /// A Java job's records must be sorted by `java_order`.
    pub fn for_sorted(run: &JobRun, sorted: &SortedRuns) -> Result<Self> {
        if JavaStudy::of(run.job).is_none() {
            return Self::for_keys(run, &[]);
        }
        let encode = sorted.shuffle.order.group.clone();
        Ok(Self { encode })
    }

    pub fn group_of(&self, key: &[u8]) -> Vec<u8> {
        let mut group = Vec::new();
        match &self.encode {
            Some(encode) => encode(key, &mut group),
            None => group.extend_from_slice(key),
        }
        group
    }
}
