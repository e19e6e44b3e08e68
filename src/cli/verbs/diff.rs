//! `mr diff`: compares two outputs, whatever their parts, codecs and order.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::cat::find;
use crate::base::error::{At, Error, Result};
use crate::base::parallel::guarded;
use crate::base::text::{quote, show};
use crate::base::units::{count, grouped};
use crate::cli::console::{BAD, GOOD, STRONG};
use crate::cli::context::Cli;
use crate::hadoop::storage::{self, InputFile};
use crate::tools::diff::{
    self, DiffRequest, DiffSummary, KeyChange, KeyDifference, PerSide, Side, Tolerance,
};

const EXIT_DIFFERENT: u8 = 1;
/// As with `diff`, every failure has this code, so that none is taken for a difference.
const EXIT_TROUBLE: u8 = 2;

const STANDARD_INPUT: &str = "-";
/// Of a longer start that two lines share, only so much is shown.
const MAX_SHARED_BYTES: usize = 60;

/// The arguments of `mr diff`.
#[derive(Args)]
pub struct DiffArgs {
    /// What is expected: an output folder, a file, a pattern, or - for standard input
    #[arg(value_name = "A", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    first: String,
    /// What is compared with it, in the same forms
    #[arg(value_name = "B", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    second: String,
    /// The share of their size by which two decimals may differ
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "1e-9",
        allow_hyphen_values = true
    )]
    tolerance: Tolerance,
    /// How many of the keys that differ are shown
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

pub fn diff(cli: &Cli, args: &DiffArgs) -> Result<u8> {
    let outcome = guarded(|| {
        let code = compare(cli, args)?;
        cli.console.check_written()?;
        Ok(code)
    });
    Ok(outcome.unwrap_or_else(|error| {
        cli.console.fail(&error);
        EXIT_TROUBLE
    }))
}

fn compare(cli: &Cli, args: &DiffArgs) -> Result<u8> {
    if args.first == STANDARD_INPUT && args.second == STANDARD_INPUT {
        return Err(Error::usage("standard input cannot be both A and B")
            .advise("name a file or a folder for one of them"));
    }
    let mut finder = OutputFinder {
        cli,
        scratch: scratch_folder(cli)?,
        copies: Vec::new(),
    };
    let request = DiffRequest {
        files: PerSide {
            first: finder.files_of(&args.first)?,
            second: finder.files_of(&args.second)?,
        },
        tolerance: args.tolerance,
        shown_keys: args.limit,
        resources: &cli.session.resources,
        scratch: finder.scratch.clone(),
    };
    let summary = diff::diff(&request)?;
    if cli.options.json {
        cli.console.document(document(args, &summary));
    } else if !cli.options.quiet {
        print_summary(cli, args, &summary);
    }
    Ok(if summary.is_equal() {
        0
    } else {
        EXIT_DIFFERENT
    })
}

/// The temporary folder comes last, because it is often kept in memory.
fn scratch_folder(cli: &Cli) -> Result<PathBuf> {
    let home = &cli.session.home.root;
    let written = storage::private_folder(home).and_then(|()| tempfile::tempfile_in(home));
    match written {
        Ok(_) => cli.session.scratch(home),
        Err(_) => cli.session.scratch(&std::env::temp_dir()),
    }
}

/// Finds the files that an argument stands for.
struct OutputFinder<'a> {
    cli: &'a Cli<'a>,
    scratch: PathBuf,
    /// The copies of pipes. They have no names, and last as long as they are open.
    copies: Vec<File>,
}

impl OutputFinder<'_> {
    fn files_of(&mut self, word: &str) -> Result<Vec<Arc<InputFile>>> {
        if word == STANDARD_INPUT {
            return Ok(vec![
                self.copy_of(io::stdin().lock(), "standard input".as_ref())?,
            ]);
        }
        let namespace = self.cli.namespace()?;
        let is_pattern = !namespace
            .for_reading(&namespace.place(word)?.path())?
            .exists();
        let paths = find(word, &namespace)
            .map_err(|error| error.advise("check the spelling and the current folder"))?;
        let mut files = Vec::new();
        for path in paths {
            if is_pattern && storage::is_hidden(&path) {
                continue;
            }
            if path.is_file() || path.is_dir() {
                files.extend(storage::list_folder(&path, &self.cli.session.reporter)?.files);
            } else {
                let pipe = File::open(&path).at("read", &path)?;
                files.push(self.copy_of(pipe, &path)?);
            }
        }
        Ok(files)
    }

    /// A pipe can be read only once, and a comparison may take several passes.
    fn copy_of(&mut self, mut pipe: impl Read, name: &Path) -> Result<Arc<InputFile>> {
        let mut copy = tempfile::tempfile_in(&self.scratch).at("make a file in", &self.scratch)?;
        let size = io::copy(&mut pipe, &mut copy).at("keep a copy of", name)?;
        let file = InputFile::sized(format!("/dev/fd/{}", copy.as_raw_fd()), size);
        self.copies.push(copy);
        Ok(Arc::new(file))
    }
}

