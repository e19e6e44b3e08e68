//! One attempt as it runs in a JVM: the requests that `mr` sends for it, and the answers.

use std::sync::Arc;

use super::exception::{Exception, read_users_place};
use super::hosts::TaskHost;
use super::layers::AttemptLayer;
use super::locate::answer_locate;
use super::records::{Intake, MergedRun, RunSupply, UnmergedRuns};
use super::wire::{Connection, Message, MessageFields, Tag, out_of_step};
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::{Phase, TaskId};
use crate::mapreduce::task::{Attempt, Notice, ReduceInput};

/// The connection on which a JVM runs an attempt. Dropping it gives the attempt up.
pub struct JvmAttempt {
    connection: Connection,
    host: Arc<TaskHost>,
    /// Takes the writes of a studied attempt.
    pub layer: Option<AttemptLayer>,
}

impl JvmAttempt {
    /// The start of the request that begins an attempt of the job with this token.
    pub fn beginning(token: u64, attempt: &Attempt) -> Message {
        Message::new(Tag::Begin)
            .number(token)
            .flag(attempt.task.phase == Phase::Map)
            .number(attempt.task.number as u64)
            .number(attempt.number.into())
    }

    pub fn begin(host: &Arc<TaskHost>, request: &Message, attempt: &mut Attempt) -> Result<Self> {
        Self::begin_under(None, host, request, attempt)
    }

    pub fn begin_under(
        layer: Option<AttemptLayer>,
        host: &Arc<TaskHost>,
        request: &Message,
        attempt: &mut Attempt,
    ) -> Result<Self> {
        let mut begun = Self {
            connection: host.connection()?,
            host: Arc::clone(host),
            layer,
        };
        begun.ask(request, attempt)?;
        Ok(begun)
    }

    /// Leaves it with the attempt until the next step: the combiner, or the commit.
    pub fn pause(self, attempt: &mut Attempt) {
        attempt.paused = Some(Box::new(self));
    }

    pub fn resume(attempt: &mut Attempt) -> Option<Self> {
        let paused = attempt.paused.take()?;
        paused.downcast().ok().map(|paused| *paused)
    }

    /// Sends a request that moves no records, and returns the answer.
    pub fn ask(&mut self, request: &Message, attempt: &mut Attempt) -> Result<MessageFields<'_>> {
        self.send(request)?;
        match self.next_frame(attempt)? {
            (Tag::Done, fields) => Ok(fields),
            _ => Err(out_of_step()),
        }
    }

    pub fn send(&self, request: &Message) -> Result<()> {
        self.connection.send(request)
    }

    pub fn call_mapper(
        &mut self,
        request: &Message,
        attempt: &mut Attempt,
        intake: Intake,
    ) -> Result<Tally> {
        self.send(request)?;
        self.serve(attempt, None, intake)
    }

    /// Runs the reducer or, in a map task, the combiner.
    pub fn call_reducer(
        &mut self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        intake: Intake,
    ) -> Result<Tally> {
        let request = match attempt.task.phase {
            Phase::Map => Message::new(Tag::Combine).number(input.partition() as u64),
            Phase::Reduce => Message::new(Tag::Reduce),
        };
        let mut tally = Tally::default();
        let reduce_runs = |runs: &mut dyn RunSupply| {
            self.send(&request.number(runs.run_count() as u64))?;
            tally = self.serve(attempt, Some(runs), intake)?;
            Ok(())
        };
        if input.is_merged_by_reducer() {
            reduce_runs(&mut UnmergedRuns::new(input.runs()))?;
        } else {
            input.read(|groups| reduce_runs(&mut MergedRun::new(groups)))?;
        }
        // The job's grouping comparator may form other groups than `mr` has seen.
        input.set_tally(Tally {
            groups: tally.groups,
            records_in: tally.records_in,
            ..Tally::default()
        });
        Ok(Tally {
            records_out: tally.records_out,
            ..Tally::default()
        })
    }

    /// Ends an attempt that has succeeded, and adds its counters.
    pub fn commit(mut self, attempt: &mut Attempt) -> Result<()> {
        let mut fields = self.ask(&Message::new(Tag::CommitAttempt), attempt)?;
        for _ in 0..fields.number()? / 3 {
            let group = fields.text()?;
            let name = fields.text()?;
            let value = fields.text()?.parse().map_err(|_| out_of_step())?;
            attempt.counters.add_by_any_name(&group, &name, value);
        }
        self.host.give_back(self.connection);
        Ok(())
    }

    /// Gives the JVM the input that it asks for and takes its output, until it is done.
    fn serve(
        &mut self,
        attempt: &mut Attempt,
        mut runs: Option<&mut dyn RunSupply>,
        mut intake: Intake,
    ) -> Result<Tally> {
        loop {
            let (tag, mut fields) = self.next_frame(attempt)?;
            match tag {
                Tag::Records => intake.take(fields.rest())?,
                Tag::Lines => intake.take_lines(fields.rest())?,
                Tag::Weights => intake.take_weights(fields)?,
                Tag::More => {
                    let runs = runs.as_mut().ok_or_else(out_of_step)?;
                    let run = fields.number()? as usize;
                    let wanted = fields.number()? as usize;
                    let frame = runs.next_frame(run, wanted)?;
                    self.connection.send_bytes(Tag::Records, frame)?;
                    runs.work_ahead();
                }
                Tag::Done => {
                    intake.finish()?;
                    return read_tally(fields);
                }
                _ => return Err(out_of_step()),
            }
        }
    }

    /// Waits for the next frame that needs an answer or ends a step. It takes care of the attempt's
    /// log and status on the way, and turns an exception into an error.
    pub fn next_frame(&mut self, attempt: &mut Attempt) -> Result<(Tag, MessageFields<'_>)> {
        let context = attempt.context;
        let connection = &mut self.connection;
        loop {
            match connection.receive(&context.cancel)? {
                Tag::Log => {
                    let masked = context.secrets.mask_bytes(connection.content());
                    attempt.log.write(&masked);
                }
                Tag::Status => context.reporter.emit(Event::Status {
                    task: attempt.task,
                    text: connection.fields().text()?,
                }),
                Tag::Notice => {
                    read_notice(connection.fields(), attempt.task)?.add_to(&mut attempt.notices);
                }
                Tag::Locate => {
                    let layer = self.layer.as_ref().ok_or_else(out_of_step)?;
                    connection.send(&answer_locate(&layer.files, connection.fields())?)?;
                }
                Tag::Failed => {
                    let exception = Exception::read(connection.fields())?;
                    return Err(exception.into_task_error(attempt.split));
                }
                other => return Ok((other, connection.fields())),
            }
        }
    }
}

fn read_notice(mut fields: MessageFields, task: TaskId) -> Result<Notice> {
    Ok(Notice {
        kind: fields.text()?,
        subject: fields.text()?,
        place: read_users_place(&mut fields)?,
        task,
    })
}

fn read_tally(mut fields: MessageFields) -> Result<Tally> {
    Ok(Tally {
        groups: fields.number()?,
        records_in: fields.number()?,
        records_out: fields.number()?,
        bytes_out: fields.number()?,
    })
}
