//! Modes, owners, times and replication: `-chmod`, `-chown`, `-chgrp`, `-setrep`, and the `-p` of a
//! copy.

use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

use super::entry::PathEntry;
use super::shell::Shell;
use crate::base::error::{At, Error, Result};
use crate::hadoop::storage::WriteIntent;

/// The bits of a mode that Hadoop knows: `rwx` three times, and the sticky bit.
pub const MODE_BITS: u32 = 0o1777;
pub const STICKY: u32 = 0o1000;

/// What a copy takes over from its source, besides the bytes.
pub struct Preserved {
    times: bool,
    owner: bool,
    pub mode: bool,
}

impl Preserved {
    pub const ALL: Self = Self {
        times: true,
        owner: true,
        mode: true,
    };

    pub fn asked_by(shell: &Shell) -> Self {
        match shell.options.value("p") {
            None => Self {
                times: false,
                owner: false,
                mode: false,
            },
            Some("") => Self::ALL,
            Some(letters) => Self {
                times: letters.contains('t'),
                owner: letters.contains('o'),
                mode: letters.contains(['p', 'a']),
            },
        }
    }

    pub fn apply(&self, source: &Metadata, target: &Path) -> io::Result<()> {
        if self.times {
            let times = Timestamps {
                last_access: Timespec {
                    tv_sec: source.atime(),
                    tv_nsec: source.atime_nsec(),
                },
                last_modification: Timespec {
                    tv_sec: source.mtime(),
                    tv_nsec: source.mtime_nsec(),
                },
            };
            rustix::fs::utimensat(CWD, target, &times, AtFlags::empty())?;
        }
        if self.owner {
            match std::os::unix::fs::chown(target, Some(source.uid()), Some(source.gid())) {
                // Only root can give a file away. For others the copy stays their own, as with cp
                // -p.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
                other => other?,
            }
        }
        if self.mode {
            fs::set_permissions(target, Permissions::from_mode(source.mode() & MODE_BITS))?;
        }
        Ok(())
    }
}

pub fn chmod(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let text = &arguments[0];
    let bad_mode = || {
        Error::usage(format!(
            "chmod : mode '{text}' does not match the expected pattern."
        ))
    };
    changed_mode(text, 0, false).ok_or_else(bad_mode)?;
    shell.each(&arguments[1..], |shell, entry| {
        let mut change = |_: &mut Shell, entry: &PathEntry| {
            let old = entry.existing()?.mode() & MODE_BITS;
            set_mode(
                entry,
                changed_mode(text, old, entry.is_folder()).ok_or_else(bad_mode)?,
            )
        };
        if shell.has("R") {
            change_tree(shell, entry, &mut change)
        } else {
            change(shell, entry)
        }
    })
}

/// Like [`Shell::walk`], but it passes over links, which may lead to files that the user did not
/// name.
fn change_tree(
    shell: &mut Shell,
    entry: &PathEntry,
    change: &mut dyn FnMut(&mut Shell, &PathEntry) -> Result<()>,
) -> Result<()> {
    change(shell, entry)?;
    if !entry.is_folder() {
        return Ok(());
    }
    let mut children = entry.children(&shell.namespace)?;
    children.retain(|child| !child.is_link());
    shell.visit(&children, |shell, child| change_tree(shell, child, change))
}

/// In HDFS the user is the superuser, whom no mode shuts out, and the root keeps everybody else
/// out.
fn set_mode(entry: &PathEntry, mut mode: u32) -> Result<()> {
    if !entry.is_local() {
        if entry.is_root() {
            return Ok(());
        }
        mode |= if entry.is_folder() { 0o700 } else { 0o600 };
    }
    let path = entry.for_writing(WriteIntent::Attributes)?;
    fs::set_permissions(path, Permissions::from_mode(mode)).at("change", &entry.shown)
}

/// Applies `644` or `u+x,go-w` to a mode. `None` if the text is neither.
fn changed_mode(text: &str, old: u32, is_folder: bool) -> Option<u32> {
    if let Ok(mode) = u32::from_str_radix(text, 8) {
        let is_whole = matches!(text.trim_start_matches('+').len(), 3 | 4) && mode <= MODE_BITS;
        return if is_whole { Some(mode) } else { None };
    }
    let may_run = is_folder || old & 0o111 != 0;
    let mut mode = old;
    for clause in text.split(',') {
        let (users, rest) = clause.split_at(clause.find(['+', '-', '='])?);
        let (operator, rights) = rest.split_at(1);
        let users = user_bits(users)?;
        let bits = right_bits(rights, may_run)? & (users | STICKY);
        match operator {
            "+" => mode |= bits,
            "-" => mode &= !bits,
            _ => mode = (mode & !users) | bits,
        }
    }
    Some(mode)
}

fn user_bits(letters: &str) -> Option<u32> {
    let mut bits = if letters.is_empty() { 0o777 } else { 0 };
    for letter in letters.chars() {
        bits |= match letter {
            'u' => 0o700,
            'g' => 0o070,
            'o' => 0o007,
            'a' => 0o777,
            _ => return None,
        };
    }
    Some(bits)
}

fn right_bits(letters: &str, may_run: bool) -> Option<u32> {
    let mut bits = 0;
    for letter in letters.chars() {
        bits |= match letter {
            'r' => 0o444,
            'w' => 0o222,
            'X' if !may_run => 0,
            'x' | 'X' => 0o111,
            't' => STICKY,
            _ => return None,
        };
    }
    if letters.is_empty() { None } else { Some(bits) }
}

/// Owners mean nothing in one user's private folder.
pub fn chown(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    shell.each(&arguments[1..], |_, entry| {
        if entry.is_local() {
            Err(entry.fault("mr does this only in HDFS; use the shell's own command"))
        } else {
            Ok(())
        }
    })
}

/// Says what Hadoop says. One disk holds one replica whatever is asked.
pub fn setrep(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let Ok(replicas @ 1..) = arguments[0].parse::<u16>() else {
        return Err(Error::usage("replication must be >= 1"));
    };
    let mut files = Vec::new();
    shell.each(&arguments[1..], |shell, entry| {
        shell.walk(entry, &mut |_, entry| {
            if !entry.is_folder() {
                files.push(entry.shown.clone());
            }
            Ok(())
        })
    })?;
    for file in &files {
        shell.line(&format!("Replication {replicas} set: {file}"))?;
    }
    if shell.has("w") {
        for file in &files {
            shell.line(&format!("Waiting for {file} ... done"))?;
        }
    }
    Ok(())
}
