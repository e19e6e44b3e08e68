//! Tells a file's format from its bytes, to refuse it or to explain a failure. It never chooses a
//! reader.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bstr::ByteSlice;

use crate::base::error::{Cause, Error};
use crate::base::text::show_path;
use crate::base::units::KIB;
use crate::hadoop::storage::InputFile;

/// The format that a file's first bytes announce.
pub fn announced_format(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x1f, 0x8b, 8, ..] => "gzip",
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..] => "bzip2",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd",
        [0x04, 0x22, 0x4d, 0x18, ..] => "the lz4 tool's frame format, which Hadoop cannot read",
        [0xff, 6, 0, 0, b's', b'N', ..] => "snappy's frame format, which Hadoop cannot read",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz, which Hadoop cannot read",
        [b'P', b'K', 3, 4, ..] => "a zip archive, which Hadoop cannot read as input",
        [b'S', b'E', b'Q', 0..=6, ..] => "a SequenceFile",
        _ => return None,
    })
}

/// A binary format for tables, which `mr` has no reader for.
#[derive(Clone, Copy)]
pub enum TableFormat {
    Parquet,
    Avro,
    Orc,
}

impl TableFormat {
    /// How much of a file's start [`Self::of`] wants. Avro's schema may follow other metadata.
    pub const START_BYTES: usize = 64 * KIB;

    /// `PARE` is Parquet with an encrypted footer.
    const MAGICS: [&[u8]; 4] = [b"PAR1", b"PARE", b"Obj\x01", b"ORC"];

    /// Whether a file that starts with these bytes, however few, deserves a closer look.
    pub fn may_start_with(start: &[u8]) -> bool {
        !start.is_empty()
            && Self::MAGICS
                .iter()
                .any(|magic| start.starts_with(magic) || magic.starts_with(start))
    }

    /// Text can start with the same letters, so each format needs a second sign. `end` is empty if
    /// it is not known.
    pub fn of(start: &[u8], end: &[u8]) -> Option<Self> {
        let first_bytes = &start[..start.len().min(256)];
        // This also tells a file that has lost its end.
        let is_binary = first_bytes.contains_str(b"\0\0");
        match start {
            [b'P', b'A', b'R', last @ (b'1' | b'E'), rest @ ..] => {
                let has_page_header = matches!(rest, [0x15, 0 | 2 | 4 | 6, 0x15, ..]);
                // The zero is the high byte of the footer's length.
                let has_footer = end.ends_with(&[0, b'P', b'A', b'R', *last]);
                if has_page_header || has_footer || is_binary {
                    return Some(Self::Parquet);
                }
            }
            [b'O', b'b', b'j', 1, rest @ ..] => {
                let has_metadata =
                    rest.contains_str("avro.schema") || rest.contains_str("avro.codec");
                if has_metadata || is_binary {
                    return Some(Self::Avro);
                }
            }
            [b'O', b'R', b'C', rest @ ..] => {
                let has_row_index = matches!(rest, [0x0a, _, 0x12, _, 0x08, ..]);
                // The postscript ends with the magic as a string of length 3. Its own length comes
                // last.
                let has_postscript = match end {
                    [.., length, b'O', b'R', b'C', _] => *length == 3 || first_bytes.contains(&0),
                    _ => false,
                };
                if has_row_index || has_postscript || is_binary {
                    return Some(Self::Orc);
                }
            }
            _ => {}
        }
        None
    }

    /// Judges the bytes as they are stored, whatever the extension says.
    pub fn of_file(file: &InputFile) -> io::Result<Option<Self>> {
        let handle = File::open(&file.path)?;
        let mut start = vec![0; file.size.min(Self::START_BYTES as u64) as usize];
        handle.read_exact_at(&mut start, 0)?;
        let mut end = vec![0; start.len().min(8)];
        let end_offset = file.size - end.len() as u64;
        handle.read_exact_at(&mut end, end_offset)?;
        Ok(Self::of(&start, &end))
    }

    /// The error for a file in this format that was to be read as `wanted`.
    pub fn refusal(self, file: &InputFile, wanted: &str) -> Error {
        let name = match self {
            Self::Parquet => "Parquet",
            Self::Avro => "Avro",
            Self::Orc => "ORC",
        };
        let example = match self {
            Self::Parquet => {
                r#"duckdb -c "COPY (FROM read_parquet('FILE')) TO 'table.tsv' (DELIMITER '\t', HEADER false)""#
            }
            Self::Avro => "avro-tools tojson FILE > table.json",
            Self::Orc => "orc-tools data FILE > table.json",
        };
        let message = format!(
            "{} is read as {wanted}, but its content is {name}",
            show_path(&file.path)
        );
        Error::new(Cause::BadInput, message)
            .detail(format!(
                "{name} is a binary format without lines, and mr has no reader for it"
            ))
            .advise(format!("convert it to text first, as with: {example}"))
    }
}
