//! `mr stage`: submits a job without running it. `mr job start` runs it later.

use serde_json::json;

use crate::base::error::Result;
use crate::base::text::show_path;
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::cli::launch::{print_job_help, tell_staging};
use crate::cli::render::job_document;
use crate::cli::staging_lesson::lesson;
use crate::engine::stage::{check_admission, stage as stage_step};

pub fn stage(cli: &Cli, words: Vec<String>) -> Result<u8> {
    if print_job_help(cli, &words)? {
        return Ok(0);
    }
    let loaded = cli.define(words)?;
    cli.catch_signals()?;
    let step = cli.session.step(&loaded, 0)?;
    check_admission(step.config())?;
    let (staged, report) = stage_step(&cli.session, step, None)?;
    let record = staged.keep()?;
    tell_staging(cli, &report);

    let steps = lesson(&report);
    if cli.options.json {
        let mut document = job_document(&record);
        document["folder"] = json!(report.folder.to_string_lossy());
        document["steps"] = json!(steps);
        cli.console.document(document);
        return Ok(0);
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
    cli.console.out(format!("Start it with: mr job start {id}"));
    Ok(0)
}
