//! `mr trace`: shows a past job whole, or follows one of its keys from its maps to its output.

use std::path::{Path, PathBuf};

use bstr::ByteVec;
use clap::Args;
use serde_json::json;

use super::past_job::with_past_job;
use crate::base::error::{Error, Result};
use crate::base::id::JobId;
use crate::base::text::{quote, show_path};
use crate::base::units::count;
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::cli::options::parse_path;
use crate::engine::schedule::JobRun;
use crate::tools::html;
use crate::tools::picture::{self, PictureLine};
use crate::tools::trace::{Excerpt, ReduceTrace, Trace, trace as trace_key};

const MAX_SHOWN_MAPS: usize = 10;
const MAX_SHOWN_REDUCERS: usize = 10;

/// The arguments of `mr trace`.
#[derive(Args)]
pub struct TraceArgs {
    /// The job [default: the newest], and a key as its mapper emits it, or its group [default: all]
    #[arg(num_args = 0..=2, allow_negative_numbers = true, value_name = "JOB_ID] [KEY")]
    words: Vec<String>,
    /// Use the shipped files as they were staged, not as they are now
    #[arg(long)]
    staged: bool,
    /// Write the picture of the whole job as a page
    #[arg(long, value_name = "FILE", value_parser = parse_path)]
    html: Option<PathBuf>,
}

pub fn trace(cli: &Cli, args: &TraceArgs) -> Result<u8> {
    let (job_name, key) = match args.words.as_slice() {
        [job_name, key] => (Some(job_name), Some(key)),
        [word] if JobId::parse(word).is_some() => (Some(word), None),
        [key] => (None, Some(key)),
        _ => (None, None),
    };
    if key.is_some() && args.html.is_some() {
        return Err(Error::usage("--html shows the whole job, and takes no key")
            .advise("leave the key out, and point at its records on the page"));
    }
    // In a chain, the keys that a user knows are those of the first job.
    let home = &cli.session.home;
    let folder = home.find(job_name.map(String::as_str), |record| {
        record.cluster.is_none() && record.step == 0
    })?;
    with_past_job(cli, &folder, args.staged, |_, run| {
        match key {
            Some(key) => show_key(cli, run, key)?,
            None => show_picture(cli, run, args.html.as_deref())?,
        }
        Ok(0)
    })
}

fn show_picture(cli: &Cli, run: &JobRun, page_path: Option<&Path>) -> Result<()> {
    let picture = picture::picture(run)?;
    if let Some(path) = page_path {
        html::save(path, &picture::page(&picture)?)?;
    }
    if cli.options.json {
        cli.console.document(json!(picture));
        return Ok(());
    }
    if let Some(path) = page_path {
        cli.console.err(format!("wrote {}", show_path(path)));
        return Ok(());
    }
    let maps = count(run.splits.len() as u64, "map");
    let reducers = count(run.job.reducers as u64, "reducer");
    cli.console
        .out(format!("{} has {maps} and {reducers}.", picture.job));
    for note in &picture.notes {
        cli.console.out(note);
    }
    for line in picture::columns(&picture) {
        match line {
            PictureLine::Heading(text) => cli.console.out_labelled(STRONG, &text, ""),
            PictureLine::Plain(text) => cli.console.out(text),
        }
    }
    Ok(())
}

fn show_key(cli: &Cli, run: &JobRun, key: &str) -> Result<()> {
    let mut trace = trace_key(run, key.as_bytes())?;
    // The key may be written with escapes such as `\t`.
    if trace.count == 0 && key.contains('\\') {
        trace = trace_key(run, &Vec::unescape_bytes(key))?;
    }
    if cli.options.json {
        let mut document = json!(trace);
        document["job"] = json!(run.context.id);
        document["key"] = json!(key);
        cli.console.document(document);
        return Ok(());
    }
    cli.console
        .out_labelled(STRONG, &quote(key), headline(&trace, run));
    for line in trace_lines(&trace) {
        cli.console.out(line);
    }
    Ok(())
}

/// The rest of a sentence that starts with the key.
fn headline(trace: &Trace, run: &JobRun) -> String {
    let id = run.context.id;
    let times = count(trace.count, "time");
    let emitting_maps = trace.maps.len();
    let all_maps = run.splits.len();
    let subject = if trace.is_group {
        " names a group that"
    } else {
        ""
    };
    if emitting_maps == 0 {
        format!(" is emitted by no map of {id}")
    } else if all_maps == 1 {
        format!("{subject} is emitted {times}, by the only map of {id}")
    } else {
        format!("{subject} is emitted {times}, by {emitting_maps} of the {all_maps} maps of {id}")
    }
}

fn trace_lines(trace: &Trace) -> Vec<String> {
    let mut lines = Vec::new();
    for map in trace.maps.iter().take(MAX_SHOWN_MAPS) {
        lines.push(format!("{}  {}", map.task, map.input));
        lines.push(format!("  emits {}", listed(&map.emitted, "value")));
        if let Some(combined) = &map.combined {
            lines.push(format!(
                "  its combiner makes {}",
                listed(combined, "value")
            ));
        }
    }
    if trace.maps.len() > MAX_SHOWN_MAPS {
        let others = count((trace.maps.len() - MAX_SHOWN_MAPS) as u64, "map");
        lines.push(format!("and {others} more; --json lists them"));
    }
    let reduces: Vec<_> = trace.reduce.iter().chain(&trace.other_reduces).collect();
    if reduces.len() > 1 {
        lines.push(format!(
            "These records are parted among {} reducers, so none of them sees the whole group.",
            reduces.len()
        ));
    }
    for reduce in reduces.iter().take(MAX_SHOWN_REDUCERS) {
        lines.extend(reduce_lines(reduce, trace.is_group));
    }
    if reduces.len() > MAX_SHOWN_REDUCERS {
        let others = count((reduces.len() - MAX_SHOWN_REDUCERS) as u64, "reducer");
        lines.push(format!("and {others} more; --json lists them"));
    }
    if !trace.near.is_empty() {
        lines.push("These keys are near it:".to_owned());
    }
    for (key, times) in &trace.near {
        lines.push(format!("  {key}, {}", count(*times, "time")));
    }
    lines
}

fn reduce_lines(reduce: &ReduceTrace, is_group: bool) -> Vec<String> {
    let mut lines = vec![format!(
        "{}  partition {}, {}",
        reduce.task, reduce.partition, reduce.why
    )];
    let fold = if reduce.folded { "the fold of " } else { "" };
    let output = listed(&reduce.output, "line");
    if !is_group {
        lines.push(format!("  sees {fold}{}", listed(&reduce.values, "value")));
        lines.push(format!("  given this key alone, writes {output}"));
        return lines;
    }
    let records = count(reduce.values.count, "record");
    lines.push(format!("  sees {fold}{records}, in this order:"));
    for record in &reduce.records {
        lines.push(format!("    {}  {}", record.key, record.value));
    }
    if reduce.values.count > reduce.records.len() as u64 {
        lines.push("    ...".to_owned());
    }
    lines.push(format!("  given these records alone, writes {output}"));
    lines
}

/// How many there are and the first few, such as `12 values: 1, 1, ...`.
fn listed(excerpt: &Excerpt, noun: &str) -> String {
    let mut text = count(excerpt.count, noun);
    if !excerpt.first.is_empty() {
        text += &format!(": {}", excerpt.first.join(", "));
    }
    if excerpt.count > excerpt.first.len() as u64 {
        text += ", ...";
    }
    text
}
