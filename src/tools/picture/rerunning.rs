//! Runs a past job's tasks on the few records that the picture asks about.

use std::ops::Range;

use bstr::ByteSlice;

use super::sources::TextRecord;
use crate::base::error::{Cause, Error, Result};
use crate::base::id::TaskId;
use crate::engine::schedule::JobRun;
use crate::hadoop::record::{Batch, Kind, RecordType};
use crate::mapreduce::job::Job;
use crate::mapreduce::shuffle::{KeyRange, Shuffle, SortedRuns};
use crate::mapreduce::task::{Attempt, Context, ReduceInput, Source};
use crate::mapreduce::write::lines_of;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::study::probes::UNSORTED;
use crate::runtime::jvm::study::vary;
use crate::tools::rerun::{Window, map_aside, reduce_aside};

/// Of what one run emits, only so many records are kept.
pub const MAX_KEPT_RECORDS: usize = 1000;

/// A record as a mapper has emitted it.
#[derive(Clone)]
pub struct EmittedRecord {
    /// The key's own bytes, which for a number are not its text.
    pub key: Vec<u8>,
    pub text: TextRecord,
}

impl EmittedRecord {
    pub fn new(classes: RecordType, key: &[u8], value: &[u8]) -> Self {
        let text = match classes.value {
            // A Java job's final records come as whole lines.
            Kind::Null => TextRecord::of_line(&classes.key.text(key)),
            _ => TextRecord {
                key: classes.key.text(key),
                value: classes.value.text(value),
            },
        };
        Self {
            key: key.to_vec(),
            text,
        }
    }
}

/// The first lines that a reducer has written.
#[derive(Default)]
pub struct WrittenLines {
    pub first: Vec<TextRecord>,
    pub count: u64,
}

/// A past job, ready to run again.
pub struct Rerun<'a> {
    pub run: &'a JobRun<'a>,
    pub shuffle: Option<Shuffle>,
    pub context: Context,
    uncombined: Job,
}

impl<'a> Rerun<'a> {
    pub fn new(run: &'a JobRun<'a>) -> Result<Self> {
        let mut uncombined = run.job.clone();
        uncombined.spec.combiner = None;
        Ok(Self {
            run,
            shuffle: run.shuffle()?,
            context: run.context.for_experiment(),
            uncombined,
        })
    }

    pub fn window(&self, map: usize, records: Range<u64>) -> Window<'a> {
        Window::new(&self.run.splits[map], &self.run.reader, [records])
    }

    /// The first records of a split, as text.
    pub fn read(&self, map: usize, records: u64) -> Result<Vec<Vec<u8>>> {
        let mut texts = Vec::new();
        self.window(map, 0..records).read(&mut |chunk, _| {
            let classes = chunk.record_type();
            let has_offsets = !chunk.record_offsets().is_empty() && classes.key == Kind::Long;
            chunk.for_each(|key, value| {
                let mut text = classes.value.text(value);
                if !has_offsets {
                    text = bstr::join(" ", [classes.key.text(key), text]);
                }
                texts.push(text);
            });
            Ok(())
        })?;
        Ok(texts)
    }

    /// What the mapper emits for the first records of a split, or `None` if it fails on them.
    pub fn emitted(&self, map: usize, records: u64) -> Result<Option<Vec<EmittedRecord>>> {
        let mut context = self.context.clone();
        if JavaStudy::of(self.run.job).is_some() {
            vary(&mut context, UNSORTED, true);
        }
        let mut emitted = Vec::new();
        let mut tap = |batch: &mut Batch| {
            for (key, value) in batch.iter().take(MAX_KEPT_RECORDS - emitted.len()) {
                emitted.push(EmittedRecord::new(batch.record_type, key, value));
            }
            batch.clear();
            Ok(())
        };
        let split = &self.run.splits[map];
        let outcome = map_aside(
            &self.uncombined,
            self.shuffle.as_ref(),
            &mut Attempt::new(&context, TaskId::map(map), Some(split)),
            &mut self.window(map, 0..records),
            Some(&mut tap),
        );
        Ok(task_outcome(outcome)?.ok().map(|_| emitted))
    }

    /// What a reducer writes for the single partition of `sorted`. The inner error is its own.
    pub fn written(&self, task: TaskId, sorted: &SortedRuns) -> Result<Result<WrittenLines>> {
        let mut written = WrittenLines::default();
        let mut tap = |batch: &mut Batch| {
            for line in lines_of(batch).lines() {
                written.count += 1;
                if written.first.len() < MAX_KEPT_RECORDS {
                    written.first.push(TextRecord::of_line(line));
                }
            }
            Ok(())
        };
        let input = ReduceInput::new(sorted, KeyRange::whole(0), 1);
        let mut attempt = Attempt::new(&self.context, task, None);
        let outcome = reduce_aside(self.run.job, &mut attempt, &input, Some(&mut tap));
        Ok(task_outcome(outcome)?.map(|()| written))
    }
}

/// A failure of the job's own code is a result, and comes back as the inner error.
fn task_outcome<T>(outcome: Result<T>) -> Result<Result<T, Error>> {
    match outcome {
        Err(error) if error.cause() != Cause::TaskFailed => Err(error),
        outcome => Ok(outcome),
    }
}
