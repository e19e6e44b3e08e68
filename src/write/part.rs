//! One part file, and the sink through which a lane feeds it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Format, Writing};
use crate::codec::Encoder;
use crate::error::{At, Cause, Error, Result, show_path};
use crate::parallel::Leg;
use crate::record::{Batch, Sink};
use crate::seqfile;

enum Open {
    Plain(File),
    Compressed(Encoder<File>),
    Sequence(Box<seqfile::Writer<BufWriter<File>>>),
}

/// Opens its file on first use, so a job with many parts holds few at once.
pub struct PartWriter<'a> {
    writing: &'a Writing,
    path: PathBuf,
    /// The name that the part will have, for messages.
    shown: PathBuf,
    threads: usize,
    open: Option<Open>,
}

impl<'a> PartWriter<'a> {
    pub fn new(writing: &'a Writing, path: PathBuf, shown: PathBuf, threads: usize) -> Self {
        Self { writing, path, shown, threads, open: None }
    }

    fn take_open(&mut self) -> io::Result<Open> {
        if let Some(open) = self.open.take() {
            return Ok(open);
        }
        let (file, Writing { format, kinds, codec, packing, .. }) = (File::create_new(&self.path)?, self.writing);
        Ok(match (format, codec) {
            (Format::Sequence, _) => {
                Open::Sequence(Box::new(seqfile::Writer::new(BufWriter::new(file), *kinds, *packing, self.threads)?))
            }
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

    /// Takes bytes from [`Writing::lay_out`].
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let open = self.open_file()?;
        let written = match self.open.insert(open) {
            Open::Plain(file) => file.write_all(bytes),
            Open::Compressed(encoder) => encoder.write(bytes),
            Open::Sequence(writer) => writer.write(bytes),
        };
        written.at("write", &self.shown)
    }

    /// Ends the file and returns its length.
    pub fn finish(&mut self) -> Result<u64> {
        if self.open.is_none() && (self.writing.lazy || matches!(self.writing.format, Format::Null)) {
            return Ok(0);
        }
        let file = match self.open_file()? {
            Open::Plain(file) => Ok(file),
            Open::Compressed(encoder) => encoder.finish(),
            Open::Sequence(writer) => writer.finish().and_then(|buffered| Ok(buffered.into_inner()?)),
        };
        Ok(file.and_then(|file| file.metadata()).at("write", &self.shown)?.len())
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
    Error::new(Cause::TaskFailed, format!("a task wrote a side file with the name of the part {}", show_path(name)))
        .advise("give it another name, or add -lazyOutput if the tasks write all their parts themselves")
}

pub struct PartSink<'r, 'a> {
    pub writing: &'r Writing,
    pub leg: Leg<'r, 'a>,
}

impl Sink for PartSink<'_, '_> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        self.writing.lay_out(batch, &mut self.leg.buffer)?;
        batch.clear();
        self.leg.pass_on()
    }
}
