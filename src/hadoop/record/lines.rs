//! Finds lines and words in a block of text, 64 bytes at a time. LF, CRLF and a lone CR each end a
//! line.

use std::convert::Infallible;

use crate::base::sys::{self, Classes};

const BLOCK_BYTES: usize = 64;
/// The borders of words are used once this many have been gathered.
const MAX_BORDERS: usize = 2048;

/// For each byte, the numbers of the bits that are set in it.
static SET_BITS: [SetBits; 256] = set_bits();

/// Only the first `count` numbers mean anything.
#[derive(Clone, Copy)]
struct SetBits {
    numbers: [u32; 8],
    count: u32,
}

const fn set_bits() -> [SetBits; 256] {
    let mut table = [SetBits {
        numbers: [0; 8],
        count: 0,
    }; 256];
    let mut byte = 0;
    while byte < table.len() {
        let entry = &mut table[byte];
        let mut bits = byte;
        while bits != 0 {
            entry.numbers[entry.count as usize] = bits.trailing_zeros();
            entry.count += 1;
            bits &= bits - 1;
        }
        byte += 1;
    }
    table
}

/// Calls `each` with the classes of every 64 bytes and their offset. The last block is padded with
/// spaces, and is always there, so the end of the text looks like the end of a word.
#[inline(always)]
fn scan<E>(text: &[u8], mut each: impl FnMut(usize, Classes) -> Result<(), E>) -> Result<(), E> {
    let (blocks, tail) = text.as_chunks::<BLOCK_BYTES>();
    let mut padded = [b' '; BLOCK_BYTES];
    padded[..tail.len()].copy_from_slice(tail);
    for index in 0..=blocks.len() {
        each(
            BLOCK_BYTES * index,
            sys::classify(blocks.get(index).unwrap_or(&padded)),
        )?;
    }
    Ok(())
}

/// Calls `each` with the offset and the content of every line. Bytes after the last terminator are
/// a line too.
#[inline(always)]
pub fn for_each_line<'a, E>(
    text: &'a [u8],
    mut each: impl FnMut(usize, &'a [u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut start = 0;
    scan(text, |base, classes| {
        let mut ends = classes.line_feeds | classes.returns;
        while ends != 0 {
            let end = base + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            // The LF of a CRLF lies before the next line's start.
            if end >= start {
                each(start, &text[start..end])?;
                let is_crlf = classes.returns != 0 && text[end..].starts_with(b"\r\n");
                start = end + if is_crlf { 2 } else { 1 };
            }
        }
        Ok(())
    })?;
    if start < text.len() {
        each(start, &text[start..])
    } else {
        Ok(())
    }
}

/// Calls `each` with every word. Words lie between space, tab, LF, CR and form feed.
#[inline(always)]
pub fn for_each_word<'a>(text: &'a [u8], mut each: impl FnMut(&'a [u8])) {
    // Borders are gathered before they are used, so that the loop over words has no branch to
    // mispredict.
    let mut borders = [0u32; MAX_BORDERS + BLOCK_BYTES];
    let mut found = 0;
    let mut after_space = 1;
    let Ok(()) = scan::<Infallible>(text, |base, classes| {
        // A border is a byte that is a space when the one before it is not, or the reverse.
        let changes = classes.spaces ^ (classes.spaces << 1 | after_space);
        after_space = classes.spaces >> 63;
        let mut position = base as u32;
        for byte in changes.to_le_bytes() {
            // Eight are written, wanted or not.
            let bits = &SET_BITS[usize::from(byte)];
            borders[found..found + 8].copy_from_slice(&bits.numbers.map(|bit| position + bit));
            found += bits.count as usize;
            position += 8;
        }
        if found >= MAX_BORDERS || base + BLOCK_BYTES > text.len() {
            let (words, _) = borders[..found].as_chunks();
            for &[start, end] in words {
                each(&text[start as usize..end as usize]);
            }
            // An odd border is the start of a word that has not ended yet.
            borders[0] = borders[found & !1];
            found &= 1;
        }
        Ok(())
    });
}

/// The words of a line: what lies between spaces, tabs, LF, CR and form feeds.
#[inline(always)]
pub fn words(mut line: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let rest = line.trim_ascii_start();
            let word = &rest[..word_length(rest)];
            line = &rest[word.len()..];
            if word.is_empty() { None } else { Some(word) }
        },
    )
}

/// How many bytes come before the first white space.
#[inline(always)]
fn word_length(text: &[u8]) -> usize {
    let mut length = sys::prefix_above(text, b' ');
    while length < text.len() && !text[length].is_ascii_whitespace() {
        length += 1;
    }
    length
}

/// How many lines [`for_each_line`] would find.
pub fn count_lines(text: &[u8]) -> u64 {
    let line_feeds = bytecount::count(text, b'\n');
    let lone_returns = memchr::memchr_iter(b'\r', text)
        .filter(|&at| text.get(at + 1) != Some(&b'\n'))
        .count();
    let ends_in_open_line = text
        .last()
        .is_some_and(|last| !matches!(last, b'\n' | b'\r'));
    (line_feeds + lone_returns) as u64 + u64::from(ends_in_open_line)
}

/// The length of the lines that are surely complete: a final CR may yet be followed by LF.
pub fn complete_length(text: &[u8]) -> usize {
    let searched = text.strip_suffix(b"\r").unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', searched).map_or(0, |at| at + 1)
}

/// The position after the first terminator whose last byte is at `from` or later; `None` until that
/// is certain.
pub fn next_line_start(text: &[u8], from: usize) -> Option<usize> {
    let at = from + memchr::memchr2(b'\n', b'\r', text.get(from..)?)?;
    match text[at..] {
        [b'\r'] => None,
        [b'\r', b'\n', ..] => Some(at + 2),
        _ => Some(at + 1),
    }
}
