//! What the page shows of a file's content: the line at each border, and each split's records.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::borders::BorderLine;
use crate::base::error::Result;
use crate::base::search::first_where;
use crate::base::units::{MIB, count, grouped};
use crate::hadoop::codec::Codec;
use crate::hadoop::config::Secrets;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::{Cut, FileRange};
use crate::tools::explain::file_view::NumberedRange;
use crate::tools::explain::lines::OwnedLines;

/// Of more borders or splits than this, only the first and the last few are listed.
const MAX_LISTED: u64 = 20;
const FIRST_LISTED: u64 = 5;
const LAST_LISTED: u64 = 3;

/// A larger file is read through only for the job's own splits, not for each slider position.
const MAX_REREAD_BYTES: u64 = MIB as u64;

/// How the page reads the files.
pub struct LineOptions {
    /// A reader of whole lines, if the job's records are lines.
    pub lines: Option<InputReader>,
    /// With this reader, each split's first and last records are shown too.
    pub records: Option<InputReader>,
    /// Whether some files are known only by their sizes.
    pub has_imagined_files: bool,
    pub secrets: Secrets,
}

/// One entry in a list under a file's picture.
#[derive(Serialize)]
pub struct LineEntry {
    title: String,
    #[serde(flatten)]
    line: Option<BorderLine>,
    text: String,
}

impl LineEntry {
    fn note(text: impl Into<String>) -> Self {
        Self {
            title: String::new(),
            line: None,
            text: text.into(),
        }
    }
}

/// Reads one file for the page. Many states share a border or a range, so each is read once.
pub struct FileLines<'a> {
    file: &'a Arc<InputFile>,
    options: &'a LineOptions,
    line_at_border: HashMap<u64, Option<BorderLine>>,
    /// By the start and the length of the range.
    records_of_range: HashMap<(u64, u64), String>,
}

impl<'a> FileLines<'a> {
    pub fn new(
        file: &'a Arc<InputFile>,
        options: &'a LineOptions,
        own_ranges: &[NumberedRange],
    ) -> Result<Self> {
        let mut lines = Self {
            file,
            options,
            line_at_border: HashMap::new(),
            records_of_range: HashMap::new(),
        };
        for index in listed(own_ranges.len() as u64) {
            lines.read_records(&own_ranges[index as usize])?;
        }
        Ok(lines)
    }

    /// The line at each border. Where the maps are too many to number, `cut` gives the borders.
    pub fn borders(&mut self, ranges: &[NumberedRange], cut: Cut) -> Vec<LineEntry> {
        let borders = match ranges.len() {
            0 => cut.full,
            splits => splits as u64 - 1,
        };
        if borders == 0 || self.options.lines.is_none() {
            return Vec::new();
        }
        if let Some(reason) = self.why_unread() {
            return vec![LineEntry::note(reason)];
        }
        let mut entries = Vec::new();
        for index in listed(borders) {
            entries.push(self.border(ranges, cut, index));
        }
        note_left_out(&mut entries, borders, "more border");
        entries
    }

    fn why_unread(&self) -> Option<&'static str> {
        if self.options.has_imagined_files && self.file.stamp.get().is_none() {
            Some("Give mr splits a real file to see the lines that cross these borders.")
        } else if Codec::of_path(&self.file.path).is_some() {
            Some("These borders lie in compressed bytes, so no line can be shown at them.")
        } else {
            None
        }
    }

    /// The border at the end of the file's split number `index`.
    fn border(&mut self, ranges: &[NumberedRange], cut: Cut, index: u64) -> LineEntry {
        let end_of = |split: u64| match ranges.get(split as usize) {
            Some(range) => range.start + range.length,
            None => cut.start(split + 1),
        };
        let name_of = |split: u64| match ranges.get(split as usize) {
            Some(range) => format!("m{}", range.map),
            None => format!("split {}", grouped(split + 1)),
        };
        let border = end_of(index);
        let mut next = name_of(index + 1);
        // A combining format may give both sides of a border to one map.
        if next == name_of(index) {
            next += "'s next piece";
        }
        let title = format!(
            "Byte {}, between {} and {next}",
            grouped(border),
            name_of(index)
        );
        let Some(line) = self.line_at(border) else {
            let text = "No line could be read near this border.".to_owned();
            return LineEntry {
                title,
                line: None,
                text,
            };
        };
        // A long line crosses several borders. It goes to the first map that would read it.
        let owner = first_where(0..index, |split| {
            let earlier = self.line_at(end_of(split));
            earlier.is_some_and(|earlier| earlier.offset == line.offset)
        });
        LineEntry {
            title,
            text: line.explain(border, &name_of(owner), &next),
            line: Some(line),
        }
    }

    fn line_at(&mut self, border: u64) -> Option<BorderLine> {
        let reader = self.options.lines.as_ref()?;
        let line = self.line_at_border.entry(border).or_insert_with(|| {
            // A file that cannot be read as lines still has splits to show.
            BorderLine::find(self.file, border, reader, &self.options.secrets).unwrap_or(None)
        });
        line.clone()
    }

    /// The records of each split, if they were asked for.
    pub fn records(&mut self, ranges: &[NumberedRange]) -> Result<Vec<LineEntry>> {
        if self.options.records.is_none() {
            return Ok(Vec::new());
        }
        let is_quick =
            self.file.size <= MAX_REREAD_BYTES && Codec::of_path(&self.file.path).is_none();
        let mut entries = Vec::new();
        for index in listed(ranges.len() as u64) {
            let range = &ranges[index as usize];
            if is_quick {
                self.read_records(range)?;
            }
            let Some(text) = self.records_of_range.get(&(range.start, range.length)) else {
                let note = "This file's records are counted only for the job's own splits.";
                return Ok(vec![LineEntry::note(note)]);
            };
            entries.push(LineEntry {
                title: format!("m{}", range.map),
                line: None,
                text: text.clone(),
            });
        }
        note_left_out(&mut entries, ranges.len() as u64, "more split");
        Ok(entries)
    }

    fn read_records(&mut self, range: &NumberedRange) -> Result<()> {
        let key = (range.start, range.length);
        if let Some(reader) = &self.options.records
            && !self.records_of_range.contains_key(&key)
        {
            let mut bytes = FileRange::new(self.file, range.start, range.length);
            bytes.follows = range.follows;
            let text = OwnedLines::of(&bytes, reader)?.describe().join("; ");
            let masked = self.options.secrets.mask(&text);
            self.records_of_range.insert(key, masked);
        }
        Ok(())
    }
}

/// The indexes that are listed, of `all` things.
fn listed(all: u64) -> Vec<u64> {
    if all <= MAX_LISTED {
        return (0..all).collect();
    }
    (0..FIRST_LISTED).chain(all - LAST_LISTED..all).collect()
}

fn note_left_out(entries: &mut Vec<LineEntry>, all: u64, noun: &str) {
    let left_out = all - entries.len() as u64;
    if left_out > 0 {
        let note = LineEntry::note(format!("… {} …", count(left_out, noun)));
        entries.insert(FIRST_LISTED as usize, note);
    }
}
