//! `mr stage`: submits a job without running it. `mr job start` runs it later.

use serde_json::json;

use super::first_job::{OutputCheck, take_first_job};
use crate::base::error::Result;
use crate::base::text::show_path;
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::cli::launch::{print_job_help, tell_staging};
use crate::cli::render::job_document;
use crate::cli::route::{JobRequest, Routed};
use crate::cli::staging_lesson::lesson;
use crate::engine::history::JobRecord;
use crate::engine::stage::{StagingReport, check_admission, stage as stage_step};
use crate::engine::{LoadedChain, Session};

/// A job that waits in its folder, and the account of its staging.
struct KeptJob {
    record: JobRecord,
    report: StagingReport,
}

pub fn stage(cli: &Cli, words: Vec<String>) -> Result<u8> {
    let request = JobRequest::local(cli, words)?;
    if request.java.is_none() && print_job_help(cli, &request.words)? {
        return Ok(0);
    }
    let routed = request.route(cli, &cli.session.reporter, |loaded| {
        cli.catch_signals()?;
        stage_and_keep(&cli.session, &loaded)
    })?;
    let kept = match routed {
        Routed::Own(kept) => kept,
        Routed::Java(command) => {
            take_first_job(cli, *command, OutputCheck::Always, stage_and_keep)?
        }
    };
    print_lesson(cli, kept);
    Ok(0)
}

fn stage_and_keep(session: &Session, loaded: &LoadedChain) -> Result<KeptJob> {
    let step = session.step(loaded, 0)?;
    check_admission(step.config())?;
    let (staged, report) = stage_step(session, step, None)?;
    let record = staged.keep()?;
    Ok(KeptJob { record, report })
}

fn print_lesson(cli: &Cli, KeptJob { record, report }: KeptJob) {
    tell_staging(cli, &report);
    let steps = lesson(&report);
    if cli.options.json {
        let mut document = job_document(&record);
        document["folder"] = json!(report.folder.to_string_lossy());
        document["steps"] = json!(steps);
        cli.console.document(document);
        return;
    }
    // Under `--verbose` the steps are on standard error already.
    if !cli.options.quiet && !cli.options.verbose {
        for (index, step) in steps.iter().enumerate() {
            let (label, text) = step.label_and_text(index + 1);
            cli.console.out_labelled(STRONG, &label, text);
        }
    }
    let id = record.id;
    let folder = show_path(&report.folder);
    cli.console.out(format!("\n{id} is staged in {folder}"));
    if report.java_format.is_some() {
        let note = "The driver was stopped there, so its later code and jobs do not run.";
        cli.console.out(note);
    }
    cli.console.out(format!(
        "Start it with: {} job start {id}",
        cli.session.name
    ));
}
