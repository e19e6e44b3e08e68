//! A Java job's mapper, combiner and reducer. Each has the JVM run the user's class, and serves it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::job::{JavaJob, next_step};
use super::records::{Intake, MergedRun, RunSupply, UnmergedRuns};
use super::wire::{Connection, Message, Tag, out_of_step};
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::Phase;
use crate::hadoop::record::{Prepared, Sink};
use crate::mapreduce::task::{
    Attempt, Parallelism, RawMapper, RawReducer, ReduceInput, Source, UserCode,
};

/// Stands for all the code of a Java job. In a map task, its reducer is the combiner.
pub struct JavaCode {
    pub job: Arc<JavaJob>,
}

impl UserCode for JavaCode {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Whole
    }
}

impl RawMapper for JavaCode {
    /// The job's own input format reads the split, so `mr`'s reader stays unused.
    fn map(&self, attempt: &mut Attempt, _: &mut dyn Source, sink: &mut dyn Sink) -> Result<Tally> {
        let split = attempt.split.and_then(|split| split.own_form.as_ref());
        let split = split.ok_or_else(out_of_step)?;
        let mut connection = self.job.begin_attempt()?;
        connection.send(&self.request(Tag::Map, attempt).bytes(&split.stored))?;
        let tally = self.serve(&mut connection, attempt, None, sink)?;
        self.job.pause_attempt(attempt.task, connection);

        let mapped = &self.job.mapped_bytes;
        let bytes = mapped.fetch_add(split.length, Ordering::Relaxed);
        attempt.context.reporter.emit(Event::Progress {
            phase: Phase::Map,
            bytes: bytes.saturating_add(split.length),
        });
        Ok(tally)
    }
}

impl RawReducer for JavaCode {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let partition = input.partition();
        let mut tally = Tally::default();
        if self.job.prepared == Prepared::Sorted {
            let mut runs = UnmergedRuns::new(input.runs());
            tally = self.reduce_runs(attempt, partition, &mut runs, sink)?;
        } else {
            input.read(|groups| {
                tally = self.reduce_runs(attempt, partition, &mut MergedRun::new(groups), sink)?;
                Ok(())
            })?;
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
}

impl JavaCode {
    /// The start of a request that begins an attempt.
    fn request(&self, tag: Tag, attempt: &Attempt) -> Message {
        Message::new(tag)
            .number(self.job.submission.token)
            .number(attempt.task.number as u64)
            .number(attempt.number.into())
    }

    fn reduce_runs(
        &self,
        attempt: &mut Attempt,
        partition: usize,
        runs: &mut dyn RunSupply,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let mut connection;
        let request;
        if attempt.task.phase == Phase::Map {
            connection = self.job.resume_attempt(attempt.task)?;
            request = Message::new(Tag::Combine).number(partition as u64);
        } else {
            connection = self.job.begin_attempt()?;
            request = self.request(Tag::Reduce, attempt);
        }
        connection.send(&request.number(runs.run_count() as u64))?;
        let tally = self.serve(&mut connection, attempt, Some(runs), sink)?;
        self.job.pause_attempt(attempt.task, connection);
        Ok(tally)
    }

    /// Gives the JVM the input that it asks for and takes its output, until it is done.
    fn serve(
        &self,
        connection: &mut Connection,
        attempt: &mut Attempt,
        mut runs: Option<&mut dyn RunSupply>,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let mut intake = Intake::new(sink, self.job.submission.known_key);
        loop {
            match next_step(connection, attempt)? {
                Tag::Records => intake.take(connection.content())?,
                Tag::More => {
                    let runs = runs.as_mut().ok_or_else(out_of_step)?;
                    let mut fields = connection.fields();
                    let run = fields.number()? as usize;
                    let wanted = fields.number()? as usize;
                    connection.send_bytes(Tag::Records, runs.next_frame(run, wanted)?)?;
                    runs.work_ahead();
                }
                Tag::Done => break,
                _ => return Err(out_of_step()),
            }
        }
        intake.finish()?;
        let mut fields = connection.fields();
        Ok(Tally {
            groups: fields.number()?,
            records_in: fields.number()?,
            records_out: fields.number()?,
            bytes_out: fields.number()?,
        })
    }
}
