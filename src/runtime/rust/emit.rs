//! What a mapper or reducer writes to.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Datum, Task, record_type};
use crate::base::counters::{Counters, Tally, names};
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::rule::Rule;
use crate::hadoop::config::Config;
use crate::hadoop::record::Sink;
use crate::hadoop::storage::InputFile;
use crate::mapreduce::shuffle::fold::{Fold, Tables};
use crate::mapreduce::task;
use crate::mapreduce::task::OutputBuffer;

/// A job's fold behind one virtual call for each queue of records.
pub(super) trait DynFold<V: Datum>: Send + Sync {
    fn apply(&self, a: V::Held, b: V::Held) -> V::Held;
    fn drain(&self, tables: &mut Tables<V::Held>, end: bool, sink: &mut dyn Sink) -> Result<()>;
}

pub(super) struct FoldWith<V, F>(pub F, pub PhantomData<fn(V)>);

impl<V: Datum, F: Fn(V::Held, V::Held) -> V::Held> Fold for FoldWith<V, F> {
    type Value = V::Held;

    #[inline(always)]
    fn fold(&self, a: V::Held, b: V::Held) -> V::Held {
        self.0(a, b)
    }

    #[inline(always)]
    fn decode(payload: &[u8]) -> V::Held {
        V::hold(V::decode(payload))
    }

    #[inline(always)]
    fn encode<T>(value: V::Held, take: impl FnOnce(&[u8]) -> T) -> T {
        V::encode(V::release(value), take)
    }
}

impl<V: Datum, F: Fn(V::Held, V::Held) -> V::Held + Send + Sync> DynFold<V> for FoldWith<V, F> {
    fn apply(&self, a: V::Held, b: V::Held) -> V::Held {
        self.fold(a, b)
    }

    fn drain(&self, tables: &mut Tables<V::Held>, end: bool, sink: &mut dyn Sink) -> Result<()> {
        tables.drain(self, end, sink)
    }
}

/// Takes a task's output records and its counters.
pub struct Emit<'a, K, V: Datum> {
    outlet: OutputBuffer<'a>,
    folding: Option<(Tables<V::Held>, &'a dyn DynFold<V>)>,
    emitted: u64,
    task: &'a task::Attempt<'a>,
    /// The file of the records being mapped. One call may cover several tasks and files.
    pub(super) file: Option<Arc<InputFile>>,
    counters: Counters,
    pub(super) failure: Option<Error>,
    key: PhantomData<K>,
}

impl<'a, K: Datum, V: Datum> Emit<'a, K, V> {
    /// Runs `work` with an emitter, and returns what is left in its tally.
    pub(super) fn scope(
        task: &mut task::Attempt,
        sink: &mut dyn Sink,
        folder: Option<&dyn DynFold<V>>,
        work: impl FnOnce(&mut Emit<K, V>) -> Result<()>,
    ) -> Result<Tally> {
        let folding = task
            .context
            .fold_room
            .zip(folder)
            .map(|(room, folder)| (Tables::new(record_type::<K, V>(), room), folder));
        let outlet = OutputBuffer::new(sink, record_type::<K, V>(), task.context);
        let mut out = Emit {
            outlet,
            folding,
            emitted: 0,
            task,
            file: None,
            counters: Counters::default(),
            failure: None,
            key: PhantomData,
        };
        work(&mut out)?;
        out.check()?;
        let mut tally = out.take_tally();
        if let Some((mut tables, folder)) = out.folding {
            folder.drain(&mut tables, true, out.outlet.sink)?;
            out.counters
                .add_framework(names::COMBINE_INPUT, out.emitted);
            out.counters
                .add_framework(names::COMBINE_OUTPUT, tables.flushed);
        }
        tally += out.outlet.finish()?;
        let counters = out.counters;
        task.counters.merge(&counters);
        Ok(tally)
    }

    /// Adds a record to the output. The key and value are copied, so they may borrow from the input.
    #[inline(always)]
    pub fn emit(&mut self, key: K::Ref<'_>, value: V::Ref<'_>) {
        K::encode(
            key,
            #[inline(always)]
            |key| match &mut self.folding {
                Some((tables, _)) => {
                    V::encode(value, |value| {
                        self.outlet.count(record_type::<K, V>(), key, value)
                    });
                    if tables.queue(key, V::hold(value)) {
                        self.drain();
                    }
                }
                None => {
                    if let Err(error) = V::encode(value, |value| {
                        self.outlet.push_as(record_type::<K, V>(), key, value)
                    }) {
                        self.stop(error);
                    }
                }
            },
        );
    }

    #[inline(never)]
    fn drain(&mut self) {
        if let Some((tables, folder)) = &mut self.folding
            && let Err(error) = folder.drain(tables, false, self.outlet.sink)
        {
            self.stop(error);
        }
    }

    /// Fails the task when the current call returns. The message names the record or key at hand.
    #[cold]
    #[track_caller]
    pub fn fail(&mut self, reason: impl std::fmt::Display) {
        let at = std::panic::Location::caller().to_string();
        self.stop(Error::new(Cause::TaskFailed, reason.to_string()).with_how(How::GaveUp { at }));
    }

    /// Like [`Self::fail`], for an error that has its own cause and advice.
    #[cold]
    pub fn stop(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    /// Adds to one of the job's counters.
    pub fn count(&mut self, group: &str, name: &str, amount: i64) {
        self.counters.add(group, name, amount);
    }

    /// Tells the user something, once for each `rule`, without failing the job.
    pub fn warn(&self, rule: &'static str, message: impl std::fmt::Display) {
        self.task
            .context
            .reporter
            .warn(Rule::named(rule).unwrap_or(Rule::Custom(rule)), || {
                message.to_string()
            });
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
        Task(self.task)
    }

    #[inline(always)]
    pub(super) fn check(&mut self) -> Result<()> {
        match &self.failure {
            None => Ok(()),
            Some(error) => Err(error.clone()),
        }
    }

    pub(super) fn take_tally(&mut self) -> Tally {
        let tally = self.outlet.take_tally();
        self.emitted += tally.records_out;
        tally
    }
}
