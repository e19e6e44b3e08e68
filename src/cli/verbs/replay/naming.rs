//! Which task the words of `mr replay` name.

use crate::base::error::{Cause, Error, Result};
use crate::base::id::TaskId;
use crate::base::text::show;
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::engine::history::JobFolder;

/// A task, and the folder of its job.
pub struct NamedTask {
    pub folder: JobFolder,
    pub task: TaskId,
}

/// The words are a job, a task, both or neither.
pub fn named_task(cli: &Cli, words: &[String]) -> Result<NamedTask> {
    let task = words.last().and_then(|word| TaskId::parse(word));
    let job_name = match (words, task) {
        ([job, _], Some(_)) => Some(job.clone()),
        ([task_name], Some(_)) => job_of_task(task_name),
        ([job], None) if job.starts_with("job_") => Some(job.clone()),
        ([.., last], _) => {
            let error = Error::usage(format!("{} is not a task", show(last)));
            let show = way_in::command("job show");
            return Err(error.advise(format!("write m_000002, m2 or r0; {show} lists the tasks")));
        }
        ([], _) => None,
    };
    let home = &cli.session.home;
    let folder = home.find(job_name.as_deref(), |record| record.cluster.is_none())?;
    let task = match task {
        Some(task) => task,
        None => failed_task(cli, &folder)?,
    };
    Ok(NamedTask { folder, task })
}

/// The job that a full name such as `task_202701021200_0001_m_000002` contains.
fn job_of_task(name: &str) -> Option<String> {
    let fields: Vec<&str> = name.splitn(4, '_').collect();
    match fields[..] {
        [_, tracker, number, _] => Some(format!("job_{tracker}_{number}")),
        _ => None,
    }
}

fn failed_task(cli: &Cli, folder: &JobFolder) -> Result<TaskId> {
    let record = folder.record()?;
    let task_name = record.error.as_ref().and_then(Error::task);
    if let Some(task) = task_name.and_then(TaskId::parse) {
        return Ok(task);
    }
    let job = folder.id;
    let name = &cli.session.name;
    let error = Error::new(Cause::Usage, format!("no task of {job} has failed"));
    Err(error
        .advise(format!(
            "name a task, such as m0 or r0: {name} replay {job} m0"
        ))
        .advise(format!("list its tasks: {name} job show {job}")))
}
