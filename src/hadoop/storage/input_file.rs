//! One input file, and the checks that it stays as it was listed.

use std::fs::{File, Metadata};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::block_size;
use super::namespace::Namespace;
use super::stamp::Stamp;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::units;

/// A machine of a cluster. Its name may end in a port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    pub name: String,
    pub rack: String,
}

/// One block of a file in HDFS, and the hosts that have a copy of it.
#[derive(Clone, Debug)]
pub struct BlockLocation {
    pub start: u64,
    pub length: u64,
    pub hosts: Vec<Host>,
}

/// A file that a job reads.
#[derive(Debug, Default)]
pub struct InputFile {
    pub path: PathBuf,
    pub size: u64,
    /// When it was last written, in nanoseconds since 1970.
    pub modified: i128,
    /// The file as it was when the job first looked at it.
    pub stamp: OnceLock<Stamp>,
    /// Where its blocks lie. That is known only for a cluster's files.
    pub blocks: Option<Vec<BlockLocation>>,
    /// The block size that it was stored with in the private HDFS, if it was given one.
    pub block_size: Option<u64>,
    /// The first few decoded bytes, once a reader has looked.
    pub magic: OnceLock<Vec<u8>>,
}

impl InputFile {
    pub fn sized(path: impl Into<PathBuf>, size: u64) -> Self {
        Self {
            path: path.into(),
            size,
            ..Self::default()
        }
    }

    pub fn on_disk(path: PathBuf, metadata: &Metadata) -> Self {
        let stamp = Stamp::of(metadata);
        Self {
            modified: stamp.modified,
            stamp: stamp.into(),
            ..Self::sized(path, stamp.size)
        }
    }

    /// Like [`Self::on_disk`], for a file that may lie in the private HDFS.
    pub fn in_namespace(path: PathBuf, metadata: &Metadata, namespace: &Namespace) -> Self {
        let mut file = Self::on_disk(path, metadata);
        if namespace.is_in_hdfs(&file.path) {
            file.block_size = block_size::of(&file.path);
        }
        file
    }

    /// Fails if the file was changed or replaced since the job first saw it.
    pub fn check_unchanged(&self, metadata: &Metadata) -> Result<()> {
        let now = Stamp::of(metadata);
        let then = self.stamp.get_or_init(|| now);
        if now == *then {
            return Ok(());
        }
        if now.size != self.size {
            return Err(self.changed());
        }
        let change = if now.is_same_file(then) {
            "was changed"
        } else {
            "was replaced by another file"
        };
        Err(changed_under_job(format!(
            "{} {change} while the job ran",
            show_path(&self.path)
        )))
    }

    /// The error for a file that no longer has its size.
    pub fn changed(&self) -> Error {
        changed_under_job(format!(
            "{} changed size while the job ran; it had {} bytes",
            show_path(&self.path),
            self.size
        ))
    }

    /// Fails if the file has content though its size is 0, as files under `/proc` do.
    pub fn check_really_empty(&self, handle: &File) -> Result<()> {
        if self.size == 0 && handle.read_at(&mut [0], 0).at("read", &self.path)? > 0 {
            return Err(self.wrong_size(handle));
        }
        Ok(())
    }

    /// The error for content that does not end where the listed size says.
    pub fn wrong_size(&self, handle: &File) -> Error {
        if !handle.metadata().is_ok_and(|now| now.len() == self.size) {
            return self.changed();
        }
        let path = show_path(&self.path);
        let message = match self.size {
            0 => format!("{path} has content, but its size is 0"),
            size => format!(
                "{path} has less content than its size of {} bytes",
                units::grouped(size)
            ),
        };
        Error::new(Cause::BadInput, message).advise(
            "splits need a true size, so save the content in an ordinary file first: \
             cat FILE > copy",
        )
    }
}

fn changed_under_job(message: String) -> Error {
    Error::new(Cause::InputChanged, message)
        .advise("run the job again when nothing writes to its input")
}
