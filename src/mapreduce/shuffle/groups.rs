//! Reads a merge as groups of values, one group for each call of a reducer.
//!
//! There are three rules for where a group ends:
//!
//! - By default, it ends where the key changes.
//! - In a secondary sort, it ends where the group's part of the sort key changes.
//! - Under the old API's rule, it ends where the key's bytes change, even if the sort key does not.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::merge::Merge;
use super::plan::Shuffle;
use super::prefix::common_prefix;
use super::wrapped::Wrapped;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::rule::Rule;
use crate::base::sys;
use crate::base::text::quote;
use crate::hadoop::record::RecordType;

/// How many different keys under one sort key are remembered, to notice one that comes back.
const MAX_REMEMBERED_KEYS: usize = 1024;

/// Where the merge stands in relation to the current group.
#[derive(Clone, Copy, PartialEq)]
enum GroupPosition {
    /// On the first record of a group that has not been entered, or at the merge's end.
    Between,
    /// On the group's first record, which has not been handed out.
    Entered,
    /// On the record that was handed out last.
    Inside,
}

/// The groups of one key range, in order.
///
/// Call [`Self::next_group`], then [`Self::next_value`] until it is false, and so on. At the end,
/// [`Self::finish`] tells whether every record could be read.
pub struct Groups<'a> {
    shuffle: &'a Shuffle,
    merge: Merge<'a>,
    /// The size of all the records.
    pub bytes: u64,
    /// A copy of [`Shuffle::is_wrapped`], which every record needs.
    is_wrapped: bool,
    /// A copy of the order's `group_width`.
    group_width: Option<usize>,
    position: GroupPosition,
    /// The key of the current group's first record, if later keys are compared with it.
    first_key: Vec<u8>,
    /// The start of the sort key, which all the records of a secondary sort's group share.
    group_prefix: Vec<u8>,
    /// The hashes of the different keys so far under the current sort key.
    equal_keys: HashSet<u64, RandomState>,
    /// The groups entered and the values passed so far.
    tally: Tally,
}

impl<'a> Groups<'a> {
    pub(super) fn new(shuffle: &'a Shuffle, merge: Merge<'a>) -> Self {
        Self {
            shuffle,
            bytes: merge.bytes(),
            merge,
            is_wrapped: shuffle.is_wrapped(),
            group_width: shuffle.order.group_width,
            position: GroupPosition::Between,
            first_key: Vec::new(),
            group_prefix: Vec::new(),
            equal_keys: HashSet::default(),
            tally: Tally::default(),
        }
    }

    pub fn shuffle(&self) -> &'a Shuffle {
        self.shuffle
    }

    pub fn record_type(&self) -> RecordType {
        self.shuffle.record_type
    }

    /// Enters the next group, passing over any values left in this one.
    #[inline(always)]
    pub fn next_group(&mut self) -> bool {
        while self.next_value() {}
        if self.merge.is_exhausted() {
            return false;
        }
        self.first_key.clear();
        if self.is_wrapped {
            self.enter_wrapped();
        } else if self.group_width.is_some() {
            sys::append(&mut self.first_key, self.merge.current().key());
        }
        self.position = GroupPosition::Entered;
        self.tally.groups += 1;
        true
    }

    /// Moves to the group's next value, which [`Self::record`] then shows.
    #[inline(always)]
    pub fn next_value(&mut self) -> bool {
        match self.position {
            GroupPosition::Between => return false,
            GroupPosition::Entered => self.position = GroupPosition::Inside,
            GroupPosition::Inside => {
                self.merge.advance();
                let goes_on = if self.is_wrapped {
                    self.wrapped_group_goes_on()
                } else if let Some(width) = self.group_width {
                    self.starts_as_first_key(width)
                } else {
                    self.merge.repeats()
                };
                if !goes_on {
                    self.position = GroupPosition::Between;
                    return false;
                }
            }
        }
        self.tally.records_in += 1;
        true
    }

    /// The current key and value.
    #[inline(always)]
    pub fn record(&self) -> (&[u8], &[u8]) {
        let current = self.merge.current();
        if self.is_wrapped {
            let wrapped = Wrapped::parse(current.value());
            (wrapped.key, wrapped.value)
        } else {
            (current.key(), current.value())
        }
    }

    /// Calls `each` with every record of the groups that are left.
    #[inline(always)]
    pub fn for_each(&mut self, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        while self.next_group() {
            while self.next_value() {
                let (key, value) = self.record();
                each(key, value)?;
            }
        }
        Ok(())
    }

    /// Counts what was left unread, and reports a spill that could not be read.
    pub fn finish(mut self) -> Result<Tally> {
        while self.next_group() {}
        self.merge.finish()?;
        Ok(self.tally)
    }

    /// Whether the key that the merge has just reached has the group's first `width` bytes.
    #[inline(always)]
    fn starts_as_first_key(&self, width: usize) -> bool {
        !self.merge.is_exhausted()
            && common_prefix(&self.first_key, self.merge.current().key(), 0) >= width
    }

    /// Remembers what the later records of the group will be compared with.
    fn enter_wrapped(&mut self) {
        let current = self.merge.current();
        let wrapped = Wrapped::parse(current.value());
        self.first_key.extend_from_slice(wrapped.key);
        if self.shuffle.order.groups_identical_keys {
            self.warn_if_key_returns();
        } else {
            let prefix = &current.key()[..wrapped.group_length];
            self.group_prefix.clear();
            self.group_prefix.extend_from_slice(prefix);
        }
    }

    /// Keys that compare equal keep the order in which they came, such as `a`, `b`, `a`. The
    /// reducer then sees `a` twice, which its author rarely expects.
    fn warn_if_key_returns(&mut self) {
        if !self.merge.repeats() {
            self.equal_keys.clear();
        }
        if self.equal_keys.len() >= MAX_REMEMBERED_KEYS {
            return;
        }
        let key = &self.first_key[..];
        let hash = self.equal_keys.hasher().hash_one(key);
        let is_new = self.equal_keys.insert(hash);
        if !is_new {
            self.shuffle.reporter.warn(Rule::SplitGroup, || {
                format!(
                    "the key {} reaches the reducer in several separate groups, because other \
                     keys compare equal to it; add a last -k that tells them apart",
                    quote(key)
                )
            });
        }
    }

    /// Whether the record that the merge has just reached belongs to the current group.
    fn wrapped_group_goes_on(&self) -> bool {
        if self.merge.is_exhausted() {
            return false;
        }
        let current = self.merge.current();
        if self.shuffle.order.groups_identical_keys {
            return self.merge.repeats() && Wrapped::parse(current.value()).key == self.first_key;
        }
        if self.merge.repeats() {
            return true;
        }
        let group_length = Wrapped::parse(current.value()).group_length;
        current.key()[..group_length] == self.group_prefix
    }
}
