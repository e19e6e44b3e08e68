//! `NLineInputFormat`: a split for every so many lines.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use super::range::{FileRange, Split, check_count};
use super::rules::SplitRules;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::codec::{Codec, TableFormat};
use crate::hadoop::storage::{InputFile, Listing};

const BUFFER_BYTES: usize = 1 << 16;

pub fn splits(rules: &SplitRules, listing: &Listing) -> Result<Vec<Split>> {
    let mut splits = Vec::new();
    for file in &listing.files {
        let mut begin = 0;
        let mut lines = 0;
        let length = for_each_line_end(file, |end| {
            lines += 1;
            if lines == rules.lines_per_map.value {
                splits.push(split_of_lines(file, begin, end));
                begin = end;
                lines = 0;
            }
            check_count(splits.len() as u64)
        })?;
        if length > begin {
            splits.push(split_of_lines(file, begin, length));
            check_count(splits.len() as u64)?;
        }
    }
    Ok(splits)
}

/// The split for the lines in `begin..end`. A line belongs to the range that holds the byte before
/// it, so the range is shifted back by one byte.
fn split_of_lines(file: &Arc<InputFile>, begin: u64, end: u64) -> Split {
    let start = begin.saturating_sub(1);
    let range = FileRange {
        follows: begin > 0,
        ..FileRange::new(file, start, end - 1 - start)
    };
    Split::new(vec![range], Vec::new())
}

/// Opens a file whose stored bytes are lines.
fn open_text(file: &InputFile) -> Result<BufReader<File>> {
    let path = &file.path;
    if Codec::of_path(path).is_some() {
        let message = format!(
            "NLineInputFormat would count lines in the compressed bytes of {}",
            show_path(path)
        );
        return Err(Error::new(Cause::Unsupported, message).advise("decompress it first"));
    }
    let handle = File::open(path).at("open", path)?;
    file.check_really_empty(&handle)?;
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, handle);
    if TableFormat::may_start_with(reader.fill_buf().at("read", path)?)
        && let Some(format) = TableFormat::of_file(file).at("read", path)?
    {
        return Err(format.refusal(file, "text"));
    }
    Ok(reader)
}

/// Calls `each` with the offset after every line end (LF, CR or CR LF), except for a CR that ends
/// the file. Returns the file's length.
fn for_each_line_end(file: &InputFile, mut each: impl FnMut(u64) -> Result<()>) -> Result<u64> {
    let mut reader = open_text(file)?;
    let mut offset = 0;
    let mut after_return = false;
    while let block @ [first, ..] = reader.fill_buf().at("read", &file.path)? {
        if after_return && *first != b'\n' {
            each(offset)?;
        }
        for at in memchr::memchr2_iter(b'\n', b'\r', block) {
            let may_start_crlf = matches!(block[at..], [b'\r'] | [b'\r', b'\n', ..]);
            if !may_start_crlf {
                each(offset + at as u64 + 1)?;
            }
        }
        let length = block.len();
        offset += length as u64;
        after_return = block.ends_with(b"\r");
        reader.consume(length);
    }
    Ok(offset)
}
