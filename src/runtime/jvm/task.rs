//! A Java job's mapper, combiner and reducer. Each has the JVM run the user's class.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::attempt::JvmAttempt;
use super::job::JavaJob;
use super::records::{Intake, shuffled_type};
use super::wire::{Message, Tag, out_of_step};
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::Phase;
use crate::base::os_text::to_text;
use crate::hadoop::record::Sink;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::task::{
    Attempt, Parallelism, RawMapper, RawReducer, ReduceInput, Source, UserCode,
};
use crate::mapreduce::write::OutputFormat;

/// Describes a submitted job as `mr` describes its own.
pub fn spec_of(job: JavaJob) -> JobSpec {
    let job = Arc::new(job);
    let submission = &job.submission;
    let code = Arc::new(JavaCode {
        job: Arc::clone(&job),
    });
    let mut spec = JobSpec::new(submission.api());
    spec.mapper = code.clone();
    spec.map_output_type = shuffled_type(submission.known_key);
    spec.order.prepared = submission.prepared();
    if submission.has_combiner() {
        spec.combiner = Some(code.clone());
    }
    spec.reducer = code;
    if !submission.output.as_os_str().is_empty() {
        spec.output = format!("file:{}", to_text(&submission.output));
    }
    // The job's own output format writes the parts.
    spec.output_format = OutputFormat::Null;
    spec.own_formats = Some(job);
    spec
}

/// Stands for all the code of a Java job. In a map task, its reducer is the combiner.
struct JavaCode {
    job: Arc<JavaJob>,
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
        let mut in_jvm = self.job.begin_attempt(attempt)?;
        // An interval of 0 tells the JVM to weigh no keys.
        let interval = sink.weigher().map_or(0, |weigher| weigher.interval());
        let request = Message::new(Tag::Map).bytes(&split.stored).number(interval);
        let intake = Intake::new(sink, self.job.submission.known_key);
        let tally = in_jvm.call_mapper(&request, attempt, intake)?;
        in_jvm.pause(attempt);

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
        // A combiner goes on where its mapper has paused.
        let mut in_jvm = match JvmAttempt::resume(attempt) {
            Some(paused) => paused,
            None => self.job.begin_attempt(attempt)?,
        };
        let intake = Intake::new(sink, self.job.submission.known_key);
        let tally = in_jvm.call_reducer(attempt, input, intake)?;
        in_jvm.pause(attempt);
        Ok(tally)
    }
}
