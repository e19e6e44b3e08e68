//! Cuts splits into units of work, and reads those for a mapper.

use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::job_run::JobRun;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::base::event::Event;
use crate::base::id::{Phase, TaskId};
use crate::base::units::KIB;
use crate::mapreduce::read::{Chunk, InputReader, RecordReader};
use crate::mapreduce::split::{FileRange, Split};
use crate::mapreduce::task::{Source, Visit};

/// Opening a file costs about as much as mapping this many bytes.
const FILE_COST: u64 = 4 * KIB as u64;

/// Generating a row costs about as much as mapping this many bytes.
const ROW_COST: u64 = 100;

/// A compressed byte stands for about this many.
const COMPRESSION_FACTOR: u64 = 4;

/// A smaller compressed file is not worth sharing among workers.
const MIN_SHARED_BYTES: u64 = 64 * KIB as u64;

/// Some of one map task's input.
pub struct Piece {
    /// The number of the map task.
    pub task: usize,
    pub range: FileRange,
    /// A compressed file cannot be cut. But workers can share its decoder, so that one maps a
    /// chunk while another decodes the next.
    shared: Option<Box<Mutex<Stream>>>,
}

impl Piece {
    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }
}

/// How far a piece has been read.
enum Stream {
    Unopened,
    Open(Box<dyn RecordReader>),
    Ended,
}

/// A unit of work: consecutive pieces, which one worker maps in one go. It is never empty.
pub type WorkUnit = Vec<Piece>;

/// The work of mapping a range, in bytes.
pub fn cost(range: &FileRange) -> u64 {
    let per_unit = if range.is_rows() { ROW_COST } else { 1 };
    range
        .length
        .saturating_mul(per_unit)
        .saturating_add(FILE_COST)
}

/// All of one task's input, uncut.
pub fn whole_task(task: usize, split: &Split) -> Vec<Piece> {
    let piece = |range: &FileRange| Piece {
        task,
        range: range.clone(),
        shared: None,
    };
    split.ranges.iter().map(piece).collect()
}

/// How to cut splits into units of work.
pub struct Cutting {
    /// The cost that a unit should have.
    pub unit_cost: u64,
    /// Whether a unit may hold pieces of several tasks.
    pub across_tasks: bool,
    /// Whether workers may share a piece that cannot be cut.
    pub share_streams: bool,
}

impl Cutting {
    pub fn cut(&self, splits: &[Split], reader: &InputReader) -> Vec<WorkUnit> {
        let mut filler = UnitFiller {
            units: Vec::new(),
            unit_cost: self.unit_cost,
            room: 0,
        };
        for (task, split) in splits.iter().enumerate() {
            if !self.across_tasks {
                filler.room = 0;
            }
            for range in &split.ranges {
                if reader.is_divisible(&range.file) {
                    filler.add_in_pieces(task, range.clone());
                    continue;
                }
                let mut piece = Piece {
                    task,
                    range: range.clone(),
                    shared: None,
                };
                if self.share_streams && range.length > MIN_SHARED_BYTES {
                    piece.shared = Some(Box::new(Mutex::new(Stream::Unopened)));
                }
                filler.make_room();
                filler.add(piece, cost(range).saturating_mul(COMPRESSION_FACTOR));
            }
        }
        filler.units
    }
}

/// Fills one unit after another.
struct UnitFiller {
    units: Vec<WorkUnit>,
    unit_cost: u64,
    /// The cost that the last unit can still take.
    room: u64,
}

impl UnitFiller {
    /// Starts a new unit if the last one is full.
    fn make_room(&mut self) {
        if self.room <= FILE_COST {
            self.units.push(WorkUnit::new());
            self.room = self.unit_cost;
        }
    }

    fn add(&mut self, piece: Piece, cost: u64) {
        self.room = self.room.saturating_sub(cost);
        if let Some(unit) = self.units.last_mut() {
            unit.push(piece);
        }
    }

