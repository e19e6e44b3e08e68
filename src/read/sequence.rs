//! SequenceFile input.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::stream::{damage, first_bytes};
use super::{Chunk, FileStream, RecordReader};
use crate::error::{At, Result};
use crate::java;
use crate::record::{Batch, Kind};
use crate::seqfile;
use crate::split::Part;
use crate::storage::InputFile;
use crate::units;

const FORMAT: &str = "a SequenceFile";

pub fn starts_as_sequence_file(file: &InputFile) -> Result<bool> {
    Ok(first_bytes(file).at("read", &file.path)?.starts_with(seqfile::MAGIC))
}

pub struct SequenceReader {
    reader: seqfile::Reader<FileStream>,
    /// Holds the records before they are turned into text, if they are.
    typed: Option<Batch>,
}

impl SequenceReader {
    pub fn open(part: &Part, as_text: bool, bytes_read: &Arc<AtomicU64>) -> Result<Self> {
        let stream = FileStream::open(&part.file, 0, bytes_read)?;
        let reader = seqfile::Reader::open(stream, part.start..part.end());
        let reader = reader.map_err(|error| damage(&part.file, FORMAT, "in its header", error))?;
        Ok(Self { typed: as_text.then(|| Batch::new(reader.kinds(), Batch::SMALL)), reader })
    }
}

impl RecordReader for SequenceReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        chunk.start_records((Kind::Text, Kind::Text));
        self.reader.fill(self.typed.as_mut().unwrap_or(&mut chunk.batch)).map_err(|error| {
            damage(&chunk.part.file, FORMAT, &format!("at byte {}", units::grouped(self.reader.position())), error)
        })?;
        if let Some(typed) = &mut self.typed {
            let mut text = Vec::new();
            for (key, value) in typed.iter() {
                text.clear();
                typed.kinds.0.put_text(key, &mut text);
                let cut = text.len();
                typed.kinds.1.put_text(value, &mut text);
                chunk.batch.push(java::repair(&text[..cut]).as_bytes(), java::repair(&text[cut..]).as_bytes());
            }
            typed.clear();
        }
        Ok(!chunk.batch.is_empty())
    }
}
