//! Unpacks a shipped archive, keeping every entry inside its folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::base::units;

const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: usize = 1_000_000;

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
    let is = |extensions: &[&str]| {
        extensions
            .iter()
            .any(|extension| lower.ends_with(extension))
    };
    fs::create_dir_all(folder).at("create", folder)?;
    let file = BufReader::new(File::open(archive).at("open", name)?);
    let unpacked = if is(&[".zip", ".jar"]) {
        unpacker.zip(file)
    } else if is(&[".tgz", ".tar.gz"]) {
        unpacker.tar(flate2::bufread::MultiGzDecoder::new(file))
    } else if is(&[".tar"]) {
        unpacker.tar(file)
    } else {
        fs::copy(archive, folder.join(name.file_name().unwrap_or_default())).map(drop)
    };
    unpacked
        .and_then(|()| unpacker.check_links())
        .at("unpack", name)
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

    /// Counts an entry, and returns its place, with the parents made.
    fn admit(&mut self, entry: &Path, size: u64) -> io::Result<PathBuf> {
        (self.bytes, self.entries) = (self.bytes.saturating_add(size), self.entries + 1);
        if self.bytes > MAX_BYTES || self.entries > MAX_ENTRIES {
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
            .mode(mode & 0o755 | 0o600)
            .open(target)?;
        io::copy(&mut content, &mut file).map(drop)
    }

    fn zip(&mut self, file: BufReader<File>) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        self.admit(
            Path::new("."),
            archive
                .decompressed_size()
                .map_or(0, |size| size.min(u64::MAX.into()) as u64),
        )?;
        self.bytes = 0;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0o644));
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
            let (path, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
            let target = self.admit(&path, entry.size())?;
            match entry.link_name()? {
                Some(link) if kind.is_symlink() => symlink(link, target)?,
                Some(link) if kind.is_hard_link() => {
                    let inside = self.folder.canonicalize()?;
                    let original = self
                        .folder
                        .join(link)
                        .canonicalize()
                        .ok()
                        .filter(|path| path.starts_with(&inside));
                    fs::hard_link(original.ok_or_else(|| self.escapes(&path))?, target)?;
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

    /// Refuses a link to a folder outside. A link to a file is harmless, and a packed Python has one to its interpreter.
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
