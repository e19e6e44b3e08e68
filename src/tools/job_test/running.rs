//! Runs a chain's tasks one after another, on records in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::TestInput;
use super::output::TestOutput;
use crate::base::counters::Counters;
use crate::base::error::{Cause, Error, Result};
use crate::base::id::{JobId, TaskId};
use crate::base::text::show;
use crate::engine::schedule::JobRun;
use crate::engine::{ChainStep, LoadedChain, Session};
use crate::hadoop::java;
use crate::hadoop::record::{Batch, Kind};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read::Chunk;
use crate::mapreduce::shuffle::{KeyRange, SortedRuns};
use crate::mapreduce::split::{FileRange, Split};
use crate::mapreduce::task::{Attempt, OneChunk, ReduceInput, Tap};
use crate::mapreduce::write::OutputFormat;
use crate::tools::rerun::{Sandbox, TaskFiling, map_aside, reduce_aside};

pub fn run_chain(
    session: &Session,
    loaded: &LoadedChain,
    inputs: &[TestInput],
) -> Result<TestOutput> {
    let mut counters = Counters::default();
    let mut step = session.step(loaded, 0)?;
    check_names(&step, inputs)?;
    let mut parts = run_job(session, &step, inputs, &mut counters)?;
    while !step.is_last() {
        if !matches!(
            step.job.spec.output_format,
            OutputFormat::HandOver | OutputFormat::Sequence
        ) {
            let message = "this chain passes text to its next job, which takes files";
            return Err(Error::new(Cause::Unsupported, message)
                .advise("pass the records themselves, with next_job"));
        }
        step = session.step(loaded, step.number + 1)?;
        parts = run_job(session, &step, &parts, &mut counters)?;
    }
    let batches = parts.into_iter().map(|part| part.records).collect();
    Ok(TestOutput { batches, counters })
}

/// A misspelt name must not make a test pass on no input.
fn check_names(step: &ChainStep, inputs: &[TestInput]) -> Result<()> {
    let declared = &step.job.spec.inputs;
    let lies_in = |input: &TestInput, path: &String| Path::new(&input.name).starts_with(path);
    for input in inputs {
        if !declared.iter().any(|path| lies_in(input, path)) {
            let message = format!("the job does not read {}", show(&input.name));
            return Err(Error::usage(message).advise(format!("it reads {}", declared.join(", "))));
        }
    }
    for path in declared {
        if !inputs.iter().any(|input| lies_in(input, path)) {
            let message = format!("the test gives nothing for the input {}", show(path));
            return Err(Error::usage(message).advise("add it with lines or records"));
        }
    }
    Ok(())
}

/// Returns the job's parts.
fn run_job(
    session: &Session,
    step: &ChainStep,
    inputs: &[TestInput],
    counters: &mut Counters,
) -> Result<Vec<TestInput>> {
    let folder = &step.namespace().working_folder;
    let splits = inputs
        .iter()
        .map(|input| split_of(folder.join(&input.name)));
    let splits: Vec<Split> = splits.collect();
    let sandbox = Sandbox::new(session, step, TaskFiling::Isolated)?;
    let context = step.context(JobId::UNSTAGED, sandbox.dirs.clone());
    let run = JobRun::new(&step.job, &splits, context, &session.resources);
    let shuffle = run.shuffle()?;

    let mut parts = Vec::new();
    let mut runs = Vec::new();
    for (number, input) in inputs.iter().enumerate() {
        let task = TaskId::map(number);
        let chunk = chunk_of(step, &splits[number], input);
        let map = |attempt: &mut Attempt, tap: Option<Tap>| {
            let mut source = OneChunk::new(&chunk);
            map_aside(run.job, shuffle.as_ref(), attempt, &mut source, tap)
        };
        if shuffle.is_some() {
            runs.extend(run.run_task(task, |attempt| map(attempt, None))?);
        } else {
            parts.push(part_of(&run, task, |attempt, tap| {
                map(attempt, Some(tap)).map(drop)
            })?);
        }
    }
    if let Some(shuffle) = &shuffle {
        let sorted = SortedRuns::new(shuffle, runs, 1)?;
        for partition in 0..shuffle.partitions {
            let task = TaskId::reduce(partition);
            parts.push(part_of(&run, task, |attempt, tap| {
                let input = ReduceInput::new(&sorted, KeyRange::whole(partition), 1);
                reduce_aside(run.job, attempt, &input, Some(tap))
            })?);
        }
    }
    counters.merge(&run.stats.snapshot().counters);
    Ok(parts)
}

fn split_of(path: PathBuf) -> Split {
    let file = Arc::new(InputFile::sized(path, 0));
    Split::new(vec![FileRange::new(&file, 0, 0)], Vec::new())
}

fn chunk_of(step: &ChainStep, split: &Split, input: &TestInput) -> Chunk {
    let record_type = input.records.record_type;
    let repairs = step.job.spec.repair_utf8 && record_type.value == Kind::Text;
    let mut chunk = Chunk::new(&split.ranges[0]);
    let batch = chunk.start_records(record_type);
    for (key, value) in input.records.iter() {
        if repairs {
            batch.push(key, java::repair(value).as_bytes());
        } else {
            batch.push(key, value);
        }
    }
    chunk
}

/// Runs a task, and gives back the records that it would write. `work` passes the tap on.
fn part_of(
    run: &JobRun,
    task: TaskId,
    work: impl Fn(&mut Attempt, Tap) -> Result<()>,
) -> Result<TestInput> {
    let records = run.run_task(task, |attempt| {
        let mut records = Batch::new(run.job.part_format.record_type, Batch::SMALL);
        work(attempt, &mut |batch: &mut Batch| {
            for (key, value) in batch.iter() {
                records.push(key, value);
            }
            Ok(())
        })?;
        Ok(records)
    })?;
    let name = run.job.part_format.part_name(task);
    Ok(TestInput { name, records })
}
