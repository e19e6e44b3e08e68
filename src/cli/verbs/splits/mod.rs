//! `mr splits`: shows how input is cut into splits, and why.

mod args;
mod document;
mod java;
mod subject;

use serde_json::json;

pub use self::args::SplitsArgs;
use self::subject::{SplitSubject, has_imagined_files, names_job};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::text::{show, show_path, wrapped};
use crate::base::units::count;
use crate::cli::context::Cli;
use crate::cli::launch::print_job_help;
use crate::cli::route::{JobRequest, Routed};
use crate::cli::verbs::java::JavaCommand;
use crate::hadoop::config::Secrets;
use crate::hadoop::storage::Listing;
use crate::mapreduce::read::{self, FileFormat, InputReader};
use crate::mapreduce::split::{Api, MAX_SPLITS, Method};
use crate::tools::explain::{self, ExplainOptions, Explanation, LineOptions, Wanted};
use crate::tools::html;

/// Past this many splits, the text shows their lengths and not each one.
const MAX_SPLITS_IN_TEXT: u64 = 200_000;

/// All that the command has worked out, ready to be printed as text or as JSON.
struct SplitsAnswer<'a> {
    subject: &'a SplitSubject,
    listing: &'a Listing,
    explanation: Explanation<'a>,
    /// The answer to `--want`.
    wanted: Option<Wanted>,
    /// The reader for `--records`.
    reader: Option<InputReader>,
}

pub fn splits(cli: &Cli, args: &SplitsArgs) -> Result<u8> {
    let request = JobRequest::local(cli, args.job.clone())?;
    if request.java.is_none() && !args.job.is_empty() && print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    if !names_job(cli, &args.job) {
        explain_subject(cli, args, SplitSubject::of_paths(cli, args)?)?;
        return Ok(0);
    }
    if args.api.is_some() || args.format.is_some() {
        return Err(Error::usage("a job has its own API and format")
            .advise("drop --api and --format, or name only the paths"));
    }
    let routed = request.route(cli, &cli.session.reporter, |loaded| {
        explain_subject(cli, args, SplitSubject::of_job(cli, &loaded)?)
    })?;
    if let Routed::Java(command) = routed {
        show_java_splits(cli, args, *command)?;
    }
    Ok(0)
}

fn show_java_splits(cli: &Cli, args: &SplitsArgs, command: JavaCommand) -> Result<()> {
    let job = java::first_splits(cli, args, command)?;
    match job.explaining_format() {
        Some(format) => explain_subject(cli, args, SplitSubject::of_java(job, format)),
        None => java::list(cli, args, &job),
    }
}

fn explain_subject(cli: &Cli, args: &SplitsArgs, subject: SplitSubject) -> Result<()> {
    let subject = subject.with_options(cli, args)?;
    let mut rules = subject.rules(subject.api, subject.model.cluster)?;
    let listing = subject.files(cli, args, &rules)?;
    if cli.options.block_size.is_some() && listing.has_listed_blocks() {
        let note = "--block-size is ignored for files whose blocks the listing gives";
        rules.ignored.push(note.to_owned());
    }
    let mut wanted = None;
    if let Some(maps) = args.want {
        let found = explain::want(&rules, &listing, maps)?;
        rules = found.rules.clone();
        wanted = Some(found);
    }
    if let Some(page) = &args.html {
        let options = line_options(cli, args, &subject)?;
        html::save(page, &explain::splits_page(&rules, &listing, &options)?)?;
        cli.console.err(format!("wrote {}", show_path(page)));
    }
    let max_splits = if cli.options.json || args.all {
        MAX_SPLITS
    } else {
        MAX_SPLITS_IN_TEXT
    };
    let answer = SplitsAnswer {
        subject: &subject,
        listing: &listing,
        explanation: Explanation::new(rules, &listing, max_splits)?,
        wanted,
        reader: record_reader(cli, args, &subject)?,
    };
    if cli.options.json {
        print_json(cli, args, &answer)
    } else {
        print_text(cli, args, &answer)
    }
}

/// How the page reads the lines at the borders, and the records for `--records`.
fn line_options(cli: &Cli, args: &SplitsArgs, subject: &SplitSubject) -> Result<LineOptions> {
    let line_format = match subject.format {
        FileFormat::Lines | FileFormat::KeyValue => Some(FileFormat::Lines),
        FileFormat::BareLines => Some(FileFormat::BareLines),
        _ => None,
    };
    let mut lines = None;
    if let Some(format) = line_format {
        let text = read::TextOptions::new(&format, false, &subject.config)?;
        let muted = Reporter::muted();
        lines = Some(InputReader::new(format, text, &muted, &cli.session.cancel));
    }
    Ok(LineOptions {
        lines,
        records: record_reader(cli, args, subject)?,
        has_imagined_files: has_imagined_files(args),
        secrets: Secrets::of_words(&args.job).with_settings(&subject.config),
    })
}

