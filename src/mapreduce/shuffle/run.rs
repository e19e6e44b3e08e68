//! A run: records sorted by partition and then by key, in memory or in a spill file.
//!
//! ```text
//! records     │ ant │ cat │ cat │ fox │ owl │ bee │ dog │ elk │
//! partitions  ▲ 0                           ▲ 2
//! marks       ▲                 ▲                 ▲
//! ```
//!
//! Records vary in length, so a search cannot jump to any byte. The *marks* are a sparse index of
//! places where a record is known to start.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::plan::Shuffle;
use super::prefix::leading_bytes;
use crate::base::error::{At, Result};
use crate::base::memory::Reservation;
use crate::base::sys::PageBlock;
use crate::base::units::KIB;
use crate::hadoop::record::Layout;

/// A spill is written whenever this many bytes are waiting.
const WRITE_BYTES: usize = 256 * KIB;
const SHORT_RECORD_BYTES: usize = 48;
/// A run gets about this many marks, as far as the limits on the stride allow.
const MARKS_PER_RUN: u64 = 4096;
const MIN_STRIDE: u64 = 2 * KIB as u64;
const MAX_STRIDE: u64 = 64 * KIB as u64;

/// A file with no name, so it vanishes even after a kill.
struct SpillFile {
    handle: File,
    /// Where the file is, for messages.
    folder: PathBuf,
}

/// Appends a worker's runs to one spill file, so that many runs do not need many open files.
#[derive(Default)]
pub struct Spiller {
    /// It is made for the first run that does not fit in memory.
    file: Option<Arc<SpillFile>>,
    /// How many bytes have been written to the file.
    length: u64,
    /// The bytes that follow them, which are not written yet.
    buffer: Vec<u8>,
}

impl Spiller {
    /// A place for a new run at the end of the file.
    fn start_run(&mut self, folder: &Path) -> Result<RunStore> {
        // A run that failed may have left bytes behind.
        self.buffer.clear();
        let file = match &self.file {
            Some(file) => Arc::clone(file),
            None => Arc::new(SpillFile {
                handle: tempfile::tempfile_in(folder).at("make a spill file in", folder)?,
                folder: folder.to_owned(),
            }),
        };
        self.file = Some(Arc::clone(&file));
        Ok(RunStore::Disk {
            file,
            base: self.length,
        })
    }

    fn flush(&mut self, file: &SpillFile) -> Result<()> {
        file.handle
            .write_all_at(&self.buffer, self.length)
            .at("write a spill in", &file.folder)?;
        self.length += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}

/// Where a run's bytes are.
enum RunStore {
    Memory {
        block: PageBlock,
        /// Dropping it gives the block's size back to the budget.
        _reserved: Reservation,
    },
    Disk {
        file: Arc<SpillFile>,
        /// Where the run starts in the file.
        base: u64,
    },
}

impl RunStore {
    /// Memory for a run, unless the budget or the system refuses it.
    fn in_memory(shuffle: &Shuffle, length: usize) -> Option<Self> {
        let reserved = shuffle.budget.reserve(PageBlock::footprint(length))?;
        let block = PageBlock::new(length).ok()?;
        Some(Self::Memory {
            block,
            _reserved: reserved,
        })
    }
}

/// Where a partition's first record lies in a run.
struct PartitionStart {
    partition: usize,
    offset: u64,
}

/// A place where a record is known to start.
pub(super) struct Mark {
    pub offset: u64,
    /// The [`leading_bytes`] of the record's key, which spare a search most looks at the records.
    pub leading_bytes: u64,
}

/// Sorted records, in the same form as in a batch. A run never changes once it is written.
pub struct Run {
    store: RunStore,
    /// The partitions that have records, in rising order. Each ends where the next starts.
    starts: Vec<PartitionStart>,
    /// They are in rising order. The first is at 0, and each later one is at the first record
    /// that starts at least `stride` bytes after the mark before it.
    marks: Vec<Mark>,
    pub(super) stride: u64,
    /// The size of all the records, with their headers.
    pub(super) length: u64,
    pub(super) records: u64,
    /// The size of the largest record, which a merge's buffer must be able to hold.
    pub(super) largest_record: usize,
}

impl Run {
    /// The partitions that have records, in rising order.
    pub(super) fn partitions(&self) -> impl Iterator<Item = usize> {
        self.starts.iter().map(|start| start.partition)
    }

    /// Where a partition's records lie.
    pub(super) fn span(&self, partition: usize) -> Range<u64> {
        let starts = &self.starts;
        let Ok(index) = starts.binary_search_by_key(&partition, |start| start.partition) else {
            return 0..0;
        };
        let next = starts.get(index + 1);
        starts[index].offset..next.map_or(self.length, |next| next.offset)
    }

    pub(super) fn bytes(&self, partition: usize) -> u64 {
        let span = self.span(partition);
        span.end - span.start
    }

    pub(super) fn marks_in(&self, span: &Range<u64>) -> &[Mark] {
        let start = self.marks.partition_point(|mark| mark.offset < span.start);
        let end = self.marks.partition_point(|mark| mark.offset < span.end);
        &self.marks[start..end]
    }

    pub(super) fn in_memory(&self) -> Option<&[u8]> {
        match &self.store {
            RunStore::Memory { block, .. } => Some(block.bytes()),
            RunStore::Disk { .. } => None,
        }
    }

