//! What the engine asks of a mapper or a reducer, and what it gives them. Rust jobs and streaming children both
//! stand on these traits, which are crossed once per task or piece.

mod feed;
mod outlet;

use std::any::Any;
use std::path::PathBuf;

pub use feed::Feed;
pub use outlet::Outlet;

use crate::config::{Config, Secrets};
use crate::error::Result;
use crate::event::{Counters, Events, JobId, Tally, TaskId};
use crate::read::Chunk;
use crate::record::Sink;
use crate::split::Split;
use crate::stage::TaskFolder;
use crate::storage::Namespace;

/// What all tasks of one run share.
#[derive(Clone)]
pub struct Context {
    pub id: JobId,
    pub config: Config,
    pub secrets: Secrets,
    pub namespace: Namespace,
    pub events: Events,
    /// Where tasks run, and find the shipped files.
    pub work: TaskFolder,
    /// Where each task's stderr is kept.
    pub log_folder: PathBuf,
    /// Where the parts are being built.
    pub output_folder: PathBuf,
    /// The working room of a mapper's fold tables; `None` where nothing is to be folded.
    pub fold_room: Option<usize>,
}

impl Context {
    /// The same, for looking at a mapper's records before any fold.
    pub fn unfolded(&self) -> Self {
        Self { fold_room: None, ..self.clone() }
    }
}

/// One attempt at a task, or a piece of one.
pub struct Task<'a> {
    pub context: &'a Context,
    pub id: TaskId,
    pub attempt: u32,
    /// A map's input.
    pub split: Option<&'a Split>,
    pub counters: Counters,
    /// The most memory that a child of this task held, in bytes.
    pub child_memory: u64,
    /// The longest that a child went without reading, writing or reporting.
    pub longest_silence: std::time::Duration,
}

impl<'a> Task<'a> {
    pub fn new(context: &'a Context, id: TaskId, split: Option<&'a Split>) -> Self {
        let (counters, longest_silence) = Default::default();
        Self { context, id, attempt: 0, split, counters, child_memory: 0, longest_silence }
    }
}

/// How freely the engine may share out a mapper's or reducer's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// It keeps no state, so a task can be cut into pieces.
    Stateless,
    /// It keeps no state and folds its output, so one call can take any pieces in any order.
    Folding,
    /// It sees each task whole and in order.
    Whole,
    /// The same, in a child process.
    Child,
}

/// Looks at one chunk, and adds what it read and emitted to the tally of the chunk's task.
pub type Visit<'a> = dyn FnMut(&Chunk, &mut Tally) -> Result<()> + 'a;

/// A mapper's input.
pub trait Source {
    fn read(&mut self, each: &mut Visit) -> Result<()>;
}

pub trait Mapper: Any + Send + Sync {
    fn manner(&self) -> Manner;

    /// The files that this code gives to an interpreter itself, so that they need no run bit.
    fn started_scripts(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns whatever it has not already added to a chunk's tally.
    fn map(&self, task: &mut Task, input: &mut dyn Source, sink: &mut dyn Sink) -> Result<Tally>;
}

/// A reducer or a combiner.
pub trait Reducer: Any + Send + Sync {
    fn manner(&self) -> Manner;

    /// The files that this code gives to an interpreter itself, so that they need no run bit.
    fn started_scripts(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns the tally of its output. The feed counts its input.
    fn reduce(&self, task: &mut Task, input: &Feed, sink: &mut dyn Sink) -> Result<Tally>;
}

/// Passes every record on.
pub struct Identity;

impl Mapper for Identity {
    fn manner(&self) -> Manner {
        Manner::Stateless
    }

    fn map(&self, task: &mut Task, input: &mut dyn Source, sink: &mut dyn Sink) -> Result<Tally> {
        let mut out = Outlet::new(sink, (crate::record::Kind::Null, crate::record::Kind::Null), &task.context.events);
        input.read(&mut |chunk, tally| {
            out.set_kinds(chunk.kinds())?;
            chunk.try_for_each(|key, value| out.push(key, value))?;
            let emitted = out.take_tally();
            *tally += Tally { records_in: emitted.records_out, ..emitted };
            Ok(())
        })?;
        out.finish()
    }
}

impl Reducer for Identity {
    fn manner(&self) -> Manner {
        Manner::Stateless
    }

    fn reduce(&self, task: &mut Task, input: &Feed, sink: &mut dyn Sink) -> Result<Tally> {
        let mut out = Outlet::new(sink, input.kinds(), &task.context.events);
        input.read(|groups| groups.for_each(|key, value| out.push(key, value)))?;
        out.finish()
    }
}