    fn add_in_pieces(&mut self, task: usize, mut rest: FileRange) {
        // A unit may run a little over, rather than leave a sliver for the next.
        let slack = self.unit_cost / 16 + FILE_COST;
        loop {
            self.make_room();
            let mut range = rest.clone();
            let must_cut = cost(&range) > self.room + slack;
            if must_cut {
                range.length = if range.is_rows() {
                    self.room / ROW_COST
                } else {
                    self.room
                };
                rest = FileRange::new(&rest.file, range.end(), rest.length - range.length);
            }
            let cost = cost(&range);
            self.add(
                Piece {
                    task,
                    range,
                    shared: None,
                },
                cost,
            );
            if !must_cut {
                return;
            }
        }
    }
}

/// Reads pieces for a mapper.
pub struct PieceSource<'a, I> {
    job_run: &'a JobRun<'a>,
    pieces: I,
    /// The worker's buffers, which it keeps from one unit to the next.
    chunk: &'a mut Option<Chunk>,
    /// The tally of a whole task, which counts only if its attempt succeeds. Pieces that are never
    /// tried again have none: each is added to its task's statistics at once.
    attempt_tally: Option<Tally>,
}

impl<'a, I> PieceSource<'a, I> {
    /// For the pieces of one attempt at a whole task.
    pub fn of_attempt(job_run: &'a JobRun<'a>, pieces: I, chunk: &'a mut Option<Chunk>) -> Self {
        Self {
            job_run,
            pieces,
            chunk,
            attempt_tally: Some(Tally::default()),
        }
    }

    /// For pieces of any tasks.
    pub fn of_pieces(job_run: &'a JobRun<'a>, pieces: I, chunk: &'a mut Option<Chunk>) -> Self {
        Self {
            job_run,
            pieces,
            chunk,
            attempt_tally: None,
        }
    }
}

impl<'p, I: Iterator<Item = &'p Piece>> Source for PieceSource<'_, I> {
    fn read(&mut self, visit: &mut Visit) -> Result<()> {
        for piece in &mut self.pieces {
            let chunk = self.chunk.get_or_insert_with(|| Chunk::new(&piece.range));
            let task = TaskId::map(piece.task);
            let start = self.job_run.stats.clock();
            let mut tally = Tally::default();
            let outcome = read_piece(&self.job_run.reader, piece, chunk, |chunk| {
                visit(chunk, &mut tally)
            });
            match &mut self.attempt_tally {
                Some(attempt_tally) => *attempt_tally += tally,
                None => self.job_run.stats.add_work(task, start, tally, 1),
            }
            outcome.map_err(|error| error.in_task(task))?;
        }
        Ok(())
    }

    fn take_tally(&mut self) -> Tally {
        self.attempt_tally.take().unwrap_or_default()
    }
}

fn read_piece(
    reader: &InputReader,
    piece: &Piece,
    chunk: &mut Chunk,
    mut visit: impl FnMut(&Chunk) -> Result<()>,
) -> Result<()> {
    chunk.range = piece.range.clone();
    let own_stream = Mutex::new(Stream::Unopened);
    let stream = piece.shared.as_deref().unwrap_or(&own_stream);
    while next_chunk(&mut stream.lock(), reader, chunk)? {
        reader.cancel.check()?;
        visit(chunk)?;
        // Readers count the bytes of files by themselves.
        if piece.range.is_rows() {
            reader
                .bytes_read
                .fetch_add(chunk.count() * ROW_COST, Ordering::Relaxed);
        }
        let bytes = reader.bytes_read.load(Ordering::Relaxed);
        reader.reporter.emit(Event::Progress {
            phase: Phase::Map,
            bytes,
        });
    }
    reader.cancel.check()
}

/// Fills `chunk` with the stream's next records. False if there are none.
fn next_chunk(stream: &mut Stream, reader: &InputReader, chunk: &mut Chunk) -> Result<bool> {
    // A stream that fails stays ended, so that no other worker goes on with it.
    let mut records = match std::mem::replace(stream, Stream::Ended) {
        Stream::Ended => return Ok(false),
        Stream::Unopened => reader.open(&chunk.range)?,
        Stream::Open(records) => records,
    };
    let has_records = records.fill(chunk)?;
    if has_records {
        *stream = Stream::Open(records);
    }
    Ok(has_records)
}
