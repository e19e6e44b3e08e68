//! `mr job logs`: what a job's tasks wrote to standard error.

use std::collections::BTreeMap;

use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::id::{Phase, TaskId};
use crate::base::text::show;
use crate::base::way_in;
use crate::cli::console::STRONG;
use crate::cli::context::Cli;
use crate::engine::history::JobFolder;

/// The words are a job, a task, both or neither.
pub fn logs(cli: &Cli, words: &[String]) -> Result<()> {
    let wanted_task = words.last().and_then(|word| TaskId::parse(word));
    let job_name = match (words, wanted_task) {
        ([_, last], None) => {
            let error = Error::usage(format!("{} is not a task", show(last)));
            return Err(error.advise("write m_000002, m2 or r0"));
        }
        ([job, _], Some(_)) | ([job], None) => Some(job.as_str()),
        _ => None,
    };
    let folder = cli.session.home.find(job_name, |_| true)?;
    let mut tasks = folder.logged_tasks();
    if let Some(wanted) = wanted_task {
        check_task_exists(&folder, wanted)?;
        tasks.retain(|task| *task == wanted);
    }

    if cli.options.json {
        let logs: BTreeMap<_, _> = tasks
            .iter()
            .map(|task| (*task, folder.log(*task)))
            .collect();
        cli.console
            .document(json!({ "job": folder.id, "logs": logs }));
        return Ok(());
    }
    if tasks.is_empty() {
        let who = wanted_task.map_or("the tasks".to_owned(), |task| format!("task {task}"));
        cli.console
            .err(format!("{who} of {} wrote nothing to stderr", folder.id));
    }
    for task in tasks {
        if wanted_task.is_none() {
            cli.console.out_labelled(STRONG, &format!("== {task}"), "");
        }
        cli.console.out(folder.log(task).trim_end_matches('\n'));
    }
    Ok(())
}

fn check_task_exists(folder: &JobFolder, task: TaskId) -> Result<()> {
    let record = folder.record()?;
    let tasks_in_phase = match task.phase {
        Phase::Map => record.maps,
        Phase::Reduce => record.reducers,
    };
    if task.number >= tasks_in_phase {
        let message = format!("{} has no task {task}", folder.id);
        return Err(Error::usage(message)
            .advise(format!("{} lists the tasks", way_in::command("job show"))));
    }
    Ok(())
}
