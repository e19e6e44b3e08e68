//! Splits are Hadoop's; units of work are ours. This cuts splits into units, and reads them for a mapper.

use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::Runner;
use crate::error::Result;
use crate::event::{Event, Phase, Tally, TaskId};
use crate::read::{Chunk, Reading, RecordReader};
use crate::split::{Part, Split};
use crate::task::{Source, Visit};
use crate::units::KIB;

/// Opening a file costs about as much as mapping this many bytes.
const FILE_COST: u64 = 4 * KIB as u64;

/// A row that is generated costs about as much as this many bytes that are read.
const ROW_COST: u64 = 100;

/// A stretch of one map's input.
pub struct Piece {
    pub task: usize,
    pub part: Part,
    /// For a stream that lanes decode in turns, so that one maps while another decodes.
    pub shared: Option<Box<Mutex<Stream>>>,
}

pub enum Stream {
    Unopened,
    Open(Box<dyn RecordReader>),
    Ended,
}

/// Consecutive pieces, which one lane maps in one go.
pub type Unit = Vec<Piece>;

pub fn cost(part: &Part) -> u64 {
    part.length.saturating_mul(if part.is_rows() { ROW_COST } else { 1 }).saturating_add(FILE_COST)
}

pub fn whole_task(task: usize, split: &Split) -> Unit {
    split.parts.iter().map(|part| Piece { task, part: part.clone(), shared: None }).collect()
}

pub struct Cutting {
    pub bytes: u64,
    /// Whether a unit may hold pieces of several tasks.
    pub across_tasks: bool,
    pub share_streams: bool,
}

impl Cutting {
    pub fn units(&self, tasks: &[usize], splits: &[Split], reading: &Reading) -> Vec<Unit> {
        let (mut units, mut room) = (Vec::<Unit>::new(), 0);
        for &task in tasks {
            room = if self.across_tasks { room } else { 0 };
            for whole in &splits[task].parts {
                let (divisible, mut rest) = (reading.is_divisible(&whole.file), Some(whole.clone()));
                while let Some(mut part) = rest.take() {
                    if room <= FILE_COST {
                        units.push(Unit::new());
                        room = self.bytes;
                    }
                    if divisible && cost(&part) > room + self.bytes / 16 + FILE_COST {
                        let length = if part.is_rows() { room / ROW_COST } else { room };
                        rest = Some(Part::new(&part.file, part.start + length, part.length - length));
                        part.length = length;
                    }
                    // Compressed bytes stand for several times as many.
                    room = room.saturating_sub(cost(&part).saturating_mul(if divisible { 1 } else { 4 }));
                    let is_shared = self.share_streams && !divisible && part.length > 64 * KIB as u64;
                    let piece = Piece { task, part, shared: is_shared.then(|| Box::new(Mutex::new(Stream::Unopened))) };
                    units.last_mut().into_iter().zip([piece]).for_each(|(unit, piece)| unit.push(piece));
                }
            }
        }
        units
    }
}

/// Reads pieces for a mapper, and books each on its task.
pub struct PieceSource<'a, I> {
    pub runner: &'a Runner<'a>,
    pub pieces: I,
    /// The lane's buffers, kept from one call to the next.
    pub chunk: &'a mut Option<Chunk>,
    /// A whole task's tally waits here until its attempt has succeeded.
    pub withheld: Option<Tally>,
}

impl<'p, I: Iterator<Item = &'p Piece>> Source for PieceSource<'_, I> {
    fn read(&mut self, each: &mut Visit) -> Result<()> {
        let (runner, reading) = (self.runner, &self.runner.job.reading);
        for Piece { task, part, shared } in &mut self.pieces {
            let chunk = self.chunk.get_or_insert_with(|| Chunk::new(part));
            chunk.part = part.clone();
            let (id, start, mut tally, own) =
                (TaskId::map(*task), runner.clock(), Tally::default(), Mutex::new(Stream::Unopened));
            let stream = shared.as_deref().unwrap_or(&own);
            let mut read = || {
                while next_chunk(&mut stream.lock(), reading, chunk)? {
                    reading.events.proceed()?;
                    each(chunk, &mut tally)?;
                    let bytes = if part.is_rows() { chunk.count() * ROW_COST } else { 0 };
                    let bytes = reading.bytes_read.fetch_add(bytes, Ordering::Relaxed) + bytes;
                    reading.events.emit(Event::Progress { phase: Phase::Map, bytes });
                }
                reading.events.proceed()
            };
            let outcome: Result<()> = read();
            match &mut self.withheld {
                Some(withheld) => *withheld += tally,
                None => runner.book(id, start, tally, 1),
            }
            outcome.map_err(|error| error.in_task(id))?;
        }
        Ok(())
    }
}

fn next_chunk(stream: &mut Stream, reading: &Reading, chunk: &mut Chunk) -> Result<bool> {
    let mut reader = match std::mem::replace(stream, Stream::Ended) {
        Stream::Ended => return Ok(false),
        Stream::Unopened => reading.open(&chunk.part)?,
        Stream::Open(reader) => reader,
    };
    let found = reader.fill(chunk)?;
    if found {
        *stream = Stream::Open(reader);
    }
    Ok(found)
}