    /// Fills `out` with the bytes from `offset` on.
    pub(super) fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        debug_assert!(offset + out.len() as u64 <= self.length);
        match &self.store {
            RunStore::Memory { block, .. } => {
                out.copy_from_slice(&block.bytes()[offset as usize..][..out.len()]);
                Ok(())
            }
            RunStore::Disk { file, base } => file
                .handle
                .read_exact_at(out, base + offset)
                .at("read a spill in", &file.folder),
        }
    }
}

/// Reads one partition of a run as plain bytes.
pub struct RunReader<'a> {
    run: &'a Run,
    unread: Range<u64>,
}

impl<'a> RunReader<'a> {
    pub(super) fn new(run: &'a Run, partition: usize) -> Self {
        Self {
            run,
            unread: run.span(partition),
        }
    }

    /// Replaces `out` with the next bytes, at most `wanted` of them. It is empty at the end.
    pub fn read(&mut self, wanted: usize, out: &mut Vec<u8>) -> Result<()> {
        let length = (self.unread.end - self.unread.start).min(wanted as u64);
        out.resize(length as usize, 0);
        self.run.read(self.unread.start, out)?;
        self.unread.start += length;
        Ok(())
    }
}

/// Writes one run. It must be given the records in their order.
pub struct RunWriter<'a> {
    shuffle: &'a Shuffle,
    spiller: &'a mut Spiller,
    /// The run so far.
    run: Run,
    /// The length that the run has when it is finished.
    final_length: u64,
    /// The first record at or after this offset gets a mark.
    next_mark: u64,
    /// For each mark, how many records come before it.
    records_before_marks: Vec<u64>,
}

impl<'a> RunWriter<'a> {
    /// The run will hold exactly `length` bytes. It stays in memory if the budget allows.
    pub fn new(shuffle: &'a Shuffle, length: u64, spiller: &'a mut Spiller) -> Result<Self> {
        let store = match RunStore::in_memory(shuffle, length as usize) {
            Some(store) => store,
            None => spiller.start_run(&shuffle.scratch)?,
        };
        let stride = (length / MARKS_PER_RUN).clamp(MIN_STRIDE, MAX_STRIDE);
        let run = Run {
            store,
            starts: Vec::new(),
            marks: Vec::with_capacity((length / stride) as usize + 1),
            stride,
            length: 0,
            records: 0,
            largest_record: 0,
        };
        Ok(Self {
            shuffle,
            spiller,
            run,
            final_length: length,
            next_mark: 0,
            records_before_marks: Vec::new(),
        })
    }

    /// Says that the records from here on, of which there is at least one, are this partition's.
    pub fn start_partition(&mut self, partition: usize) {
        let offset = self.run.length;
        if let Some(previous) = self.run.starts.last() {
            debug_assert!(previous.partition < partition && previous.offset < offset);
        }
        self.run.starts.push(PartitionStart { partition, offset });
    }

    /// Takes the record, with its header, that lies at `place` in `data`.
    #[inline(always)]
    pub fn push(&mut self, data: &[u8], place: Range<usize>) -> Result<()> {
        let from = &data[place.start..];
        let record = &data[place];
        let run = &mut self.run;
        debug_assert!(!run.starts.is_empty(), "a record needs a partition");
        if run.length >= self.next_mark {
            let key = Layout::at(record, 0).unwrap_or_default().key();
            run.marks.push(Mark {
                offset: run.length,
                leading_bytes: leading_bytes(&record[key]),
            });
            self.records_before_marks.push(run.records);
            self.next_mark = run.length + run.stride;
        }
        match &mut run.store {
            RunStore::Memory { block, .. } => {
                copy_start(
                    from,
                    &mut block.bytes_mut()[run.length as usize..],
                    record.len(),
                );
            }
            RunStore::Disk { file, .. } => {
                self.spiller.buffer.extend_from_slice(record);
                if self.spiller.buffer.len() >= WRITE_BYTES {
                    self.shuffle.cancel.check()?;
                    self.spiller.flush(file)?;
                }
            }
        }
        run.length += record.len() as u64;
        run.records += 1;
        run.largest_record = run.largest_record.max(record.len());
        Ok(())
    }

    /// The numbers of the records that lie across a multiple of `bytes`, as far as the marks tell.
    /// A record's chance to be among them grows with its size.
    pub fn records_every(&self, bytes: u64) -> Vec<usize> {
        let run = &self.run;
        let offsets = run.marks.iter().map(|mark| &mark.offset);
        let ends = offsets.zip(&self.records_before_marks);
        let mut numbers = Vec::new();
        let mut previous_end = 0;
        for (end, records) in ends.chain([(&run.length, &run.records)]) {
            if end / bytes > previous_end / bytes {
                numbers.push(*records as usize - 1);
            }
            previous_end = *end;
        }
        numbers
    }

    /// The run so far.
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn finish(self) -> Result<Run> {
        debug_assert_eq!(self.run.length, self.final_length);
        if let RunStore::Disk { file, base } = &self.run.store {
            self.spiller.flush(file)?;
            debug_assert_eq!(self.spiller.length, base + self.run.length);
            let spilled = &self.shuffle.spilled;
            spilled.fetch_add(self.run.records, Ordering::Relaxed);
        }
        Ok(self.run)
    }
}

/// Copies at least the first `length` bytes. A fixed number of them takes no call and no branch.
#[inline(always)]
fn copy_start(from: &[u8], to: &mut [u8], length: usize) {
    if length <= SHORT_RECORD_BYTES
        && let Some(from) = from.first_chunk::<SHORT_RECORD_BYTES>()
        && let Some(to) = to.first_chunk_mut()
    {
        *to = *from;
    } else {
        to[..length].copy_from_slice(&from[..length]);
    }
}
