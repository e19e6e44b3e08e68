//! `mr splits` of a Java program: gets the splits of its first job, and lists those that `mr`
//! cannot explain.

use std::{env, path};

use serde_json::json;
use tempfile::TempDir;

use super::args::SplitsArgs;
use super::document;
use crate::base::error::{At, Error, Result};
use crate::base::text::{show, show_path};
use crate::cli::context::Cli;
use crate::cli::options::SharedOptions;
use crate::cli::verbs::first_job::{OutputCheck, take_first_job};
use crate::cli::verbs::java::JavaCommand;
use crate::hadoop::storage::ScratchLayer;
use crate::tools::explain::JavaSplits;
use crate::tools::html;

pub const LATER_JOBS: &str =
    "The driver was stopped at its first job, so any later ones are not shown.";

/// Runs the driver until it submits a job. What it writes or deletes goes to a scratch layer.
pub fn first_splits(cli: &Cli, args: &SplitsArgs, mut command: JavaCommand) -> Result<JavaSplits> {
    if args.listing.is_some() {
        return Err(Error::usage("a Java job's input format needs real files")
            .advise("drop --listing, or drop the job and add --api old or --api new"));
    }
    let scratch = TempDir::with_prefix("mr-").at("make a folder in", env::temp_dir())?;
    let root = path::absolute(scratch.path()).at("find", scratch.path())?;
    let below = command.namespace.layer.as_ref();
    command.namespace.layer = Some(ScratchLayer::new(root.join("layer"), below));

    // With this an existing output passes the format's check. Nothing replaces it, as no job runs.
    let lenient = Cli {
        session: cli.session.clone(),
        options: SharedOptions {
            overwrite: true,
            ..cli.options.clone()
        },
        console: cli.console,
        script: cli.script,
    };
    take_first_job(&lenient, command, OutputCheck::OnlyOfFiles, |_, job| {
        JavaSplits::of(job)
    })
}

/// Shows the splits as they are, with no formula.
pub fn list(cli: &Cli, args: &SplitsArgs, job: &JavaSplits) -> Result<()> {
    refuse_what_if(args, job)?;
    if args.records {
        let note = "--records is left out: only the job's own format can read these splits";
        cli.console.err(note);
    }
    if let Some(page) = &args.html {
        html::save(page, &job.page()?)?;
        cli.console.err(format!("wrote {}", show_path(page)));
    }
    if !cli.options.json {
        cli.console.out(job.lines(args.all, LATER_JOBS)?.join("\n"));
        return Ok(());
    }
    let listing = job.listing();
    let summary = json!({
        "maps": job.splits.len(),
        "api": job.api,
        "model": document::model_name(job.model),
        "files": listing.files.len(),
        "bytes": listing.bytes(),
        "input_format": job.format,
        "split_size": null,
        "winner": null,
        "formula": [],
        "ignored": [],
        "hidden": [],
    });
    document::print(cli.console, summary, Some(&job.splits), None)
}

/// Fails if an option asks what other numbers would give, which takes a rule.
fn refuse_what_if(args: &SplitsArgs, job: &JavaSplits) -> Result<()> {
    let options = [
        ("--want", args.want.is_some()),
        ("--compare", args.compare),
        ("--size", !args.size.is_empty()),
        ("--min-size", args.min_size.is_some()),
        ("--max-size", args.max_size.is_some()),
    ];
    for (option, is_given) in options {
        if is_given {
            let format = show(&job.format);
            let message = format!("{option} needs the rule by which {format} made its splits");
            return Err(Error::usage(message)
                .detail(job.why_unexplained())
                .advise(format!(
                    "drop {option}, and try settings with the driver's -D"
                )));
        }
    }
    Ok(())
}
