//! What a mapper or reducer writes to.

use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::datum::{Datum, record_type};
use super::fold::DynFold;
use super::task::Task;
use crate::base::counters::{Counters, Tally, names};
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::rule::Rule;
use crate::hadoop::config::Config;
use crate::hadoop::record::Sink;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::shuffle::fold::Tables;
use crate::mapreduce::task::{Attempt, OutputBuffer};

/// Takes a task's output records and its counters.
pub struct Emit<'a, K, V: Datum> {
    buffer: OutputBuffer<'a>,
    /// If this is set, records go into its tables and the buffer only counts them.
    folding: Option<EarlyFold<'a, V>>,
    /// How many records had been emitted at the last [`Self::take_tally`].
    emitted: u64,
    attempt: &'a Attempt<'a>,
    /// The file of the records that are being mapped. One emitter may see several files.
    pub(super) file: Option<Arc<InputFile>>,
    /// The job's own counters, which join the attempt's at the end.
    counters: Counters,
    /// The first error. It waits here so that `emit` does not have to return a `Result`.
    failure: Option<Error>,
    key: PhantomData<K>,
}

/// A job's fold, and the tables in which it keeps one value for each key.
struct EarlyFold<'a, V: Datum> {
    tables: Tables<V::Held>,
    fold: &'a dyn DynFold<V>,
}

impl<'a, K: Datum, V: Datum> Emit<'a, K, V> {
    /// Runs `work` with an emitter that writes to `sink`. Returns the counts that `work` has not
    /// taken itself with [`Self::take_tally`].
    pub(super) fn scope(
        attempt: &mut Attempt,
        sink: &mut dyn Sink,
        fold: Option<&dyn DynFold<V>>,
        work: impl FnOnce(&mut Emit<K, V>) -> Result<()>,
    ) -> Result<Tally> {
        let mut folding = None;
        if let Some(fold) = fold
            && let Some(room) = attempt.context.fold_room
        {
            let tables = Tables::new(record_type::<K, V>(), room);
            folding = Some(EarlyFold { tables, fold });
        }
        let mut out = Emit {
            buffer: OutputBuffer::new(sink, record_type::<K, V>(), attempt.context),
            folding,
            emitted: 0,
            attempt,
            file: None,
            counters: Counters::default(),
            failure: None,
            key: PhantomData,
        };
        work(&mut out)?;
        out.check()?;

        let mut tally = out.take_tally();
        let mut counters = out.counters;
        if let Some(EarlyFold { mut tables, fold }) = out.folding {
            // Unless a table filled up earlier, only now do the folded records reach the shuffle.
            fold.drain(&mut tables, true, out.buffer.sink)?;
            // A fold does a combiner's job, so it reports under the combiner's counters.
            counters.add_framework(names::COMBINE_INPUT, out.emitted);
            counters.add_framework(names::COMBINE_OUTPUT, tables.flushed);
        }
        tally += out.buffer.finish()?;
        attempt.counters.merge(&counters);
        Ok(tally)
    }

    /// Adds a record to the output. Its key and value are copied, so they may be borrowed.
    #[inline(always)]
    pub fn emit(&mut self, key: K::Ref<'_>, value: V::Ref<'_>) {
        let bytes = K::serialised_size(key) + V::serialised_size(value);
        let Some(folding) = &mut self.folding else {
            let pushed = self.buffer.push_with(
                bytes,
                #[inline(always)]
                |out| K::put(key, out),
                #[inline(always)]
                |out| V::put(value, out),
            );
            if let Err(error) = pushed {
                self.stop(error);
            }
            return;
        };
        // The record is only counted here. It goes on through the fold's tables.
        self.buffer.count(bytes);
        let is_queue_full = K::encode(
            key,
            #[inline(always)]
            |key| folding.tables.queue(key, V::hold(value)),
        );
        if is_queue_full {
            self.drain();
        }
    }

    /// Folds the queued records. It is not inlined, so that the loop around `emit` stays small.
    #[inline(never)]
    fn drain(&mut self) {
        if let Some(EarlyFold { tables, fold }) = &mut self.folding
            && let Err(error) = fold.drain(tables, false, self.buffer.sink)
        {
            self.stop(error);
        }
    }

    /// Fails the task when the current call returns. The message names the record or key at hand.
    #[cold]
    #[track_caller]
    pub fn fail(&mut self, reason: impl Display) {
        let at = Location::caller().to_string();
        let error = Error::new(Cause::TaskFailed, reason.to_string());
        self.stop(error.with_how(How::GaveUp { at }));
    }

    /// Like [`Self::fail`], for an error that has its own cause and advice.
    #[cold]
    pub fn stop(&mut self, error: Error) {
        if self.failure.is_none() {
            self.failure = Some(error);
        }
    }

    /// Adds to one of the job's counters.
    pub fn count(&mut self, group: &str, name: &str, amount: i64) {
        self.counters.add(group, name, amount);
    }

    /// Tells the user something, once for each `rule`, without failing the job.
    pub fn warn(&self, rule: &'static str, message: impl Display) {
        let rule = Rule::named(rule).unwrap_or(Rule::Custom(rule));
        let reporter = &self.attempt.context.reporter;
        reporter.warn(rule, || message.to_string());
    }

    /// The job's settings.
    pub fn config(&self) -> &'a Config {
        self.task().config()
    }

    /// The path of a file or unpacked archive that was shipped under this name.
    pub fn shipped(&self, name: &str) -> Result<PathBuf> {
        self.task().shipped(name)
    }

    /// The file that the record being mapped comes from.
    pub fn input_file(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| &*file.path)
    }

    pub(super) fn task(&self) -> Task<'a> {
        Task {
            attempt: self.attempt,
        }
    }

    /// Fails if the output or the job's code has failed.
    #[inline(always)]
    pub(super) fn check(&mut self) -> Result<()> {
        match &self.failure {
            None => Ok(()),
            Some(error) => Err(error.clone()),
        }
    }

    /// Returns the counts of what has been emitted since the last call.
    pub(super) fn take_tally(&mut self) -> Tally {
        let tally = self.buffer.take_tally();
        self.emitted += tally.records_out;
        tally
    }
}
