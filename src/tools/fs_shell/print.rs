//! `-cat`, `-text`, `-head` and `-tail`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use super::entry::PathEntry;
use super::shell::Shell;
use crate::base::error::{At, Error, Result};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read::print_file;

/// How much `-head` and `-tail` show.
const SAMPLE_BYTES: u64 = 1024;
const FOLLOW_PAUSE: Duration = Duration::from_secs(5);

pub fn cat(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    shell.each(patterns, |shell, entry| {
        pass_on(open(entry)?, entry, |bytes| shell.terminal.out(bytes))
    })
}

pub fn text(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    shell.each(patterns, |shell, entry| {
        entry.refuse_folder()?;
        if entry.size() == 0 {
            // A pipe, or a file of the kernel's, has content but no size.
            return pass_on(open(entry)?, entry, |bytes| shell.terminal.out(bytes));
        }
        let file = Arc::new(InputFile::sized(entry.for_reading()?, entry.size()));
        print_file(&file, 1, |text| shell.terminal.out(text))
    })
}

pub fn head(shell: &mut Shell, paths: &[String]) -> Result<()> {
    let entry = PathEntry::named(&paths[0], &shell.namespace)?;
    pass_on(open(&entry)?.take(SAMPLE_BYTES), &entry, |bytes| {
        shell.terminal.out(bytes)
    })
}

pub fn tail(shell: &mut Shell, paths: &[String]) -> Result<()> {
    let pause = follow_pause(shell)?;
    let entry = PathEntry::named(&paths[0], &shell.namespace)?;
    let mut file = open(&entry)?;
    file.seek(SeekFrom::Start(entry.size().saturating_sub(SAMPLE_BYTES)))
        .at("read", &entry.shown)?;
    loop {
        pass_on(&file, &entry, |bytes| shell.terminal.out_now(bytes))?;
        if !shell.has("f") {
            return Ok(());
        }
        std::thread::sleep(pause);
    }
}

fn follow_pause(shell: &Shell) -> Result<Duration> {
    let Some(text) = shell.options.value("s") else {
        return Ok(FOLLOW_PAUSE);
    };
    match text.parse() {
        Ok(0) => Ok(FOLLOW_PAUSE),
        Ok(milliseconds) => Ok(Duration::from_millis(milliseconds)),
        Err(_) => Err(Error::usage(format!(
            "-s takes a number of milliseconds, not `{text}'"
        ))),
    }
}

fn open(entry: &PathEntry) -> Result<File> {
    entry.existing()?;
    entry.refuse_folder()?;
    File::open(entry.for_reading()?).at("open", &entry.shown)
}

/// Reads to the end, and hands each piece to `print`.
fn pass_on(
    mut data: impl Read,
    entry: &PathEntry,
    mut print: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = data.read(&mut buffer).at("read", &entry.shown)?;
        if length == 0 {
            return Ok(());
        }
        print(&buffer[..length])?;
    }
}
