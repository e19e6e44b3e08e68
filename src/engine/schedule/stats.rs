//! Adds up what the tasks of one run did.

use std::time::Instant;

use parking_lot::Mutex;

use crate::base::counters::{HADOOPS_OWN_COUNTERS, Tally, check_counter_limit, names};
use crate::base::error::{Error, Result};
use crate::base::id::{PerPhase, Phase, TaskId};
use crate::base::rule::Rule;
use crate::engine::history::{Statistics, TaskReport};
use crate::hadoop::config::keys;
use crate::mapreduce::commit::FinishedPart;
use crate::mapreduce::shuffle::KeyLedger;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::Attempt;

/// The statistics of a running job, which all its workers add to.
pub struct Stats {
    started: Instant,
    maps: usize,
    reducers: usize,
    /// The bytes of the files that the maps read.
    input_bytes: u64,
    statistics: Mutex<Statistics>,
    key_weights: Mutex<KeyLedger>,
    finished_parts: Mutex<Vec<FinishedPart>>,
}

impl Stats {
    pub fn new(splits: &[Split], reducers: usize) -> Self {
        let mut statistics = Statistics::default();
        for (number, split) in splits.iter().enumerate() {
            statistics
                .tasks
                .push(TaskReport::not_started(TaskId::map(number), split.length()));
        }
        for number in 0..reducers {
            statistics
                .tasks
                .push(TaskReport::not_started(TaskId::reduce(number), 0));
        }
        let ranges = splits.iter().flat_map(|split| &split.ranges);
        let input_bytes = ranges
            .filter(|range| !range.is_rows())
            .map(|range| range.length)
            .sum();
        Self {
            started: Instant::now(),
            maps: splits.len(),
            reducers,
            input_bytes,
            statistics: Mutex::new(statistics),
            key_weights: Mutex::default(),
            finished_parts: Mutex::default(),
        }
    }

    /// Microseconds since the run began.
    pub fn clock(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }

    /// The place of a task's report: the maps come first, then the reduces.
    fn index_of(&self, task: TaskId) -> usize {
        match task.phase {
            Phase::Map => task.number,
            Phase::Reduce => self.maps + task.number,
        }
    }

    /// Adds work on a task that began at the clock time `start`, and has just ended.
    pub fn add_work(&self, task: TaskId, start: u64, tally: Tally, attempts: u32) {
        let mut statistics = self.statistics.lock();
        let report = &mut statistics.tasks[self.index_of(task)];
        if report.attempts == 0 || start < report.start {
            report.start = start;
        }
        report.end = self.clock();
        report.attempts = attempts;
        report.tally += tally;
        report.is_unfinished = true;
    }

    /// Notes that all of a task's work is done.
    pub fn finish_task(&self, task: TaskId) {
        self.statistics.lock().tasks[self.index_of(task)].is_unfinished = false;
    }

    /// The same for every map. One that ran in pieces is finished only when they all are.
    pub fn finish_maps(&self) {
        for task in &mut self.statistics.lock().tasks {
            if task.id.phase == Phase::Map {
                task.is_unfinished = false;
            }
        }
    }

    pub fn set_input_bytes(&self, task: TaskId, bytes: u64) {
        self.statistics.lock().tasks[self.index_of(task)].bytes_in = bytes;
    }

    /// Adds the counters of an attempt that succeeded. Fails if the job then has too many.
    pub fn add_counters(&self, attempt: &Attempt) -> Result<()> {
        let limit = attempt.context.limits.max_counters;
        let counters = &mut self.statistics.lock().counters;
        counters.merge(&attempt.counters);
        check_counter_limit(counters, limit).map_err(|error| error.in_task(attempt.task))?;
        let count = counters.user_count();
        if count + HADOOPS_OWN_COUNTERS > limit {
            attempt.context.reporter.warn(Rule::TooManyCounters, || {
                let setting = keys::MAX_COUNTERS;
                format!("with Hadoop's own, the job's {count} counters pass the {limit} that {setting} allows on a cluster")
            });
        }
        Ok(())
    }

    /// Adds to one of Hadoop's own counters.
    pub fn count(&self, name: &str, amount: u64) {
        self.statistics.lock().counters.add_framework(name, amount);
    }

    pub fn add_retry(&self, error: Error) {
        self.statistics.lock().retries.push(error);
    }

    /// Adds what a map that succeeded has emitted.
    pub fn add_key_weights(&self, ledger: KeyLedger) {
        self.key_weights.lock().merge(ledger);
    }

    pub fn add_part(&self, part: FinishedPart) {
        self.finished_parts.lock().push(part);
    }

    pub fn finished_parts(&self) -> Vec<FinishedPart> {
        self.finished_parts.lock().clone()
    }

    /// The statistics so far, with Hadoop's own counters worked out from the tasks' tallies.
    pub fn snapshot(&self) -> Statistics {
        let mut statistics = self.statistics.lock().clone();
        statistics.set_key_weights(self.key_weights.lock().heaviest());
        let mut totals = PerPhase::<Tally>::default();
        let mut bytes_in = PerPhase::<u64>::default();
        for task in &statistics.tasks {
            totals[task.id.phase] += task.tally;
            bytes_in[task.id.phase] = bytes_in[task.id.phase].saturating_add(task.bytes_in);
        }
        let written: u64 = self
            .finished_parts
            .lock()
            .iter()
            .map(|part| part.length)
            .sum();

        // Adding 0 makes a counter show, as it does in Hadoop, even if nothing else touched it.
        let counters = &mut statistics.counters;
        counters.add_framework(names::MAP_INPUT, totals.map.records_in);
        counters.add_framework(names::MAP_OUTPUT, totals.map.records_out);
        counters.add_framework(names::SPILLED, 0);
        if self.reducers > 0 {
            counters.add_framework(names::MAP_OUTPUT_BYTES, totals.map.bytes_out);
            counters.add_framework(names::MATERIALIZED, bytes_in.reduce);
            counters.add_framework(names::SHUFFLE_BYTES, bytes_in.reduce);
            counters.add_framework(names::COMBINE_INPUT, 0);
            counters.add_framework(names::COMBINE_OUTPUT, 0);
            counters.add_framework(names::REDUCE_GROUPS, totals.reduce.groups);
            counters.add_framework(names::REDUCE_INPUT, totals.reduce.records_in);
            counters.add_framework(names::REDUCE_OUTPUT, totals.reduce.records_out);
        }
        counters.add(names::INPUT_GROUP, "Bytes Read", self.input_bytes as i64);
        counters.add(names::OUTPUT_GROUP, "Bytes Written", written as i64);
        statistics
    }
}
