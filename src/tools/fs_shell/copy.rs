//! `-put`, `-get`, `-cp`, and the moves between local files and HDFS, which copy and then remove.

use std::fs::{self, File};
use std::io::{self, Seek};

use super::attributes::Preserved;
use super::entry::PathEntry;
use super::shell::Shell;
use super::{checksum, remove, transfer};
use crate::base::error::{At, Result};
use crate::hadoop::storage;
use crate::hadoop::storage::{IfExists, WriteIntent, block_size};

/// What becomes of a source once it is copied.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterwards {
    Keep,
    Remove,
    /// It lies behind a link that is being moved. Only the link goes, but the copy must be as safe.
    KeepAndSync,
}

pub fn put(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    from_local(shell, arguments, Afterwards::Keep)
}

pub fn move_from_local(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    from_local(shell, arguments, Afterwards::Remove)
}

pub fn get(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    to_local(shell, arguments, Afterwards::Keep)
}

pub fn move_to_local(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    to_local(shell, arguments, Afterwards::Remove)
}

pub fn cp(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let (sources, destination) = transfer::split_arguments(arguments);
    let destination = transfer::matched_destination(shell, destination)?;
    let sources = shell.expand(sources)?;
    copy_all(shell, &sources, &destination, Afterwards::Keep)
}

fn from_local(shell: &mut Shell, arguments: &[String], afterwards: Afterwards) -> Result<()> {
    let (texts, destination) = transfer::split_arguments(arguments);
    let destination = transfer::matched_destination(shell, destination)?;
    if texts == ["-"] {
        return put_standard_input(shell, &destination);
    }
    let sources = transfer::local_sources(shell, texts)?;
    copy_all(shell, &sources, &destination, afterwards)
}

fn put_standard_input(shell: &Shell, destination: &PathEntry) -> Result<()> {
    let source = transfer::local_entry(shell, "-")?;
    let target = transfer::target_for(&source, destination, &shell.namespace)?;
    if !target.exists() && target.shown.ends_with('/') {
        target.check_parent()?;
    }
    create_parents(&target)?;
    write_target(shell, &target, |file| {
        io::copy(&mut io::stdin(), file)?;
        Ok(())
    })
}

fn to_local(shell: &mut Shell, arguments: &[String], afterwards: Afterwards) -> Result<()> {
    let (sources, destination) = transfer::split_arguments(arguments);
    let destination = transfer::local_entry(shell, destination)?;
    let sources = shell.expand(sources)?;
    copy_all(shell, &sources, &destination, afterwards)
}

fn copy_all(
    shell: &mut Shell,
    sources: &[PathEntry],
    destination: &PathEntry,
    afterwards: Afterwards,
) -> Result<()> {
    transfer::each_pair(shell, sources, destination, |shell, source, target| {
        copy(shell, source, target, afterwards)
    })
}

/// Copies a file or a tree. A source is removed only when its whole copy is on the disk.
fn copy(
    shell: &mut Shell,
    source: &PathEntry,
    target: &PathEntry,
    afterwards: Afterwards,
) -> Result<()> {
    if afterwards == Afterwards::Remove {
        check_move(source, target)?;
    }
    if source.is_folder() {
        let is_whole = copy_folder(shell, source, target, afterwards)?;
        if !is_whole {
            return Ok(());
        }
    } else {
        copy_file(shell, source, target)?;
    }
    if afterwards != Afterwards::Keep {
        storage::sync_with_name(&target.for_reading()?).at("write", &target.shown)?;
    }
    if afterwards == Afterwards::Remove {
        remove::remove_one(source)?;
    }
    Ok(())
}

fn check_move(source: &PathEntry, target: &PathEntry) -> Result<()> {
    remove::refuse_root(source)?;
    if target.is_folder() {
        return Err(target.fault("File exists"));
    }
    if target.metadata.as_ref().map(storage::identity)
        == Some(storage::identity(source.existing()?))
    {
        return Err(source.fault("the source and the target are identical"));
    }
    Ok(())
}

