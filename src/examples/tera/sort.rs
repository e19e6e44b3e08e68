//! `terasort`: sorts rows across all parts.
//!
//! The shuffle sorts only within a partition. So this job gives each partition a key range, and
//! then the parts in order are one sorted whole. The borders of the key ranges come from a sample
//! of the input, which makes the parts about equally large.

use super::rows::{KEY_BYTES, read_rows, write_rows};
use crate::{Arguments, Cause, Chain, Error, Planning, Result, Text};

const DEFAULT_SAMPLED_SPLITS: usize = 10;
const DEFAULT_SAMPLED_KEYS: usize = 100_000;

/// How many splits Hadoop's `TeraScheduler` gives to one host at first.
const SPLITS_PER_HOST: usize = 4;

/// The simple partitioner looks at this many bits at the start of a key.
const PREFIX_BITS: u32 = 24;

pub fn sort(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let config = &arguments.config;
    let rows = read_rows(input).identity();
    let partitioned = if config.flag("mapreduce.terasort.simplepartitioner", false)? {
        rows.partition_by(partition_by_prefix)
    } else {
        rows.plan_partitions(|planning| {
            let borders = choose_borders(planning)?;
            write_borders(planning, &borders)?;
            Ok(move |key: &[u8], _| {
                let key = key_number(key);
                borders.partition_point(|border| *border <= key)
            })
        })
    };
    Ok(partitioned.sorted().write(write_rows(output, arguments)?))
}

/// A key as a number that has the same order, and is faster to compare.
fn key_number(key: &[u8]) -> u128 {
    let mut bytes = [0; size_of::<u128>()];
    bytes[..KEY_BYTES].copy_from_slice(key);
    u128::from_be_bytes(bytes)
}

/// Cuts all possible keys into key ranges of equal width, without a sample.
fn partition_by_prefix(key: &[u8], reducers: usize) -> usize {
    let prefix = (key_number(key) >> (u128::BITS - PREFIX_BITS)) as usize;
    let prefix_count = (1u32 << PREFIX_BITS) as f32;
    let prefixes_per_reducer = (prefix_count / reducers as f32).ceil() as usize;
    prefix / prefixes_per_reducer
}

/// Returns the least key of each partition but the first.
fn choose_borders(planning: &Planning) -> Result<Vec<u128>> {
    let reducers = planning.reducers;
    let mut keys = sample_keys(planning)?;
    let key_count = keys.len();
    planning.print(format!(
        "Making {reducers} from {key_count} sampled records"
    ));
    if key_count < reducers {
        let message = format!(
            "terasort needs a sampled key for each reducer, and has {key_count} for {reducers}"
        );
        return Err(
            Error::new(Cause::BadInput, message).advise("give it more rows, or fewer reducers")
        );
    }
    if reducers > 1 {
        keys.sort_unstable();
    }
    // Hadoop does this in 32-bit floats, and the same rounding gives the same parts.
    let keys_per_reducer = key_count as f32 / reducers as f32;
    let mut borders = Vec::new();
    for partition in 1..reducers {
        let place = f64::from(keys_per_reducer * partition as f32);
        let nearest = (place + 0.5) as usize;
        borders.push(keys[nearest.min(key_count - 1)]);
    }
    Ok(borders)
}

/// Reads the first keys of a few evenly spaced splits.
fn sample_keys(planning: &Planning) -> Result<Vec<u128>> {
    let config = planning.config;
    let order = sampling_order(planning)?;
    let wanted_splits = config.number("mapreduce.terasort.num.partitions")?;
    let split_count = wanted_splits
        .unwrap_or(DEFAULT_SAMPLED_SPLITS)
        .min(order.len());
    let wanted_keys = config.number("mapreduce.terasort.partitions.sample")?;
    let wanted_keys = wanted_keys.unwrap_or(DEFAULT_SAMPLED_KEYS);
    planning.print(format!("Sampling {split_count} splits of {}", order.len()));

    let mut keys = Vec::new();
    for index in 0..split_count {
        let split = order[index * (order.len() / split_count)];
        let max_keys = (wanted_keys / split_count).max(1);
        planning.sample::<Text, Text>(split, max_keys, |key, _| keys.push(key_number(key)))?;
    }
    Ok(keys)
}

/// The splits in the order in which Hadoop samples them. On one host, its scheduler starts with
/// the first few that have bytes, and puts the rest after them in reverse.
fn sampling_order(planning: &Planning) -> Result<Vec<usize>> {
    let lengths = planning.split_lengths();
    let config = planning.config;
    if !config.flag("mapreduce.terasort.use.terascheduler", true)? {
        return Ok((0..lengths.len()).collect());
    }
    let mut order = Vec::new();
    let mut rest = Vec::new();
    for (split, length) in lengths.into_iter().enumerate() {
        if length > 0 && order.len() < SPLITS_PER_HOST {
            order.push(split);
        } else {
            rest.push(split);
        }
    }
    rest.reverse();
    order.append(&mut rest);
    Ok(order)
}

/// Lists the borders in the output folder as Hadoop does, each as its length and then its bytes.
fn write_borders(planning: &Planning, borders: &[u128]) -> Result<()> {
    let mut bytes = Vec::new();
    for border in borders {
        bytes.push(KEY_BYTES as u8);
        bytes.extend_from_slice(&border.to_be_bytes()[..KEY_BYTES]);
    }
    planning.write_side_file("_partition.lst", &bytes)
}
