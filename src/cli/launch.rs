//! The steps that the verbs which take a job share: its help, its run and its summary.

use serde_json::json;

use super::console::{GOOD, STRONG};
use super::context::Cli;
use super::render::{counter_lines, job_document, job_summary};
use super::staging_lesson::lesson;
use crate::base::error::Result;
use crate::base::units::count;
use crate::base::way_in;
use crate::engine::history::JobRecord;
use crate::engine::stage::{StagingReport, stage};
use crate::engine::{LoadedChain, Program, run_chain};

const GENERIC_OPTIONS: &str =
    "Generic options: -D NAME=VALUE, -conf FILE, -files LIST, -archives LIST, -libjars LIST";

/// Lists the jobs if none is named, or shows a job's usage if the words ask for that. Returns
/// whether it did either.
pub fn print_job_help(cli: &Cli, words: &[String]) -> Result<bool> {
    let Some((name, arguments)) = words.split_first() else {
        list_programs(cli);
        return Ok(true);
    };
    if !asks_for_help(arguments) {
        return Ok(false);
    }
    let Program {
        name,
        usage,
        about,
        help,
        ..
    } = Program::find(cli.session.programs, name)?;
    let run = way_in::command("run");
    let usage_line = format!("Usage: {run} {name} [GENERIC OPTIONS] {usage}");
    cli.answer(
        json!({ "name": name, "usage": usage, "about": about, "help": help }),
        format!("{about}\n\n{usage_line}\n{help}\n{GENERIC_OPTIONS}"),
    );
    Ok(true)
}

fn asks_for_help(arguments: &[String]) -> bool {
    match arguments {
        [only] => ["--help", "-h", "-help", "-info"].contains(&only.as_str()),
        _ => arguments.iter().any(|word| word == "--help"),
    }
}

fn list_programs(cli: &Cli) {
    let mut documents = Vec::new();
    let mut lines = Vec::new();
    for job in cli.session.programs {
        documents.push(json!({ "name": job.name, "usage": job.usage, "about": job.about }));
        lines.push(format!("{:<22} {}", job.name, job.about));
    }
    lines.push("\nmr run JOB --help shows a job's arguments.".to_owned());
    lines.push("A Java program is named by its jar or its .java files.".to_owned());
    lines.push("mr run script COMMAND runs any command that calls hadoop.".to_owned());
    cli.answer(json!({ "jobs": documents }), lines.join("\n"));
}

/// A chain that has run, as far as it could.
pub struct RanChain {
    /// What the history keeps of each job.
    pub records: Vec<JobRecord>,
    /// The first job's output, as the user wrote it.
    pub output: String,
}

/// Runs every job of a chain. Most chains have one job.
///
/// Staging cuts the input into splits and makes the job's folder. The tasks run in `run_chain`.
pub fn stage_and_run(cli: &Cli, loaded: &LoadedChain) -> Result<RanChain> {
    cli.catch_signals()?;
    let first_step = cli.session.step(loaded, 0)?;
    let (staged, report) = stage(&cli.session, first_step, None)?;
    tell_staging(cli, &report);
    Ok(RanChain {
        records: run_chain(&cli.session, staged, |report| tell_staging(cli, report))?,
        output: loaded.chain.jobs[0].output.clone(),
    })
}

/// Under `--verbose`, tells each step of a job's staging.
pub fn tell_staging(cli: &Cli, report: &StagingReport) {
    if !cli.options.verbose {
        return;
    }
    for (index, step) in lesson(report).iter().enumerate() {
        let (label, text) = step.label_and_text(index + 1);
        cli.console.err_labelled(STRONG, &label, text);
    }
}

/// Reports on a chain's jobs, and returns the exit code.
pub fn conclude(cli: &Cli, records: &[JobRecord]) -> u8 {
    let Some((last, earlier)) = records.split_last() else {
        return 0;
    };
    if cli.options.json {
        print_chain_document(cli, last, earlier);
    }
    let mut code = 0;
    for record in records {
        code = tell_ending(cli, record, record.id == last.id);
    }
    code
}

/// Prints a job's summary or its error, and returns the exit code for it. Only the last job of a
/// chain has a lasting output.
pub fn tell_ending(cli: &Cli, record: &JobRecord, is_last: bool) -> u8 {
    if let Some(error) = &record.error {
        return cli.console.explain(error);
    }
    if !cli.options.quiet {
        let summary = job_summary(record, is_last);
        cli.console.err_labelled(GOOD, "done: ", summary);
        for line in counter_lines(&record.statistics.counters, cli.options.verbose) {
            cli.console.err(line);
        }
        if let Some(note) = stderr_note(cli, record) {
            cli.console.err(note);
        }
    }
    0
}

/// Says that tasks have written to stderr, if any has. Their `reporter:` lines are in no log.
pub fn stderr_note(cli: &Cli, record: &JobRecord) -> Option<String> {
    let id = record.id.to_string();
    let folder = cli.session.home.find(Some(&id), |_| true).ok()?;
    let writers = match folder.logged_tasks()[..] {
        [] => return None,
        [task] => format!("task {task}"),
        ref tasks => count(tasks.len() as u64, "task"),
    };
    let name = &cli.session.name;
    Some(format!(
        "{writers} wrote to stderr; read it with: {name} job logs {id}"
    ))
}

pub fn print_chain_document(cli: &Cli, last: &JobRecord, earlier: &[JobRecord]) {
    let mut document = job_document(last);
    document["printed"] = json!(cli.console.take_printed());
    document["earlier_jobs"] = earlier.iter().map(job_document).collect();
    cli.console.document(document);
}
