//! `mr splits`: shows how input is cut into splits, and why.

mod args;
mod document;
mod subject;

use serde_json::json;

pub use self::args::SplitsArgs;
use self::subject::SplitSubject;
use crate::base::error::Result;
use crate::base::text::{show_path, wrapped};
use crate::base::units::count;
use crate::cli::context::Cli;
use crate::cli::launch::print_job_help;
use crate::hadoop::storage::Listing;
use crate::mapreduce::read::{self, InputReader};
use crate::mapreduce::split::{Api, MAX_SPLITS, Method};
use crate::tools::explain::{self, ExplainOptions, Explanation, Wanted};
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
    if !args.job.is_empty() && print_job_help(cli, &args.job)? {
        return Ok(0);
    }
    let subject = SplitSubject::new(cli, args)?;
    let mut rules = subject.rules(subject.api, subject.model.cluster)?;
    let listing = subject.files(cli, args, &rules)?;
    if cli.options.block_size.is_some() && listing.has_blocks() {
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
        html::save(page, &explain::splits_page(&rules, &listing)?)?;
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
        print_json(cli, args, &answer)?;
    } else {
        print_text(cli, args, &answer)?;
    }
    Ok(0)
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
    if args.compare {
        let old = document::summary(&explain_under(Api::Old, answer)?);
        let new = document::summary(&explain_under(Api::New, answer)?);
        summary["compare"] = json!({ "old": old, "new": new });
    }
    document::print(
        cli.console,
        summary,
        &answer.explanation,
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
    let mut closing = Vec::new();
    let has_other_model =
        args.listing.is_none() && answer.wanted.is_none() && answer.subject.method != Method::NLine;
    if has_other_model && let Ok(sentence) = other_model_sentence(answer) {
        closing.push(sentence);
    }
    if answer.subject.has_later_jobs {
        closing.push("This is the first job of a chain; the next one reads its output.".to_owned());
    }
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
