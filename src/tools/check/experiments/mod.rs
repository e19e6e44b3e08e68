//! The experiments. Each file asks one question about a choice that a cluster is free to make.
//!
//! An experiment changes one thing only, so that each fault gets one name. A difference counts only
//! if it shows in the job's final output.

mod combiner_passes;
mod empty_partition;
mod last_group;
mod neighbours;
mod reducer_count;
mod splits;
mod value_order;

use super::baseline::Baseline;
use super::lab::Lab;
use crate::base::error::Result;
use crate::base::finding::Finding;

/// Asks one question of a job that is known to work. It returns `None` if the job passes.
pub type Experiment = fn(&Lab, &Baseline) -> Result<Option<Finding>>;

pub const EXPERIMENTS: [Experiment; 6] = [
    splits::run,
    combiner_passes::run,
    reducer_count::run,
    value_order::run,
    last_group::run,
    empty_partition::run,
];
