//! `mr trace`: follows one key, or one group of keys, through a job.
//!
//! It runs the maps again with a tap that lets only that key's records through, and then gives
//! those records to the reducer. If the text turns out to name a group, the maps run once more,
//! and the tap lets the whole group through.

mod arrival;
mod naming;
mod near;
mod select;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use arrival::{ArrivingRecord, arrival};
use bstr::ByteSlice;
use naming::Naming;
use near::NearKeys;
use select::{KeyChoice, NamedKeys, Selector};
use serde::Serialize;

use super::rerun::{Window, map_aside, reduce_aside};
use crate::base::error::{Cause, Result};
use crate::base::id::TaskId;
use crate::base::parallel;
use crate::base::text::quote;
use crate::engine::check_unchanged;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::Batch;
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
    /// Whether other keys than the one that was typed are followed.
    pub is_group: bool,
    /// The first reducer that gets any of the records.
    pub reduce: Option<ReduceTrace>,
    /// The other reducers, if the records are parted among several.
    pub other_reduces: Vec<ReduceTrace>,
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
    /// The first records with their whole keys, in the order in which the reducer gets them.
    pub records: Vec<ArrivingRecord>,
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

/// Follows the key or the group that `wanted` names.
pub fn trace(run: &JobRun, wanted: &[u8]) -> Result<Trace> {
    check_unchanged(run.splits)?;
    let shuffle = run.shuffle()?;
    let mut context = run.context.unfolded();
    context.dirs.keeps_side_files = false;
    let mut tracer = Tracer {
        run,
        context,
        shuffle: shuffle.as_ref(),
        wanted,
        selector: Selector::new(run, wanted)?,
        selection: KeyChoice {
            naming: Naming::WholeKey,
            member: None,
        },
        is_found: AtomicBool::new(false),
    };
    let mut traced_maps = tracer.trace_maps()?;

    let mut named = NamedKeys::default();
    for traced in &traced_maps {
        named.merge(&traced.named);
    }
    if let Some(selection) = tracer.selector.choose(&named)?
        && (selection.naming != Naming::WholeKey || selection.member.is_some())
    {
        drop(traced_maps);
        tracer.selection = selection;
        traced_maps = tracer.trace_maps()?;
    }
    tracer.gather(traced_maps)
}

/// The search for one key or group.
struct Tracer<'a> {
    run: &'a JobRun<'a>,
    context: Context,
    shuffle: Option<&'a Shuffle>,
    wanted: &'a [u8],
    selector: Selector<'a>,
    selection: KeyChoice,
    /// Whether any map has emitted the key. From then on, near keys are of no interest.
    is_found: AtomicBool,
}

/// One map's share of the answer.
struct TracedMap<'a> {
    map: MapTrace,
    /// The selected records, sorted and combined.
    runs: Vec<Run>,
    /// Whether any of them has another key than the one that was typed.
    has_other_keys: bool,
    named: NamedKeys,
    near: NearKeys<'a>,
}

impl<'a> Tracer<'a> {
    fn trace_maps(&self) -> Result<Vec<TracedMap<'a>>> {
        let maps = 0..self.run.splits.len();
        parallel::map(self.run.resources.threads, maps, |map| self.trace_map(map))
    }

    /// Joins the maps' shares, and gives their records to the reducers.
    fn gather(&self, traced_maps: Vec<TracedMap>) -> Result<Trace> {
        let mut trace = Trace {
            count: 0,
            maps: Vec::new(),
            is_group: false,
            reduce: None,
            other_reduces: Vec::new(),
            near: BTreeMap::new(),
        };
        let mut near = NearKeys::new(self.wanted);
        let mut runs = Vec::new();
        for traced in traced_maps {
            near.merge(traced.near);
            runs.extend(traced.runs);
            trace.is_group |= traced.has_other_keys;
            if traced.map.emitted.count > 0 {
                trace.count += traced.map.emitted.count;
                trace.maps.push(traced.map);
            }
        }
        if trace.count == 0 {
            trace.near = near.into_counts();
        } else if let Some(shuffle) = self.shuffle {
            let sorted = SortedRuns::new(shuffle, runs, 1)?;
            for partition in sorted.partition_bytes().into_keys() {
                let reduce = self.trace_reduce(&sorted, partition)?;
                match trace.reduce {
                    None => trace.reduce = Some(reduce),
                    Some(_) => trace.other_reduces.push(reduce),
                }
            }
        }
        Ok(trace)
    }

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
            has_other_keys: false,
            named: NamedKeys::default(),
            near: NearKeys::new(self.wanted),
        };

        let mut attempt = Attempt::new(&self.context, task, Some(split));
        let mut input = Window::new(split, &self.run.reader, [Window::ALL]);
        let mut tap = |batch: &mut Batch| self.keep_selected(batch, &mut traced);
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
    fn keep_selected(&self, batch: &mut Batch, traced: &mut TracedMap) -> Result<()> {
        let record_type = batch.record_type;
        let members = self.selector.members(&self.selection, batch)?;
        let mut kept = Batch::new(record_type, Batch::SMALL);
        let mut text = Vec::new();
        let mut scratch = Vec::new();
        for (index, (key, value)) in batch.iter().enumerate() {
            self.selector.put_text(record_type, key, &mut text);
            let naming = self.selector.naming_of(key, &text, &mut scratch);
            if let Some(naming) = naming {
                self.is_found.store(true, Ordering::Relaxed);
                traced.named.add(naming, key);
            }
            if naming == Some(self.selection.naming) || members.get(index) == Some(&true) {
                traced.has_other_keys |= text != self.wanted;
                traced.map.emitted.add(|| record_type.value.text(value));
                kept.push(key, value);
            } else if !self.is_found.load(Ordering::Relaxed) {
                traced.near.consider(&text);
            }
        }
        *batch = kept;
        Ok(())
    }

    fn trace_reduce(&self, sorted: &SortedRuns, partition: usize) -> Result<ReduceTrace> {
        let job = self.run.job;
        let task = TaskId::reduce(partition);

        let mut output = Excerpt::default();
        let mut tap = |batch: &mut Batch| {
            for line in lines_of(batch).lines() {
                output.add(|| line.to_vec());
            }
            Ok(())
        };
        let input = ReduceInput::new(sorted, KeyRange::whole(partition), 1);
        let mut attempt = Attempt::new(&self.context, task, None);
        if let Err(error) = reduce_aside(job, &mut attempt, &input, Some(&mut tap)) {
            if error.cause() != Cause::TaskFailed {
                return Err(error);
            }
            output.first = vec![format!("nothing: {}", error.message())];
        }
        let arrival = arrival(self.run, sorted, partition)?;
        let shown = arrival.first.iter().take(SHOWN_VALUES);
        let values = Excerpt {
            count: arrival.count,
            first: shown.map(|record| record.value.clone()).collect(),
        };
        Ok(ReduceTrace {
            task,
            partition,
            why: self.why(sorted.shuffle, &arrival.first_key, partition),
            values,
            records: arrival.first,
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