fn document(args: &DiffArgs, summary: &DiffSummary) -> Value {
    let texts = |lines: &[Vec<u8>]| lines.iter().map(|line| json_text(line)).collect::<Vec<_>>();
    let mut differences = Vec::new();
    for difference in &summary.differences {
        differences.push(json!({
            "key": json_text(&difference.key),
            "kind": difference.change,
            "a": texts(&difference.lines.first),
            "b": texts(&difference.lines.second),
            "unpaired_lines": difference.counts,
        }));
    }
    json!({
        "equal": summary.is_equal(),
        "a": args.first,
        "b": args.second,
        "tolerance": args.tolerance,
        "lines": summary.lines,
        "unpaired_lines": summary.unpaired_lines,
        "keys": summary.keys,
        "differences": differences,
    })
}

/// JSON cannot hold bytes that are not UTF-8, so those become escapes.
fn json_text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &show(chunk.invalid());
    }
    text
}

fn print_summary(cli: &Cli, args: &DiffArgs, summary: &DiffSummary) {
    let console = cli.console;
    if summary.is_equal() {
        console.out_labelled(GOOD, "equal: ", count(summary.lines.first, "line"));
        return;
    }
    for difference in &summary.differences {
        print_difference(cli, difference);
    }
    let keys = summary.keys;
    let not_shown = keys.all() - summary.differences.len() as u64;
    if not_shown > 0 {
        console.out(format!(
            "{} not shown; --limit N shows more",
            count(not_shown, "key")
        ));
    }
    let totals = format!(
        "{} missing, {} extra, {} changed",
        count(keys.missing, "key"),
        grouped(keys.extra),
        grouped(keys.changed)
    );
    console.out_labelled(BAD, "different: ", totals);
    for (side, name) in [(Side::First, &args.first), (Side::Second, &args.second)] {
        console.out(format!(
            "  {} {}: {}, {} without a partner",
            marker(side),
            show(name),
            count(summary.lines[side], "line"),
            grouped(summary.unpaired_lines[side])
        ));
    }
}

fn print_difference(cli: &Cli, difference: &KeyDifference) {
    let label = match difference.change {
        KeyChange::Missing => "missing ",
        KeyChange::Extra => "extra ",
        KeyChange::Changed => "changed ",
    };
    cli.console
        .out_labelled(STRONG, label, quote(&difference.key));
    let skipped = skipped_bytes(&difference.lines);
    let dots = if skipped > 0 { "..." } else { "" };
    for side in Side::BOTH {
        let marker = marker(side);
        let lines = &difference.lines[side];
        for line in lines {
            cli.console
                .out(format!("  {marker} {dots}{}", quote(&line[skipped..])));
        }
        let more = difference.counts[side] - lines.len() as u64;
        if more > 0 {
            cli.console
                .out(format!("  {marker} and {} more", grouped(more)));
        }
    }
}

/// Long lines are cut when they are quoted. Leaving out their shared start keeps the difference in
/// sight.
fn skipped_bytes(lines: &PerSide<Vec<Vec<u8>>>) -> usize {
    let (Some(model), Some(_)) = (lines.first.first(), lines.second.first()) else {
        return 0;
    };
    let mut shared = model.len();
    for line in lines.first.iter().chain(&lines.second) {
        shared = shared.min(
            line.iter()
                .zip(model)
                .take_while(|(own, other)| own == other)
                .count(),
        );
    }
    shared.saturating_sub(MAX_SHARED_BYTES)
}

fn marker(side: Side) -> char {
    match side {
        Side::First => '<',
        Side::Second => '>',
    }
}
