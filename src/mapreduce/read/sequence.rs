//! SequenceFile input.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::chunk::{Chunk, RecordReader};
use super::stream::{FileStream, damage, first_bytes};
use crate::base::error::{At, Result};
use crate::base::units;
use crate::hadoop::record::{Batch, Kind, RecordType};
use crate::hadoop::storage::InputFile;
use crate::hadoop::{java, seqfile};
use crate::mapreduce::split::FileRange;

const FORMAT: &str = "a SequenceFile";

pub fn starts_as_sequence_file(file: &InputFile) -> Result<bool> {
    Ok(first_bytes(file)
        .at("read", &file.path)?
        .starts_with(seqfile::MAGIC))
}

/// What a SequenceFile's keys and values are turned into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rendering {
    Typed,
    Text,
    /// Their stored bytes.
    Binary,
    /// The records of these types, whose payloads a chain's earlier job has stored as bytes.
    HandedOver(RecordType),
}

/// Reads the records of one range.
pub struct SequenceReader {
    reader: seqfile::Reader<FileStream>,
    rendering: Rendering,
    /// Holds the records before they are turned into something else.
    typed: Batch,
}

impl SequenceReader {
    pub fn open(
        range: &FileRange,
        rendering: Rendering,
        bytes_read: &Arc<AtomicU64>,
    ) -> Result<Self> {
        let stream = FileStream::open(&range.file, 0, bytes_read)?;
        let reader = seqfile::Reader::open(stream, range.start..range.end());
        let reader = reader.map_err(|error| damage(&range.file, FORMAT, "in its header", error))?;
        Ok(Self {
            typed: Batch::new(reader.record_type(), Batch::SMALL),
            rendering,
            reader,
        })
    }
}

impl RecordReader for SequenceReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let kind = if self.rendering == Rendering::Text {
            Kind::Text
        } else {
            Kind::Bytes
        };
        let batch = chunk.start_records(RecordType::new(kind, kind));
        let target = match self.rendering {
            Rendering::Typed | Rendering::HandedOver(_) => batch,
            Rendering::Text | Rendering::Binary => &mut self.typed,
        };
        if let Err(error) = self.reader.fill(target) {
            let place = format!("at byte {}", units::grouped(self.reader.position()));
            return Err(damage(&chunk.range.file, FORMAT, &place, error));
        }
        render(&self.typed, kind, &mut chunk.batch);
        self.typed.clear();
        if let Rendering::HandedOver(record_type) = self.rendering {
            chunk.batch.record_type = record_type;
        }
        Ok(!chunk.batch.is_empty())
    }
}

/// Adds each record to `out` as text or as its stored bytes, whichever `kind` is.
fn render(typed: &Batch, kind: Kind, out: &mut Batch) {
    let RecordType {
        key: key_kind,
        value: value_kind,
    } = typed.record_type;
    let put = if kind == Kind::Text {
        Kind::put_text
    } else {
        Kind::serialise
    };
    let mut both = Vec::new();
    for (key, value) in typed.iter() {
        both.clear();
        put(&key_kind, key, &mut both);
        let key_length = both.len();
        put(&value_kind, value, &mut both);
        let (key, value) = both.split_at(key_length);
        if kind == Kind::Text {
            out.push(java::repair(key).as_bytes(), java::repair(value).as_bytes());
        } else {
            out.push(key, value);
        }
    }
}
