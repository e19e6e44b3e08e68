//! A file's bytes, plain or decoded, with errors that name the file and the offset.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::units;
use crate::base::units::KIB;
use crate::hadoop::codec::bzip2_blocks::BlockStream;
use crate::hadoop::codec::{Codec, Decoder, TableFormat};
use crate::hadoop::storage::InputFile;
use crate::hadoop::{codec, seqfile, storage};
use crate::mapreduce::split::FileRange;

/// Reads a file up to the size that it had when it was listed.
pub struct FileStream {
    handle: File,
    file: Arc<InputFile>,
    /// Shared, so that a decoder's failure can say how far it had come.
    position: Arc<AtomicU64>,
    bytes_read: Arc<AtomicU64>,
}

impl FileStream {
    pub fn open(file: &Arc<InputFile>, start: u64, bytes_read: &Arc<AtomicU64>) -> Result<Self> {
        let handle = File::open(&file.path).at("open", &file.path)?;
        file.check_really_empty(&handle)?;
        file.check_unchanged(&handle.metadata().at("read", &file.path)?)?;
        Ok(Self {
            handle,
            file: Arc::clone(file),
            position: Arc::new(start.into()),
            bytes_read: Arc::clone(bytes_read),
        })
    }
}

impl Read for FileStream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let position = self.position.load(Ordering::Relaxed);
        let wanted = self
            .file
            .size
            .saturating_sub(position)
            .min(out.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let read = self
            .handle
            .read_at(&mut out[..wanted], position)
            .at("read", &self.file.path)?;
        if read == 0 {
            return Err(self.file.wrong_size(&self.handle).into());
        }
        self.position
            .store(position + read as u64, Ordering::Relaxed);
        self.bytes_read.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

impl Seek for FileStream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(step) => self.file.size.saturating_add_signed(step),
            SeekFrom::Current(step) => self
                .position
                .load(Ordering::Relaxed)
                .saturating_add_signed(step),
        };
        self.position.store(position, Ordering::Relaxed);
        Ok(position)
    }
}

/// This much of a file's start is enough to guess its format.
const TELLING_BYTES: usize = 64;

pub(super) fn first_bytes(file: &InputFile) -> io::Result<Vec<u8>> {
    storage::first_bytes(&file.path, TELLING_BYTES)
}

/// Explains a parser's complaint about a file that should have been in `format`.
pub(super) fn damage(file: &InputFile, format: &str, place: &str, error: io::Error) -> Error {
    let error = match error.downcast::<Error>() {
        Ok(ours) if ours.cause() == Cause::Unsupported => {
            return ours.detail(format!("in {}", show_path(&file.path)));
        }
        Ok(ours) => return ours,
        Err(error) => error,
    };
    if let Ok(Some(table)) = TableFormat::of_file(file) {
        return table.refusal(file, format);
    }
    let path = show_path(&file.path);
    if let Some(content) = apparent_format(&first_bytes(file).unwrap_or_default())
        && content != format
    {
        let message = format!("{path} is read as {format}, but its content is {content}");
        let advice = "the extension picks the codec, and the job picks the format: \
            rename or convert the file";
        return Error::new(Cause::BadInput, message).advise(advice);
    }
    let message = if error.kind() == io::ErrorKind::UnexpectedEof {
        format!(
            "{path} is cut short: as {format}, it cannot end at byte {}",
            units::grouped(file.size)
        )
    } else {
        format!("{path}, read as {format}, is corrupt {place}: {error}")
    };
    Error::new(Cause::BadInput, message)
        .advise("copy it again from its source, or leave it out of the input")
}

/// What a file with these first bytes seems to hold.
fn apparent_format(start: &[u8]) -> Option<&'static str> {
    if let Some(format) = codec::announced_format(start) {
        return Some(format);
    }
    let has_controls = start
        .iter()
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    // The last character may be cut in two.
    let is_utf8 = str::from_utf8(start)
        .err()
        .is_none_or(|cut| cut.error_len().is_none());
    let is_magic = start.starts_with(b"BZh") || start == seqfile::MAGIC;
    if start.is_empty() || has_controls || !is_utf8 || is_magic {
        return None;
    }
    Some("plain text")
}

/// Where decoded bytes come from.
enum DecodedSource {
    Plain(FileStream),
    Stream(Decoder<'static>),
    Blocks(Box<BlockStream<FileStream>>),
}

/// The decoded bytes of a file, from a range's start to the file's end.
pub struct Decoded {
    source: DecodedSource,
    codec: Option<Codec>,
    range: FileRange,
    position: Arc<AtomicU64>,
}

impl Decoded {
    pub fn open(
        range: &FileRange,
        codec: Option<Codec>,
        threads: usize,
        bytes_read: &Arc<AtomicU64>,
    ) -> Result<Self> {
        let stream = FileStream::open(&range.file, range.start, bytes_read)?;
        let position = Arc::clone(&stream.position);
        let source = match codec {
            None => DecodedSource::Plain(stream),
            Some(Codec::Bzip2) => DecodedSource::Blocks(Box::new(BlockStream::new(
                stream,
                range.start..range.end(),
                threads,
            ))),
            Some(codec) => {
                let buffered = BufReader::with_capacity(
                    range.file.size.clamp(1, 64 * KIB as u64) as usize,
                    stream,
                );
                DecodedSource::Stream(codec.decoder(buffered).at("read", &range.file.path)?)
            }
        };
        Ok(Self {
            source,
            codec,
            range: range.clone(),
            position,
        })
    }

    /// A whole file, decoded as its extension says.
    pub fn whole(file: &Arc<InputFile>, threads: usize) -> Result<Self> {
        Self::open(
            &FileRange::new(file, 0, file.size),
            Codec::of_path(&file.path),
            threads,
            &Arc::default(),
        )
    }

    /// Where the range ends among the decoded offsets; `None` while that is not known.
    pub fn range_end(&self) -> Option<u64> {
        match &self.source {
            DecodedSource::Plain(_) => Some(self.range.end()),
            DecodedSource::Stream(_) => None,
            DecodedSource::Blocks(blocks) => blocks
                .owned_length()
                .map(|length| self.range.start + length),
        }
    }
}

impl Read for Decoded {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = match &mut self.source {
            DecodedSource::Plain(stream) => return stream.read(out),
            DecodedSource::Stream(decoder) => decoder.read(out),
            DecodedSource::Blocks(blocks) => blocks.read(out),
        };
        read.map_err(|error| {
            let place = format!(
                "before byte {}",
                units::grouped(self.position.load(Ordering::Relaxed))
            );
            damage(
                &self.range.file,
                self.codec.map_or("", Codec::name),
                &place,
                error,
            )
            .into()
        })
    }
}
