//! `NLineInputFormat`: a split for every so many lines.

use std::fs::File;
use std::io::{BufRead, BufReader};

use super::{Part, Rules, Split, check_count};
use crate::codec::Codec;
use crate::error::{At, Cause, Error, Result, show_path};
use crate::storage::Listing;

pub fn splits(rules: &Rules, listing: &Listing) -> Result<Vec<Split>> {
    let mut splits = Vec::new();
    for file in &listing.files {
        let path = &file.path;
        if Codec::of_path(path).is_some() {
            let message = format!("NLineInputFormat would count lines in the compressed bytes of {}", show_path(path));
            return Err(Error::new(Cause::Unsupported, message).advise("decompress it first"));
        }
        let (mut begin, mut lines) = (0, 0);
        // Each range is shifted back a byte, so that the rule for lines on a border lands on the group.
        let mut end_line = |end: u64, last: bool| {
            lines += 1;
            if end > begin && (last || lines == rules.lines_per_map.value) {
                let start = begin.saturating_sub(1);
                let part = Part { follows: begin > 0, ..Part::new(file, start, end - 1 - start) };
                splits.push(Split::new(vec![part], Vec::new()));
                (begin, lines) = (end, 0);
            }
            check_count(splits.len() as u64)
        };
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path).at("open", path)?);
        let (mut offset, mut after_return) = (0, false);
        while let block @ [first, ..] = reader.fill_buf().at("read", path)? {
            if after_return && *first != b'\n' {
                end_line(offset, false)?;
            }
            for at in memchr::memchr2_iter(b'\n', b'\r', block) {
                if !matches!(block[at..], [b'\r'] | [b'\r', b'\n', ..]) {
                    end_line(offset + at as u64 + 1, false)?;
                }
            }
            let length = block.len();
            (offset, after_return) = (offset + length as u64, block.ends_with(b"\r"));
            reader.consume(length);
        }
        end_line(offset, true)?;
    }
    Ok(splits)
}
