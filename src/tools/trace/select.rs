//! Chooses the records that a trace follows: those of one key, or of its whole group.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use super::naming::{KeyName, Naming};
use crate::base::error::Result;
use crate::engine::schedule::JobRun;
use crate::hadoop::config::keys;
use crate::hadoop::record::{Batch, Grouping, Kind, RecordType};
use crate::runtime::jvm::JavaStudy;
use crate::tools::rerun::GroupEncoder;

/// So many different keys are kept for each naming, to tell whether it means one group.
const MAX_EXAMPLES: usize = 32;
const MAX_NAMINGS: usize = 16;
const SEPARATOR_SETTINGS: [&str; 2] = [
    keys::KEY_FIELD_SEPARATOR,
    "stream.map.output.field.separator",
];

/// The keys to follow.
pub struct KeyChoice {
    /// Every key that is named in this way.
    pub naming: Naming,
    /// And every key of this key's group.
    pub member: Option<Vec<u8>>,
}

/// A few of the keys that the typed text names, for each way in which it does.
#[derive(Default)]
pub struct NamedKeys {
    examples: BTreeMap<Naming, BTreeSet<Vec<u8>>>,
}

impl NamedKeys {
    pub fn add(&mut self, naming: Naming, key: &[u8]) {
        let examples = self.examples.entry(naming).or_default();
        if examples.len() < MAX_EXAMPLES && !examples.contains(key) {
            examples.insert(key.to_vec());
        }
        if self.examples.len() > MAX_NAMINGS {
            self.examples.pop_last();
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (naming, examples) in &other.examples {
            for key in examples {
                self.add(*naming, key);
            }
        }
    }
}

/// Knows how a job's keys are written and grouped.
pub struct Selector<'a> {
    run: &'a JobRun<'a>,
    name: KeyName<'a>,
    grouping: Option<Grouping>,
    /// Whether different keys may form one group.
    has_groups: bool,
}

impl<'a> Selector<'a> {
    pub fn new(run: &'a JobRun<'a>, wanted: &'a [u8]) -> Result<Self> {
        let mut separators = vec![b"\t".to_vec()];
        for setting in SEPARATOR_SETTINGS {
            let separator = run.context.config.text(setting, "\t")?.into_bytes();
            if !separator.is_empty() && !separators.contains(&separator) {
                separators.push(separator);
            }
        }
        let mut grouping = None;
        let mut has_java_groups = false;
        if run.job.reducers > 0 {
            grouping = run.job.spec.grouping();
            let study = JavaStudy::of(run.job);
            has_java_groups = study.is_some_and(|study| study.may_group_different_keys());
        }
        let has_groups = grouping.is_some() || has_java_groups;
        Ok(Self {
            run,
            name: KeyName::new(wanted, separators, has_groups),
            grouping,
            has_groups,
        })
    }

    /// Replaces `text` with a key as users see it.
    pub fn put_text(&self, record_type: RecordType, key: &[u8], text: &mut Vec<u8>) {
        text.clear();
        record_type.key.put_text(key, text);
        // A Java job's final records come as whole lines.
        if record_type.value == Kind::Null && self.run.job.spec.own_formats.is_some() {
            text.truncate(text.find_byte(b'\t').unwrap_or(text.len()));
        }
    }

    pub fn naming_of(&self, key: &[u8], text: &[u8], scratch: &mut Vec<u8>) -> Option<Naming> {
        if let Some(grouping) = &self.grouping
            && self.name.is_group_of(key, grouping, scratch)
        {
            return Some(Naming::GroupText);
        }
        self.name.naming_of(text)
    }

    /// What the typed text most likely means. A naming that stays within one group comes first.
    pub fn choose(&self, named: &NamedKeys) -> Result<Option<KeyChoice>> {
        if self.has_groups {
            for (naming, examples) in &named.examples {
                let keys: Vec<&[u8]> = examples.iter().map(Vec::as_slice).collect();
                let is_one_group = !self.in_group_of(keys[0], &keys)?.contains(&false);
                if is_one_group {
                    return Ok(Some(KeyChoice {
                        naming: *naming,
                        member: Some(keys[0].to_vec()),
                    }));
                }
                // The start of a key outranks the same text further on.
                if *naming <= Naming::Field(0) {
                    break;
                }
            }
        }
        Ok(named.examples.keys().next().map(|naming| KeyChoice {
            naming: *naming,
            member: None,
        }))
    }

    /// For each record, whether it is in the selection's group. Empty if there is no such group.
    pub fn members(&self, selection: &KeyChoice, batch: &Batch) -> Result<Vec<bool>> {
        let Some(member) = &selection.member else {
            return Ok(Vec::new());
        };
        let keys: Vec<&[u8]> = batch.iter().map(|(key, _)| key).collect();
        self.in_group_of(member, &keys)
    }

    fn in_group_of(&self, member: &[u8], keys: &[&[u8]]) -> Result<Vec<bool>> {
        let encoder = GroupEncoder::for_keys(self.run, &[keys, &[member]].concat())?;
        let wanted = encoder.group_of(member);
        let answers = keys.iter().map(|key| encoder.group_of(key) == wanted);
        Ok(answers.collect())
    }
}
