//! Any file as text, by the rules of `hadoop fs -text`: the first bytes decide, and then the
//! extension.

use std::io::{self, Read};
use std::sync::Arc;

use super::chunk::{Chunk, RecordReader};
use super::sequence::{Rendering, SequenceReader};
use super::start::{has_utf16_mark, refuse_table_in};
use super::stream::{Decoded, first_bytes};
use crate::base::error::{At, Result};
use crate::hadoop::codec::{Codec, TableFormat};
use crate::hadoop::seqfile;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::FileRange;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// Whether a file is certainly its own text, so that any range of it can be read as it is.
pub fn is_plain_text(file: &InputFile) -> io::Result<bool> {
    let start = first_bytes(file)?;
    let may_be_encoded = start.starts_with(seqfile::MAGIC)
        || start.starts_with(GZIP_MAGIC)
        || has_utf16_mark(&start)
        || TableFormat::may_start_with(&start);
    Ok(!may_be_encoded && Codec::of_path(&file.path).is_none())
}

/// Hands the text of a file to `print`, a little at a time.
pub fn print_file(
    file: &Arc<InputFile>,
    threads: usize,
    mut print: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let start = first_bytes(file).at("read", &file.path)?;
    let whole = FileRange::new(file, 0, file.size);
    // A SequenceFile's version is a byte that text does not have.
    if start.starts_with(seqfile::MAGIC) && start.get(3).is_none_or(|version| *version < b'\t') {
        return print_records(&whole, print);
    }
    let codec = if start.starts_with(GZIP_MAGIC) {
        Some(Codec::Gzip)
    } else {
        Codec::of_path(&file.path)
    };
    let mut decoded = Decoded::open(&whole, codec, threads, &Arc::default())?;
    let buffer_bytes = match codec {
        Some(_) => Chunk::BYTES,
        None => Chunk::BYTES.min(file.size as usize),
    };
    let mut text = vec![0; buffer_bytes];
    let mut length = decoded.read(&mut text).at("read", &file.path)?;
    refuse_table_in(file, codec, &text[..length])?;
    while length > 0 {
        print(&text[..length])?;
        length = decoded.read(&mut text).at("read", &file.path)?;
    }
    Ok(())
}

fn print_records(whole: &FileRange, mut print: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut reader = SequenceReader::open(whole, Rendering::Text, &Arc::default())?;
    let mut chunk = Chunk::new(whole);
    let mut text = Vec::new();
    while reader.fill(&mut chunk)? {
        text.clear();
        for (key, value) in chunk.batch.iter() {
            text.extend_from_slice(key);
            text.push(b'\t');
            text.extend_from_slice(value);
            text.push(b'\n');
        }
        print(&text)?;
    }
    Ok(())
}
