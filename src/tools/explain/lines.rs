//! Which lines a split really reads, found by reading it as its map would.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::quote;
use crate::base::units::{count, grouped};
use crate::hadoop::codec::Codec;
use crate::mapreduce::read::{Chunk, Form, InputReader};
use crate::mapreduce::split::FileRange;

/// A longer record is shown by its start.
const MAX_SHOWN_BYTES: usize = 32;

/// One record, as it is shown.
#[derive(Clone, Serialize)]
pub struct Line {
    /// Its offset in the decoded file, if the format knows it.
    pub offset: Option<u64>,
    pub length: u64,
    pub text: String,
}

/// The records that one range gives to its map.
#[derive(Serialize)]
pub struct OwnedLines {
    pub count: u64,
    pub first: Option<Line>,
    pub last: Option<Line>,
    /// What happens at the split's end, if a line meets it.
    pub border: Option<String>,
}

impl Line {
    fn describe(&self) -> String {
        match self.offset {
            Some(offset) => format!(" at {}: {}", grouped(offset), self.text),
            None => format!(": {}", self.text),
        }
    }
}

fn line_at(chunk: &Chunk, wanted: usize) -> Line {
    let mut line = Line {
        offset: chunk.record_offsets().get(wanted).copied(),
        length: 0,
        text: String::new(),
    };
    let mut index = 0;
    chunk.for_each(|key, value| {
        if index == wanted {
            let text = if value.is_empty() && chunk.form != Form::Lines {
                chunk.record_type().key.text(key)
            } else {
                chunk.record_type().value.text(value)
            };
            line.length = text.len() as u64;
            line.text = quote(&text[..text.len().min(MAX_SHOWN_BYTES)]);
            if text.len() > MAX_SHOWN_BYTES {
                line.text += "...";
            }
        }
        index += 1;
    });
    line
}

/// Says what happens at the end of a range, if its last line meets it.
fn describe_border(range: &FileRange, last: &Line) -> Option<String> {
    let end = range.end();
    // Offsets in decoded bytes cannot be compared with a border in compressed ones.
    if Codec::of_path(&range.file.path).is_some() || end >= range.file.size {
        return None;
    }
    let offset = last.offset?;
    let border = grouped(end);
    if offset == end {
        return Some(format!(
            "it starts on the border at {border}, and such a line goes to the earlier split"
        ));
    }
    if offset + last.length < end {
        return None;
    }
    let line_end = grouped(offset + last.length + 1);
    Some(format!(
        "it crosses the border at {border}, so this map reads on to byte {line_end}"
    ))
}

impl OwnedLines {
    pub fn of(range: &FileRange, reader: &InputReader) -> Result<Self> {
        let mut owned = Self {
            count: 0,
            first: None,
            last: None,
            border: None,
        };
        reader.read(range, |chunk| {
            let records = chunk.count();
            if records > 0 {
                owned.count += records;
                if owned.first.is_none() {
                    owned.first = Some(line_at(chunk, 0));
                }
                owned.last = Some(line_at(chunk, records as usize - 1));
            }
            Ok(true)
        })?;
        if let Some(last) = &owned.last {
            owned.border = describe_border(range, last);
        }
        Ok(owned)
    }

    pub fn describe(&self) -> Vec<String> {
        let (Some(first), Some(last)) = (&self.first, &self.last) else {
            return vec!["no record starts here, so this map reads nothing".to_owned()];
        };
        let records = count(self.count, "record");
        let mut lines = vec![format!("{records}; the first{}", first.describe())];
        if self.count > 1 {
            lines.push(format!("the last{}", last.describe()));
        }
        if let Some(border) = &self.border {
            lines.push(border.clone());
        }
        lines
    }
}
