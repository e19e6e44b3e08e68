//! `mr trace`: follows one key through a job.
//!
//! It runs the maps again with a tap that lets only that key's records through, and then gives
//! those records to the reducer.

mod near;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use near::NearKeys;
use serde::Serialize;

use super::rerun::{Window, map_aside, reduce_aside};
use crate::base::error::{Cause, Result};
use crate::base::id::TaskId;
use crate::base::parallel;
use crate::base::text::quote;
use crate::engine::check_unchanged;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::{Batch, Kind};
use crate::mapreduce::shuffle::{KeyRange, Run, Shuffle, SortedRuns};
use crate::mapreduce::task::{Attempt, Context, Parallelism, ReduceInput};
use crate::mapreduce::write::lines_of;

const SHOWN_VALUES: usize = 8;

/// One key's way through a job.
#[derive(Serialize)]
pub struct Trace {
    /// How often the maps emitted it.
    pub count: u64,
    /// The maps that emitted it.
    pub maps: Vec<MapTrace>,
    pub reduce: Option<ReduceTrace>,
    /// If no map emitted it, the keys that are like it, with their counts.
    pub near: BTreeMap<String, u64>,
}

/// What one map did with the key.
#[derive(Serialize)]
pub struct MapTrace {
    pub task: TaskId,
    pub input: String,
    pub emitted: Excerpt,
    /// What the combiner made of those values, if the job has one.
    pub combined: Option<Excerpt>,
}

/// What the key's reducer did with it.
#[derive(Serialize)]
pub struct ReduceTrace {
    pub task: TaskId,
    pub partition: usize,
    /// Why the key belongs to this partition.
    pub why: String,
    pub values: Excerpt,
    /// Whether a fold makes one value of them before the reducer looks.
    pub folded: bool,
    /// What the reducer writes when it is given this key alone.
    pub output: Excerpt,
}

/// How many values or lines there were, and the first few.
#[derive(Default, Serialize)]
pub struct Excerpt {
    pub count: u64,
    pub first: Vec<String>,
}

impl Excerpt {
    fn add(&mut self, text: impl FnOnce() -> Vec<u8>) {
        self.count += 1;
        if self.first.len() < SHOWN_VALUES {
            self.first.push(quote(text()));
        }
    }

    fn of_values(sorted: &SortedRuns) -> Result<Self> {
        let kind = sorted.shuffle.record_type.value;
        let mut values = Self::default();
        sorted.for_each(|_, _, value| {
            values.add(|| kind.text(value));
            Ok(())
        })?;
        Ok(values)
    }
}

/// Follows the key whose text is `wanted`.
pub fn trace(run: &JobRun, wanted: &[u8]) -> Result<Trace> {
    check_unchanged(run.splits)?;
    let shuffle = run.shuffle()?;
    let mut context = run.context.unfolded();
    context.dirs.keeps_side_files = false;
    let tracer = Tracer {
        run,
        context,
        shuffle: shuffle.as_ref(),
        wanted,
        is_found: AtomicBool::new(false),
    };
    let traced_maps = parallel::map(run.resources.threads, 0..run.splits.len(), |number| {
        tracer.trace_map(number)
    })?;

    let mut trace = Trace {
        count: 0,
        maps: Vec::new(),
        reduce: None,
        near: BTreeMap::new(),
    };
    let mut near = NearKeys::new(wanted);
    let mut runs = Vec::new();
    let mut key = None;
    for traced in traced_maps {
        near.merge(traced.near);
        runs.extend(traced.runs);
        key = key.or(traced.key);
        if traced.map.emitted.count > 0 {
            trace.count += traced.map.emitted.count;
            trace.maps.push(traced.map);
        }
    }
    match (key, &shuffle) {
        (None, _) => trace.near = near.into_counts(),
        (Some(key), Some(shuffle)) => {
            trace.reduce = Some(tracer.trace_reduce(shuffle, runs, &key)?)
        }
        (Some(_), None) => {}
    }
    Ok(trace)
}

/// The search for one key.
struct Tracer<'a> {
    run: &'a JobRun<'a>,
    context: Context,
    shuffle: Option<&'a Shuffle>,
    wanted: &'a [u8],
    /// Whether any map has emitted the key. From then on, near keys are of no interest.
    is_found: AtomicBool,
}

