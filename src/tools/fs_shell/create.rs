//! `-mkdir`, `-touch`, `-touchz` and `-truncate`.

use std::fs::{self, File};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};

use super::checksum;
use super::entry::{PathEntry, fault};
use super::shell::Shell;
use crate::base::error::{At, Error, Result};
use crate::base::text::show;
use crate::hadoop::storage::{Namespace, WriteIntent, block_size};

const NOW: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: UTIME_NOW,
};
const UNCHANGED: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: UTIME_OMIT,
};

pub fn mkdir(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let entries = shell.expand(patterns)?;
    shell.visit(&entries, |shell, entry| {
        if entry.exists() && !entry.is_folder() {
            return Err(entry.fault("Is not a directory"));
        }
        if shell.has("p") && entry.exists() {
            return Ok(());
        }
        if shell.has("p") {
            let folder = entry.for_writing(WriteIntent::Entry)?;
            return fs::create_dir_all(folder).at("create", &entry.shown);
        }
        if is_unused_home(entry, &shell.namespace)? {
            return Ok(());
        }
        if entry.exists() {
            return Err(entry.fault("File exists"));
        }
        if let Some(parent) = entry.path.parent()
            && !entry.locate(parent)?.exists()
        {
            return Err(fault(
                &show(shell.namespace.uri(parent)),
                "No such file or directory",
            ));
        }
        fs::create_dir(entry.for_writing(WriteIntent::Entry)?).at("create", &entry.shown)
    })
}

/// Whether this is `/user` or the user's home, with nothing put there yet. `mr` has made them
/// unasked, and a tutorial's first step is to make them.
fn is_unused_home(entry: &PathEntry, namespace: &Namespace) -> Result<bool> {
    if entry.is_local() || entry.is_root() || !entry.is_folder() {
        return Ok(false);
    }
    if !namespace.path(".")?.starts_with(&entry.path) {
        return Ok(false);
    }
    for child in entry.children(namespace)? {
        if !is_unused_home(&child, namespace)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn touchz(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let entries = shell.expand(patterns)?;
    shell.visit(&entries, |shell, entry| {
        entry.refuse_folder()?;
        if entry.size() > 0 {
            return Err(entry.fault("Not a zero-length file"));
        }
        touch_entry(
            shell,
            entry,
            &Timestamps {
                last_access: NOW,
                last_modification: NOW,
            },
        )
    })
}

pub fn touch(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let time = shell.options.value("t").map_or(Ok(NOW), parse_time)?;
    let mut times = Timestamps {
        last_access: time,
        last_modification: time,
    };
    if shell.has("m") && !shell.has("a") {
        times.last_access = UNCHANGED;
    }
    if shell.has("a") && !shell.has("m") {
        times.last_modification = UNCHANGED;
    }
    let entries = shell.expand(patterns)?;
    shell.visit(&entries, |shell, entry| {
        if shell.has("c") && !entry.exists() {
            entry.check_parent()
        } else {
            touch_entry(shell, entry, &times)
        }
    })
}

fn parse_time(text: &str) -> Result<Timespec> {
    let local = jiff::civil::DateTime::strptime("%Y%m%d:%H%M%S", text);
    match local.and_then(|local| local.to_zoned_datetime(jiff::tz::TimeZone::system())) {
        Ok(time) => Ok(Timespec {
            tv_sec: time.timestamp().as_second(),
            tv_nsec: 0,
        }),
        Err(_) => Err(Error::usage(format!(
            "Unable to parse the specified timestamp {text}. The expected format is yyyyMMdd:HHmmss"
        ))),
    }
}

fn touch_entry(shell: &Shell, entry: &PathEntry, times: &Timestamps) -> Result<()> {
    if !entry.exists() {
        entry.check_parent()?;
        let size = shell.block_size_for(entry)?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(entry.for_writing(WriteIntent::Modify)?)
            .at("create", &entry.shown)?;
        if let Some(size) = size {
            block_size::give(&file, size).at("create", &entry.shown)?;
        }
        checksum::discard(entry)?;
    }
    let path = entry.for_writing(WriteIntent::Attributes)?;
    // By its path, because opening a pipe would wait for its other end.
    rustix::fs::utimensat(CWD, &path, times, AtFlags::empty()).at("touch", &entry.shown)
}

pub fn truncate(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let Ok(length) = arguments[0].parse::<u64>() else {
        return Err(Error::usage(
            "Illegal length, a non-negative integer expected",
        ));
    };
    shell.each(&arguments[1..], |shell, entry| {
        entry.refuse_folder()?;
        if entry.is_special() {
            return Err(entry.fault("Is not a regular file"));
        }
        let size = entry.size();
        if length > size {
            return Err(Error::usage(format!(
                "Cannot truncate to a larger file size. Current size: {size}, truncate size: {length}."
            )));
        }
        let path = entry.for_writing(WriteIntent::Modify)?;
        let file = File::options().write(true).open(path).at("open", &entry.shown)?;
        file.set_len(length).at("truncate", &entry.shown)?;
        checksum::discard(entry)?;
        shell.line(&format!("Truncated {} to length: {length}", entry.shown))
    })
}