fn record_reader(
    cli: &Cli,
    args: &SplitsArgs,
    subject: &SplitSubject,
) -> Result<Option<InputReader>> {
    if !args.records {
        return Ok(None);
    }
    let session = &cli.session;
    let text = read::TextOptions::new(&subject.format, false, &subject.config)?;
    let mut reader = InputReader::new(
        subject.format.clone(),
        text,
        &session.reporter,
        &session.cancel,
    );
    let threads = read::decoding_threads(&session.resources);
    reader.share_threads(threads, 1, threads);
    Ok(Some(reader))
}

/// How one API would split the files, without the splits themselves.
fn explain_under<'a>(api: Api, answer: &SplitsAnswer<'a>) -> Result<Explanation<'a>> {
    let rules = answer.subject.rules(api, answer.subject.model.cluster)?;
    Explanation::new(rules, answer.listing, 0)
}

fn print_json(cli: &Cli, args: &SplitsArgs, answer: &SplitsAnswer) -> Result<()> {
    let mut summary = document::summary(&answer.explanation);
    if let Some(wanted) = &answer.wanted {
        summary["want"] = json!(wanted);
    }
    if let Some(job) = &answer.subject.java {
        summary["input_format"] = json!(job.format);
    }
    if args.compare {
        let old = document::summary(&explain_under(Api::Old, answer)?);
        let new = document::summary(&explain_under(Api::New, answer)?);
        summary["compare"] = json!({ "old": old, "new": new });
    }
    document::print(
        cli.console,
        summary,
        answer.explanation.splits.as_deref(),
        answer.reader.as_ref(),
    )
}

fn print_text(cli: &Cli, args: &SplitsArgs, answer: &SplitsAnswer) -> Result<()> {
    if args.compare {
        let old = explain_under(Api::Old, answer)?;
        let new = explain_under(Api::New, answer)?;
        cli.console
            .out(explain::compare_lines([&old, &new], args.all).join("\n"));
        return Ok(());
    }
    let closing = closing_lines(args, answer);
    let options = ExplainOptions {
        all: args.all,
        reader: answer.reader.as_ref(),
    };
    cli.console
        .out(answer.explanation.lines(&options, closing)?.join("\n"));
    if let Some(wanted) = &answer.wanted {
        print_wanted(cli, wanted);
    }
    Ok(())
}

fn closing_lines(args: &SplitsArgs, answer: &SplitsAnswer) -> Vec<String> {
    let subject = answer.subject;
    let mut closing = Vec::new();
    // Local mode overwrites a driver's own hint before we see it.
    let lacks_hint = subject.java.is_some() && answer.explanation.rules.uses_hint();
    let is_what_if = args.listing.is_some() || answer.wanted.is_some();
    let has_other_model = !is_what_if && !lacks_hint && subject.method != Method::NLine;
    if has_other_model && let Ok(sentence) = other_model_sentence(answer) {
        closing.push(sentence);
    }
    if subject.has_later_jobs {
        closing.push("This is the first job of a chain; the next one reads its output.".to_owned());
    }
    if let Some(job) = &subject.java {
        closing.push(format!("The job's format is {}.", show(&job.format)));
        closing.push(java::LATER_JOBS.to_owned());
    }
    closing
}

/// Says how many maps there would be with `--cluster` if it is not given, and without it if it is.
fn other_model_sentence(answer: &SplitsAnswer) -> Result<String> {
    let subject = answer.subject;
    let other_rules = subject.rules(subject.api, !subject.model.cluster)?;
    let maps = other_rules.count(answer.listing)?;
    let place = if subject.model.cluster {
        "In local mode (without --cluster)"
    } else {
        "On a default cluster (--cluster)"
    };
    let too = if maps == answer.explanation.maps {
        " too"
    } else {
        ""
    };
    Ok(format!(
        "{place} there would be {}{too}.",
        count(maps, "map")
    ))
}

fn print_wanted(cli: &Cli, wanted: &Wanted) {
    let words = wanted.options.as_deref().unwrap_or_default();
    if words.is_empty() {
        cli.console
            .out(format!("\n{}.", wrapped(&wanted.sentence).join("\n")));
        return;
    }
    cli.console
        .out(format!("\nFor {}, add:", count(wanted.maps, "map")));
    for option_and_value in words.chunks(2) {
        cli.console.out(format!("  {}", option_and_value.join(" ")));
    }
}
