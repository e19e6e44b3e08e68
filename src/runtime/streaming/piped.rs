//! A command as mapper, combiner or reducer. Hadoop's class for this is `PipeMapRed`.
//!
//! Each task starts the command once, writes its input records to the command's stdin, and reads
//! its output records from its stdout.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::command::StreamCommand;
use super::debugged::{DebuggedRun, explain_left_breakpoint};
use super::decode::StdoutDecoder;
use super::encode::StdinEncoder;
use super::environment::ChildEnvironment;
use super::judge::EndingJudge;
use super::launcher::Launcher;
use super::lint;
use super::outputs::ChildOutputs;
use super::protocol::Protocol;
use super::stderr::Stderr;
use crate::base::counters::{Counters, Tally};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::{How, Role, StartFault};
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::{os_reason, show};
use crate::hadoop::cache::TaskFiles;
use crate::hadoop::config::Config;
use crate::hadoop::record::{Batch, Sink};
use crate::mapreduce::read::Form;
use crate::mapreduce::task::{
    Attempt, ChildCommand, ChildUsage, Context, Debugging, OutputBuffer, Parallelism, RawMapper,
    RawReducer, ReduceInput, Source, UserCode, WriteBytes, relay,
};
use crate::runtime::process::child::{Child, ChildEnding};
use crate::runtime::process::stdin::Stdin;

/// A command, and how records travel to it and from it.
pub struct Piped {
    role: Role,
    command: StreamCommand,
    launcher: Arc<Launcher>,
    environment: ChildEnvironment,
    encoder: StdinEncoder,
    decoder: StdoutDecoder,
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
        command: StreamCommand,
        launcher: Arc<Launcher>,
        is_plain_text: bool,
        config: &Config,
        reporter: &Reporter,
    ) -> Result<Self> {
        // A combiner uses the reducer's settings.
        let is_mapper = role == Role::Mapper;
        let phase = if is_mapper { Phase::Map } else { Phase::Reduce };
        let ignores_key = is_mapper && config.flag("stream.map.input.ignoreKey", is_plain_text)?;
        let encoder = StdinEncoder::new(phase, ignores_key, config, reporter)?;
        if is_mapper && is_plain_text && encoder.protocol == Protocol::KeyOnlyText {
            let message = "under keyonlytext the mapper gets each line's offset, and not the line";
            reporter.warn_each(Rule::OffsetsOnly, message.to_owned());
        }
        Ok(Self {
            role,
            command,
            launcher,
            environment: ChildEnvironment::new(config)?,
            encoder,
            decoder: StdoutDecoder::new(phase, config, reporter)?,
            exit_code_counts: config.flag("stream.non.zero.exit.is.failure", true)?,
            report_prefix: config.text("stream.stderr.reporter.prefix", "reporter:")?,
        })
    }

    fn own_title(&self) -> String {
        self.title(self.role)
    }

    fn resolve(
        &self,
        attempt: &Attempt,
        folder: &Path,
        side_folder: &Path,
    ) -> Result<ChildCommand> {
        Ok(ChildCommand {
            words: self.command.resolve(folder)?,
            variables: self.environment.variables(
                attempt,
                side_folder,
                &self.launcher.variables,
            )?,
        })
    }

    /// Runs one child. An error says what the child was working on.
    fn run(
        &self,
        attempt: &mut Attempt,
        sink: &mut dyn Sink,
        write_input: impl FnOnce(WriteBytes) -> Result<()>,
    ) -> Result<Produced> {
        let log_start = attempt.log.length();
        let mut error = match self.run_child(attempt, sink, write_input) {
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
        // A debugged child has written its stderr to the terminal.
        if error.cause() == Cause::TaskFailed && !attempt.context.debugging.is_on() {
            error = error.with_stderr_tail(attempt.log.tail_since(log_start));
            error = explain_left_breakpoint(error);
        }
        Err(error)
    }

    fn run_child(
        &self,
        attempt: &mut Attempt,
        sink: &mut dyn Sink,
        write_input: impl FnOnce(WriteBytes) -> Result<()>,
    ) -> Result<Produced> {
        let context = attempt.context;
        let folder = context.dirs.work.for_child(&attempt.task.to_string())?;
        let side_folder = attempt.side_folder()?;
        let mut command = self.resolve(attempt, &folder.path, &side_folder)?;
        context.child_changes.apply(&mut command);

        let mut outputs = ChildOutputs {
            decoder: &self.decoder,
            records: OutputBuffer::new(sink, self.decoder.protocol.record_type(), context),
            stderr: Stderr::new(attempt, &self.report_prefix),
            cut_short: None,
        };
        let ending = self.serve(command, &folder.path, context, write_input, &mut outputs);
        outputs.stderr.finish()?;
        let ending = ending?;
        let counters = outputs.stderr.counters;
        let records = outputs.records;
        let cut_short = outputs.cut_short;

        attempt.child_usage.include(ChildUsage {
            peak_memory: ending.peak_memory,
            longest_silence: ending.longest_silence,
        });
        let judge = EndingJudge {
            command: &self.command,
            title: self.own_title(),
            exit_code_counts: self.exit_code_counts,
            context,
        };
        judge.judge(&ending)?;
        if let Some(error) = cut_short {
            return Err(error);
        }
        Ok(Produced {
            tally: records.finish()?,
            counters,
        })
    }

    /// Starts the child, gives it its input, and takes its output until it has ended.
    fn serve(
        &self,
        mut command: ChildCommand,
        folder: &Path,
        context: &Context,
        write_input: impl FnOnce(WriteBytes) -> Result<()>,
        outputs: &mut ChildOutputs,
    ) -> Result<ChildEnding> {
        match &context.debugging {
            Debugging::Off => {}
            Debugging::Aside(debugger) => debugger.pass_breakpoints(&mut command),
            Debugging::On(debugger) => {
                let debugged = DebuggedRun {
                    debugger: &**debugger,
                    role: self.role,
                    folder,
                    scratch: &context.dirs.scratch,
                };
                return debugged.run(command, write_input, outputs);
            }
        }
        let write_stdin = |stdin: &mut Stdin| write_input(&mut |bytes| stdin.write(bytes));
        let timeout = context.limits.timeout;
        let serve = |child: Child| child.run(write_stdin, outputs, timeout, &context.cancel);
        self.launcher
            .launch(command, folder, context, serve)
            .map_err(|error| self.cannot_start(&error, folder))?
    }

    fn cannot_start(&self, error: &io::Error, folder: &Path) -> Error {
        self.command.start_fault(folder).unwrap_or_else(|| {
            let message = format!(
                "the {} cannot start: {}",
                self.role.name(),
                os_reason(error)
            );
            Error::new(Cause::CannotStart, message).with_how(How::CannotStart(StartFault::Other))
        })
    }
}

