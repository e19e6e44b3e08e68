//! The combiner: a reducer that runs on one map's output, so that fewer records are shuffled.
//!
//! Hadoop runs a combiner on each spill, so any number of times. Here it runs exactly once for each
//! map and partition, so that the size of the memory cannot change a result.

use super::shuffle::{Collector, KeyRange, Run, Shuffle, SortedRuns};
use super::task::{Attempt, RawReducer, ReduceInput};
use crate::base::counters::names;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::{How, Role};
use crate::base::text::quote;
use crate::hadoop::record::{Batch, Prepared, Sink};

/// Combines the runs of one map into new runs.
pub fn combine(
    combiner: &dyn RawReducer,
    attempt: &mut Attempt,
    runs: Vec<Run>,
    collector: &mut Collector,
) -> Result<Vec<Run>> {
    let shuffle = collector.shuffle();
    let sorted = SortedRuns::new(shuffle, runs, 1)?;
    collector.start_combiner_output();
    for partition in sorted.partition_bytes().into_keys() {
        let input = ReduceInput::new(&sorted, KeyRange::whole(partition), 1);
        let mut sink = OrderCheck {
            shuffle,
            collector,
            partition,
            previous: None,
        };
        let combined = combiner.reduce(attempt, &input, &mut sink);
        let output = combined.map_err(|error| error.in_role(Role::Combiner))?;
        attempt
            .counters
            .add_framework(names::COMBINE_INPUT, input.tally().records_in);
        attempt
            .counters
            .add_framework(names::COMBINE_OUTPUT, output.records_out);
    }
    collector.take_runs()
}

/// Passes a combiner's output on, and stops a combiner that misplaces a key.
///
/// Hadoop neither sorts nor partitions that output again, so such a key would break the groups.
struct OrderCheck<'a, 's> {
    shuffle: &'a Shuffle,
    collector: &'a mut Collector<'s>,
    /// The partition that is being combined.
    partition: usize,
    previous: Option<EmittedKey>,
}

/// A key that the combiner emitted.
#[derive(Default)]
struct EmittedKey {
    key: Vec<u8>,
    sort_key: Vec<u8>,
}

impl Sink for OrderCheck<'_, '_> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self.shuffle.check_classes(batch)?;
        let prepared = self.shuffle.order.prepared;
        if prepared == Prepared::Sorted {
            // Only the job's own code can compare these keys.
            return self.collector.accept(batch);
        }
        let kind = batch.record_type.key;
        let is_plain = self.shuffle.order.is_plain(kind);
        let mut encoded = Vec::new();
        for (key, _) in batch.iter() {
            if prepared == Prepared::Nothing && self.shuffle.partition_of(key)? != self.partition {
                let problem = format!("for reducer {}, where it does not belong", self.partition);
                return Err(misplaced(&kind.text(key), &problem));
            }
            let mut sort_key = key;
            if !is_plain {
                self.shuffle.sort_key_of(key, &mut encoded)?;
                sort_key = &encoded;
            }
            let previous = self.previous.get_or_insert_default();
            if *sort_key < *previous.sort_key {
                let problem = format!("after {}, out of order", quote(kind.text(&previous.key)));
                return Err(misplaced(&kind.text(key), &problem));
            }
            sort_key.clone_into(&mut previous.sort_key);
            key.clone_into(&mut previous.key);
        }
        self.collector.accept(batch)
    }
}

fn misplaced(key: &[u8], problem: &str) -> Error {
    let message = format!("the combiner emits the key {} {problem}", quote(key));
    Error::new(Cause::TaskFailed, message)
        .with_how(How::MisplacedKey)
        .detail("Hadoop would not notice, and its reducers would get broken groups")
        .advise("a combiner must keep the keys it is given, in their order")
}
