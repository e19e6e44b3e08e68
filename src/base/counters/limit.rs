//! Hadoop's limit on the number of counters in one job.

use super::sums::Counters;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;

/// Hadoop's default for `mapreduce.job.counters.max`.
pub const MAX_COUNTERS: usize = 120;

/// About how many counters a job on a cluster has before it adds any.
pub const HADOOPS_OWN_COUNTERS: usize = 54;

/// Fails if the job's own code has made more than `max` counters.
pub fn check_counter_limit(counters: &Counters, max: usize) -> Result<()> {
    if counters.user_count() <= max {
        return Ok(());
    }
    let message = format!("the job has more counters than the limit of {max}");
    let advice =
        "count in the output instead, or raise mapreduce.job.counters.max, here and on the cluster";
    Err(Error::new(Cause::Limit, message)
        .with_how(How::TooManyCounters)
        .advise(advice))
}
