//! Copies a chunk's lines into separate records, when they cannot be used as they lie.
//!
//! That is so with a custom delimiter, a length limit, key-value lines, or UTF-8 that needs repair.

use std::borrow::Cow;
use std::convert::Infallible;
use std::path::Path;

use memchr::{memchr, memmem};

use super::chunk::Chunk;
use super::lines::Terminator;
use super::text_options::TextOptions;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::config::keys;
use crate::hadoop::java;
use crate::hadoop::record::{Kind, RecordType, lines, number};

pub(super) fn refine(chunk: &mut Chunk, options: &TextOptions, reporter: &Reporter) {
    let needs_repair = options.repair && simdutf8::basic::from_utf8(chunk.text()).is_err();
    let is_plain = matches!(options.terminator, Terminator::Any)
        && options.line_limit.is_none()
        && options.key_separator.is_none();
    if is_plain && !needs_repair {
        return;
    }
    let key_kind = match options.key_separator {
        Some(_) => Kind::Text,
        None => Kind::Long,
    };
    chunk.start_records(RecordType::new(key_kind, Kind::Text));
    let first_offset = chunk.line_offset(0);
    let path = &chunk.range.file.path;
    let text = &chunk.buffer[chunk.filled.clone()];
    cut_lines(text, &options.terminator, |at, line, full_length| {
        let offset = match at {
            0 => first_offset,
            _ => chunk.offset + at as u64,
        };
        if options.line_limit.is_some_and(|limit| full_length >= limit) {
            return warn_of_skipped_line(reporter, path, offset);
        }
        let repaired;
        let line = if needs_repair && let Cow::Owned(valid) = java::repair(line) {
            warn_of_invalid_utf8(reporter, path, offset);
            repaired = valid;
            repaired.as_bytes()
        } else {
            line
        };
        match options.key_separator {
            Some(separator) => match memchr(separator, line) {
                Some(cut) => chunk.batch.push(&line[..cut], &line[cut + 1..]),
                None => chunk.batch.push(line, &[]),
            },
            None => chunk.batch.push(&number::encode::<8>(offset as i64), line),
        }
        chunk.offsets.push(offset);
    });
}

/// Calls `each` with every line's position, its text, and its length with the terminator.
#[inline]
fn cut_lines(text: &[u8], terminator: &Terminator, mut each: impl FnMut(usize, &[u8], usize)) {
    let Terminator::Delimiter(delimiter) = terminator else {
        let Ok(()) = lines::for_each_line::<Infallible>(text, |at, line| {
            let terminator_length = match text[at + line.len()..] {
                [] => 0,
                [b'\r', b'\n', ..] => 2,
                _ => 1,
            };
            each(at, line, line.len() + terminator_length);
            Ok(())
        });
        return;
    };
    let mut start = 0;
    for end in memmem::find_iter(text, delimiter) {
        let next = end + delimiter.len();
        each(start, &text[start..end], next - start);
        start = next;
    }
    if start < text.len() {
        each(start, &text[start..], text.len() - start);
    }
}

fn warn_of_skipped_line(reporter: &Reporter, path: &Path, offset: u64) {
    reporter.warn(Rule::LineSkipped, || {
        let setting = keys::LINE_LIMIT;
        let path = show_path(path);
        format!("{setting} skips lines, first seen in {path} at byte {offset}")
    });
}

fn warn_of_invalid_utf8(reporter: &Reporter, path: &Path, offset: u64) {
    reporter.warn(Rule::InvalidUtf8, || {
        let path = show_path(path);
        let effect = "as in Hadoop, such bytes become U+FFFD, so words that differ may merge";
        format!("{path} is not valid UTF-8 in the line at byte {offset}; {effect}")
    });
}
