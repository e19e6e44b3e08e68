//! Follows one key through a job, by running its maps again and keeping only that key's records.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Serialize;

use super::Window;
use crate::engine::{Runner, check_unchanged, combine};
use crate::error::{Result, quote};
use crate::event::TaskId;
use crate::parallel::{self, guarded};
use crate::record::{Batch, Sink};
use crate::shuffle::{Run, Shuffle, Sorted, Stretch};
use crate::task::{Feed, Manner, Outlet, Task};

const SHOWN_VALUES: usize = 8;
const MOST_NEAR_KEYS: usize = 12;

/// How many there were, and the first few.
#[derive(Default, Serialize)]
pub struct Values {
    pub count: u64,
    pub first: Vec<String>,
}

impl Values {
    fn add(&mut self, text: impl FnOnce() -> Vec<u8>) {
        self.count += 1;
        self.first.extend((self.first.len() < SHOWN_VALUES).then(|| quote(text())));
    }

    fn values_of(sorted: &Sorted) -> Result<Self> {
        let (mut values, kind) = (Self::default(), sorted.shuffle.kinds.1);
        for partition in sorted.partition_bytes().into_keys() {
            Feed::new(sorted, Stretch::whole(partition), 1).read(|groups| {
                groups.for_each(|_, value| {
                    values.add(|| kind.text(value));
                    Ok(())
                })
            })?;
        }
        Ok(values)
    }
}

#[derive(Serialize)]
pub struct MapTrace {
    pub task: TaskId,
    pub input: String,
    pub emitted: Values,
    pub combined: Option<Values>,
}

#[derive(Serialize)]
pub struct ReduceTrace {
    pub task: TaskId,
    pub partition: usize,
    pub why: String,
    pub values: Values,
    /// Whether a fold makes one value of them before the reducer looks.
    pub folded: bool,
    /// What the reducer writes when it is given this key alone.
    pub output: Values,
}

#[derive(Serialize)]
pub struct Trace {
    pub count: u64,
    /// Only those that emitted the key.
    pub maps: Vec<MapTrace>,
    pub reduce: Option<ReduceTrace>,
    /// Keys that differ by case, spaces, punctuation or one slip, with their counts.
    pub near: BTreeMap<String, u64>,
}

/// A key without what people overlook.
fn bare(key: &[u8]) -> Vec<u8> {
    key.trim_with(|character| !character.is_alphanumeric()).to_lowercase()
}

fn is_near(key: &[u8], wanted: &[u8], wanted_bare: &[u8]) -> bool {
    let starts_as_field = key.strip_prefix(wanted).is_some_and(|rest| matches!(rest, [b'\t' | b',' | b' ' | b':', ..]));
    let one_slip = || {
        wanted.len() > 3
            && key.len().abs_diff(wanted.len()) <= 1
            && strsim::osa_distance(&key.to_str_lossy(), &wanted.to_str_lossy()) == 1
    };
    starts_as_field || key.len().abs_diff(wanted.len()) <= 6 && (bare(key) == wanted_bare || one_slip())
}

/// One map's part of the answer.
struct Found {
    trace: MapTrace,
    runs: Vec<Run>,
    key: Option<Vec<u8>>,
    near: BTreeMap<String, u64>,
}

