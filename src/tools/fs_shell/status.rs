//! What Hadoop would say about a file, and the two commands that ask for just that: `-stat` and
//! `-test`.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use rustix::fs::Access;

use super::attributes::{MODE_BITS, STICKY};
use super::entry::PathEntry;
use super::options::FsOptions;
use super::shell::Shell;
use crate::base::error::{Error, Result};
use crate::base::os_text::to_text;
use crate::hadoop::storage;

const LOCAL_BLOCK_SIZE: u64 = 32 << 20;

static USERS: LazyLock<HashMap<u32, String>> = LazyLock::new(|| names_in("/etc/passwd"));
static GROUPS: LazyLock<HashMap<u32, String>> = LazyLock::new(|| names_in("/etc/group"));

/// Hadoop's view of a file. Times are in milliseconds.
pub struct Status {
    mode: u32,
    pub owner: String,
    pub group: String,
    pub modified: i64,
    pub accessed: i64,
}

impl Status {
    pub fn of(entry: &PathEntry) -> Result<Self> {
        let metadata = entry.existing()?;
        let mut status = Self {
            mode: metadata.mode() & MODE_BITS,
            owner: storage::user_name(),
            group: "supergroup".to_owned(),
            modified: milliseconds(metadata.mtime(), metadata.mtime_nsec()),
            accessed: milliseconds(metadata.atime(), metadata.atime_nsec()),
        };
        if entry.is_local() {
            status.owner = name_of(metadata.uid(), &USERS);
            status.group = name_of(metadata.gid(), &GROUPS);
        }
        Ok(status)
    }

    /// The mode as in `rwxr-xr-x`.
    pub fn rights(&self) -> String {
        let mut text = String::new();
        for (position, letter) in "rwxrwxrwx".chars().enumerate() {
            let is_set = self.mode & (0o400 >> position) != 0;
            text.push(if is_set { letter } else { '-' });
        }
        if self.mode & STICKY != 0 {
            let others_may_run = text.pop() == Some('x');
            text.push(if others_may_run { 't' } else { 'T' });
        }
        text
    }
}

fn milliseconds(seconds: i64, nanoseconds: i64) -> i64 {
    seconds
        .saturating_mul(1000)
        .saturating_add(nanoseconds / 1_000_000)
}

/// Reads lines of the form `name:password:id:…`.
fn names_in(path: &str) -> HashMap<u32, String> {
    let mut names = HashMap::new();
    for line in std::fs::read_to_string(path).unwrap_or_default().lines() {
        let fields: Vec<_> = line.split(':').collect();
        if let [name, _, id, ..] = fields[..]
            && let Ok(id) = id.parse()
        {
            names.entry(id).or_insert_with(|| name.to_owned());
        }
    }
    names
}

fn name_of(id: u32, names: &HashMap<u32, String>) -> String {
    names.get(&id).cloned().unwrap_or_else(|| id.to_string())
}

pub fn stat(shell: &mut Shell, arguments: &[String]) -> Result<()> {
    let mut format = "%y";
    let mut patterns = arguments;
    if arguments[0].contains('%') {
        format = &arguments[0];
        // Hadoop checks the words after a format as a command line of their own.
        patterns = FsOptions::default().parse(shell.syntax, &arguments[1..])?;
    }
    let mut print = |shell: &mut Shell, entry: &PathEntry| shell.line(&fill_in(format, entry)?);
    shell.each(patterns, |shell, entry| {
        if shell.has("R") {
            shell.walk(entry, &mut print)
        } else {
            print(shell, entry)
        }
    })
}

fn fill_in(format: &str, entry: &PathEntry) -> Result<String> {
    let status = Status::of(entry)?;
    let mut text = String::new();
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
        } else if let Some(letter) = characters.next() {
            text += &field(letter, entry, &status);
        }
    }
    Ok(text)
}

fn field(letter: char, entry: &PathEntry, status: &Status) -> String {
    match letter {
        'a' => format!("{:o}", status.mode),
        'A' => status.rights(),
        'b' => entry.size().to_string(),
        'F' if entry.is_folder() => "directory".to_owned(),
        'F' => "regular file".to_owned(),
        'g' => status.group.clone(),
        'n' => to_text(entry.name()),
        'o' | 'r' if entry.is_folder() && !entry.is_local() => "0".to_owned(),
        'o' => block_size(entry).to_string(),
        'r' => "1".to_owned(),
        'u' => status.owner.clone(),
        'x' => utc_time(status.accessed),
        'X' => status.accessed.to_string(),
        'y' => utc_time(status.modified),
        'Y' => status.modified.to_string(),
        other => other.to_string(),
    }
}

pub fn block_size(file: &PathEntry) -> u64 {
    if file.is_local() {
        return LOCAL_BLOCK_SIZE;
    }
    let content = file.for_reading().ok();
    let own = content.and_then(|path| storage::block_size::of(&path));
    own.unwrap_or(storage::block_size::DEFAULT)
}

fn utc_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::UTC)
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

/// Answers by the exit code alone.
pub fn test(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let flags = shell.options.names();
    let flag = match &flags[..] {
        [] => return Err(Error::usage("No test flag given")),
        [flag] => flag,
        _ => return Err(Error::usage("Only one test flag is allowed")),
    };
    for entry in shell.expand(patterns)? {
        if !entry.exists() || !passes(flag, &entry) {
            shell.failed = true;
        }
    }
    Ok(())
}

fn allows(entry: &PathEntry, access: Access) -> bool {
    let path = entry.for_reading();
    path.is_ok_and(|path| rustix::fs::access(path, access).is_ok())
}

fn passes(flag: &str, entry: &PathEntry) -> bool {
    match flag {
        "d" => entry.is_folder(),
        "f" => !entry.is_folder(),
        "s" => entry.size() > 0,
        "z" => entry.size() == 0,
        "r" => allows(entry, Access::READ_OK),
        "w" => allows(entry, Access::WRITE_OK),
        _ => entry.exists(),
    }
}
