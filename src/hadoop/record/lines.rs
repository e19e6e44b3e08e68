//! Finds lines and words in a block of text, 64 bytes at a time. LF, CRLF and a lone CR each end a line.

use crate::base::sys;
use crate::base::sys::Classes;

/// Calls `each` with the classes of every 64 bytes and their offset. The last block is padded with spaces, and
/// is always there, so the end of the text looks like the end of a word.
#[inline(always)]
fn scan<E>(text: &[u8], mut each: impl FnMut(usize, Classes) -> Result<(), E>) -> Result<(), E> {
    let (blocks, tail) = text.as_chunks::<64>();
    let mut padded = [b' '; 64];
    padded[..tail.len()].copy_from_slice(tail);
    for index in 0..=blocks.len() {
        each(
            64 * index,
            sys::classify(blocks.get(index).unwrap_or(&padded)),
        )?;
    }
    Ok(())
}

/// Calls `each` with the offset and the content of every line. Bytes after the last terminator are a line too.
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
                start = end
                    + if classes.returns != 0 && text[end..].starts_with(b"\r\n") {
                        2
                    } else {
                        1
                    };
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

/// Calls `each` with every run of bytes between space, tab, LF, CR and form feed.
#[inline(always)]
pub fn for_each_word<'a>(text: &'a [u8], mut each: impl FnMut(&'a [u8])) {
    // Borders are gathered before they are used, so that the loop over words has no branch to mispredict.
    const STRETCH: usize = 2048;
    let mut borders = [0u32; STRETCH + 80];
    let (mut found, mut after_space) = (0, 1);
    let Ok(()) = scan::<std::convert::Infallible>(text, |base, classes| {
        let mut changes = classes.spaces ^ (classes.spaces << 1 | after_space);
        after_space = classes.spaces >> 63;
        let count = changes.count_ones() as usize;
        for (round, slots) in borders[found..found + 72]
            .as_chunks_mut::<24>()
            .0
            .iter_mut()
            .enumerate()
        {
            for slot in slots {
                *slot = base as u32 + changes.trailing_zeros();
                changes &= changes.wrapping_sub(1);
            }
            if count <= 24 * (round + 1) {
                break;
            }
        }
        found += count;
        if found >= STRETCH || base + 64 > text.len() {
            for &[start, end] in borders[..found].as_chunks().0 {
                each(&text[start as usize..end as usize]);
            }
            borders[0] = borders[found & !1];
            found &= 1;
        }
        Ok(())
    });
}

/// The words of a line: what lies between spaces, tabs, LF, CR and form feeds.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

pub fn count_lines(text: &[u8]) -> u64 {
    let mut ends = memchr::memchr_iter(b'\n', text).count();
    ends += memchr::memchr_iter(b'\r', text)
        .filter(|&at| text.get(at + 1) != Some(&b'\n'))
        .count();
    ends as u64
        + u64::from(
            text.last()
                .is_some_and(|last| !matches!(last, b'\n' | b'\r')),
        )
}

/// The length of the lines that are surely complete: a final CR may yet be followed by LF.
pub fn complete_length(text: &[u8]) -> usize {
    let searched = text.strip_suffix(b"\r").unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', searched).map_or(0, |at| at + 1)
}

/// The position after the first terminator whose last byte is at `from` or later; `None` until that is certain.
pub fn next_line_start(text: &[u8], from: usize) -> Option<usize> {
    let at = from + memchr::memchr2(b'\n', b'\r', text.get(from..)?)?;
    match text[at..] {
        [b'\r'] => None,
        [b'\r', b'\n', ..] => Some(at + 2),
        _ => Some(at + 1),
    }
}
