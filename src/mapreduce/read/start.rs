//! What a file's first bytes say about all its splits.

use std::io::Read;
use std::sync::Arc;

use super::stream::Decoded;
use crate::base::error::{At, Result};
use crate::hadoop::codec::{Codec, TableFormat};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::FileRange;

/// Enough for a byte-order mark or a format's magic.
const MAGIC_BYTES: usize = 4;

/// Damage is left for the reader to report.
fn decoded_start(file: &Arc<InputFile>, codec: Option<Codec>, length: usize) -> Vec<u8> {
    let mut start = Vec::new();
    if let Ok(decoded) = Decoded::open(
        &FileRange::new(file, 0, file.size),
        codec,
        1,
        &Arc::default(),
    ) {
        let _ = decoded.take(length as u64).read_to_end(&mut start);
    }
    start
}

/// The first few decoded bytes. They are read once, however many splits ask.
pub(super) fn magic(file: &Arc<InputFile>) -> &[u8] {
    file.magic
        .get_or_init(|| decoded_start(file, Codec::of_path(&file.path), MAGIC_BYTES))
}

pub(super) fn has_utf16_mark(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Whether the decoded file starts with UTF-16's byte-order mark.
pub fn is_utf16(file: &Arc<InputFile>) -> bool {
    has_utf16_mark(magic(file))
}

/// Fails for Parquet, Avro and ORC. `start` is as much of the decoded file's start as the caller
/// has at hand, so ordinary text costs no extra read.
pub(super) fn refuse_table(file: &Arc<InputFile>, start: &[u8]) -> Result<()> {
    refuse_table_in(file, Codec::of_path(&file.path), start)
}

/// The same for a file that is decoded with `codec`, whatever its name.
pub(super) fn refuse_table_in(
    file: &Arc<InputFile>,
    codec: Option<Codec>,
    start: &[u8],
) -> Result<()> {
    if !TableFormat::may_start_with(start) {
        return Ok(());
    }
    let format = match codec {
        None => TableFormat::of_file(file).at("read", &file.path)?,
        Some(_) => {
            let start = decoded_start(file, codec, TableFormat::START_BYTES);
            let is_whole = start.len() < TableFormat::START_BYTES;
            TableFormat::of(&start, if is_whole { &start } else { &[] })
        }
    };
    match format {
        Some(format) => Err(format.refusal(file, "text")),
        None => Ok(()),
    }
}

/// Turns text that starts with a UTF-16 byte-order mark into UTF-8 without one.
pub(super) fn as_utf8(source: impl Read + Send + 'static) -> Box<dyn Read + Send> {
    Box::new(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(source),
    )
}
