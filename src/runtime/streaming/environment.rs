//! The variables that a child finds beside the inherited ones.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use crate::base::error::{Cause, Error, Result};
use crate::base::id::Phase;
use crate::base::text::show;
use crate::base::units::KIB;
use crate::hadoop::config::{Config, keys, old_name, task_variables};
use crate::mapreduce::task::Attempt;

/// Linux refuses to start a program with a longer `NAME=value`.
const MAX_VARIABLE_BYTES: usize = 128 * KIB - 1;
const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";

/// The variable that holds a setting: `mapreduce.job.id` becomes `mapreduce_job_id`.
pub fn variable_name(setting: &str) -> String {
    let mut name = String::new();
    // Java works on UTF-16, so a character of two units becomes two underscores.
    for unit in setting.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => name.push(char::from(byte)),
            _ => name.push('_'),
        }
    }
    name
}

/// Makes the variables for each child of one command.
pub struct ChildEnvironment {
    /// A setting's value is cut to this many UTF-16 units.
    max_value_units: Option<usize>,
}

impl ChildEnvironment {
    pub fn new(config: &Config) -> Result<Self> {
        // A negative limit means that there is none.
        let limit = config.number::<i64>(TRUNCATE_LIMIT)?;
        Ok(Self {
            max_value_units: limit.and_then(|limit| usize::try_from(limit).ok()),
        })
    }

    /// A later variable wins over an earlier one. First come those of `mapreduce.map.env` and its
    /// kin, then the job's settings, then the task's, and last those `given` with `-cmdenv`.
    ///
    /// The values come from the attempt, since a job gains settings such as its id when it starts,
    /// and any other value may refer to those.
    pub fn variables(
        &self,
        attempt: &Attempt,
        side_folder: &Path,
        given: &[(String, String)],
    ) -> Result<Vec<(String, OsString)>> {
        let config = &attempt.context.config;
        let reporter = &attempt.context.reporter;
        let mut variables = Vec::new();
        for (name, value) in task_variables(config, attempt.task.phase, reporter)? {
            variables.push((name, value.into()));
        }
        for (name, _) in config.entries() {
            if name != keys::INVOCATION
                && let Some(value) = config.get(name)?
            {
                variables.push(self.variable(name, value.into_bytes())?);
            }
        }
        // Only the task's own settings appear under their old names too.
        for (name, value) in task_settings(attempt, side_folder) {
            if let Some(old_name) = old_name(name) {
                variables.push(self.variable(old_name, value.clone())?);
            }
            variables.push(self.variable(name, value)?);
        }
        variables.push(("TMPDIR".to_owned(), env::temp_dir().into()));
        for (name, value) in given {
            variables.push((name.clone(), value.into()));
        }
        Ok(variables)
    }

    /// The name and value of the variable for one setting.
    fn variable(&self, setting: &str, mut value: Vec<u8>) -> Result<(String, OsString)> {
        if let Some(max_units) = self.max_value_units
            && value.len() > max_units
        {
            let text = String::from_utf8_lossy(&value);
            let units: Vec<u16> = text.encode_utf16().take(max_units).collect();
            value = String::from_utf16_lossy(&units).into_bytes();
        }
        if setting.len() + "=".len() + value.len() > MAX_VARIABLE_BYTES {
            let message = format!(
                "{} is too long for a variable, at {} bytes, so no child can start",
                show(setting),
                value.len()
            );
            let advice = format!("add -D {TRUNCATE_LIMIT}=20000, here and on a cluster");
            return Err(Error::new(Cause::Limit, message).advise(advice));
        }
        Ok((variable_name(setting), OsString::from_vec(value)))
    }
}

/// The names and values of the settings that differ from task to task.
fn task_settings(attempt: &Attempt, side_folder: &Path) -> Vec<(&'static str, Vec<u8>)> {
    let job = attempt.context.id;
    let namespace = &attempt.context.namespace;
    let task = attempt.task;
    let is_map = task.phase == Phase::Map;
    let mut settings = vec![
        ("mapreduce.job.id", job.to_string().into()),
        ("mapreduce.task.task", job.task(task).into()),
        (
            "mapreduce.task.attempt.id",
            job.attempt(task, attempt.number).into(),
        ),
        ("mapreduce.task.partition", task.number.to_string().into()),
        ("mapreduce.task.ismap", is_map.to_string().into()),
        ("mapreduce.task.output.dir", namespace.uri(side_folder)),
    ];
    if let Some(range) = attempt.split.and_then(|split| split.ranges.first()) {
        settings.push(("mapreduce.map.input.file", namespace.uri(&range.file.path)));
        settings.push(("mapreduce.map.input.start", range.start.to_string().into()));
        settings.push((
            "mapreduce.map.input.length",
            range.length.to_string().into(),
        ));
    }
    settings
}
