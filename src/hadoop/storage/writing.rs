//! Writes to a file that the user named, and keeps what it is: its mode, its owner, its links, a
//! pipe or a device.
//!
//! New content goes to a draft first, so a source that fails half-way leaves the old content as it
//! was.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::io::Errno;
use tempfile::NamedTempFile;

use super::block_size;
use super::tree::identity;

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;
const DRAFT_PREFIX: &str = "._COPYING_";

/// What to do with a file that is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    Fail,
    /// Replace its content, if its mode allows writing.
    Overwrite,
    /// Replace its content even if it is read-only, as `cp -f` does.
    Force,
    /// Add to its end.
    Append,
}

/// Gives `path` the bytes that `fill` writes.
pub fn write_file(
    path: &Path,
    if_exists: IfExists,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) => old,
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) if if_exists == IfExists::Append => return append(path, fill),
        Err(_) => return create(path, if_exists, fill),
    };
    if if_exists == IfExists::Fail {
        return Err(Errno::EXIST.into());
    }
    if let Some(mut stream) = own_stream(path, &old) {
        return fill(&mut stream);
    }
    if !old.is_file() {
        return fill(&mut File::options().write(true).open(path)?);
    }
    if if_exists == IfExists::Append {
        return append(path, fill);
    }
    if if_exists == IfExists::Overwrite {
        rustix::fs::access(path, Access::WRITE_OK)?;
    }
    replace(path, &old, fill)
}

/// Waits until a file or folder, and its name in the folder above, are on the disk.
pub fn sync_with_name(path: &Path) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() && !metadata.is_dir() {
        // A pipe or a device has taken its bytes already.
        return Ok(());
    }
    let real = path.canonicalize()?;
    File::open(&real)?.sync_all()?;
    File::open(folder_of(&real))?.sync_all()
}

/// Our own output, if `path` is a link to it such as `/dev/stdout`. Opening it anew would undo the
/// shell's `>>`.
fn own_stream(path: &Path, metadata: &Metadata) -> Option<File> {
    if !path.is_symlink() {
        return None;
    }
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let file = File::from(stream.try_clone_to_owned().ok()?);
        if identity(&file.metadata().ok()?) == identity(metadata) {
            return Some(file);
        }
    }
    None
}

/// The name at the end of a chain of symbolic links. It need not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(Errno::LOOP.into())
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder.as_os_str().is_empty() => Path::new("."),
        Some(folder) => folder,
        None => path,
    }
}

/// A new file appears whole, by a rename.
fn create(
    path: &Path,
    if_exists: IfExists,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let real = follow_links(path)?;
    let mut draft = draft_in(folder_of(&real), 0o666)?;
    fill(draft.as_file_mut())?;
    if if_exists == IfExists::Fail {
        draft.persist_noclobber(&real)?;
    } else {
        draft.persist(&real)?;
    }
    Ok(())
}

fn draft_in(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)
}

fn replace(
    path: &Path,
    old: &Metadata,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let real = follow_links(path)?;
    let Ok(mut draft) = draft_in(folder_of(&real), 0o600) else {
        // A file can be writable in a folder that is not.
        let mut draft = tempfile::tempfile()?;
        fill(&mut draft)?;
        return copy_over(&mut draft, path);
    };
    fill(draft.as_file_mut())?;

    // A rename is all or nothing, but it makes another file. That will do only if nobody can tell
    // the two apart.
    let can_stand_in = old.nlink() == 1
        && !has_extended_attributes(&real)
        && fchown(draft.as_file(), Some(old.uid()), Some(old.gid())).is_ok();
    if !can_stand_in {
        return copy_over(draft.as_file_mut(), path);
    }
    draft.as_file().set_permissions(old.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&real)?;
    Ok(())
}

/// Whether a file has extended attributes, such as an access control list. A block size does not
/// count, since it belongs to the content that is being replaced.
fn has_extended_attributes(path: &Path) -> bool {
    let mut no_room = [0u8; 0];
    let own_length = match block_size::of(path) {
        Some(_) => block_size::ATTRIBUTE.len() + 1,
        None => 0,
    };
    rustix::fs::listxattr(path, &mut no_room[..]).is_ok_and(|length| length > own_length)
}

/// Copies the draft into the file itself. The part that makes the file longer goes first, so that a
/// full disk shows before any old byte is overwritten.
fn copy_over(draft: &mut File, path: &Path) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.lock()?;
    let old_length = file.seek(SeekFrom::End(0))?;
    draft.seek(SeekFrom::Start(old_length))?;
    extend(&mut file, draft)?;

    file.rewind()?;
    draft.rewind()?;
    io::copy(&mut Read::take(&mut *draft, old_length), &mut file)?;
    file.set_len(draft.metadata()?.len())
}

/// The lock keeps each append in one piece. It is taken only once the draft is whole, so a slow
/// source holds up nobody.
fn append(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let real = follow_links(path)?;
    let mut draft = tempfile::tempfile_in(folder_of(&real)).or_else(|_| tempfile::tempfile())?;
    fill(&mut draft)?;
    draft.rewind()?;

    let mut file = File::options().append(true).create(true).open(path)?;
    file.lock()?;
    extend(&mut file, &mut draft)
}

/// Adds the rest of the draft to a file that stands at its end: all of it, or nothing.
fn extend(file: &mut File, draft: &mut File) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    if let Err(error) = io::copy(draft, file) {
        file.set_len(old_length)?;
        return Err(error);
    }
    Ok(())
}
