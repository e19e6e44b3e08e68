//! Finds the first records that a reducer gets, in its order, however many there are.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::quote;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::Kind;
use crate::mapreduce::shuffle::SortedRuns;
use crate::runtime::jvm::JavaStudy;
use crate::tools::rerun::order_of_keys;

const MAX_SHOWN_RECORDS: usize = 20;
/// The JVM is asked for the order of the keys whenever so many bytes of them are waiting.
const MAX_WAITING_BYTES: usize = 256 * 1024;

/// A record as a reducer gets it. Both texts are quoted.
#[derive(Serialize)]
pub struct ArrivingRecord {
    pub key: String,
    pub value: String,
}

/// A record that may be among the first.
struct Contender {
    key: Vec<u8>,
    value: String,
}

/// The start of a reducer's input.
pub struct Arrival {
    pub count: u64,
    pub first: Vec<ArrivingRecord>,
    /// The first key's own bytes, which for a number are not its text.
    pub first_key: Vec<u8>,
}

pub fn arrival(run: &JobRun, sorted: &SortedRuns, partition: usize) -> Result<Arrival> {
    let classes = sorted.shuffle.record_type;
    let is_java = JavaStudy::of(run.job).is_some();
    let mut count = 0;
    let mut contenders = Vec::new();
    let mut waiting_bytes = 0;
    sorted.for_each_in(partition, |key, value| {
        count += 1;
        // Only a Java job's records come out of order, one run after another.
        if !is_java && contenders.len() == MAX_SHOWN_RECORDS {
            return Ok(());
        }
        contenders.push(Contender {
            key: key.to_vec(),
            value: quote(classes.value.text(value)),
        });
        waiting_bytes += key.len() + value.len();
        if is_java && waiting_bytes > MAX_WAITING_BYTES {
            keep_first(run, &mut contenders)?;
            waiting_bytes = 0;
        }
        Ok(())
    })?;
    if is_java {
        keep_first(run, &mut contenders)?;
    }
    let first_key = contenders.first().map(|first| first.key.clone());
    let mut first = Vec::new();
    for contender in contenders {
        first.push(ArrivingRecord {
            key: quote(classes.key.text(&contender.key)),
            value: contender.value,
        });
    }
    Ok(Arrival {
        count,
        first,
        first_key: first_key.unwrap_or_default(),
    })
}

/// The sort is stable, so equal keys stay in the order of their runs, as they do for the reducer.
fn keep_first(run: &JobRun, contenders: &mut Vec<Contender>) -> Result<()> {
    let keys: Vec<&[u8]> = contenders.iter().map(|each| &each.key[..]).collect();
    let order = order_of_keys(run, &keys)?;
    contenders.sort_by_cached_key(|contender| {
        let mut sort_key = Vec::new();
        order.sort_key(Kind::Object, &contender.key, &mut sort_key);
        sort_key
    });
    contenders.truncate(MAX_SHOWN_RECORDS);
    Ok(())
}
