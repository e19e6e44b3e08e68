//! A command as mapper, combiner or reducer (`PipeMapRed`), and the message when it fails.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::child::{Child, Ending, Listener, Stdin};
use super::protocol::{Decoder, Encoder, Protocol};
use super::side_files::SideFolder;
use super::stderr::Stderr;
use super::watchdog::Watchdog;
use super::{Command, environment};
use crate::config::{Config, keys};
use crate::error::{At, Cause, Error, Result, os_reason, show};
use crate::event::{Events, Phase, Tally};
use crate::read::Form;
use crate::record::{Batch, Sink};
use crate::task::{Feed, Manner, Mapper, Outlet, Reducer, Source, Task};
use crate::units::{self, grouped};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Mapper,
    Combiner,
    Reducer,
}

/// What a job's commands share.
pub struct Launcher {
    variables: Vec<(String, String)>,
    watchdog: OnceLock<std::io::Result<Watchdog>>,
}

impl Launcher {
    pub fn new(variables: Vec<(String, String)>) -> Self {
        Self { variables, watchdog: OnceLock::new() }
    }
}

pub struct Piped {
    role: Role,
    pub command: Command,
    launcher: Arc<Launcher>,
    encoder: Encoder,
    decoder: Decoder,
    exit_code_counts: bool,
    timeout: Option<Duration>,
}

/// Takes a child's two outputs.
struct Outputs<'a> {
    decoder: &'a Decoder,
    outlet: Outlet<'a>,
    stderr: Stderr<'a>,
    events: &'a Events,
    /// Held back, since a child that dies also leaves a broken record, and its death is the cause.
    cut_short: Option<Error>,
}

impl Listener for Outputs<'_> {
    fn stdout(&mut self, bytes: &[u8], end: bool) -> Result<usize> {
        match self.decoder.decode(bytes, end, &mut self.outlet, self.events) {
            Err(error) if end => self.cut_short = Some(error),
            decoded => return decoded,
        }
        Ok(bytes.len())
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<bool> {
        self.stderr.take(bytes)
    }
}

impl Piped {
    /// A combiner uses the reduce settings.
    pub fn new(
        role: Role,
        command: Command,
        launcher: Arc<Launcher>,
        is_plain_text: bool,
        config: &Config,
    ) -> Result<Self> {
        let side = if role == Role::Mapper { Phase::Map } else { Phase::Reduce };
        let ignores_key = role == Role::Mapper && config.flag("stream.map.input.ignoreKey", is_plain_text)?;
        let encoder = Encoder::new(side, ignores_key, config)?;
        if role == Role::Mapper && is_plain_text && encoder.protocol == Protocol::KeyOnlyText {
            config.events().warn_each(
                "offsets-only",
                "under keyonlytext the mapper gets each line's offset, and not the line".into(),
            );
        }
        let timeout = config
            .number::<i64>(keys::TIMEOUT)?
            .filter(|limit| *limit > 0)
            .map(|limit| Duration::from_millis(limit as u64));
        let exit_code_counts = config.flag("stream.non.zero.exit.is.failure", true)?;
        Ok(Self { role, command, launcher, encoder, decoder: Decoder::new(side, config)?, exit_code_counts, timeout })
    }

    /// Such as "the mapper `map.py`".
    pub fn title(&self) -> String {
        format!("the {} `{}`", ["mapper", "combiner", "reducer"][self.role as usize], show(&self.command.text))
    }

    pub fn variables(&self, task: &Task, side_folder: &Path) -> Result<Vec<(String, OsString)>> {
        environment::variables(task, side_folder, &self.launcher.variables)
    }

    /// Lays out a map's input as the child reads it.
    pub fn render_split(&self, input: &mut dyn Source, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        input.read(&mut |chunk, tally| {
            tally.records_in += chunk.count();
            let text = chunk.text();
            if chunk.form == Form::Lines
                && self.encoder.ignores_key
                && text.ends_with(b"\n")
                && memchr::memchr(b'\r', text).is_none()
            {
                return write(text);
            }
            bytes.clear();
            let kinds = chunk.kinds();
            chunk.for_each(|key, value| self.encoder.put(kinds, key, value, &mut bytes));
            write(&bytes)
        })
    }

    /// Lays out a partition as the child reads it.
    pub fn render_partition(&self, input: &Feed, write: impl FnMut(&[u8]) -> Result<()> + Send) -> Result<()> {
        let kinds = input.kinds();
        input.render(
            |groups, leg| {
                groups.for_each(|key, value| {
                    self.encoder.put(kinds, key, value, &mut leg.buffer);
                    leg.pass_on()
                })
            },
            write,
        )
    }

