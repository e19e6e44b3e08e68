//! `mr replay` and `mr trace`, which run parts of a past job again.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::Args;
use serde_json::json;

use super::Cli;
use super::console::{DataOut, GOOD, STRONG};
use super::run::counter_lines;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::id::{JobId, Phase, TaskId};
use crate::base::text::{quote, show, show_path};
use crate::base::units::{count, grouped};
use crate::engine::schedule::JobRun;
use crate::engine::stage::split_files;
use crate::engine::{ChainStep, LoadedChain};
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;
use crate::tools::replay::{Replay, Replayed};
use crate::tools::rerun::{Sandbox, TaskFiling};
use crate::tools::trace::{Excerpt, Trace, trace};

const SHOWN_MAPS: usize = 10;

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
    #[arg(long, value_name = "DIR", value_parser = super::args::path)]
    save: Option<PathBuf>,
}

#[derive(Args)]
pub struct TraceArgs {
    /// The job [default: the newest], and a key as its mapper emits it
    #[arg(required = true, num_args = 1..=2, allow_negative_numbers = true, value_name = "[JOB_ID] KEY")]
    words: Vec<String>,
    /// Use the shipped files as they were staged, not as they are now
    #[arg(long)]
    staged: bool,
}

impl Cli<'_> {
    /// Sets up a past job's tasks, and gives `work` their runner. For a key, the first job of a chain is meant.
    fn with_past_job<T>(
        &self,
        id: Option<&str>,
        staged: bool,
        first_of_chain: bool,
        work: impl FnOnce(&ChainStep, &JobRun) -> Result<T>,
    ) -> Result<T> {
        let session = &self.session;
        let folder = session.home.find(id, |record| {
            record.cluster.is_none() && (record.step == 0 || !first_of_chain)
        })?;
        if folder.record()?.cluster.is_some() {
            return Err(
                Error::new(Cause::Refused, format!("{} ran on a cluster", folder.id))
                    .advise("run it here with mr run, and replay that"),
            );
        }
        let mut loaded = LoadedChain::restore(session.programs, &folder.path, &Reporter::muted())?;
        loaded.invocation.isolate |= self.options.isolate;
        self.console.keep_secret(&loaded.secrets);
        self.catch_signals()?;
        let step = session.step(&loaded, loaded.invocation.step)?;
        let splits = split_files::read(&folder.path, step.namespace())?;
        let sandbox = if staged {
            Sandbox::new(session, &step, TaskFiling::Staged(&folder.path))?
        } else {
            let as_they_are = Sandbox::new(session, &step, TaskFiling::AsRun);
            as_they_are
                .map_err(|error| error.advise("--staged uses the copies that the job ran with"))?
        };
        let context = step.context(folder.id, sandbox.dirs.clone());
        work(
            &step,
            &JobRun::new(&step.job, &splits, context, &session.resources),
        )
    }

    pub(super) fn replay(&self, args: &ReplayArgs) -> Result<u8> {
        let (task, job) = args
            .words
            .split_last()
            .ok_or_else(|| Error::usage("no task is named"))?;
        let id = TaskId::parse(task).ok_or_else(|| {
            Error::usage(format!("{} is not a task", show(task)))
                .advise("write m_000002, m2 or r0; mr job show lists the tasks")
        })?;
        let in_name = task
            .splitn(4, '_')
            .collect::<Vec<_>>()
            .get(1..3)
            .filter(|_| task.len() > 12)
            .map(|id| format!("job_{}", id.join("_")));
        self.with_past_job(
            job.first().or(in_name.as_ref()).map(String::as_str),
            args.staged,
            false,
            |step, run| {
                let replay = Replay {
                    step,
                    run,
                    task: id,
                    bisect: args.bisect,
                    save: args.save.as_deref(),
                };
                let prints = !self.options.json && !args.bisect && args.save.is_none();
                let mut replayed = None;
                DataOut::with(|out| {
                    let outcome = replay.run(&mut |batch: &mut Batch| {
                        if !prints {
                            return Ok(());
                        }
                        let mut lines = lines_of(batch);
                        run.context.secrets.blot_out(&mut lines);
                        out.write(&lines)
                    })?;
                    // A reader such as `head` may close the pipe, which is no failure of the task.
                    if !out.is_closed {
                        replayed = Some(outcome);
                    }
                    Ok(())
                })?;
                Ok(replayed.map_or(0, |replayed| {
                    self.tell_replay(args, run.context.id, id, replayed)
                }))
            },
        )
    }

    /// Returns the exit code.
    fn tell_replay(&self, args: &ReplayArgs, job: JobId, id: TaskId, replayed: Replayed) -> u8 {
        let Replayed {
            failure,
            tally,
            counters,
            stderr,
            culprit,
        } = replayed;
        let stderr = stderr.to_str_lossy();
        if self.options.json {
            let mut document = json!({ "job": job, "task": id, "tally": null, "counters": null, "stderr": stderr, "culprit": culprit });
            match &failure {
                Some(error) => document["error"] = json!(error),
                None => {
                    document["tally"] = json!(tally);
                    document["counters"] = json!(counters);
                }
            }
            self.console.document(document);
        }
        if let Some(folder) = &args.save {
            self.console.err(format!(
                "saved the input and run.sh in {}",
                show_path(folder)
            ));
        }
        let name = &self.session.name;
        let bisect = format!(
            "{name} replay {job} {id}{} --bisect",
            if args.staged { " --staged" } else { "" }
        );
        match (failure, culprit) {
            (None, _) => {
                stderr
                    .lines()
                    .filter(|_| !self.options.quiet)
                    .for_each(|line| self.console.err(format!("| {line}")));
                let verdict = if args.bisect {
                    "does not fail, so there is nothing to find"
                } else {
                    "succeeded"
                };
                let (taken, given) = (
                    count(tally.records_in, "record"),
                    grouped(tally.records_out),
                );
                self.console.err_labelled(
                    GOOD,
                    "done: ",
                    format!("task {id} {verdict}: {taken} in, {given} out"),
                );
                counter_lines(&counters, false)
                    .iter()
                    .for_each(|line| self.console.err(line));
                0
            }
            (_, Some(culprit)) => {
                let mut failure = culprit.failure;
                if id.phase == Phase::Reduce && !culprit.records.is_empty() {
                    failure =
                        failure.advise(format!("see which maps emit it: {name} trace {job} KEY"));
                }
                if args.save.is_none() {
                    failure = failure.advise(format!("debug it: {bisect} --save DIR"));
                }
                let code = self.console.explain(&failure);
                if !self.options.json {
                    self.console
                        .out_labelled(STRONG, &format!("task {id}: "), culprit.verdict);
                    culprit
                        .records
                        .iter()
                        .for_each(|record| self.console.out(format!("  {record}")));
                }
                code
            }
            (Some(error), _) if error.cause() == Cause::TaskFailed => self
                .console
                .explain(&error.advise(format!("find the record: {bisect}"))),
            (Some(error), _) => self.console.explain(&error),
        }
    }

    pub(super) fn trace(&self, args: &TraceArgs) -> Result<u8> {
        let (key, job) = args
            .words
            .split_last()
            .ok_or_else(|| Error::usage("no key is named"))?;
        self.with_past_job(
            job.first().map(String::as_str),
            args.staged,
            true,
            |_, run| {
                let mut trace = self::trace(run, key.as_bytes())?;
                if trace.count == 0 && key.contains('\\') {
                    trace = self::trace(run, &<Vec<u8> as bstr::ByteVec>::unescape_bytes(key))?;
                }
                if self.options.json {
                    let mut document = json!(trace);
                    (document["job"], document["key"]) = (json!(run.context.id), json!(key));
                    self.console.document(document);
                } else {
                    let (times, id) = (count(trace.count, "time"), run.context.id);
                    let verdict = match (trace.maps.len(), run.splits.len()) {
                        (0, _) => format!(" is emitted by no map of {id}"),
                        (_, 1) => format!(" is emitted {times}, by the only map of {id}"),
                        (some, all) => {
                            format!(" is emitted {times}, by {some} of the {all} maps of {id}")
                        }
                    };
                    self.console.out_labelled(STRONG, &quote(key), verdict);
                    trace_lines(&trace)
                        .iter()
                        .for_each(|line| self.console.out(line));
                }
                Ok(0)
            },
        )
    }
}

