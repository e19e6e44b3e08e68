//! The one writer of a part. It opens the file, compresses what goes into it, and ends it.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::format::PartFormat;
use super::part_file::PartFile;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::codec::Encoder;
use crate::hadoop::seqfile;

/// Writes one part. It opens the file on first use, so a job with many parts has few open at once.
pub struct PartWriter<'a> {
    format: &'a PartFormat,
    /// Where the part lies while the job runs.
    path: PathBuf,
    /// The path that the part will have after the commit, for messages.
    shown: PathBuf,
    /// How many threads may compress the part.
    threads: usize,
    will_sync: bool,
    /// The file, from the first write until the part is finished.
    open: Option<OpenPart>,
}

impl<'a> PartWriter<'a> {
    pub fn new(
        format: &'a PartFormat,
        path: PathBuf,
        shown: PathBuf,
        threads: usize,
        will_sync: bool,
    ) -> Self {
        Self {
            format,
            path,
            shown,
            threads,
            will_sync,
            open: None,
        }
    }

    /// Appends bytes that [`PartFormat::lay_out`] has made.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let open = self.take_or_create()?;
        let open = self.open.insert(open);
        open.write(bytes).at("write", &self.shown)
    }

    /// Ends the file and returns its length, or `None` if the part needs no file.
    pub fn finish(&mut self) -> Result<Option<u64>> {
        if self.open.is_none() && !self.format.writes_empty_parts() {
            return Ok(None);
        }
        let open = self.take_or_create()?;
        let file = open.finish().at("write", &self.shown)?;
        Ok(Some(file.close()))
    }

    fn take_or_create(&mut self) -> Result<OpenPart> {
        if let Some(open) = self.open.take() {
            return Ok(open);
        }
        self.create().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => side_file_is_part(&self.shown),
            _ => Error::io("create", &self.shown, error),
        })
    }

    fn create(&self) -> io::Result<OpenPart> {
        let file = PartFile::create(&self.path, self.will_sync)?;
        if let Some(classes) = self.format.stored_classes() {
            let writer = seqfile::Writer::new(
                BufWriter::new(file),
                classes,
                self.format.packing,
                self.threads,
            )?;
            return Ok(OpenPart::Sequence(Box::new(writer)));
        }
        match self.format.codec {
            Some(codec) => Ok(OpenPart::Compressed(Encoder::new(
                codec,
                file,
                self.threads,
            )?)),
            None => Ok(OpenPart::Plain(file)),
        }
    }
}

/// An unfinished part is removed, so that a failed attempt leaves nothing to be committed.
impl Drop for PartWriter<'_> {
    fn drop(&mut self) {
        if self.open.take().is_some() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// A part's file, inside whatever its format puts around it.
enum OpenPart {
    Plain(PartFile),
    Compressed(Encoder<PartFile>),
    Sequence(Box<seqfile::Writer<BufWriter<PartFile>>>),
}

impl OpenPart {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Compressed(encoder) => encoder.write(bytes),
            Self::Sequence(writer) => writer.write(bytes),
        }
    }

    /// Writes whatever is still buffered, and returns the bare file.
    fn finish(self) -> io::Result<PartFile> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Compressed(encoder) => encoder.finish(),
            Self::Sequence(writer) => Ok(writer.finish()?.into_inner()?),
        }
    }
}

/// The error for a task that wrote a file of its own where a part belongs.
pub fn side_file_is_part(name: &Path) -> Error {
    let name = show_path(name);
    let message = format!("a task wrote a side file with the name of the part {name}");
    Error::new(Cause::TaskFailed, message).advise(
        "give it another name, or add -lazyOutput if the tasks write all their parts themselves",
    )
}
