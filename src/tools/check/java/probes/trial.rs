//! What the probes share: the records to try, and the job's classes.

use crate::base::error::Result;
use crate::base::text::quote;
use crate::hadoop::record::Order;
use crate::runtime::jvm::JavaStudy;
use crate::tools::check::compare::Lines;
use crate::tools::check::lab::{Conditions, Lab, job_outcome};
use crate::tools::check::records::{Partition, Record};

const KEY_CLASS: [&str; 2] = [
    "mapreduce.map.output.key.class",
    "mapreduce.job.output.key.class",
];

/// The map output on which keys are tried.
pub struct KeyTrial<'a> {
    pub lab: &'a Lab<'a>,
    pub study: &'a JavaStudy,
    pub conditions: Conditions,
    pub records: Vec<Record<'a>>,
    /// The job's order, unless its comparators fail.
    pub order: Option<Order>,
    /// Some records with different keys.
    pub chosen: Vec<Record<'a>>,
}

/// The class in the first of these settings that the job has.
pub fn named_class<'a>(lab: &'a Lab, settings: &[&str]) -> &'a str {
    let config = &lab.run.job.config;
    let entry = settings.iter().find_map(|name| config.entry(name));
    entry.map_or("", |entry| &entry.value)
}

pub fn is_users_class(study: &JavaStudy, class: &str) -> bool {
    !class.starts_with("org.apache.hadoop.io.") && study.classes().contains(class)
}

impl KeyTrial<'_> {
    pub fn key_class(&self) -> &str {
        named_class(self.lab, &KEY_CLASS)
    }

    /// The chosen key with this number, quoted.
    pub fn shown(&self, number: usize) -> String {
        quote(self.lab.key_text(self.chosen[number].key))
    }

    /// The output of a reducer for each of these lists, unless one fails.
    pub fn reduce(&self, conditions: &Conditions, lists: &[Vec<Record>]) -> Result<Option<Lines>> {
        let mut partitions = Vec::new();
        for (number, records) in lists.iter().cloned().enumerate() {
            partitions.push(Partition { number, records });
        }
        let parts = job_outcome(self.lab.reduce_parts(conditions, &partitions))?;
        Ok(parts.ok().map(|parts| Lines::of(&parts)))
    }
}