/// One map's share of the answer.
struct TracedMap<'a> {
    map: MapTrace,
    /// The key's records, sorted and combined.
    runs: Vec<Run>,
    /// The key's own bytes, which for a number are not its text.
    key: Option<Vec<u8>>,
    near: NearKeys<'a>,
}

impl<'a> Tracer<'a> {
    fn trace_map(&self, number: usize) -> Result<TracedMap<'a>> {
        let job = self.run.job;
        let split = &self.run.splits[number];
        let task = TaskId::map(number);
        let map = MapTrace {
            task,
            input: split.to_string(),
            emitted: Excerpt::default(),
            combined: None,
        };
        let mut traced = TracedMap {
            map,
            runs: Vec::new(),
            key: None,
            near: NearKeys::new(self.wanted),
        };

        let mut attempt = Attempt::new(&self.context, task, Some(split));
        let mut input = Window::new(split, &self.run.reader, [Window::ALL]);
        let mut tap = |batch: &mut Batch| {
            self.keep_wanted(batch, &mut traced);
            Ok(())
        };
        traced.runs = map_aside(job, self.shuffle, &mut attempt, &mut input, Some(&mut tap))?;

        if let Some(shuffle) = self.shuffle
            && job.spec.combiner.is_some()
        {
            let combined = SortedRuns::new(shuffle, traced.runs, 1)?;
            traced.map.combined = Some(Excerpt::of_values(&combined)?);
            traced.runs = combined.into_runs();
        }
        Ok(traced)
    }

    /// Takes the records of all other keys out of the batch.
    fn keep_wanted(&self, batch: &mut Batch, traced: &mut TracedMap) {
        let record_type = batch.record_type;
        let mut kept = Batch::new(record_type, Batch::SMALL);
        let mut text = Vec::new();
        for (key, value) in batch.iter() {
            text.clear();
            record_type.key.put_text(key, &mut text);
            // A Java job's final records come as whole lines.
            if record_type.value == Kind::Null && self.run.job.spec.own_formats.is_some() {
                text.truncate(text.find_byte(b'\t').unwrap_or(text.len()));
            }
            if text == self.wanted {
                self.is_found.store(true, Ordering::Relaxed);
                traced.key.get_or_insert_with(|| key.to_vec());
                traced.map.emitted.add(|| record_type.value.text(value));
                kept.push(key, value);
            } else if !self.is_found.load(Ordering::Relaxed) {
                traced.near.consider(&text);
            }
        }
        *batch = kept;
    }

    fn trace_reduce(&self, shuffle: &Shuffle, runs: Vec<Run>, key: &[u8]) -> Result<ReduceTrace> {
        let job = self.run.job;
        let sorted = SortedRuns::new(shuffle, runs, 1)?;
        let partition = shuffle.partition_of(key)?;
        let task = TaskId::reduce(partition);

        let mut output = Excerpt::default();
        let mut tap = |batch: &mut Batch| {
            for line in lines_of(batch).lines() {
                output.add(|| line.to_vec());
            }
            Ok(())
        };
        let input = ReduceInput::new(&sorted, KeyRange::whole(partition), 1);
        let mut attempt = Attempt::new(&self.context, task, None);
        if let Err(error) = reduce_aside(job, &mut attempt, &input, Some(&mut tap)) {
            if error.cause() != Cause::TaskFailed {
                return Err(error);
            }
            output.first = vec![format!("nothing: {}", error.message())];
        }
        Ok(ReduceTrace {
            task,
            partition,
            why: self.why(shuffle, key, partition),
            values: Excerpt::of_values(&sorted)?,
            folded: job.spec.mapper.parallelism() == Parallelism::Folding,
            output,
        })
    }

    fn why(&self, shuffle: &Shuffle, key: &[u8], partition: usize) -> String {
        let reducers = shuffle.partitions;
        let formula = |hash: i32| format!("({hash} & 0x7fffffff) % {reducers} = {partition}");
        if reducers == 1 {
            return "the job has one reducer".to_owned();
        }
        if shuffle.partitioner.is_none() {
            return format!(
                "by the hash of the whole key: {}",
                formula(shuffle.record_type.key.hash(key))
            );
        }
        match &self.run.job.spec.partition_hash {
            Some(by) => format!("by {}: {}", by.name, formula((by.hash)(key))),
            None => format!("the job's own partitioner chooses it among {reducers}"),
        }
    }
}
