//! A driver is a program that submits jobs: a Java `main`, or a script. The history keeps its jobs
//! together.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::history::{DriverPlace, now};
use crate::base::error::{At, Result};
use crate::base::os_text;
use crate::base::shell_quote::shell_words;
use crate::hadoop::config::Secrets;

/// One run of a driver. Clones count its jobs together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Driver {
    pub id: String,
    /// The driver as it was typed, with its secrets masked.
    command: String,
    count: JobCount,
}

/// Where a driver's jobs are counted.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum JobCount {
    #[serde(skip)]
    InProcess(Arc<AtomicUsize>),
    /// Each job appends one byte to this file, which several processes can do at once.
    InFile(#[serde(with = "os_text::path")] PathBuf),
}

impl Driver {
    /// A driver whose jobs all run in this process.
    pub fn in_process(words: &[String]) -> Self {
        Self::new(words, JobCount::InProcess(Arc::default()))
    }

    /// A driver whose jobs run in other processes, which count them in `file`.
    pub fn of_script(words: &[String], file: PathBuf) -> Self {
        Self::new(words, JobCount::InFile(file))
    }

    fn new(words: &[String], count: JobCount) -> Self {
        Self {
            id: format!("driver_{}_{}", now(), process::id()),
            command: shell_words(Secrets::of_words(words).mask_words(words)),
            count,
        }
    }

    /// Counts one more job, which may know further `secrets`.
    pub(super) fn next_place(&self, secrets: &Secrets) -> Result<DriverPlace> {
        let position = match &self.count {
            JobCount::InProcess(count) => count.fetch_add(1, Ordering::Relaxed) + 1,
            JobCount::InFile(path) => {
                let opened = File::options().create(true).append(true).open(path);
                let mut file = opened.at("open", path)?;
                file.write_all(b".").at("write", path)?;
                file.stream_position().at("read", path)? as usize
            }
        };
        Ok(DriverPlace {
            id: self.id.clone(),
            command: secrets.mask(&self.command),
            position,
        })
    }
}
