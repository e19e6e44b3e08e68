//! The counts that every task keeps. They are plain fields, because a lookup by name for each
//! record would be slow.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The records that passed through one task, or a piece of it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The groups that a reducer was given.
    pub groups: u64,
    pub records_in: u64,
    pub records_out: u64,
    /// The size of the output, as Hadoop would serialise it.
    pub bytes_out: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.groups += other.groups;
        self.records_in += other.records_in;
        self.records_out += other.records_out;
        self.bytes_out += other.bytes_out;
    }
}
