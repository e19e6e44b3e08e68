//! Any file as text, by the rules of `hadoop fs -text`: the first bytes decide, and then the extension.

use std::io::Read;
use std::sync::Arc;

use super::sequence::SequenceReader;
use super::stream::first_bytes;
use super::{Chunk, Decoded, RecordReader, Rendering};
use crate::codec::Codec;
use crate::error::{At, Result};
use crate::seqfile;
use crate::split::Part;
use crate::storage::InputFile;

pub fn print_file(file: &Arc<InputFile>, threads: usize, mut print: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let (start, whole) = (first_bytes(file).at("read", &file.path)?, Part::new(file, 0, file.size));
    let mut text = Vec::new();
    if start.starts_with(seqfile::MAGIC) && start.get(3).is_none_or(|version| *version < b'\t') {
        let (mut reader, mut chunk) =
            (SequenceReader::open(&whole, Rendering::Text, &Arc::default())?, Chunk::new(&whole));
        while reader.fill(&mut chunk)? {
            text.clear();
            chunk.for_each(|key, value| {
                [key, b"\t", value, b"\n"].iter().for_each(|piece| text.extend_from_slice(piece))
            });
            print(&text)?;
        }
        return Ok(());
    }
    let codec = if start.starts_with(&[0x1f, 0x8b]) { Some(Codec::Gzip) } else { Codec::of_path(&file.path) };
    let mut decoded = Decoded::open(&whole, codec, threads, &Arc::default())?;
    text.resize(if codec.is_some() { Chunk::BYTES } else { Chunk::BYTES.min(file.size as usize) }, 0);
    while let length @ 1.. = decoded.read(&mut text).at("read", &file.path)? {
        print(&text[..length])?;
    }
    Ok(())
}
