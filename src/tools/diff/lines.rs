//! What counts as a line, however its file was saved.

use std::ops::Range;

use encoding_rs::{Decoder, Encoding, UTF_8};
use memchr::{memchr, memchr2, memchr2_iter, memrchr2};

use crate::base::error::Result;
use crate::base::text::show_path;
use crate::hadoop::record::{MAX_RECORD_BYTES, too_large};
use crate::hadoop::storage::InputFile;

/// Calls `each` with the place of every line in a block of whole lines.
///
/// As in Hadoop, a line ends in LF, CR or CRLF.
#[inline(always)]
pub fn for_each_line(block: &[u8], mut each: impl FnMut(Range<usize>) -> Result<()>) -> Result<()> {
    let mut start = 0;
    for end in memchr2_iter(b'\n', b'\r', block) {
        let ends_crlf = end == start && end > 0 && block[end - 1..=end] == *b"\r\n";
        if !ends_crlf {
            each(start..start + length_without_lone_tab(&block[start..end]))?;
        }
        start = end + 1;
    }
    Ok(())
}

/// Streaming writes a key without a value as the key and a tab, which counts as the key alone.
#[inline(always)]
fn length_without_lone_tab(line: &[u8]) -> usize {
    match line {
        [key @ .., b'\t'] if memchr(b'\t', key).is_none() => key.len(),
        _ => line.len(),
    }
}

/// Turns a file's bytes, as they come, into blocks that end with a line end.
pub struct BlockCutter<'a, F> {
    file: &'a InputFile,
    each: F,
    /// Whether a byte-order mark may come next.
    is_at_file_start: bool,
    /// Set if the file is in UTF-16.
    decoder: Option<Decoder>,
    /// The start of a line whose end has not come yet.
    unfinished: Vec<u8>,
    /// Whether the last byte was a CR, to which a following LF belongs.
    is_after_return: bool,
}

impl<'a, F: FnMut(&[u8]) -> Result<()>> BlockCutter<'a, F> {
    pub fn new(file: &'a InputFile, starts_file: bool, each: F) -> Self {
        Self {
            file,
            each,
            is_at_file_start: starts_file,
            decoder: None,
            unfinished: Vec::new(),
            is_after_return: false,
        }
    }

    pub fn push(&mut self, mut bytes: &[u8]) -> Result<()> {
        if std::mem::take(&mut self.is_at_file_start)
            && let Some((encoding, mark_length)) = Encoding::for_bom(bytes)
        {
            bytes = &bytes[mark_length..];
            if encoding != UTF_8 {
                self.decoder = Some(encoding.new_decoder_without_bom_handling());
            }
        }
        self.decode(bytes, false)
    }

    /// Hands over the last line, which needs no line end.
    pub fn finish(mut self) -> Result<()> {
        self.decode(&[], true)?;
        if self.unfinished.is_empty() {
            return Ok(());
        }
        self.cut(b"\n")
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) -> Result<()> {
        let Some(decoder) = &mut self.decoder else {
            return self.cut(bytes);
        };
        let capacity = decoder.max_utf8_buffer_length(bytes.len());
        let mut text = String::with_capacity(capacity.unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        self.cut(text.as_bytes())
    }

    fn cut(&mut self, mut text: &[u8]) -> Result<()> {
        let Some(last) = text.last() else {
            return Ok(());
        };
        if self.is_after_return {
            text = text.strip_prefix(b"\n").unwrap_or(text);
        }
        self.is_after_return = *last == b'\r';

        if !self.unfinished.is_empty()
            && let Some(end) = memchr2(b'\n', b'\r', text)
        {
            let end_length = if text[end..].starts_with(b"\r\n") {
                2
            } else {
                1
            };
            let (rest_of_line, later) = text.split_at(end + end_length);
            self.unfinished.extend_from_slice(rest_of_line);
            (self.each)(&self.unfinished)?;
            self.unfinished.clear();
            text = later;
        }
        if let Some(end) = memrchr2(b'\n', b'\r', text) {
            (self.each)(&text[..=end])?;
            text = &text[end + 1..];
        }
        if self.unfinished.len() + text.len() > MAX_RECORD_BYTES {
            let path = show_path(&self.file.path);
            return Err(too_large(&format!("a line of {path}")));
        }
        self.unfinished.extend_from_slice(text);
        Ok(())
    }
}