    fn spawn(&self, task: &Task, folder: &Path, side_folder: &Path) -> Result<(Child<'_>, Option<tempfile::TempPath>)> {
        let failed = |error: &std::io::Error| {
            let plain = Error::new(Cause::CannotStart, format!("{} cannot start: {}", self.title(), os_reason(error)));
            self.command.start_fault(folder).unwrap_or(plain)
        };
        let watchdog = self.launcher.watchdog.get_or_init(Watchdog::start).as_ref().map_err(failed)?;
        let (mut words, mut copy) = (self.command.resolve(folder)?, None);
        // A binary without its run bit runs from a copy.
        if fs::metadata(&words[0]).is_ok_and(|program| program.is_file() && program.permissions().mode() & 0o111 == 0) {
            let path = copy.insert(tempfile::NamedTempFile::new().map_err(|error| failed(&error))?.into_temp_path());
            fs::copy(&words[0], &*path)
                .and_then(|_| fs::set_permissions(&*path, fs::Permissions::from_mode(0o700)))
                .at("copy", &words[0])?;
            words[0] = path.as_os_str().to_owned();
        }
        let variables = self.variables(task, side_folder)?;
        let mut tries = 0;
        loop {
            match Child::spawn(&words, variables.clone(), folder, watchdog) {
                // Another lane's child may hold the fresh copy open for the moment before its own exec.
                Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy && tries < 100 => tries += 1,
                spawned => return Ok((spawned.map_err(|error| failed(&error))?, copy)),
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn run(&self, task: &mut Task, sink: &mut dyn Sink, feed: impl FnOnce(&mut Stdin) -> Result<()>) -> Result<Tally> {
        let (context, events) = (task.context, &task.context.events);
        let (side_folder, work) = (SideFolder::create(task)?, context.work.for_child(&task.id.to_string())?);
        let (outlet, stderr) =
            (Outlet::new(sink, self.decoder.protocol.kinds(), events), Stderr::new(context, task.id)?);
        let mut outputs = Outputs { decoder: &self.decoder, outlet, stderr, events, cut_short: None };
        let ran = self
            .spawn(task, &work.path, &side_folder.path)
            .and_then(|(child, _copy)| child.run(feed, &mut outputs, self.timeout, events));
        let ran = outputs.stderr.take(&[]).and(ran).and_then(|ending| {
            (task.child_memory, task.longest_silence) =
                (task.child_memory.max(ending.peak_memory), task.longest_silence.max(ending.longest_silence));
            self.judge(&ending, task)?;
            outputs.cut_short.take().map_or(Ok(()), Err)
        });
        if let Err(mut error) = ran {
            if !matches!(error.cause(), Cause::TaskFailed | Cause::CannotStart) {
                return Err(error);
            } else if !error.message().contains(&self.title()) {
                error = error.detail(format!("command: {}", self.title()));
            }
            let input =
                task.split.map_or(format!("partition {} of the map output", task.id.number), ToString::to_string);
            error = error.detail(format!("input: {input}"));
            return Err(if error.cause() == Cause::TaskFailed { outputs.stderr.attach(error) } else { error });
        }
        side_folder.commit(context)?;
        task.counters.merge(&outputs.stderr.counters);
        outputs.outlet.finish()
    }

    fn judge(&self, ending: &Ending, task: &Task) -> Result<()> {
        let (events, status) = (&task.context.events, ending.status);
        let failed = |how: String| Error::new(Cause::TaskFailed, format!("{} {how}", self.title()));
        let unread = || format!("stopped reading after {} bytes of its input", grouped(ending.written - ending.unread));
        if let Some(timeout) = self.timeout.filter(|_| ending.timed_out) {
            let silence = units::duration(timeout.as_secs_f64());
            return Err(failed(format!("timed out: it did not read, write or report for {silence}"))
                .advise(format!("print reporter:status:... to stderr while it works, or raise {}", keys::TIMEOUT)));
        } else if !status.success() && self.exit_code_counts {
            let how = match status.signal() {
                Some(signal) => format!(
                    "was killed by signal {signal} ({})",
                    signal_hook::low_level::signal_name(signal).unwrap_or("unknown")
                ),
                None => format!("exited with code {}", status.code().unwrap_or_default()),
            };
            let error = match self.command.start_fault(&task.context.work.path) {
                Some(fault) => fault.detail(format!("{} {how}", self.title())),
                None => failed(how),
            };
            return Err(self.command.hints(status.code()).fold(error, Error::advise));
        } else if ending.broke_pipe() {
            return Err(failed(unread()).advise("read stdin to its end, as in sh -c 'head -1; cat >/dev/null'"));
        } else if ending.unread > 0 {
            events
                .warn("unread-input", || format!("{} {}; on larger input that fails the task", self.title(), unread()));
        }
        if ending.left_writer {
            events.warn("background-process", || {
                format!("{} left a process that held its stdout; mr ended it", self.title())
            });
        }
        Ok(())
    }
}

impl Mapper for Piped {
    fn manner(&self) -> Manner {
        Manner::Child
    }

    fn started_scripts(&self) -> Vec<&str> {
        self.command.started_scripts()
    }

    fn map(&self, task: &mut Task, input: &mut dyn Source, sink: &mut dyn Sink) -> Result<Tally> {
        self.run(task, sink, |stdin| self.render_split(input, |bytes| stdin.write(bytes)))
    }
}

impl Reducer for Piped {
    fn manner(&self) -> Manner {
        Manner::Child
    }

    fn started_scripts(&self) -> Vec<&str> {
        self.command.started_scripts()
    }

    fn reduce(&self, task: &mut Task, input: &Feed, sink: &mut dyn Sink) -> Result<Tally> {
        if !input.is_empty() {
            return self.run(task, sink, |stdin| self.render_partition(input, |bytes| stdin.write(bytes)));
        }
        let dropped = self.run(task, &mut |_: &Batch| Ok(()), |_| Ok(()))?.records_out;
        if dropped + std::mem::take(&mut task.counters).user_count() as u64 > 0 {
            let message = || {
                format!("{} got no key in task {}, so what it wrote is dropped, as in Hadoop", self.title(), task.id)
            };
            task.context.events.warn("empty-partition-output", message);
        }
        Ok(Tally::default())
    }
}