/// Returns whether everything in the folder was copied. What was not has been reported.
fn copy_folder(
    shell: &mut Shell,
    source: &PathEntry,
    target: &PathEntry,
    mut afterwards: Afterwards,
) -> Result<bool> {
    transfer::refuse_nesting(source, target, &shell.namespace)?;
    let children = source.children(&shell.namespace)?;
    if !target.exists() {
        fs::create_dir(target.for_writing(WriteIntent::Entry)?).at("create", &target.shown)?;
    } else if !target.is_folder() {
        return Err(target.fault("Is not a directory"));
    }
    if afterwards == Afterwards::Remove {
        // The first file is removed long before the folder is done, and is safe only if the
        // folder's name is.
        storage::sync_with_name(&target.for_reading()?).at("write", &target.shown)?;
        if source.is_link() {
            afterwards = Afterwards::KeepAndSync;
        }
    }

    let failed_before = std::mem::take(&mut shell.failed);
    shell.visit(&children, |shell, child| {
        let child_target = target.child(child.name(), &shell.namespace)?;
        copy(shell, child, &child_target, afterwards)
    })?;
    let is_whole = !shell.failed;
    shell.failed |= failed_before;

    Preserved::asked_by(shell)
        .apply(
            source.existing()?,
            &target.for_writing(WriteIntent::Attributes)?,
        )
        .at("change", &target.shown)?;
    Ok(is_whole)
}

fn copy_file(shell: &Shell, source: &PathEntry, target: &PathEntry) -> Result<()> {
    let metadata = source.existing()?;
    let preserved = Preserved::asked_by(shell);
    write_target(shell, target, |file| {
        if preserved.mode && !target.exists() {
            // A private file must not be readable while it is copied.
            file.set_permissions(metadata.permissions())?;
        }
        pour(source, file)?;
        Ok(())
    })?;
    if target.is_special() {
        return Ok(());
    }
    if shell.has("crc") && target.is_local() {
        checksum::write(target)?;
    }
    preserved
        .apply(metadata, &target.for_writing(WriteIntent::Attributes)?)
        .at("change", &target.shown)
}

fn write_target(
    shell: &Shell,
    target: &PathEntry,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    if target.is_folder() || (target.exists() && !shell.has("f")) {
        return Err(target.fault("File exists"));
    }
    write(
        shell,
        target,
        if shell.has("f") {
            IfExists::Force
        } else {
            IfExists::Fail
        },
        fill,
    )
}

/// Every command that gives a file content does it here.
pub fn write(
    shell: &Shell,
    target: &PathEntry,
    if_exists: IfExists,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    // As in HDFS, only a file that grows keeps its block size.
    let is_new = if_exists != IfExists::Append || !target.exists();
    let mut size = None;
    if is_new {
        size = shell.block_size_for(target)?;
    }
    let fill = |draft: &mut File| {
        // This comes first, because `fill` may make the draft read-only.
        if let Some(size) = size {
            block_size::give(draft, size)?;
        }
        fill(draft)
    };
    let written = if if_exists == IfExists::Append {
        storage::write_file(&target.for_writing(WriteIntent::Modify)?, if_exists, fill)
    } else if target.layer.is_some() && target.exists() {
        replace_in_layer(target, if_exists, fill)
    } else {
        storage::write_file(&target.for_writing(WriteIntent::Replace)?, if_exists, fill)
    };
    written.at("write", &target.shown)?;
    if is_new && !target.is_local() {
        // The draft may have been copied into the file, and not renamed.
        block_size::replace(&target.for_reading()?, size).at("write", &target.shown)?;
    }
    checksum::discard(target)
}

/// A layer drops the old content at once, so the new content is made first: it may fail, or be
/// made from the old.
fn replace_in_layer(
    target: &PathEntry,
    if_exists: IfExists,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = tempfile::tempfile()?;
    fill(&mut draft)?;
    draft.rewind()?;
    let path = target.for_writing(WriteIntent::Replace)?;
    storage::write_file(&path, if_exists, |file| {
        io::copy(&mut draft, file)?;
        Ok(())
    })
}

/// Copies the source's bytes, and returns their number.
pub fn pour(source: &PathEntry, file: &mut File) -> io::Result<u64> {
    let mut data = File::open(source.for_reading()?).at("open", &source.shown)?;
    io::copy(&mut data, file)
}

pub fn create_parents(target: &PathEntry) -> Result<()> {
    let Some(folder) = target.path.parent() else {
        return Ok(());
    };
    if target.locate(folder)?.is_dir() {
        return Ok(());
    }
    let folder = target.locate_for_writing(folder, WriteIntent::Entry)?;
    fs::create_dir_all(folder).at("create the folder of", &target.shown)
}
