//! The commands that make, copy and move files. A file appears whole, by a rename.

use std::fs::{self, File};
use std::io::{self, Write};

use super::entry::ABSENT;
use super::{Entry, Shell};
use crate::error::{At, Result};
use crate::storage::Namespace;

/// Writes a file under a hidden name, and renames it into place.
fn write_whole(target: &Entry, replace: bool, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    if target.metadata.is_some() && !replace {
        return Err(target.fault("File exists"));
    }
    target.file()?.check_parent()?;
    let mut builder = tempfile::Builder::new();
    builder.prefix("._COPYING_").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(target.path.with_file_name("")).at("write", &target.shown)?;
    fill(file.as_file_mut()).at("write", &target.shown)?;
    if replace { file.persist(&target.path) } else { file.persist_noclobber(&target.path) }
        .map(drop)
        .at("write", &target.shown)
}

fn pour(source: &Entry, file: &mut File) -> io::Result<()> {
    io::copy(&mut File::open(&source.path).at("open", &source.shown)?, file).map(drop)
}

/// Copies a file or a tree. `above` holds the folders entered so far, so that a loop of links ends.
fn copy_entry(shell: &Shell, source: &Entry, target: &Entry, above: &[std::path::PathBuf]) -> Result<()> {
    let identity = |entry: &Entry| entry.metadata.as_ref().map(crate::storage::identity);
    if identity(target).is_some() && identity(source) == identity(target) {
        return Err(source.fault("the source and the target are identical"));
    } else if !source.is_folder() {
        return write_whole(target, shell.has("f"), |file| pour(source, file));
    }
    let real = source.path.canonicalize().at("read", &source.shown)?;
    target.check_parent()?;
    if above.contains(&real)
        || target.path.with_file_name("").canonicalize().is_ok_and(|parent| parent.starts_with(&real))
    {
        return Err(target.fault("is a subdirectory of itself"));
    } else if !target.is_folder() {
        fs::create_dir(&target.path).at("create", &target.shown)?;
    }
    let above = [above, &[real]].concat();
    source.children(&shell.namespace)?.iter().try_for_each(|child| {
        copy_entry(shell, child, &target.child(child.path.file_name().unwrap_or_default(), &shell.namespace)?, &above)
    })
}

/// Gives `action` each source with its own target: the last argument, or the source's name inside that folder.
fn transfer(
    shell: &mut Shell,
    arguments: &[String],
    sides: [Namespace; 2],
    action: impl Fn(&Shell, &Entry, &Entry) -> Result<()>,
) -> Result<()> {
    let (target, sources) = match arguments {
        [sources @ .., target] if !sources.is_empty() => (target.as_str(), sources),
        _ => (".", arguments),
    };
    let (means_folder, target) = (target.ends_with('/'), Entry::named(target, &sides[1])?);
    if sources == ["-"] {
        return write_whole(&target, shell.has("f"), |file| io::copy(&mut io::stdin(), file).map(drop));
    }
    let mut entries = Vec::new();
    for source in sources {
        let found = Entry::matching(source, &sides[0]).map(|found| entries.extend(found));
        shell.report(found)?;
    }
    if (entries.len() > 1 || means_folder) && !target.is_folder() {
        return Err(target.fault(if target.metadata.is_some() { "Is not a directory" } else { ABSENT }));
    }
    for source in &entries {
        let own = if target.is_folder() {
            target.child(source.path.file_name().unwrap_or_default(), &sides[1])
        } else {
            Ok(target.clone())
        };
        let outcome = own.and_then(|own| action(shell, source, &own));
        shell.report(outcome)?;
    }
    Ok(())
}

fn copy(shell: &Shell, source: &Entry, target: &Entry) -> Result<()> {
    copy_entry(shell, source, target, &[])
}

pub fn put(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    transfer(
        shell,
        arguments,
        [shell.namespace.with_local_default(), shell.namespace.clone()],
        |shell, source, target| {
            copy(shell, source, target)?;
            if shell.name == "moveFromLocal" { super::remove::remove(source) } else { Ok(()) }
        },
    )
}

