//! A command as mapper, combiner or reducer. Hadoop's class for this is `PipeMapRed`.
//!
//! Each task starts the command once, writes its input records to the command's stdin, and reads
//! its output records from its stdout.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::Arc;

use super::command::Command;
use super::launcher::Launcher;
use super::protocol::{Decoder, Encoder, Protocol};
use super::stderr::Stderr;
use super::{environment, lint};
use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::{How, Role, StartFault};
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::{os_reason, show};
use crate::base::units::{self, grouped};
use crate::hadoop::cache::TaskFiles;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::record::{Batch, Sink};
use crate::mapreduce::read::Form;
use crate::mapreduce::task::{
    Attempt, ChildUsage, CommandLine, Context, OutputBuffer, Parallelism, RawMapper, RawReducer,
    ReduceInput, Source, UserCode, WriteBytes,
};
use crate::runtime::process::child::{Ending, Listener, Stdin};

/// A command, and how records travel to it and from it.
pub struct Piped {
    role: Role,
    command: Command,
    launcher: Arc<Launcher>,
    encoder: Encoder,
    decoder: Decoder,
    /// Whether an exit code other than 0 fails the task.
    exit_code_counts: bool,
    /// What starts a line of stderr that sets a counter or the status.
    report_prefix: String,
}

/// What one child produced beside its records.
struct Produced {
    tally: Tally,
    counters: Counters,
}

impl Piped {
    /// `is_plain_text` says whether the job's input is lines under their offsets.
    pub fn new(
        role: Role,
        command: Command,
        launcher: Arc<Launcher>,
        is_plain_text: bool,
        config: &Config,
        reporter: &Reporter,
    ) -> Result<Self> {
        // A combiner uses the reducer's settings.
        let is_mapper = role == Role::Mapper;
        let phase = if is_mapper { Phase::Map } else { Phase::Reduce };
        let ignores_key = is_mapper && config.flag("stream.map.input.ignoreKey", is_plain_text)?;
        let encoder = Encoder::new(phase, ignores_key, config, reporter)?;
        if is_mapper && is_plain_text && encoder.protocol == Protocol::KeyOnlyText {
            let message = "under keyonlytext the mapper gets each line's offset, and not the line";
            reporter.warn_each(Rule::OffsetsOnly, message.to_owned());
        }
        Ok(Self {
            role,
            command,
            launcher,
            encoder,
            decoder: Decoder::new(phase, config, reporter)?,
            exit_code_counts: config.flag("stream.non.zero.exit.is.failure", true)?,
            report_prefix: config.text("stream.stderr.reporter.prefix", "reporter:")?,
        })
    }

    fn own_title(&self) -> String {
        self.title(self.role)
    }

    fn resolve(&self, attempt: &Attempt, folder: &Path, side_folder: &Path) -> Result<CommandLine> {
        Ok(CommandLine {
            words: self.command.resolve(folder)?,
            variables: environment::variables(attempt, side_folder, &self.launcher.variables)?,
        })
    }

    /// Runs one child, whose stdin `feed` writes. An error says what the child was working on.
    fn run(
        &self,
        attempt: &mut Attempt,
        sink: &mut dyn Sink,
        feed: impl FnOnce(&mut Stdin) -> Result<()>,
    ) -> Result<Produced> {
        let log_start = attempt.log.length();
        let mut error = match self.run_child(attempt, sink, feed) {
            Err(error) if error.blames_current_record() || error.cause() == Cause::CannotStart => {
                error
            }
            other => return other,
        };
        // An error that says how the child ended has named the command already.
        if error.cause() == Cause::CannotStart
            || error.how().is_none_or(|how| *how == How::MisplacedKey)
        {
            error = error.detail(format!("command: {}", self.own_title()));
        }
        error = match attempt.split {
            Some(split) => error.detail(format!("input: {split}")),
            None => error.detail(format!(
                "input: partition {} of the map output",
                attempt.task.number
            )),
        };
        if error.cause() == Cause::TaskFailed {
            error = error.with_stderr_tail(attempt.log.tail_since(log_start));
        }
        Err(error)
    }

