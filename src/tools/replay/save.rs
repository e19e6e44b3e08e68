//! Writes a task's input and a script that runs the task, for use under a debugger.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::script::Script;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::to_text;
use crate::base::rule::Rule;
use crate::base::shell_quote::shell_words;
use crate::base::text::show_path;
use crate::engine::ChainStep;
use crate::hadoop::cache::WorkFolder;
use crate::mapreduce::task::{Attempt, ReduceInput, UserCode};
use crate::tools::rerun::Window;

/// What a task reads.
pub enum TaskInput<'a, 'b> {
    Map(&'a mut Window<'b>),
    Reduce(&'a ReduceInput<'b>),
}

/// A task that is to be saved.
pub struct SavedTask<'a> {
    pub step: &'a ChainStep<'a>,
    pub attempt: Attempt<'a>,
    /// The options with which `mr replay` runs it on the same input.
    pub options: Vec<String>,
}

impl SavedTask<'_> {
    /// Fills a new folder with the file `input` and the script `run.sh`.
    pub fn save(&self, input: TaskInput, folder: &Path) -> Result<()> {
        let Self {
            step,
            attempt,
            options,
        } = self;
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            let message = format!("{} is not empty", show_path(folder));
            return Err(Error::new(Cause::OutputExists, message).advise("give --save a new folder"));
        }
        let folder = std::path::absolute(folder).at("create", folder)?;
        let side_folder = folder.join("side");
        fs::create_dir_all(&side_folder).at("create", &folder)?;

        let code: &dyn UserCode = match input {
            TaskInput::Map(_) => &*step.job.spec.mapper,
            TaskInput::Reduce(_) => &*step.job.spec.reducer,
        };
        let input_file = folder.join("input");
        write_input(step, input, &input_file)?;

        let context = attempt.context;
        let files = step.task_files(context.dirs.work.staged.as_deref());
        let work = WorkFolder::lasting(folder.join("work"), files, step.invocation().isolate)?;
        let body = match code.command_line(attempt, &work, &side_folder)? {
            Some(command) => Script::new(&context.secrets, &command.variables, &command.words)
                .body(&work, &input_file),
            None => replay_script(attempt, options)?,
        };
        let heading = format!(
            "#!/bin/sh\n# Task {} of {}. Arguments go before its command, as in ./run.sh gdb --args\n",
            attempt.task, context.id
        );
        write_executable(&folder.join("run.sh"), &(heading + &body))
    }
}

fn write_input(step: &ChainStep, input: TaskInput, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path).at("create", path)?);
    let mut write = |records: &[u8]| {
        let mut records = records.to_vec();
        if step.loaded.secrets.blot_out(&mut records) {
            step.reporter.warn(Rule::MaskedInput, || {
                format!(
                    "the task's input holds a secret of the job, so {} has stars in its place",
                    show_path(path)
                )
            });
        }
        file.write_all(&records).at("write", path)
    };
    match input {
        TaskInput::Map(window) => step.job.spec.mapper.write_input(window, &mut write)?,
        TaskInput::Reduce(input) => step.job.spec.reducer.write_input(input, &mut write)?,
    }
    file.flush().at("write", path)
}

/// Code that has no command of its own runs in this binary.
fn replay_script(attempt: &Attempt, options: &[String]) -> Result<String> {
    let binary = std::env::current_exe().at("find", "this program")?;
    let mut words = vec![to_text(binary), "replay".to_owned()];
    words.push(attempt.context.id.to_string());
    words.push(attempt.task.to_string());
    words.extend_from_slice(options);
    let command = shell_words(words);
    Ok(format!(
        "# The file beside this one shows its input as text.\nexec \"$@\" {command} --threads 1\n"
    ))
}

fn write_executable(path: &Path, text: &str) -> Result<()> {
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(0o755);
    options
        .open(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .at("write", path)
}
