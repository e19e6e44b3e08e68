//! Which lines a split really reads, found by reading it as its map would.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::quote;
use crate::base::units::{count, grouped};
use crate::hadoop::codec::Codec;
use crate::mapreduce::read::{Chunk, Form, InputReader};
use crate::mapreduce::split::FileRange;

#[derive(Clone, Serialize)]
pub struct Line {
    /// In the decoded file, where the format knows it.
    pub offset: Option<u64>,
    pub length: u64,
    pub text: String,
}

#[derive(Serialize)]
pub struct OwnedLines {
    pub count: u64,
    pub first: Option<Line>,
    pub last: Option<Line>,
    /// What happens at the split's end, if a line meets it.
    pub border: Option<String>,
}

fn line_at(chunk: &Chunk, wanted: usize) -> Line {
    let (mut line, mut index) = (
        Line {
            offset: chunk.record_offsets().get(wanted).copied(),
            length: 0,
            text: String::new(),
        },
        0,
    );
    chunk.for_each(|key, value| {
        if index == wanted {
            let text = if value.is_empty() && chunk.form != Form::Lines {
                chunk.record_type().key.text(key)
            } else {
                chunk.record_type().value.text(value)
            };
            let ellipsis = if text.len() > 32 { "..." } else { "" };
            (line.length, line.text) = (
                text.len() as u64,
                format!("{}{ellipsis}", quote(&text[..text.len().min(32)])),
            );
        }
        index += 1;
    });
    line
}

impl OwnedLines {
    pub fn of(part: &FileRange, reader: &InputReader) -> Result<Self> {
        let mut owned = Self {
            count: 0,
            first: None,
            last: None,
            border: None,
        };
        reader.read(part, |chunk| {
            if let records @ 1.. = chunk.count() {
                owned.count += records;
                owned.first.get_or_insert_with(|| line_at(chunk, 0));
                owned.last = Some(line_at(chunk, records as usize - 1));
            }
            Ok(true)
        })?;
        let (end, is_plain) = (part.end(), Codec::of_path(&part.file.path).is_none());
        if let Some(Line {
            offset: Some(offset),
            length,
            ..
        }) = owned
            .last
            .as_ref()
            .filter(|_| is_plain && end < part.file.size)
        {
            let border = grouped(end);
            owned.border = match offset + length {
                _ if *offset == end => Some(format!(
                    "it starts on the border at {border}, and such a line goes to the earlier split"
                )),
                last if last >= end => Some(format!(
                    "it crosses the border at {border}, so this map reads on to byte {}",
                    grouped(last + 1)
                )),
                _ => None,
            };
        }
        Ok(owned)
    }

    pub fn describe(&self) -> Vec<String> {
        let (Some(first), Some(last)) = (&self.first, &self.last) else {
            return vec!["no record starts here, so this map reads nothing".to_owned()];
        };
        let place = |line: &Line| {
            format!(
                "{}{}",
                line.offset
                    .map(|at| format!(" at {}", grouped(at)))
                    .unwrap_or_default(),
                format_args!(": {}", line.text)
            )
        };
        let mut lines = vec![format!(
            "{}; the first{}",
            count(self.count, "record"),
            place(first)
        )];
        lines.extend((self.count > 1).then(|| format!("the last{}", place(last))));
        lines.extend(self.border.clone());
        lines
    }
}
