//! Writes a task's input and a script that runs the task, for use under a debugger.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::script::Script;
use super::{Window, as_command};
use crate::engine::Runner;
use crate::error::{At, Cause, Error, Result, posix_word, show_path};
use crate::event::TaskId;
use crate::os_text::to_text;
use crate::record::Batch;
use crate::stage::WorkFolder;
use crate::streaming::Piped;
use crate::task::{Feed, Identity, Mapper, Reducer};

/// What a task reads.
pub enum Input<'a, 'b> {
    Map(&'a mut Window<'b>),
    Reduce(&'a Feed<'b>),
}

pub fn save(runner: &Runner, id: TaskId, input: Input, folder: &Path) -> Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::new(Cause::OutputExists, format!("{} is not empty", show_path(folder)))
            .advise("give --save a new folder"));
    }
    let folder = std::path::absolute(folder).at("create", folder)?;
    fs::create_dir_all(folder.join("side")).at("create", &folder)?;
    let command = match input {
        Input::Map(_) => as_command(&*runner.job.spec.mapper),
        Input::Reduce(_) => as_command(&*runner.job.spec.reducer),
    };
    write_input(runner, id, input, command, &folder.join("input"))?;
    let body = match command {
        Some(command) => command_script(runner, id, command, &folder)?,
        None => own_script(runner, id)?,
    };
    let job = runner.context.id;
    let heading =
        format!("#!/bin/sh\n# Task {id} of {job}. Arguments go before its command, as in ./run.sh gdb --args\n");
    write_executable(&folder.join("run.sh"), &(heading + &body))
}

/// Writes the input as the command reads it or, for a task without a command, as text.
fn write_input(runner: &Runner, id: TaskId, input: Input, command: Option<&Piped>, path: &Path) -> Result<()> {
    let context = &runner.context;
    let mut file = BufWriter::new(File::create(path).at("create", path)?);
    let mut write = |records: &[u8]| {
        let mut records = records.to_vec();
        if context.secrets.blot_out(&mut records) {
            context.events.warn("masked-input", || {
                format!("the task's input holds a secret of the job, so {} has stars in its place", show_path(path))
            });
        }
        file.write_all(&records).at("write", path)
    };
    match (input, command) {
        (Input::Map(window), Some(command)) => command.render_split(window, write)?,
        (Input::Reduce(feed), Some(command)) => command.render_partition(feed, write)?,
        (input, None) => {
            let mut as_text = |batch: &Batch| write(&crate::write::lines_of(batch));
            match input {
                Input::Map(window) => Identity.map(&mut runner.task(id), window, &mut as_text)?,
                Input::Reduce(feed) => Identity.reduce(&mut runner.task(id), feed, &mut as_text)?,
            };
        }
    }
    file.flush().at("write", path)
}

fn write_executable(path: &Path, text: &str) -> Result<()> {
    let mut file = File::options().write(true).create(true).truncate(true).mode(0o755).open(path).at("create", path)?;
    file.write_all(text.as_bytes()).at("write", path)
}

/// A Rust job's task lives in this binary.
fn own_script(runner: &Runner, id: TaskId) -> Result<String> {
    let binary = std::env::current_exe().at("find", "this program")?;
    Ok(format!(
        "# The file beside this one shows its input as text.\nexec \"$@\" {} replay {} {id} --threads 1\n",
        posix_word(&to_text(&binary)),
        runner.context.id
    ))
}

fn command_script(runner: &Runner, id: TaskId, command: &Piped, folder: &Path) -> Result<String> {
    let request = &runner.job.defined.request;
    let files = runner.job.task_files(runner.context.work.staged.as_deref());
    let work = WorkFolder::lasting(folder.join("work"), files, request.isolate)?;
    let variables = command.variables(&runner.task(id), &folder.join("side"))?;
    let words = command.command.resolve(&work)?;
    Ok(Script::new(&runner.context.secrets, &variables, &words).body(&work, &folder.join("input")))
}