pub fn get(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    transfer(shell, arguments, [shell.namespace.clone(), shell.namespace.with_local_default()], copy)
}

pub fn cp(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    transfer(shell, arguments, [shell.namespace.clone(), shell.namespace.clone()], copy)
}

pub fn mv(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    transfer(shell, arguments, [shell.namespace.clone(), shell.namespace.clone()], |shell, source, target| {
        let [from, to] = [source, target].map(|entry| shell.namespace.hdfs_path(&entry.path).is_some());
        match target.metadata {
            _ if from != to => Err(source.fault("Does not match target filesystem")),
            Some(_) => Err(target.fault("File exists")),
            None => {
                target.check_parent().and_then(|()| fs::rename(&source.path, &target.path).at("move", &source.shown))
            }
        }
    })
}

pub fn merge(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let Some((target, sources)) = arguments.split_last() else { return Ok(()) };
    let mut files = Vec::new();
    for entry in
        sources.iter().map(|source| Entry::matching(source, &shell.namespace)).collect::<Result<Vec<_>>>()?.concat()
    {
        files.extend(if entry.is_folder() { entry.children(&shell.namespace)? } else { vec![entry] });
    }
    files.retain(|file| !file.is_folder() && (file.size() > 0 || !shell.has("skip-empty-file")));
    let target = Entry::named(target, &shell.namespace.with_local_default())?;
    target.path.parent().map_or(Ok(()), fs::create_dir_all).at("create", &target.shown)?;
    write_whole(&target, true, |merged| {
        files.iter().try_for_each(|file| {
            pour(file, merged).and_then(|()| merged.write_all(&b"\n"[..usize::from(shell.has("nl"))]))
        })
    })
}

pub fn append(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let Some((target, sources)) = arguments.split_last() else { return Ok(()) };
    let (target, local) = (Entry::named(target, &shell.namespace)?, shell.namespace.with_local_default());
    if sources.len() > 1 && sources.iter().any(|source| source == "-") {
        return Err(target.fault("stdin (-) must be the sole input argument when present"));
    }
    let files = sources
        .iter()
        .filter(|source| *source != "-")
        .map(|source| Entry::matching(source, &local))
        .collect::<Result<Vec<_>>>()?
        .concat();
    write_whole(&target, true, |joined| {
        target.metadata.iter().map(|_| &target).chain(&files).try_for_each(|file| pour(file, joined))?;
        if sources == ["-"] { io::copy(&mut io::stdin(), joined).map(drop) } else { Ok(()) }
    })
}

/// Does something to each path, none of which is a pattern.
fn each_named(shell: &mut Shell, paths: &[String], action: impl Fn(&Shell, &Entry) -> Result<()>) -> Result<()> {
    paths.iter().try_for_each(|path| {
        let outcome = Entry::named(path, &shell.namespace).and_then(|entry| action(shell, &entry));
        shell.report(outcome)
    })
}

pub fn mkdir(shell: &mut Shell, paths: &[String]) -> Result<()> {
    each_named(shell, paths, |shell, entry| match entry.metadata {
        Some(_) if !entry.is_folder() => Err(entry.fault("Is not a directory")),
        _ if shell.has("p") => fs::create_dir_all(&entry.path).at("create", &entry.shown),
        Some(_) => Err(entry.fault("File exists")),
        None => entry.check_parent().and_then(|()| fs::create_dir(&entry.path).at("create", &entry.shown)),
    })
}

pub fn touch(shell: &mut Shell, paths: &[String]) -> Result<()> {
    each_named(shell, paths, |shell, entry| {
        if shell.name == "touchz" && entry.file()?.size() > 0 {
            return Err(entry.fault("Not a zero-length file"));
        }
        entry.check_parent()?;
        let file = File::options().create(true).append(true).open(&entry.path);
        file.and_then(|file| file.set_modified(std::time::SystemTime::now())).at("touch", &entry.shown)
    })
}
