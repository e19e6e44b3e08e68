//! `terasort`: an identity job whose partitions are key ranges, cut at sampled keys.

use super::{KEY, read_rows, write_rows};
use crate::{Arguments, Cause, Chain, Error, Planning, Result, Text};

fn key_number(key: &[u8]) -> u128 {
    let mut bytes = [0; 16];
    bytes[..KEY].copy_from_slice(key);
    u128::from_be_bytes(bytes)
}

/// The splits in the order in which Hadoop samples them. On one host, its scheduler keeps the first four that
/// have bytes and puts the rest after them in reverse.
fn sampling_order(planning: &Planning) -> Result<Vec<usize>> {
    let lengths = planning.split_lengths();
    let mut order: Vec<_> = (0..lengths.len()).collect();
    if planning
        .config
        .flag("mapreduce.terasort.use.terascheduler", true)?
    {
        let first: Vec<_> = order
            .iter()
            .copied()
            .filter(|split| lengths[*split] > 0)
            .take(4)
            .collect();
        order = first
            .iter()
            .copied()
            .chain(
                order
                    .into_iter()
                    .rev()
                    .filter(|split| !first.contains(split)),
            )
            .collect();
    }
    Ok(order)
}

fn sample_borders(planning: &Planning) -> Result<Vec<u128>> {
    let (order, reducers, config) = (
        sampling_order(planning)?,
        planning.reducers,
        planning.config,
    );
    let sampled = config
        .number("mapreduce.terasort.num.partitions")?
        .unwrap_or(10)
        .min(order.len());
    let wanted: usize = config
        .number("mapreduce.terasort.partitions.sample")?
        .unwrap_or(100_000);
    planning.print(format!("Sampling {sampled} splits of {}", order.len()));
    let mut keys = Vec::new();
    for index in 0..sampled {
        let (split, most) = (
            order[index * (order.len() / sampled)],
            (wanted / sampled).max(1),
        );
        planning.sample::<Text, Text>(split, most, |key, _| keys.push(key_number(key)))?;
    }
    planning.print(format!(
        "Making {reducers} from {} sampled records",
        keys.len()
    ));
    if keys.len() < reducers {
        let message = format!(
            "terasort needs a sampled key for each reducer, and has {} for {reducers}",
            keys.len()
        );
        return Err(
            Error::new(Cause::BadInput, message).advise("give it more rows, or fewer reducers")
        );
    }
    if reducers > 1 {
        keys.sort_unstable();
    }
    let step = keys.len() as f32 / reducers as f32;
    let border = |number: usize| {
        keys[((f64::from(step * number as f32) + 0.5) as usize).min(keys.len() - 1)]
    };
    let borders: Vec<_> = (1..reducers).map(border).collect();
    let as_text = |border: &u128| {
        [KEY as u8]
            .into_iter()
            .chain(border.to_be_bytes().into_iter().take(KEY))
    };
    planning.write_side_file(
        "_partition.lst",
        &borders.iter().flat_map(as_text).collect::<Vec<_>>(),
    )?;
    Ok(borders)
}

pub fn sort(arguments: &mut Arguments) -> Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let rows = read_rows(input).identity();
    let ranged = if arguments
        .config
        .flag("mapreduce.terasort.simplepartitioner", false)?
    {
        rows.partition_by(|key, reducers| {
            (key_number(key) >> 104) as usize / (16_777_216.0 / reducers as f32).ceil() as usize
        })
    } else {
        rows.plan_partitions(|planning| {
            let borders = sample_borders(planning)?;
            Ok(move |key: &[u8], _| {
                let key = key_number(key);
                borders.partition_point(|border| *border <= key)
            })
        })
    };
    Ok(ranged.sorted().write(write_rows(output, arguments)?))
}
