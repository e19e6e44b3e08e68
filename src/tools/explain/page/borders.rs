//! Finds the line at a border between two splits, by reading as a map whose split ends there.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::show;
use crate::base::units::{KIB, grouped};
use crate::hadoop::config::Secrets;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read::{Chunk, InputReader};
use crate::mapreduce::split::FileRange;

/// The line's start is looked for within this many bytes before the border, and then within that.
const LOOK_BACKS: [u64; 2] = [KIB as u64, 256 * KIB as u64];
/// This much of a line is shown on each side of the border.
const MAX_SIDE_BYTES: usize = 40;

/// The last line that a map reads if its split ends at a border.
#[derive(Clone, Serialize)]
pub struct BorderLine {
    /// Its text before the border, and after it.
    before: String,
    after: String,
    /// Where it starts.
    #[serde(skip)]
    pub offset: u64,
    /// Where its line end stands.
    #[serde(skip)]
    end: u64,
}

/// A whole line, and where it lies.
struct FoundLine {
    offset: u64,
    /// Where its text starts, which is after any byte-order mark.
    text_offset: u64,
    text: Vec<u8>,
}

impl BorderLine {
    /// There is none if no line starts near the border.
    pub fn find(
        file: &Arc<InputFile>,
        border: u64,
        reader: &InputReader,
        secrets: &Secrets,
    ) -> Result<Option<Self>> {
        for look_back in LOOK_BACKS {
            let start = border.saturating_sub(look_back);
            let mut last = None;
            reader.read(&FileRange::new(file, start, border - start), |chunk| {
                if let Some(line) = last_line(chunk) {
                    last = Some(line);
                }
                Ok(true)
            })?;
            if let Some(mut line) = last {
                secrets.blot_out(&mut line.text);
                return Ok(Some(Self::cut(&line, border)));
            }
        }
        Ok(None)
    }

    fn cut(line: &FoundLine, border: u64) -> Self {
        let text = &line.text;
        let at = text
            .len()
            .min(border.saturating_sub(line.text_offset) as usize);
        let from = start_of_letter(text, at.saturating_sub(MAX_SIDE_BYTES));
        let to = start_of_letter(text, text.len().min(at + MAX_SIDE_BYTES)).max(at);
        let mut before = show(&text[from..at]);
        if from > 0 {
            before.insert(0, '…');
        }
        let mut after = show(&text[at..to]);
        if to < text.len() {
            after.push('…');
        }
        Self {
            before,
            after,
            offset: line.offset,
            end: line.text_offset + text.len() as u64,
        }
    }

    /// Says why `owner` reads this line, and what `next`, the map after the border, does.
    pub fn explain(&self, border: u64, owner: &str, next: &str) -> String {
        if self.offset >= border {
            return format!("This line starts on the border, so {owner} gets it; {next} skips it.");
        }
        if self.end < border {
            return format!("This line ends at the border, and {owner} gets it.");
        }
        let start = grouped(self.offset);
        let rest = if self.end == border {
            "its line end"
        } else {
            "the rest"
        };
        format!("This line starts at byte {start}, so {owner} gets it whole; {next} skips {rest}.")
    }
}

fn last_line(chunk: &Chunk) -> Option<FoundLine> {
    let offsets = chunk.record_offsets();
    let offset = *offsets.last()?;
    let mut text = Vec::new();
    chunk.for_each(|_, value| {
        text.clear();
        text.extend_from_slice(value);
    });
    let mark_bytes = if offsets.len() == 1 { chunk.lead } else { 0 };
    Some(FoundLine {
        offset,
        text_offset: offset + mark_bytes,
        text,
    })
}

/// Steps back from the middle of a UTF-8 letter to its first byte.
fn start_of_letter(text: &[u8], mut at: usize) -> usize {
    let earliest = at.saturating_sub(3);
    while at > earliest && text.get(at).is_some_and(|byte| byte & 0xC0 == 0x80) {
        at -= 1;
    }
    at
}
