//! One part file, and the sink through which a lane feeds it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::{Format, Writing};
use crate::codec::Encoder;
use crate::error::{At, Result};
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
        let (file, Writing { format, kinds, codec, packing, .. }) = (File::create(&self.path)?, self.writing);
        Ok(match (format, codec) {
            (Format::Sequence, _) => {
                Open::Sequence(Box::new(seqfile::Writer::new(BufWriter::new(file), *kinds, *packing, self.threads)?))
            }
            (_, Some(codec)) => Open::Compressed(Encoder::new(*codec, file, self.threads)?),
            _ => Open::Plain(file),
        })
    }

    /// Takes bytes from [`Writing::lay_out`].
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let open = self.take_open().at("create", &self.shown)?;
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
        let file = self.take_open().and_then(|open| match open {
            Open::Plain(file) => Ok(file),
            Open::Compressed(encoder) => encoder.finish(),
            Open::Sequence(writer) => Ok(writer.finish()?.into_inner()?),
        });
        Ok(file.and_then(|file| file.metadata()).at("write", &self.shown)?.len())
    }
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
