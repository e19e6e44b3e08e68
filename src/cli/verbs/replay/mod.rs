//! `mr replay`: runs one task of a past job again.

mod debugging;
mod naming;

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::Args;
use serde_json::{Value, json};

use self::debugging::DebugSession;
use self::naming::{NamedTask, named_task};
use super::past_job::with_past_job;
use crate::base::error::{Cause, Result};
use crate::base::id::{JobId, Phase, TaskId};
use crate::base::text::show_path;
use crate::base::units::{count, grouped};
use crate::cli::console::{GOOD, STRONG};
use crate::cli::context::Cli;
use crate::cli::data_out::DataOut;
use crate::cli::options::parse_path;
use crate::cli::render::counter_lines;
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;
use crate::tools::replay::debug::Wrapper;
use crate::tools::replay::{RecordNumbers, Replay, Replayed};

/// The arguments of `mr replay`.
#[derive(Args)]
pub struct ReplayArgs {
    /// The job [default: the newest], and the task: m_000002, m2 or r0 [default: the one that failed]
    #[arg(num_args = 1..=2, value_name = "JOB_ID | TASK")]
    words: Vec<String>,
    /// Find the record, or the smallest group, that makes the task fail
    #[arg(long)]
    bisect: bool,
    /// Run the task in a debugger: pdb for Python, a waiting JVM for Java, gdb or lldb for Rust
    #[arg(long, conflicts_with = "save")]
    debug: bool,
    /// Run the task under this command, such as gdb, strace or 'perl -d'
    #[arg(long, value_name = "COMMAND", conflicts_with = "save")]
    under: Option<String>,
    /// Give the task only the records with these numbers, such as 6 or 1,6-9
    #[arg(long, value_name = "NUMBERS", conflicts_with = "bisect")]
    records: Option<RecordNumbers>,
    /// Use the shipped files as they were staged, not as they are now
    #[arg(long)]
    staged: bool,
    /// Write the task's input, and a script that runs it, to this folder
    #[arg(long, value_name = "DIR", value_parser = parse_path)]
    save: Option<PathBuf>,
}

pub fn replay(cli: &Cli, args: &ReplayArgs) -> Result<u8> {
    let wrapper = args.under.as_deref().map(Wrapper::parse).transpose()?;
    let NamedTask { folder, task } = named_task(cli, &args.words)?;
    let restore_options = restore_options(cli, args);
    with_past_job(cli, &folder, args.staged, |step, run| {
        let mut session = None;
        if args.debug || wrapper.is_some() {
            let prepared = DebugSession::prepare(step, task, wrapper)?;
            run.context.debugging = prepared.for_other_tasks();
            session = Some(prepared);
        }
        let replay = Replay {
            step,
            run,
            task,
            bisect: args.bisect,
            save: args.save.as_deref(),
            restore_options: &restore_options,
            records: args.records.as_ref(),
            debugger: None,
        };
        match session {
            Some(session) => debug(cli, args, &session, replay),
            None => run_and_report(cli, args, &replay),
        }
    })
}

/// The options of this command that another replay needs to run the task in the same way.
fn restore_options(cli: &Cli, args: &ReplayArgs) -> Vec<String> {
    let mut options = Vec::new();
    if args.staged {
        options.push("--staged".to_owned());
    }
    if cli.options.isolate {
        options.push("--isolate".to_owned());
    }
    options
}

fn run_and_report(cli: &Cli, args: &ReplayArgs, replay: &Replay) -> Result<u8> {
    let prints_records = !cli.options.json && !replay.bisect && replay.save.is_none();
    match run_task(replay, prints_records)? {
        Some(replayed) => Ok(report(cli, args, replay, replayed)),
        None => Ok(0),
    }
}

/// Runs the task under the debugger. A search for the guilty records comes first, without it.
fn debug(cli: &Cli, args: &ReplayArgs, session: &DebugSession, replay: Replay) -> Result<u8> {
    let mut records = args.records.clone();
    if replay.bisect {
        let searched = replay.run(&mut |_: &mut Batch| Ok(()))?;
        let Some(culprit) = &searched.culprit else {
            return Ok(report(cli, args, &replay, searched));
        };
        let label = format!("task {}: ", replay.task);
        cli.console.err_labelled(STRONG, &label, &culprit.verdict);
        for record in culprit.records.iter().chain(&culprit.origin) {
            cli.console.err(format!("  {record}"));
        }
        records = Some(RecordNumbers::of(culprit));
    }
    let debugged = Replay {
        bisect: false,
        records: records.as_ref(),
        debugger: Some(session.debugger()),
        ..replay
    };
    session.run(cli, &debugged, || run_and_report(cli, args, &debugged))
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
fn report(cli: &Cli, args: &ReplayArgs, replay: &Replay, replayed: Replayed) -> u8 {
    let job = replay.run.context.id;
    let task = replay.task;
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
        report_success(cli, replay, &replayed);
        return 0;
    };
    let name = &cli.session.name;
    let staged = if args.staged { " --staged" } else { "" };
    let bisect_command = format!("{name} replay {job} {task}{staged} --bisect");
    let Some(culprit) = replayed.culprit else {
        if failure.cause() == Cause::TaskFailed && replay.debugger.is_none() {
            failure = failure.advise(format!("stop in a debugger: {bisect_command} --debug"));
            failure = failure.advise(format!("find the record: {bisect_command}"));
        }
        return console.explain(&failure);
    };

    let mut failure = culprit.failure;
    if task.phase == Phase::Reduce && !culprit.records.is_empty() {
        failure = failure.advise(format!("see which maps emit it: {name} trace {job} KEY"));
    }
    failure = failure.advise(format!("debug it: {bisect_command} --debug"));
    if args.save.is_none() {
        failure = failure.advise(format!("keep it as a script: {bisect_command} --save DIR"));
    }
    let code = console.explain(&failure);
    if !cli.options.json {
        console.out_labelled(STRONG, &format!("task {task}: "), culprit.verdict);
        for record in culprit.records.iter().chain(&culprit.origin) {
            console.out(format!("  {record}"));
        }
    }
    code
}

fn report_success(cli: &Cli, replay: &Replay, replayed: &Replayed) {
    let task = replay.task;
    if !cli.options.quiet {
        for line in replayed.stderr.to_str_lossy().lines() {
            cli.console.err(format!("| {line}"));
        }
    }
    let verdict = if replay.bisect {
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
