//! Finds where a value ends.

use std::io;

use super::code;
use crate::hadoop::record::wire::{DataInput, checked_length, damaged, take};

const MAX_DEPTH: usize = 100;

/// Cuts one whole value off the front. `UnexpectedEof` means that more bytes are needed.
pub fn take_value<'a>(bytes: &mut &'a [u8]) -> io::Result<&'a [u8]> {
    let whole = *bytes;
    skip(bytes, 0)?;
    Ok(&whole[..whole.len() - bytes.len()])
}

fn skip(bytes: &mut &[u8], depth: usize) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(damaged(format!(
            "typed bytes nest deeper than the limit of {MAX_DEPTH}"
        )));
    }
    let length = match bytes.array::<1>()?[0] {
        code::BYTES | code::STRING | code::MIN_CUSTOM..=code::MAX_CUSTOM => {
            checked_length(bytes.int()?)?
        }
        code::BYTE | code::BOOLEAN => 1,
        code::INT | code::FLOAT => 4,
        code::LONG | code::DOUBLE => 8,
        collection @ (code::VECTOR | code::MAP) => {
            let values_per_entry = if collection == code::MAP { 2 } else { 1 };
            for _ in 0..checked_length(bytes.int()?)? * values_per_entry {
                skip(bytes, depth + 1)?;
            }
            0
        }
        code::LIST => {
            while bytes.first() != Some(&code::END_OF_LIST) {
                skip(bytes, depth + 1)?;
            }
            1
        }
        code::END_OF_LIST => return Err(damaged("an end-of-list marker stands outside a list")),
        other => return Err(damaged(format!("{other} is not a typed bytes code"))),
    };
    take(bytes, length)?;
    Ok(())
}
