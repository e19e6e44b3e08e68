//! The order of a Java job's partition, as one that `mr` can sort and group by.

use std::collections::HashSet;

use crate::base::error::{Cause, Error, Result};
use crate::base::way_in::OptionStep;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::Order;
use crate::mapreduce::shuffle::SortedRuns;
use crate::runtime::jvm::JavaStudy;

/// What `mr` and the JVM spend on a key beside a few copies of its bytes.
const KEY_COST: usize = 256;
const KEY_COPIES: usize = 6;

/// The job's order. For a Java job it knows only `keys`, since the JVM has to compare them.
pub fn order_of_keys(run: &JobRun, keys: &[&[u8]]) -> Result<Order> {
    match JavaStudy::of(run.job) {
        Some(study) => study.order_of(&run.context.for_experiment(), keys),
        None => Ok(run.job.spec.order.clone()),
    }
}

/// Returns `None` for any other job, whose runs are in such an order already.
pub fn java_order(run: &JobRun, sorted: &SortedRuns, partition: usize) -> Result<Option<Order>> {
    if JavaStudy::of(run.job).is_none() {
        return Ok(None);
    }
    let mut keys: HashSet<Vec<u8>> = HashSet::new();
    let mut cost = 0;
    sorted.for_each_in(partition, |key, _| {
        if !keys.contains(key) {
            keys.insert(key.to_vec());
            cost += KEY_COST + KEY_COPIES * key.len();
        }
        if cost > run.resources.memory {
            let message = "the reducer has more different keys than fit in memory at once";
            return Err(Error::new(Cause::Limit, message).advise(OptionStep {
                action: "raise",
                option: "memory",
                rest: "",
                otherwise: "run the job on less input",
            }));
        }
        Ok(())
    })?;
    let keys: Vec<&[u8]> = keys.iter().map(Vec::as_slice).collect();
    Ok(Some(order_of_keys(run, &keys)?))
}
