//! The explanation for a terminal: 80 columns, no colour needed, and one screen however many files
//! there are.

use std::path::PathBuf;

use super::explanation::Explanation;
use super::file_view::{FileView, drawn_files, file_views};
use super::map_list::map_list;
use super::picture::ascii;
use crate::base::error::Result;
use crate::base::text::{show_path, wrapped};
use crate::base::units::{count, grouped};
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::Why;

const MAX_NAMED_PATHS: usize = 3;

/// How much the explanation shows.
pub struct ExplainOptions<'a> {
    /// Whether to leave nothing out.
    pub all: bool,
    /// With a reader, each split's first and last records are shown.
    pub reader: Option<&'a InputReader>,
}

impl Explanation<'_> {
    /// The whole explanation. `closing` is its last section.
    pub fn lines(&self, options: &ExplainOptions, closing: Vec<String>) -> Result<Vec<String>> {
        let drawn = drawn_files(self, options.all);
        let mut sections = vec![formula_section(self)];
        for view in file_views(self, &drawn) {
            sections.push(file_section(view));
        }
        sections.push(left_out_section(self, drawn.len(), options.all));
        sections.push(map_list(self, options.all, options.reader)?);
        sections.push(closing);

        let mut lines = vec![self.headline()];
        for section in sections {
            if !section.is_empty() {
                lines.push(String::new());
                lines.extend(section);
            }
        }
        Ok(lines.iter().flat_map(|line| wrapped(line)).collect())
    }
}

fn formula_section(explanation: &Explanation) -> Vec<String> {
    let mut lines = explanation.formula();
    for item in explanation.ingredients() {
        lines.push(format!(
            "  {:<6}{:>9}  {}",
            item.name, item.shown, item.origin
        ));
    }
    for sentence in &explanation.rules.ignored {
        lines.push(format!("Note: {sentence}."));
    }
    lines
}

fn file_section(view: FileView) -> Vec<String> {
    let mut lines = vec![view.heading];
    if !view.blocks.is_empty() {
        lines.push(format!("  blocks {}", ascii(&view.blocks, b'-')));
    }
    if !view.splits.is_empty() {
        lines.push(format!("  splits {}", ascii(&view.splits, b'=')));
    }
    if !view.reason.is_empty() {
        lines.push(format!("  {}", view.reason));
    }
    lines
}

/// Tells of the files that are not drawn, and of those that the job skips.
fn left_out_section(explanation: &Explanation, drawn: usize, all: bool) -> Vec<String> {
    let listing = explanation.listing;
    let mut lines = Vec::new();
    if drawn < listing.files.len() {
        let files = count(listing.files.len() as u64, "file");
        lines.push(format!(
            "{drawn} of {files} are drawn; --all draws the rest."
        ));
        if explanation.is_by_size() {
            lines.extend(files_by_reason(explanation));
        }
    }
    if !listing.hidden.is_empty() {
        let paths = some_paths(&listing.hidden, all);
        lines.push(format!("Skipped, as the name starts with _ or .: {paths}"));
    }
    if !listing.skipped_folders.is_empty() {
        let paths = some_paths(&listing.skipped_folders, all);
        lines.push(format!("Skipped folders: {paths}"));
    }
    lines
}

fn files_by_reason(explanation: &Explanation) -> Vec<String> {
    let reasons = [
        (Why::Small, "no larger than one split"),
        (Why::Plain, "cut at the split size"),
        (Why::Slop, "with a tail that the 1.1 slop keeps"),
        (Why::Unsplittable, "that cannot be split"),
        (Why::Empty, "empty"),
    ];
    let files = &explanation.listing.files;
    let cuts: Vec<_> = files.iter().map(|file| explanation.cut(file)).collect();
    let mut lines = Vec::new();
    for (why, words) in reasons {
        let mut files = 0;
        let mut maps: u64 = 0;
        for cut in cuts.iter().filter(|cut| cut.why == why) {
            files += 1;
            maps = maps.saturating_add(cut.count());
        }
        if files > 0 {
            lines.push(format!(
                "  {} {words}: {}",
                count(files, "file"),
                count(maps, "map")
            ));
        }
    }
    lines
}

fn some_paths(paths: &[PathBuf], all: bool) -> String {
    let max = if all { usize::MAX } else { MAX_NAMED_PATHS };
    let named: Vec<_> = paths.iter().take(max).map(|path| show_path(path)).collect();
    let mut text = named.join(", ");
    let more = paths.len() - named.len();
    if more > 0 {
        text += &format!(" and {} more", grouped(more as u64));
    }
    text
}
