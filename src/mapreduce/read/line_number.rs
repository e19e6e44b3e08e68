//! Turns a line's offset into its number, for messages.

use std::io::{self, BufRead, BufReader, Read};

use memchr::memchr2_iter;

use super::start::{as_utf8, is_utf16};
use super::stream::Decoded;
use crate::hadoop::codec::Codec;
use crate::mapreduce::split::FileRange;

/// The number, from 1, of the line at an offset that a reader of `range` gave.
pub fn line_number(range: &FileRange, offset: u64) -> Option<u64> {
    // In a later range of a compressed file, offsets do not count from the start of the text.
    if range.start > 0 && Codec::of_path(&range.file.path).is_some() {
        return None;
    }
    let decoded = Decoded::whole(&range.file, 1).ok()?;
    let text: Box<dyn Read + Send> = if is_utf16(&range.file) {
        as_utf8(decoded)
    } else {
        Box::new(decoded)
    };
    let lines_before = count_line_ends(BufReader::new(text.take(offset))).ok()?;
    Some(lines_before + 1)
}

/// Counts each LF, CR and CRLF once.
fn count_line_ends(mut text: impl BufRead) -> io::Result<u64> {
    let mut count = 0;
    let mut last_byte = 0;
    loop {
        let bytes = text.fill_buf()?;
        if bytes.is_empty() {
            return Ok(count);
        }
        for at in memchr2_iter(b'\n', b'\r', bytes) {
            let previous = if at == 0 { last_byte } else { bytes[at - 1] };
            let completes_crlf = previous == b'\r' && bytes[at] == b'\n';
            if !completes_crlf {
                count += 1;
            }
        }
        let length = bytes.len();
        last_byte = bytes[length - 1];
        text.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_count_once_wherever_a_read_stops() {
        let text = b"a\r\nb\rc\n\n\r\r\nd";
        for capacity in 1..=text.len() {
            let reader = BufReader::with_capacity(capacity, &text[..]);
            assert_eq!(count_line_ends(reader).unwrap(), 6);
        }
    }
}
