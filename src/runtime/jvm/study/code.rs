//! The mapper, the combiner and the reducer of a studied job.

use std::slice;
use std::sync::Arc;

use super::sites::Sites;
use super::written::emit_own_files;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::id::Phase;
use crate::base::text::show;
use crate::hadoop::config::keys;
use crate::hadoop::record::Sink;
use crate::mapreduce::split::Split;
use crate::mapreduce::task::{
    Attempt, Parallelism, RawMapper, RawReducer, ReduceInput, Selection, Source, UserCode,
};
use crate::runtime::jvm::attempt::JvmAttempt;
use crate::runtime::jvm::records::Intake;
use crate::runtime::jvm::wire::{Message, Tag, out_of_step};

/// Stands for all the code of a studied job. In a map task, its reducer is the combiner.
pub struct StudiedCode {
    pub sites: Arc<Sites>,
}

impl UserCode for StudiedCode {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Whole
    }

    fn title(&self, role: Role) -> String {
        match self.sites.job.submission.class_of(role) {
            Some(class) => format!("the {} {}", role.name(), show(class)),
            None => format!("the {}", role.name()),
        }
    }
}

impl RawMapper for StudiedCode {
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let reported = attempt.split.ok_or_else(out_of_step)?;
        let all_records = 0..u64::MAX;
        let selection = input.selection().unwrap_or(Selection {
            split: reported,
            records: slice::from_ref(&all_records),
        });
        let request = map_request(&selection, reported)?;
        let mut in_jvm = self.sites.begin(attempt)?;
        let tally = in_jvm.call_mapper(&request, attempt, Intake::of_labelled(sink))?;
        if let Some(layer) = &in_jvm.layer {
            layer.publish(attempt)?;
            if attempt.context.config.number::<usize>(keys::REDUCES)? == Some(0) {
                emit_own_files(&layer.files, attempt, sink)?;
            }
        }
        in_jvm.pause(attempt);
        Ok(tally)
    }
}

/// `RecordWindow.java` reads what follows the split.
fn map_request(selection: &Selection, reported: &Split) -> Result<Message> {
    let split = selection.split.own_form.as_ref().ok_or_else(out_of_step)?;
    let mut request = Message::new(Tag::Map)
        .bytes(&split.stored)
        .number(selection.records.len() as u64);
    for range in selection.records {
        request = request.number(range.start);
        request = request.number(range.end.min(i64::MAX as u64));
    }
    // A split that an experiment has cut has no form of the job's own.
    Ok(match (&reported.own_form, &reported.ranges[..]) {
        (None, [range]) => request.flag(true).number(range.start).number(range.length),
        _ => request.flag(false),
    })
}

impl RawReducer for StudiedCode {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        // A combiner goes on where its mapper has paused, unless an experiment runs it alone.
        let mut in_jvm = match JvmAttempt::resume(attempt) {
            Some(paused) => paused,
            None => self.sites.begin(attempt)?,
        };
        let tally = in_jvm.call_reducer(attempt, input, Intake::of_labelled(sink))?;
        if let Some(layer) = &in_jvm.layer
            && attempt.task.phase == Phase::Reduce
        {
            emit_own_files(&layer.files, attempt, sink)?;
        }
        in_jvm.pause(attempt);
        Ok(tally)
    }
}