    fn run_child(
        &self,
        attempt: &mut Attempt,
        sink: &mut dyn Sink,
        feed: impl FnOnce(&mut Stdin) -> Result<()>,
    ) -> Result<Produced> {
        let context = attempt.context;
        let folder = context.dirs.work.for_child(&attempt.task.to_string())?;
        let side_folder = attempt.side_folder()?;
        let command = self.resolve(attempt, &folder.path, &side_folder)?;
        let launched = self
            .launcher
            .launch(command, &folder.path)
            .map_err(|error| self.cannot_start(&error, &folder.path))?;

        let mut outputs = Outputs {
            decoder: &self.decoder,
            records: OutputBuffer::new(sink, self.decoder.protocol.record_type(), context),
            stderr: Stderr::new(attempt, &self.report_prefix),
            cut_short: None,
        };
        let ending =
            launched
                .child
                .run(feed, &mut outputs, context.limits.timeout, &context.cancel);
        outputs.stderr.finish()?;
        let ending = ending?;
        let counters = outputs.stderr.counters;
        let records = outputs.records;
        let cut_short = outputs.cut_short;

        attempt.child_usage.include(ChildUsage {
            peak_memory: ending.peak_memory,
            longest_silence: ending.longest_silence,
        });
        self.judge(&ending, context)?;
        if let Some(error) = cut_short {
            return Err(error);
        }
        Ok(Produced {
            tally: records.finish()?,
            counters,
        })
    }

    fn cannot_start(&self, error: &std::io::Error, folder: &Path) -> Error {
        self.command.start_fault(folder).unwrap_or_else(|| {
            let message = format!(
                "the {} cannot start: {}",
                self.role.name(),
                os_reason(error)
            );
            Error::new(Cause::CannotStart, message).with_how(How::CannotStart(StartFault::Other))
        })
    }

    /// Decides whether a child that has ended has succeeded, by Hadoop's rules.
    fn judge(&self, ending: &Ending, context: &Context) -> Result<()> {
        let title = self.own_title();
        let failed = |how: How, words: String| {
            Error::new(Cause::TaskFailed, format!("{title} {words}")).with_how(how)
        };
        if let Some(timeout) = context.limits.timeout
            && ending.timed_out
        {
            let silence = units::duration(timeout.as_secs_f64());
            let error = failed(
                How::TimedOut,
                format!("timed out: it did not read, write or report for {silence}"),
            );
            return Err(error.advise(format!(
                "print reporter:status:... to stderr while it works, or raise {}",
                keys::TIMEOUT
            )));
        }
        if !ending.status.success() && self.exit_code_counts {
            let (how, words) = describe_exit(ending);
            let mut error = match self.command.start_fault(&context.dirs.work.path) {
                Some(fault) => fault.detail(format!("it {words}")),
                None => failed(how, words),
            };
            for hint in self.command.hints(ending.status.code()) {
                error = error.advise(hint);
            }
            return Err(error);
        }
        if ending.unread > 0 {
            let words = format!(
                "stopped reading after {} bytes of its input",
                grouped(ending.written - ending.unread)
            );
            if ending.broke_pipe() {
                return Err(failed(How::StoppedReading, words)
                    .advise("read stdin to its end, as in sh -c 'head -1; cat >/dev/null'"));
            }
            context.reporter.warn(Rule::UnreadInput, || {
                format!("{title} {words}; on larger input that fails the task")
            });
        }
        if ending.left_writer {
            context.reporter.warn(Rule::BackgroundProcess, || {
                format!("{title} left a process that held its stdout; mr ended it")
            });
        }
        Ok(())
    }
}

/// How a child ended, as a fact and in words.
fn describe_exit(ending: &Ending) -> (How, String) {
    if let Some(signal) = ending.status.signal() {
        let name = signal_hook::low_level::signal_name(signal).unwrap_or("unknown");
        return (
            How::Signalled(signal),
            format!("was killed by signal {signal} ({name})"),
        );
    }
    let code = ending.status.code().unwrap_or_default();
    (How::Exited(code), format!("exited with code {code}"))
}