fn trace_map(
    runner: &Runner,
    shuffle: Option<&Shuffle>,
    number: usize,
    wanted: &[u8],
    seen: &std::sync::atomic::AtomicBool,
) -> Result<Found> {
    use std::sync::atomic::Ordering::Relaxed;
    let (spec, context, split) = (&runner.job.spec, &runner.context.unfolded(), &runner.splits[number]);
    let (task, wanted_bare) = (&mut Task::new(context, TaskId::map(number), Some(split)), bare(wanted));
    let (mut emitted, mut key, mut near, mut text) = (Values::default(), None, BTreeMap::new(), Vec::new());
    let (mut collector, mut nowhere) = (shuffle.map(Shuffle::collector), |_: &Batch| Ok(()));
    let mut kept = Outlet::new(
        collector.as_mut().map_or(&mut nowhere, |collector| collector as &mut dyn Sink),
        spec.map_kinds,
        &context.events,
    );
    let mut filter = |batch: &Batch| {
        for record in batch.iter() {
            text.clear();
            batch.kinds.0.put_text(record.0, &mut text);
            if text == wanted {
                emitted.add(|| batch.kinds.1.text(record.1));
                key.get_or_insert_with(|| (seen.store(true, Relaxed), record.0.to_vec()).1);
                kept.push(record.0, record.1)?;
            } else if !seen.load(Relaxed)
                && is_near(&text, wanted, &wanted_bare)
                && (near.len() < MOST_NEAR_KEYS || near.contains_key(&quote(&text)))
            {
                *near.entry(quote(&text)).or_default() += 1;
            }
        }
        Ok(())
    };
    spec.mapper.map(task, &mut Window::new(split, &runner.job.reading, [Window::ALL]), &mut filter)?;
    kept.finish()?;
    let (mut runs, mut combined) =
        (collector.as_mut().map(|collector| collector.take_runs()).transpose()?.unwrap_or_default(), None);
    if let Some(((shuffle, collector), combiner)) = shuffle.zip(collector.as_mut()).zip(spec.combiner.as_ref()) {
        let sorted = shuffle.seal(combine(&**combiner, task, shuffle, runs, collector)?, 1)?;
        (combined, runs) = (Some(Values::values_of(&sorted)?), sorted.into_runs());
    }
    Ok(Found { trace: MapTrace { task: task.id, input: split.to_string(), emitted, combined }, runs, key, near })
}

fn why(runner: &Runner, shuffle: &Shuffle, key: &[u8], partition: usize) -> String {
    let (reducers, spec) = (shuffle.partitions, &runner.job.spec);
    let by_hash = |hash: i32| format!("({hash} & 0x7fffffff) % {reducers} = {partition}");
    match (&shuffle.partitioner, &spec.partition_hash) {
        _ if reducers == 1 => "the job has one reducer".to_owned(),
        (None, _) => format!("by the hash of the whole key: {}", by_hash(shuffle.kinds.0.hash(key))),
        (_, Some((name, hash))) => format!("by {name}: {}", by_hash(hash(key))),
        _ => format!("the job's own partitioner chooses it among {reducers}"),
    }
}

pub fn trace(runner: &Runner, wanted: &[u8]) -> Result<Trace> {
    check_unchanged(runner.splits)?;
    let (shuffle, seen) = (runner.shuffle_if_reducing()?, false.into());
    let one_map = |number| {
        guarded(|| trace_map(runner, shuffle.as_ref(), number, wanted, &seen))
            .map_err(|error| error.in_task(TaskId::map(number)))
    };
    let (mut trace, mut runs, mut key) =
        (Trace { count: 0, maps: Vec::new(), reduce: None, near: BTreeMap::new() }, Vec::new(), None);
    for found in parallel::map(runner.resources.threads, 0..runner.splits.len(), one_map)? {
        found.near.into_iter().for_each(|(near, count)| *trace.near.entry(near).or_default() += count);
        (key, trace.count) = (key.or(found.key), trace.count + found.trace.emitted.count);
        trace.maps.extend((found.trace.emitted.count > 0).then_some(found.trace));
        runs.extend(found.runs);
    }
    trace.near = trace.near.into_iter().take(if trace.count == 0 { MOST_NEAR_KEYS } else { 0 }).collect();
    if let Some((shuffle, key)) = shuffle.as_ref().zip(key) {
        let (sorted, partition, mut output) =
            (shuffle.seal(runs, 1)?, guarded(|| shuffle.partition_of(&key))?, Values::default());
        let (spec, task) = (&runner.job.spec, TaskId::reduce(partition));
        let mut keep = |batch: &Batch| {
            crate::write::lines_of(batch).lines().for_each(|line| output.add(|| line.to_vec()));
            Ok(())
        };
        match guarded(|| {
            spec.reducer.reduce(&mut runner.task(task), &Feed::new(&sorted, Stretch::whole(partition), 1), &mut keep)
        }) {
            Err(error) if error.cause() == crate::Cause::TaskFailed => output.first = vec![format!("nothing: {error}")],
            other => drop(other?),
        }
        let (why, folded) = (why(runner, shuffle, &key, partition), spec.mapper.manner() == Manner::Folding);
        trace.reduce = Some(ReduceTrace { task, partition, why, values: Values::values_of(&sorted)?, folded, output });
    }
    Ok(trace)
}
