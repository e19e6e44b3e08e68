//! A Rust job's mapper or reducer as a streaming child on a cluster's node.

use std::io::{BufRead, Write};
use std::sync::Arc;

use super::carry::{SETTINGS_VARIABLE, percent_decoded, writes_binary};
use super::node_wire::{self, InputRecords, STDOUT};
use crate::base::counters::Counters;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::id::{JobId, Phase, TaskId};
use crate::base::parallel::OrderedWriter;
use crate::base::text::quote;
use crate::engine::schedule::JobRun;
use crate::engine::{ChainStep, Invocation, LoadedChain, Session};
use crate::hadoop::config::{self, BY_COMMAND_LINE, Config, keys};
use crate::hadoop::record::{Batch, wire};
use crate::hadoop::storage::{InputFile, Namespace};
use crate::mapreduce::map::{MapOutput, run_map};
use crate::mapreduce::reduce::run_reduce;
use crate::mapreduce::shuffle::{Collector, KeyRange, SortedRuns};
use crate::mapreduce::split::{FileRange, Model, Split};
use crate::mapreduce::task::{Attempt, ReduceInput, Tap};
use crate::runtime::streaming::variable_name;
use crate::tools::rerun::{Sandbox, TaskFiling, map_aside};

/// Serves one task of job `step_number` on these streams, and returns its counters.
pub fn serve(
    session: &Session,
    phase: Phase,
    step_number: usize,
    words: &[String],
    input: impl BufRead,
    mut out: impl Write + Send,
) -> Result<Counters> {
    let loaded = load(session, words)?;
    if step_number >= loaded.chain.jobs.len() {
        return Err(Error::usage(
            "this binary's job has fewer steps than the one that was submitted",
        ));
    }
    let step = session.step(&loaded, step_number)?;
    let sandbox = Sandbox::new(session, &step, TaskFiling::AsRun)?;
    let splits = [own_split()];
    let context = step.context(JobId::UNSTAGED, sandbox.dirs.clone());
    let run = JobRun::new(&step.job, &splits, context, &session.resources);

    let task = TaskId {
        phase,
        number: number("mapreduce.task.partition") as usize,
    };
    let mut attempt = Attempt::new(&run.context, task, None);
    match phase {
        Phase::Map => {
            attempt.split = Some(&splits[0]);
            serve_map(&step, &run, &mut attempt, input, &mut out)?;
        }
        Phase::Reduce => serve_reduce(&step, &run, &mut attempt, input, &mut out)?,
    }
    out.flush().at("write", STDOUT)?;
    Ok(attempt.counters)
}

fn serve_map(
    step: &ChainStep,
    run: &JobRun,
    attempt: &mut Attempt,
    input: impl BufRead,
    out: &mut (impl Write + Send),
) -> Result<()> {
    let mut records = InputRecords::new(input, step, &run.splits[0].ranges[0]);
    let Some(shuffle) = run.shuffle()? else {
        return with_final_output(step, out, |part, tap| {
            run_map(
                run.job,
                attempt,
                &mut records,
                MapOutput::Part(part.segment(0)),
                tap,
            )?;
            Ok(())
        });
    };
    let runs = map_aside(run.job, Some(&shuffle), attempt, &mut records, None)?;
    if attempt.task.number == 0 {
        node_wire::greet_reducers(shuffle.partitions, out)?;
    }
    node_wire::write_shuffled(&SortedRuns::new(&shuffle, runs, 1)?, out)
}

fn serve_reduce(
    step: &ChainStep,
    run: &JobRun,
    attempt: &mut Attempt,
    input: impl BufRead,
    out: &mut (impl Write + Send),
) -> Result<()> {
    let Some(shuffle) = run.shuffle()? else {
        return Ok(());
    };
    // Hadoop has partitioned the records already. The shuffle here finds their groups.
    let shuffle = shuffle.with_partitions(1);
    let mut collector = Collector::new(&shuffle);
    node_wire::read_shuffled(input, &mut collector)?;
    let sorted = collector.into_sorted()?;
    let groups = ReduceInput::new(&sorted, KeyRange::whole(0), 1);
    with_final_output(step, out, |part, tap| {
        run_reduce(run.job, attempt, &groups, part.segment(0), tap)
    })
}

/// Runs a task whose records Hadoop will write to a part: as raw bytes, or as lines.
fn with_final_output(
    step: &ChainStep,
    out: &mut (impl Write + Send),
    run_task: impl FnOnce(&OrderedWriter, Option<Tap>) -> Result<()>,
) -> Result<()> {
    if writes_binary(step) {
        let mut bytes = Vec::new();
        let mut send = |batch: &mut Batch| {
            bytes.clear();
            for (key, value) in batch.iter() {
                wire::put_framed(&mut bytes, key);
                wire::put_framed(&mut bytes, value);
            }
            // Nothing is left for the job's own output format.
            batch.clear();
            out.write_all(&bytes).at("write", STDOUT)
        };
        return run_task(&OrderedWriter::new(1, 1, 1, |_| Ok(())), Some(&mut send));
    }
    let lines = OrderedWriter::new(1, 1, 1, |bytes| {
        let bytes = bytes.unwrap_or_default();
        if let Some(line) = bytes
            .split(|byte| *byte == b'\n')
            .find(|line| line.contains(&b'\r'))
        {
            let message = format!(
                "streaming cannot carry the CR in the output line {}",
                quote(line)
            );
            return Err(Error::new(Cause::Unsupported, message));
        }
        out.write_all(bytes).at("write", STDOUT)
    });
    run_task(&lines, None)
}

/// The value of a setting, which Hadoop has put in a variable.
fn variable(setting: &str) -> Option<String> {
    std::env::var(variable_name(setting)).ok()
}

fn number(setting: &str) -> u64 {
    variable(setting)
        .and_then(|text| text.parse().ok())
        .unwrap_or(0)
}

/// The split that Hadoop is reading for this task.
fn own_split() -> Split {
    let path = variable("mapreduce.map.input.file").unwrap_or("-".to_owned());
    let file = Arc::new(InputFile::sized(path, 0));
    let range = FileRange::new(
        &file,
        number("mapreduce.map.input.start"),
        number("mapreduce.map.input.length"),
    );
    Split::new(vec![range], Vec::new())
}

/// The job again, from the words that `carry` put in the command and the variables that Hadoop set.
fn load(session: &Session, words: &[String]) -> Result<LoadedChain> {
    let mut config = Config::new();
    let names = std::env::var(SETTINGS_VARIABLE).unwrap_or_default();
    for name in names
        .split(',')
        .map(percent_decoded)
        .chain([keys::REDUCES.to_owned()])
    {
        // Hadoop has shipped the files, and it compresses the output.
        let is_done_by_hadoop = config::is_shipping_setting(&name) || name == keys::COMPRESS;
        if !is_done_by_hadoop && let Some(value) = variable(&name) {
            config.set_from(&name, value, BY_COMMAND_LINE);
        }
    }
    let words = words
        .iter()
        .map(|word| percent_decoded(word.trim_start_matches('+')))
        .collect();
    let invocation = Invocation::new(words, Namespace::local()?, Model::default());
    LoadedChain::new(
        session.programs,
        invocation,
        config,
        |_| {},
        &session.reporter,
    )
}
