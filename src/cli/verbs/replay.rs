//! `mr replay`: runs one task of a past job again.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::Args;
use serde_json::{Value, json};

use super::past_job::with_past_job;
use crate::base::error::{Cause, Error, Result};
use crate::base::id::{JobId, Phase, TaskId};
use crate::base::text::{show, show_path};
use crate::base::units::{count, grouped};
use crate::cli::console::{GOOD, STRONG};
use crate::cli::context::Cli;
use crate::cli::data_out::DataOut;
use crate::cli::options::parse_path;
use crate::cli::render::counter_lines;
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;
use crate::tools::replay::{Replay, Replayed};

/// The arguments of `mr replay`.
#[derive(Args)]
pub struct ReplayArgs {
    /// The job [default: the newest], and the task: m_000002, m2 or r0
    #[arg(required = true, num_args = 1..=2, value_name = "[JOB_ID] TASK")]
    words: Vec<String>,
    /// Find the record, or the smallest group, that makes the task fail
    #[arg(long)]
    bisect: bool,
    /// Use the shipped files as they were staged, not as they are now
    #[arg(long)]
    staged: bool,
    /// Write the task's input, and a script that runs it, to this folder
    #[arg(long, value_name = "DIR", value_parser = parse_path)]
    save: Option<PathBuf>,
}

pub fn replay(cli: &Cli, args: &ReplayArgs) -> Result<u8> {
    let Some((task_name, job_words)) = args.words.split_last() else {
        return Err(Error::usage("no task is named"));
    };
    let Some(task) = TaskId::parse(task_name) else {
        let error = Error::usage(format!("{} is not a task", show(task_name)));
        return Err(error.advise("write m_000002, m2 or r0; mr job show lists the tasks"));
    };
    let job_name = job_words
        .first()
        .cloned()
        .or_else(|| job_of_task(task_name));
    let home = &cli.session.home;
    let folder = home.find(job_name.as_deref(), |record| record.cluster.is_none())?;
    with_past_job(cli, &folder, args.staged, |step, run| {
        let replay = Replay {
            step,
            run,
            task,
            bisect: args.bisect,
            save: args.save.as_deref(),
        };
        let prints_records = !cli.options.json && !args.bisect && args.save.is_none();
        match run_task(&replay, prints_records)? {
            Some(replayed) => Ok(report(cli, args, run.context.id, task, replayed)),
            None => Ok(0),
        }
    })
}

/// The job that a full name such as `task_202701021200_0001_m_000002` contains.
fn job_of_task(name: &str) -> Option<String> {
    let fields: Vec<&str> = name.splitn(4, '_').collect();
    match fields[..] {
        [_, tracker, number, _] => Some(format!("job_{tracker}_{number}")),
        _ => None,
    }
}

/// Returns `None` if a reader such as `head` closed the pipe, which is no failure of the task.
fn run_task(replay: &Replay, prints_records: bool) -> Result<Option<Replayed>> {
    let mut replayed = None;
    DataOut::with(|out| {
        let outcome = replay.run(&mut |batch: &mut Batch| {
            if !prints_records {
                return Ok(());
            }
            let mut lines = lines_of(batch);
            replay.run.context.secrets.blot_out(&mut lines);
            out.write(&lines)
        })?;
        if !out.is_closed {
            replayed = Some(outcome);
        }
        Ok(())
    })?;
    Ok(replayed)
}

/// Tells how the task went, and returns the exit code.
fn report(cli: &Cli, args: &ReplayArgs, job: JobId, task: TaskId, replayed: Replayed) -> u8 {
    let console = cli.console;
    if cli.options.json {
        console.document(replay_document(job, task, &replayed));
    }
    if let Some(folder) = &args.save {
        console.err(format!(
            "saved the input and run.sh in {}",
            show_path(folder)
        ));
    }
    let Some(mut failure) = replayed.failure else {
        report_success(cli, args, task, &replayed);
        return 0;
    };
    let name = &cli.session.name;
    let staged = if args.staged { " --staged" } else { "" };
    let bisect_command = format!("{name} replay {job} {task}{staged} --bisect");
    let Some(culprit) = replayed.culprit else {
        if failure.cause() == Cause::TaskFailed {
            failure = failure.advise(format!("find the record: {bisect_command}"));
        }
        return console.explain(&failure);
    };

    let mut failure = culprit.failure;
    if task.phase == Phase::Reduce && !culprit.records.is_empty() {
        failure = failure.advise(format!("see which maps emit it: {name} trace {job} KEY"));
    }
    if args.save.is_none() {
        failure = failure.advise(format!("debug it: {bisect_command} --save DIR"));
    }
    let code = console.explain(&failure);
    if !cli.options.json {
        console.out_labelled(STRONG, &format!("task {task}: "), culprit.verdict);
        for record in &culprit.records {
            console.out(format!("  {record}"));
        }
    }
    code
}

fn report_success(cli: &Cli, args: &ReplayArgs, task: TaskId, replayed: &Replayed) {
    if !cli.options.quiet {
        for line in replayed.stderr.to_str_lossy().lines() {
            cli.console.err(format!("| {line}"));
        }
    }
    let verdict = if args.bisect {
        "does not fail, so there is nothing to find"
    } else {
        "succeeded"
    };
    let records_in = count(replayed.tally.records_in, "record");
    let records_out = grouped(replayed.tally.records_out);
    let summary = format!("task {task} {verdict}: {records_in} in, {records_out} out");
    cli.console.err_labelled(GOOD, "done: ", summary);
    for line in counter_lines(&replayed.counters, false) {
        cli.console.err(line);
    }
}

fn replay_document(job: JobId, task: TaskId, replayed: &Replayed) -> Value {
    let mut document = json!({
        "job": job,
        "task": task,
        "tally": null,
        "counters": null,
        "stderr": replayed.stderr.to_str_lossy(),
        "culprit": replayed.culprit,
    });
    if let Some(error) = &replayed.failure {
        document["error"] = json!(error);
    } else {
        document["tally"] = json!(replayed.tally);
        document["counters"] = json!(replayed.counters);
    }
    document
}
