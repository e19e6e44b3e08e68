//! `-reducer aggregate`: each key is `TYPE:id`, and its type says what becomes of the values.

mod group;
mod totals;
mod types;

use std::sync::Arc;

use super::class_task::{java_text, needs_values};
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::hadoop::record::{Kind, Sink};
use crate::mapreduce::shuffle::Groups;
use crate::mapreduce::task::{
    Attempt, OutputBuffer, Parallelism, RawReducer, ReduceInput, UserCode,
};
use group::AggregateGroup;
use totals::item_shuffle;
use types::{parse_key, unknown_type};

pub fn combiner() -> Arc<dyn RawReducer> {
    Arc::new(Aggregator { is_combiner: true })
}

pub fn reducer() -> Arc<dyn RawReducer> {
    Arc::new(Aggregator { is_combiner: false })
}

/// Hadoop's `ValueAggregatorCombiner` or `ValueAggregatorReducer`.
struct Aggregator {
    is_combiner: bool,
}

impl Aggregator {
    fn aggregate_all(&self, groups: &mut Groups, out: &mut OutputBuffer) -> Result<()> {
        let shuffle = item_shuffle(groups.shuffle());
        let mut key = Vec::new();
        while groups.next_group() {
            let (first_key, _) = groups.record();
            first_key.clone_into(&mut key);
            let text = java_text(Kind::Text, &key, out);
            let (of_type, id) = parse_key(&text).ok_or_else(|| unknown_type(&key))?;
            let mut group = AggregateGroup {
                key: &key,
                values: groups,
                out,
                shuffle: &shuffle,
            };
            if self.is_combiner {
                group.combine(of_type)?;
            } else {
                group.reduce(of_type, id)?;
            }
        }
        Ok(())
    }
}

impl UserCode for Aggregator {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl RawReducer for Aggregator {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        if input.is_empty() {
            return Ok(Tally::default());
        }
        let record_type = input.record_type();
        needs_values("aggregate", Kind::Text, record_type.key)?;
        needs_values("aggregate", Kind::Text, record_type.value)?;
        let mut out = OutputBuffer::new(sink, record_type, attempt.context);
        input.read(|groups| self.aggregate_all(groups, &mut out))?;
        out.finish()
    }
}
