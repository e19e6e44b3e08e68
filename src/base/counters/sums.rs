//! The counters of one attempt or one job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::hadoop_names::CounterGroup;
use super::names::{self, FRAMEWORK};

/// Named sums in named groups.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Counters {
    groups: BTreeMap<String, BTreeMap<String, i64>>,
}

impl Counters {
    /// Adds to a counter, wrapping as Java's `long` does. Allocates only for a new name.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        match self
            .groups
            .get_mut(group)
            .and_then(|group| group.get_mut(name))
        {
            Some(value) => *value = value.wrapping_add(amount),
            None => {
                let counters = self.groups.entry(group.to_owned()).or_default();
                counters.insert(name.to_owned(), amount);
            }
        }
    }

    /// A counter's value, which is 0 if it was never touched.
    pub fn get(&self, group: &str, name: &str) -> i64 {
        let Some(counters) = self.groups.get(group) else {
            return 0;
        };
        counters.get(name).copied().unwrap_or(0)
    }

    /// Like [`Self::get`], but Hadoop's own counters may also be given by their names in Java.
    pub(crate) fn get_by_any_name(&self, group: &str, name: &str) -> i64 {
        let Some(known) = CounterGroup::named(group) else {
            return self.get(group, name);
        };
        let shown_name = known.shown_name(name);
        self.get(known.shown, shown_name.as_deref().unwrap_or(name))
    }

    /// Like [`Self::add`], but Hadoop's own counters may also be given by their names in Java.
    pub(crate) fn add_by_any_name(&mut self, group: &str, name: &str, amount: i64) {
        let Some(known) = CounterGroup::named(group) else {
            return self.add(group, name, amount);
        };
        let shown_name = known.shown_name(name);
        self.add(known.shown, shown_name.as_deref().unwrap_or(name), amount);
    }

    /// The same counters, with Hadoop's own under their names in Java.
    pub(crate) fn with_java_names(&self) -> Self {
        let mut renamed = Self::default();
        for (group, name, value) in self.iter() {
            let Some(known) = CounterGroup::named(group) else {
                renamed.add(group, name, value);
                continue;
            };
            if let Some(constant) = known.constant(name) {
                renamed.add(known.class(), constant, value);
            }
        }
        renamed
    }

    /// Every counter as group, name and value. The framework's come first, in Hadoop's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        let mut all = Vec::new();
        for (group, counters) in &self.groups {
            for (name, value) in counters {
                all.push((group.as_str(), name.as_str(), *value));
            }
        }
        all.sort_by_key(|&(group, name, _)| Self::rank(group, name));
        all.into_iter()
    }

    /// A counter's place in a listing. Counters of equal rank stay in the order of their names.
    fn rank(group: &str, name: &str) -> usize {
        if group != FRAMEWORK {
            return usize::MAX;
        }
        match names::ALL.iter().position(|known| *known == name) {
            Some(place) => place + 1,
            None => 0,
        }
    }

    /// Whether a group was made by the job's own code, and not by Hadoop.
    pub(crate) fn is_users(group: &str) -> bool {
        let hadoops = [
            FRAMEWORK,
            names::INPUT_GROUP,
            names::OUTPUT_GROUP,
            names::JOB_GROUP,
            names::FILE_SYSTEM_GROUP,
            names::SHUFFLE_ERRORS_GROUP,
        ];
        !hadoops.contains(&group)
    }

    /// How many counters the job's own code has made.
    pub(crate) fn user_count(&self) -> usize {
        self.groups
            .iter()
            .filter(|(group, _)| Self::is_users(group))
            .map(|(_, counters)| counters.len())
            .sum()
    }

    /// The value of one of the framework's counters.
    pub(crate) fn framework(&self, name: &str) -> u64 {
        self.get(FRAMEWORK, name) as u64
    }

    pub(crate) fn add_framework(&mut self, name: &str, amount: u64) {
        self.add(FRAMEWORK, name, amount as i64);
    }

    /// Adds all of `other` to these counters.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (group, counters) in &other.groups {
            for (name, value) in counters {
                self.add(group, name, *value);
            }
        }
    }
}
