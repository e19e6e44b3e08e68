//! Writes a task's input and a script that runs the task, for use under a debugger.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::{Window, as_command};
use crate::config::Secrets;
use crate::engine::Runner;
use crate::error::{At, Cause, Error, Result, posix_word, show_path};
use crate::event::TaskId;
use crate::record::Batch;
use crate::stage::WorkFolder;
use crate::streaming::Piped;
use crate::task::{Feed, Identity, Mapper, Reducer};

pub enum Input<'a, 'b> {
    Map(&'a mut Window<'b>),
    Reduce(&'a Feed<'b>),
}

pub fn save(runner: &Runner, id: TaskId, input: Input, folder: &Path) -> Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::new(Cause::OutputExists, format!("{} is not empty", show_path(folder)))
            .advise("give --save a new folder"));
    }
    let (folder, spec) = (&std::path::absolute(folder).at("create", folder)?, &runner.job.spec);
    fs::create_dir_all(folder.join("side")).at("create", folder)?;
    let path = folder.join("input");
    let mut file = BufWriter::new(File::create(&path).at("create", &path)?);
    let mut write = |bytes: &[u8]| file.write_all(bytes).at("write", &path);
    let command = as_command(if matches!(input, Input::Map(_)) { &*spec.mapper } else { &*spec.reducer });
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
    file.flush().at("write", &path)?;

    let body = command.map_or_else(|| own_script(runner, id), |command| command_script(runner, id, command, folder))?;
    let script = format!(
        "#!/bin/sh\n# Task {id} of {}. Arguments go before its command, as in ./run.sh gdb --args\n{body}",
        runner.context.id
    );
    let path = folder.join("run.sh");
    File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o755)
        .open(&path)
        .and_then(|mut file| file.write_all(script.as_bytes()))
        .at("write", &path)
}

/// A Rust job's task lives in this binary.
fn own_script(runner: &Runner, id: TaskId) -> Result<String> {
    let binary = std::env::current_exe().at("find", "this program")?;
    Ok(format!(
        "# The file beside this one shows its input as text.\nexec \"$@\" {} replay {} {id} --threads 1\n",
        posix_word(&binary.to_string_lossy()),
        runner.context.id
    ))
}

fn command_script(runner: &Runner, id: TaskId, command: &Piped, folder: &Path) -> Result<String> {
    let (request, secrets) = (&runner.job.defined.request, &runner.context.secrets);
    let work = WorkFolder::prepare(
        folder.join("work"),
        &request.namespace.working_folder,
        &request.shipped,
        runner.context.work.staged.as_deref(),
        request.isolate,
    )?
    .keep();
    let mut lines = vec![format!("cd {} || exit", posix_word(&work.to_string_lossy()))];
    let mut assignments = Vec::new();
    for (name, value) in command.variables(&runner.task(id), &folder.join("side"))? {
        let value = value.to_string_lossy();
        if Secrets::is_sensitive(&name) || secrets.mask(&value) != value {
            lines.push(format!("# {} is secret and is not written here: export it first.", crate::error::show(&name)));
        } else {
            assignments.push(format!("  {} \\", posix_word(&format!("{name}={value}"))));
        }
    }
    let words = command.command.resolve(&work)?;
    let words: Vec<_> = words.iter().map(|word| posix_word(&secrets.mask(&word.to_string_lossy()))).collect();
    lines.extend(["exec env \\".to_owned()].into_iter().chain(assignments));
    lines.push(format!("  \"$@\" {} < {}\n", words.join(" "), posix_word(&folder.join("input").to_string_lossy())));
    Ok(lines.join("\n"))
}
