//! Chooses how `mr replay --debug` or `--under` gets a debugger onto a task.

use std::env;
use std::ffi::OsString;
use std::sync::Arc;

use crate::base::error::{At, Error, Result};
use crate::base::id::{Phase, TaskId};
use crate::cli::console::{Console, DOUBTFUL};
use crate::cli::context::Cli;
use crate::engine::ChainStep;
use crate::mapreduce::task::{Debugger, Debugging, Parallelism};
use crate::runtime::streaming;
use crate::tools::replay::Replay;
use crate::tools::replay::debug::{TaskDebugger, Wrapper, require_terminal};

/// A debugger that is ready for its task.
pub struct DebugSession {
    debugger: Arc<TaskDebugger>,
    route: DebugRoute,
}

/// Where the debugger goes.
enum DebugRoute {
    /// Into each Python that the task starts.
    Python,
    /// Onto the task's command, or its JVM.
    Child,
    /// Onto a second replay, since the task's code is part of this binary.
    OwnBinary(Wrapper),
}

impl DebugSession {
    pub fn prepare(step: &ChainStep, task: TaskId, wrapper: Option<Wrapper>) -> Result<Self> {
        let route = choose_route(step, task, wrapper.clone())?;
        // The thread that listens to a JVM cannot borrow the command's console.
        let console = Console::new(step.loaded.secrets.clone());
        let tell = Box::new(move |text: &str| console.err(text));
        Ok(Self {
            debugger: Arc::new(TaskDebugger::new(step, wrapper, tell)?),
            route,
        })
    }

    pub fn debugger(&self) -> Arc<dyn Debugger> {
        self.debugger.clone()
    }

    pub fn for_other_tasks(&self) -> Debugging {
        Debugging::Aside(self.debugger())
    }

    /// Runs the replay, which `run_here` does in this process. Returns the exit code.
    pub fn run(
        &self,
        cli: &Cli,
        replay: &Replay,
        run_here: impl FnOnce() -> Result<u8>,
    ) -> Result<u8> {
        if let DebugRoute::OwnBinary(wrapper) = &self.route {
            let status = self
                .debugger
                .run_under(wrapper, &own_command(cli, replay)?)?;
            return Ok(u8::from(!status.success()));
        }
        let code = run_here()?;
        if matches!(self.route, DebugRoute::Python) && !self.debugger.has_met_python() {
            let text = "there was no prompt, since the task started no Python that reads \
                        PYTHONPATH; for another language use --under, as in --under gdb";
            cli.console.err_labelled(DOUBTFUL, "warning: ", text);
        }
        Ok(code)
    }
}

fn choose_route(step: &ChainStep, task: TaskId, wrapper: Option<Wrapper>) -> Result<DebugRoute> {
    let invocation = step.invocation();
    let has_command = has_command(step, task.phase);
    let is_streaming = invocation
        .words
        .first()
        .is_some_and(|job| job == streaming::NAME);
    match wrapper {
        Some(_) if has_command => Ok(DebugRoute::Child),
        Some(wrapper) => Ok(DebugRoute::OwnBinary(wrapper)),
        None if invocation.is_java => Ok(DebugRoute::Child),
        None if has_command => {
            require_terminal()?;
            Ok(DebugRoute::Python)
        }
        None if is_streaming => {
            let message = format!("task {task} runs a class of Hadoop's, and no code of yours");
            Err(Error::usage(message).advise("debug a task that runs one of the job's commands"))
        }
        None => {
            require_terminal()?;
            Ok(DebugRoute::OwnBinary(Wrapper::native()?))
        }
    }
}

/// Whether a task of this phase starts a streaming command.
fn has_command(step: &ChainStep, phase: Phase) -> bool {
    let spec = &step.job.spec;
    if phase == Phase::Reduce {
        return spec.reducer.parallelism() == Parallelism::Process;
    }
    let combiner = spec.combiner.as_ref().map(|code| code.parallelism());
    spec.mapper.parallelism() == Parallelism::Process || combiner == Some(Parallelism::Process)
}

/// The command for the same replay without a debugger. One thread is the easiest to step through.
fn own_command(cli: &Cli, replay: &Replay) -> Result<Vec<OsString>> {
    let binary = env::current_exe().at("find", "this program")?;
    let mut words: Vec<OsString> = vec![binary.into(), "replay".into()];
    words.push(replay.run.context.id.to_string().into());
    words.push(replay.task.to_string().into());
    words.push("--threads=1".into());
    words.extend(replay.restore_options.iter().map(OsString::from));
    if let Some(numbers) = replay.records {
        words.push(format!("--records={numbers}").into());
    }
    if let Some(bytes) = cli.options.memory {
        words.push(format!("--memory={bytes}").into());
    }
    if let Some(folder) = &cli.options.scratch {
        words.push("--scratch".into());
        words.push(folder.into());
    }
    if cli.options.json {
        words.push("--json".into());
    }
    Ok(words)
}
