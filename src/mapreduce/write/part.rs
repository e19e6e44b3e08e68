//! One part file, and the sink through which a worker feeds it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{OutputFormat, PartFormat};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::parallel::Segment;
use crate::base::sys;
use crate::base::text::show_path;
use crate::base::units::MIB;
use crate::hadoop::codec::Encoder;
use crate::hadoop::record::{Batch, Sink};
use crate::hadoop::seqfile;

/// The disk is asked to take a part in steps of this size.
const WRITE_BACK_BYTES: u64 = 8 * MIB as u64;

/// A file that can send its bytes on to the disk while more are written, so that a sync finds little to wait for.
struct PartFile {
    file: File,
    length: u64,
    /// How much the disk has been asked to take. `None` if nobody will sync the file.
    sent: Option<u64>,
}

impl PartFile {
    fn start_write_back(&mut self, min_bytes: u64) {
        if let Some(sent) = self.sent
            && self.length - sent >= min_bytes
        {
            sys::start_write_back(&self.file, sent..self.length);
            self.sent = Some(self.length);
        }
    }
}

impl Write for PartFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        self.start_write_back(WRITE_BACK_BYTES);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

enum Open {
    Plain(PartFile),
    Compressed(Encoder<PartFile>),
    Sequence(Box<seqfile::Writer<BufWriter<PartFile>>>),
}

/// Opens its file on first use, so a job with many parts holds few at once.
pub struct PartWriter<'a> {
    writing: &'a PartFormat,
    path: PathBuf,
    /// The name that the part will have, for messages.
    shown: PathBuf,
    threads: usize,
    will_sync: bool,
    open: Option<Open>,
}

impl<'a> PartWriter<'a> {
    pub fn new(
        writing: &'a PartFormat,
        path: PathBuf,
        shown: PathBuf,
        threads: usize,
        will_sync: bool,
    ) -> Self {
        Self {
            writing,
            path,
            shown,
            threads,
            will_sync,
            open: None,
        }
    }

    fn take_open(&mut self) -> io::Result<Open> {
        if let Some(open) = self.open.take() {
            return Ok(open);
        }
        let PartFormat {
            format,
            record_type,
            codec,
            packing,
            ..
        } = self.writing;
        let file = PartFile {
            file: File::create_new(&self.path)?,
            length: 0,
            sent: self.will_sync.then_some(0),
        };
        Ok(match (format, codec) {
            (OutputFormat::Sequence, _) => Open::Sequence(Box::new(seqfile::Writer::new(
                BufWriter::new(file),
                *record_type,
                *packing,
                self.threads,
            )?)),
            (_, Some(codec)) => Open::Compressed(Encoder::new(*codec, file, self.threads)?),
            _ => Open::Plain(file),
        })
    }

    fn open_file(&mut self) -> Result<Open> {
        self.take_open().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => side_file_is_part(&self.shown),
            _ => Error::io("create", &self.shown, error),
        })
    }

    /// Takes bytes from [`PartFormat::lay_out`].
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let open = self.open_file()?;
        let written = match self.open.insert(open) {
            Open::Plain(file) => file.write_all(bytes),
            Open::Compressed(encoder) => encoder.write(bytes),
            Open::Sequence(writer) => writer.write(bytes),
        };
        written.at("write", &self.shown)
    }

    /// Ends the file and returns its length, or `None` if the part needs no file.
    pub fn finish(&mut self) -> Result<Option<u64>> {
        if self.open.is_none()
            && (self.writing.lazy || matches!(self.writing.format, OutputFormat::Null))
        {
            return Ok(None);
        }
        let file = match self.open_file()? {
            Open::Plain(file) => Ok(file),
            Open::Compressed(encoder) => encoder.finish(),
            Open::Sequence(writer) => writer
                .finish()
                .and_then(|buffered| Ok(buffered.into_inner()?)),
        };
        let mut file = file.at("write", &self.shown)?;
        file.start_write_back(1);
        Ok(Some(file.length))
    }
}

/// An attempt that failed must leave nothing for the next one to commit.
impl Drop for PartWriter<'_> {
    fn drop(&mut self) {
        if self.open.take().is_some() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

pub fn side_file_is_part(name: &Path) -> Error {
    Error::new(
        Cause::TaskFailed,
        format!(
            "a task wrote a side file with the name of the part {}",
            show_path(name)
        ),
    )
    .advise(
        "give it another name, or add -lazyOutput if the tasks write all their parts themselves",
    )
}

pub struct PartSink<'r, 'a> {
    format: &'r PartFormat,
    segment: Segment<'r, 'a>,
}

impl<'r, 'a> PartSink<'r, 'a> {
    pub fn new(format: &'r PartFormat, segment: Segment<'r, 'a>) -> Self {
        Self { format, segment }
    }

    pub fn finish(mut self) -> Result<()> {
        self.segment.finish()
    }
}

impl Sink for PartSink<'_, '_> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self.format.lay_out(batch, &mut self.segment.buffer)?;
        batch.clear();
        self.segment.pass_on()
    }
}