fn listed(values: &Excerpt, noun: &str) -> String {
    let more = if values.count > values.first.len() as u64 {
        ", ..."
    } else {
        ""
    };
    format!(
        "{}: {}{more}",
        count(values.count, noun),
        values.first.join(", ")
    )
    .trim_end_matches(": ")
    .to_owned()
}

fn trace_lines(trace: &Trace) -> Vec<String> {
    let mut lines = Vec::new();
    for map in trace.maps.iter().take(SHOWN_MAPS) {
        lines.extend([
            format!("{}  {}", map.task, map.input),
            format!("  emits {}", listed(&map.emitted, "value")),
        ]);
        lines.extend(
            map.combined
                .iter()
                .map(|combined| format!("  its combiner makes {}", listed(combined, "value"))),
        );
    }
    lines.extend((trace.maps.len() > SHOWN_MAPS).then(|| {
        format!(
            "and {} more; --json lists them",
            count((trace.maps.len() - SHOWN_MAPS) as u64, "map")
        )
    }));
    if let Some(reduce) = &trace.reduce {
        lines.push(format!(
            "{}  partition {}, {}",
            reduce.task, reduce.partition, reduce.why
        ));
        lines.push(format!(
            "  sees {}{}",
            if reduce.folded { "the fold of " } else { "" },
            listed(&reduce.values, "value")
        ));
        lines.push(format!(
            "  given this key alone, writes {}",
            listed(&reduce.output, "line")
        ));
    }
    lines.extend((!trace.near.is_empty()).then(|| "These keys are near it:".to_owned()));
    lines.extend(
        trace
            .near
            .iter()
            .map(|(key, times)| format!("  {key}, {}", count(*times, "time"))),
    );
    lines
}
