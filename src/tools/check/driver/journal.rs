//! The folder in which the processes of one check note each job and each driver.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::finding::{Finding, JobLabel};
use crate::base::os_text;

/// These two folders hold files that are numbered from 1.
const JOBS: &str = "jobs";
const DRIVERS: &str = "drivers";
/// This folder has a file for the identity of each job that was checked, with that job's number.
const IDENTITIES: &str = "identities";
/// This file appears when no further job is to be checked or run.
const STOP: &str = "stop";

/// What has become of a submitted job.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JobFate {
    /// It is being checked or run, or was stopped on the way.
    #[default]
    Unfinished,
    Succeeded,
    Failed,
    /// It never started, as when its input is missing.
    Refused,
    /// Its output does not go to files, so it was only checked.
    NotRun,
}

/// What is known of one submitted job.
#[derive(Default, Serialize, Deserialize)]
pub struct JobEntry {
    pub label: JobLabel,
    /// It is absent if the job's words could not be understood.
    pub identity: Option<u64>,
    /// Its paths, by which a second try is told from the next round of a loop.
    pub inputs: Vec<String>,
    pub output: String,
    /// The number of the earlier job that this one repeats, and that was checked in its place.
    pub repeats: Option<usize>,
    /// What its check has found, and the warnings of its run.
    pub findings: Vec<Finding>,
    /// How much of the input the check has used, and how many tasks it has run.
    pub samples: Vec<String>,
    pub runs: usize,
    pub fate: JobFate,
    /// Why it failed or was refused.
    pub failure: Option<Finding>,
    pub cause: Option<Cause>,
}

/// How a driver has ended. A script may start several Java drivers.
#[derive(Serialize, Deserialize)]
pub struct DriverEntry {
    /// What messages call it, such as "the script".
    pub title: String,
    /// The numbers of its jobs.
    pub jobs: Vec<usize>,
    pub exit_code: u8,
    /// The exception that ended it.
    pub failure: Option<Finding>,
}

/// The notes of one check. Each file appears whole, so a reader needs no lock.
#[derive(Clone, Serialize, Deserialize)]
pub struct Journal {
    #[serde(with = "os_text::path")]
    folder: PathBuf,
}

impl Journal {
    pub fn create(folder: PathBuf) -> Result<Self> {
        for name in [JOBS, DRIVERS, IDENTITIES] {
            fs::create_dir_all(folder.join(name)).at("create", &folder)?;
        }
        Ok(Self { folder })
    }

    /// Gives a job the next free number.
    pub(super) fn add_job(&self, job: &mut JobEntry) -> Result<()> {
        job.label.number = self.count(JOBS) + 1;
        while !self.write_new(&self.file(JOBS, job.label.number), job)? {
            job.label.number += 1;
        }
        Ok(())
    }

    pub(super) fn update_job(&self, job: &JobEntry) -> Result<()> {
        let path = self.file(JOBS, job.label.number);
        self.draft(job)?.persist(&path).at("write", &path)?;
        Ok(())
    }

    pub(super) fn remove_job(&self, number: usize) -> Result<()> {
        let path = self.file(JOBS, number);
        fs::remove_file(&path).at("remove", &path)
    }

    /// A job, once it is known whether it repeats another.
    pub fn job(&self, number: usize) -> Option<JobEntry> {
        let job: JobEntry = read(&self.file(JOBS, number)).ok()?;
        if job.identity.is_none() && job.fate == JobFate::Unfinished {
            return None;
        }
        Some(job)
    }

    /// Every job, in the order of submission.
    pub fn jobs(&self) -> Result<Vec<JobEntry>> {
        let mut jobs: Vec<JobEntry> = self.read_all(JOBS)?;
        jobs.sort_by_key(|job| job.label.number);
        Ok(jobs)
    }

    pub fn add_driver(&self, driver: &DriverEntry) -> Result<()> {
        let mut number = self.count(DRIVERS) + 1;
        while !self.write_new(&self.file(DRIVERS, number), driver)? {
            number += 1;
        }
        Ok(())
    }

    pub(super) fn drivers(&self) -> Result<Vec<DriverEntry>> {
        self.read_all(DRIVERS)
    }

    /// Lets job `number` be the one that is checked for this identity. If another job is that
    /// already, returns its number.
    pub(super) fn claim(&self, identity: u64, number: usize) -> Result<Option<usize>> {
        let path = self.file(IDENTITIES, identity);
        if self.write_new(&path, &number)? {
            return Ok(None);
        }
        // If the claim has just been given up, this job is checked.
        Ok(read(&path).ok())
    }

    pub(super) fn give_up_claim(&self, identity: u64) {
        let _ = fs::remove_file(self.file(IDENTITIES, identity));
    }

    pub fn stop(&self) -> Result<()> {
        let path = self.folder.join(STOP);
        fs::write(&path, "").at("write", &path)
    }

    pub fn is_stopped(&self) -> bool {
        self.folder.join(STOP).exists() || !self.folder.exists()
    }

    /// Shows that this process is working on a job, until the result is dropped.
    pub fn attend(&self) -> Result<File> {
        let folder = File::open(&self.folder).at("open", &self.folder)?;
        folder.lock_shared().at("lock", &self.folder)?;
        Ok(folder)
    }

    pub fn is_attended(&self) -> bool {
        File::open(&self.folder).is_ok_and(|folder| folder.try_lock().is_err())
    }

    fn file(&self, folder: &str, number: impl ToString) -> PathBuf {
        self.folder.join(folder).join(number.to_string())
    }

    fn count(&self, folder: &str) -> usize {
        fs::read_dir(self.folder.join(folder)).map_or(0, Iterator::count)
    }

    fn draft(&self, content: &impl Serialize) -> Result<NamedTempFile> {
        let json = serde_json::to_vec(content).at("write in", &self.folder)?;
        let mut draft = NamedTempFile::new_in(&self.folder).at("write in", &self.folder)?;
        draft.write_all(&json).at("write in", &self.folder)?;
        Ok(draft)
    }

    /// Returns false if the name is taken.
    fn write_new(&self, path: &Path, content: &impl Serialize) -> Result<bool> {
        match self.draft(content)?.persist_noclobber(path) {
            Ok(_) => Ok(true),
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(failed) => Err(Error::io("write", path, failed.error)),
        }
    }

    fn read_all<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let folder = self.folder.join(name);
        let mut all = Vec::new();
        for entry in fs::read_dir(&folder).at("list", &folder)? {
            all.push(read(&entry.at("list", &folder)?.path())?);
        }
        Ok(all)
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let json = fs::read(path).at("read", path)?;
    serde_json::from_slice(&json).at("read", path)
}
