//! The variables that a child finds beside the inherited ones.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use crate::base::error::{Cause, Error, Result};
use crate::base::id::Phase;
use crate::base::text::show;
use crate::hadoop::config::{keys, old_name, task_variables};
use crate::mapreduce::task::Attempt;

/// Linux refuses to start a program with a longer `NAME=value`.
const MAX_VARIABLE_BYTES: usize = 128 * 1024 - 1;
const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";

pub fn variable_name(setting: &str) -> String {
    setting
        .encode_utf16()
        .map(|unit| {
            u8::try_from(unit)
                .ok()
                .filter(u8::is_ascii_alphanumeric)
                .map_or('_', char::from)
        })
        .collect()
}

/// The settings that differ from task to task, and which alone keep their old names too.
fn task_settings(attempt: &Attempt, side_folder: &Path) -> Vec<(&'static str, Vec<u8>)> {
    let (job, namespace) = (attempt.context.id, &attempt.context.namespace);
    let mut settings = vec![
        ("mapreduce.job.id", job.to_string().into()),
        ("mapreduce.task.task", job.task(attempt.task).into()),
        (
            "mapreduce.task.attempt.id",
            job.attempt(attempt.task, attempt.number).into(),
        ),
        (
            "mapreduce.task.partition",
            attempt.task.number.to_string().into(),
        ),
        (
            "mapreduce.task.ismap",
            (attempt.task.phase == Phase::Map).to_string().into(),
        ),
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

/// Later ones win: those of `mapreduce.map.env` and its kin, the job's settings, the task's, and `-cmdenv`.
pub fn variables(
    attempt: &Attempt,
    side_folder: &Path,
    given: &[(String, String)],
) -> Result<Vec<(String, OsString)>> {
    let config = &attempt.context.config;
    let limit = config
        .number::<i64>(TRUNCATE_LIMIT)?
        .and_then(|limit| usize::try_from(limit).ok());
    let mut settings = Vec::new();
    for (name, _) in config
        .entries()
        .filter(|(name, _)| *name != keys::INVOCATION)
    {
        settings.extend(config.get(name)?.map(|value| (name, value.into_bytes())));
    }
    for (name, value) in task_settings(attempt, side_folder) {
        settings.extend(
            old_name(name)
                .into_iter()
                .chain([name])
                .map(|name| (name, value.clone())),
        );
    }
    let mut variables = Vec::new();
    for (name, value) in task_variables(config, attempt.task.phase, &attempt.context.reporter)? {
        variables.push((name, value.into()));
    }
    for (name, mut value) in settings {
        if let Some(limit) = limit.filter(|limit| value.len() > *limit) {
            let units: Vec<_> = String::from_utf8_lossy(&value)
                .encode_utf16()
                .take(limit)
                .collect();
            value = String::from_utf16_lossy(&units).into_bytes();
        }
        if name.len() + 1 + value.len() > MAX_VARIABLE_BYTES {
            let message = format!(
                "{} is too long for a variable, at {} bytes, so no child can start",
                show(name),
                value.len()
            );
            return Err(Error::new(Cause::Limit, message).advise(format!(
                "add -D {TRUNCATE_LIMIT}=20000, here and on a cluster"
            )));
        }
        variables.push((variable_name(name), OsString::from_vec(value)));
    }
    variables.push(("TMPDIR".to_owned(), std::env::temp_dir().into()));
    variables.extend(
        given
            .iter()
            .map(|(name, value)| (name.clone(), value.into())),
    );
    Ok(variables)
}
