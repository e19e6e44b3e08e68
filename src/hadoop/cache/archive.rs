//! Unpacks a shipped archive, keeping every entry inside its folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::units;

const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: usize = 1_000_000;

/// The mode of a zip entry that gives none.
const DEFAULT_MODE: u32 = 0o644;
/// An unpacked file has at most these permissions, and at least the owner's to read and write.
const MAX_MODE: u32 = 0o755;
const MIN_MODE: u32 = 0o600;

/// Unpacks one archive, and counts its bytes and entries so far.
struct Unpacker<'a> {
    /// The archive as the user named it.
    name: &'a Path,
    folder: &'a Path,
    bytes: u64,
    entries: usize,
}

/// Unpacks by the extension of `name`. Anything else is copied into the folder, as Hadoop does.
pub fn unpack(archive: &Path, name: &Path, folder: &Path) -> Result<()> {
    let mut unpacker = Unpacker {
        name,
        folder,
        bytes: 0,
        entries: 0,
    };
    let lower = name.to_string_lossy().to_lowercase();
    let ends_in = |extensions: &[&str]| {
        extensions
            .iter()
            .any(|extension| lower.ends_with(extension))
    };
    fs::create_dir_all(folder).at("create", folder)?;
    let file = BufReader::new(File::open(archive).at("open", name)?);
    let unpacked = if ends_in(&[".zip", ".jar"]) {
        unpacker.zip(file)
    } else if ends_in(&[".tgz", ".tar.gz"]) {
        unpacker.tar(MultiGzDecoder::new(file))
    } else if ends_in(&[".tar"]) {
        unpacker.tar(file)
    } else {
        let target = folder.join(name.file_name().unwrap_or_default());
        fs::copy(archive, target).at("unpack", name)?;
        Ok(())
    };
    unpacked.at("unpack", name)?;
    unpacker.check_links().at("unpack", name)
}

impl Unpacker<'_> {
    fn escapes(&self, entry: &Path) -> io::Error {
        let message = format!(
            "{} holds {}, which would leave its folder",
            show_path(self.name),
            show_path(entry)
        );
        Error::new(Cause::BadInput, message)
            .advise("pack the archive again with relative paths and no links out")
            .into()
    }

    fn check_limits(&self, bytes: u64) -> io::Result<()> {
        if bytes > MAX_BYTES || self.entries > MAX_ENTRIES {
            let limits = format!(
                "{} or {} entries",
                units::size(MAX_BYTES),
                units::grouped(MAX_ENTRIES as u64)
            );
            let message = format!(
                "{} unpacks to more than the limit of {limits}",
                show_path(self.name)
            );
            return Err(Error::new(Cause::Limit, message)
                .advise("ship only what the tasks need")
                .into());
        }
        Ok(())
    }

    /// Counts an entry and makes the folders above it. Returns the path to unpack it to.
    fn admit(&mut self, entry: &Path, size: u64) -> io::Result<PathBuf> {
        self.bytes = self.bytes.saturating_add(size);
        self.entries += 1;
        self.check_limits(self.bytes)?;
        let mut target = self.folder.to_owned();
        for component in entry.components() {
            match component {
                Component::CurDir => {}
                Component::Normal(name) if !target.is_symlink() => target.push(name),
                _ => return Err(self.escapes(entry)),
            }
        }
        fs::create_dir_all(target.parent().unwrap_or(self.folder))?;
        if target.is_symlink() || target.is_file() {
            fs::remove_file(&target)?;
        }
        Ok(target)
    }

    fn write(target: &Path, mode: u32, mut content: impl Read) -> io::Result<()> {
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode((mode & MAX_MODE) | MIN_MODE)
            .open(target)?;
        io::copy(&mut content, &mut file)?;
        Ok(())
    }

    fn zip(&mut self, file: BufReader<File>) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        // A zip file states its size, so one that is too large is refused before anything is
        // written.
        let stated = archive.decompressed_size().unwrap_or(0);
        self.check_limits(u64::try_from(stated).unwrap_or(u64::MAX))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let size = entry.size();
            let mode = entry.unix_mode().unwrap_or(DEFAULT_MODE);
            let target = self.admit(Path::new(&*entry.name()?), size)?;
            if entry.is_dir() {
                fs::create_dir_all(target)?
            } else {
                Self::write(&target, mode, entry.take(size + 1))?
            }
        }
        Ok(())
    }

    fn tar(&mut self, source: impl Read) -> io::Result<()> {
        for entry in tar::Archive::new(source).entries()? {
            let entry = entry?;
            let path = entry.path()?.into_owned();
            let kind = entry.header().entry_type();
            let target = self.admit(&path, entry.size())?;
            match entry.link_name()? {
                Some(link) if kind.is_symlink() => symlink(link, target)?,
                Some(link) if kind.is_hard_link() => {
                    let inside = self.folder.canonicalize()?;
                    match self.folder.join(link).canonicalize() {
                        Ok(original) if original.starts_with(&inside) => {
                            fs::hard_link(original, target)?
                        }
                        _ => return Err(self.escapes(&path)),
                    }
                }
                _ if kind.is_dir() => fs::create_dir_all(target)?,
                _ if kind.is_file() || kind.is_gnu_sparse() => {
                    Self::write(&target, entry.header().mode()?, entry)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Refuses a link to a folder outside. A link to a file is harmless, and a packed Python has
    /// one to its interpreter.
    fn check_links(&self) -> io::Result<()> {
        let inside = self.folder.canonicalize()?;
        for entry in WalkDir::new(&inside) {
            let entry = entry?;
            if entry.path_is_symlink()
                && let Ok(target) = entry.path().canonicalize()
                && target.is_dir()
                && !target.starts_with(&inside)
            {
                return Err(
                    self.escapes(entry.path().strip_prefix(&inside).unwrap_or(entry.path()))
                );
            }
        }
        Ok(())
    }
}