impl RawMapper for Piped {
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let write_input = |write: WriteBytes| RawMapper::write_input(self, input, write);
        let produced = self.run(attempt, sink, write_input)?;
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
            chunk.for_each(|key, value| self.encoder.put(&record_type, key, value, &mut bytes));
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
            let write_input = |write: WriteBytes| RawReducer::write_input(self, input, write);
            // A fast child outruns one thread that both reads its output and writes the part.
            let produced = if input.deserves_help() {
                relay(sink, |sink| self.run(attempt, sink, write_input))?
            } else {
                self.run(attempt, sink, write_input)?
            };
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
                        .put(&record_type, key, value, &mut segment.buffer);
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
        findings.extend(lint::of_programs(
            &self.own_title(),
            &self.given_texts(),
            files,
        ));
        findings.extend(lint::of_scripts(files, &self.launcher.variables));
        findings
    }

    fn suspicions(&self, files: TaskFiles) -> Vec<Finding> {
        lint::of_named_files(&self.own_title(), &self.given_texts(), files)
    }

    fn given_texts(&self) -> Vec<&str> {
        let values = self.launcher.variables.iter().map(|(_, value)| value);
        self.command
            .words
            .iter()
            .chain(values)
            .map(String::as_str)
            .collect()
    }

    fn command_line(
        &self,
        attempt: &Attempt,
        folder: &Path,
        side_folder: &Path,
    ) -> Result<Option<ChildCommand>> {
        self.resolve(attempt, folder, side_folder).map(Some)
    }
}