impl RawMapper for Piped {
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let feed = |stdin: &mut Stdin| {
            RawMapper::write_input(self, input, &mut |bytes| stdin.write(bytes))
        };
        let produced = self.run(attempt, sink, feed)?;
        attempt.counters.merge(&produced.counters);
        Ok(produced.tally)
    }

    fn write_input(&self, input: &mut dyn Source, write: WriteBytes) -> Result<()> {
        let mut bytes = Vec::new();
        input.read(&mut |chunk, tally| {
            tally.records_in += chunk.count();
            // Lines that all end in a line feed are what the child reads already.
            let text = chunk.text();
            let wants_lines = chunk.form == Form::Lines && self.encoder.ignores_key;
            if wants_lines && text.ends_with(b"\n") && memchr::memchr(b'\r', text).is_none() {
                return write(text);
            }
            bytes.clear();
            let record_type = chunk.record_type();
            chunk.for_each(|key, value| self.encoder.put(record_type, key, value, &mut bytes));
            write(&bytes)
        })
    }
}

impl RawReducer for Piped {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        if !input.is_empty() {
            let feed = |stdin: &mut Stdin| {
                RawReducer::write_input(self, input, &mut |bytes| stdin.write(bytes))
            };
            let produced = self.run(attempt, sink, feed)?;
            attempt.counters.merge(&produced.counters);
            return Ok(produced.tally);
        }
        // Hadoop runs a reducer that gets no key, but listens to it only from its first key on.
        let dropped = self.run(attempt, &mut |_: &Batch| Ok(()), |_| Ok(()))?;
        if dropped.tally.records_out > 0 || dropped.counters.user_count() > 0 {
            attempt
                .context
                .reporter
                .warn(Rule::EmptyPartitionOutput, || {
                    format!(
                        "{} got no key in task {}, so what it wrote is dropped, as in Hadoop",
                        self.own_title(),
                        attempt.task
                    )
                });
        }
        Ok(Tally::default())
    }

    fn write_input(&self, input: &ReduceInput, write: WriteBytes) -> Result<()> {
        let record_type = input.record_type();
        input.render(
            |groups, segment| {
                groups.for_each(|key, value| {
                    self.encoder
                        .put(record_type, key, value, &mut segment.buffer);
                    segment.pass_on()
                })
            },
            write,
        )
    }
}

impl UserCode for Piped {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Process
    }

    fn title(&self, role: Role) -> String {
        format!("the {} `{}`", role.name(), show(&self.command.text))
    }

    fn prints_its_records(&self) -> bool {
        true
    }

    fn started_scripts(&self) -> Vec<&str> {
        self.command.started_scripts()
    }

    fn lint(&self, files: TaskFiles, config: &Config) -> Vec<Finding> {
        let mut findings = lint::of_command(&self.command, &self.own_title(), files, config);
        findings.extend(lint::of_variables(&self.launcher.variables));
        findings.extend(lint::of_scripts(files, &self.launcher.variables));
        findings
    }

    fn command_line(
        &self,
        attempt: &Attempt,
        folder: &Path,
        side_folder: &Path,
    ) -> Result<Option<CommandLine>> {
        self.resolve(attempt, folder, side_folder).map(Some)
    }
}

/// Takes a child's stdout and stderr.
struct Outputs<'r, 'a, 'c> {
    decoder: &'r Decoder,
    records: OutputBuffer<'r>,
    stderr: Stderr<'a, 'c>,
    /// Why the last record is broken. It is held back, since a child that dies leaves a broken
    /// record too, and then its death is the cause.
    cut_short: Option<Error>,
}

impl Listener for Outputs<'_, '_, '_> {
    fn stdout(&mut self, bytes: &[u8], is_end: bool) -> Result<usize> {
        match self.decoder.decode(bytes, is_end, &mut self.records) {
            Err(error) if is_end => {
                self.cut_short = Some(error);
                Ok(bytes.len())
            }
            decoded => decoded,
        }
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<bool> {
        self.stderr.take(bytes)
    }
}
