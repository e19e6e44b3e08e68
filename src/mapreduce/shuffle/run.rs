//! A run: records sorted by partition and key, in memory or in a spill file, with a sparse index.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::plan::Shuffle;
use crate::base::error::{At, Result};
use crate::base::memory::Reservation;
use crate::base::sys::Block;
use crate::base::units::KIB;

const WRITE_BYTES: usize = 256 * KIB;

/// A file with no name, so it vanishes even after a kill.
struct SpillFile {
    handle: File,
    folder: PathBuf,
}

/// A worker's spill file. All its runs share it, so the number of spills is not bound by that of open files.
#[derive(Default)]
pub struct Spiller {
    file: Option<Arc<SpillFile>>,
    length: u64,
    buffer: Vec<u8>,
}

impl Spiller {
    fn flush(&mut self, file: &SpillFile) -> Result<()> {
        file.handle
            .write_all_at(&self.buffer, self.length)
            .at("write a spill in", &file.folder)?;
        self.length += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}

enum Store {
    Memory {
        block: Block,
        _reserved: Reservation,
    },
    Disk {
        file: Arc<SpillFile>,
        base: u64,
    },
}

pub struct Run {
    store: Store,
    /// Each partition that has records, and its first byte.
    partitions: Vec<(usize, u64)>,
    /// The first record after every `stride` bytes.
    marks: Vec<u64>,
    pub(super) stride: u64,
    pub(super) length: u64,
    pub(super) records: u64,
    pub(super) largest_record: usize,
}

impl Run {
    /// Each partition that has records, with its bytes.
    pub(super) fn partitions(&self) -> impl Iterator<Item = (usize, Range<u64>)> {
        (0..self.partitions.len()).map(|index| (self.partitions[index].0, self.span_at(index)))
    }

    fn span_at(&self, index: usize) -> Range<u64> {
        self.partitions[index].1
            ..self
                .partitions
                .get(index + 1)
                .map_or(self.length, |next| next.1)
    }

    pub(super) fn span(&self, partition: usize) -> Range<u64> {
        self.partitions
            .binary_search_by_key(&partition, |entry| entry.0)
            .map_or(0..0, |index| self.span_at(index))
    }

    pub(super) fn marks_in(&self, span: &Range<u64>) -> &[u64] {
        let [start, end] =
            [span.start, span.end].map(|bound| self.marks.partition_point(|mark| *mark < bound));
        &self.marks[start..end]
    }

    pub(super) fn in_memory(&self) -> Option<&[u8]> {
        match &self.store {
            Store::Memory { block, .. } => Some(block.bytes()),
            Store::Disk { .. } => None,
        }
    }

    pub(super) fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        match &self.store {
            Store::Memory { block, .. } => {
                out.copy_from_slice(&block.bytes()[offset as usize..][..out.len()])
            }
            Store::Disk { file, base } => file
                .handle
                .read_exact_at(out, base + offset)
                .at("read a spill in", &file.folder)?,
        }
        Ok(())
    }
}

pub struct RunWriter<'a> {
    shuffle: &'a Shuffle,
    spiller: &'a mut Spiller,
    run: Run,
    next_mark: u64,
}

impl<'a> RunWriter<'a> {
    /// The run will hold exactly `length` bytes. It stays in memory if the budget allows.
    pub fn new(shuffle: &'a Shuffle, length: u64, spiller: &'a mut Spiller) -> Result<Self> {
        let reserved = shuffle.budget.reserve(Block::footprint(length as usize));
        let in_memory = reserved.and_then(|_reserved| {
            Some(Store::Memory {
                block: Block::new(length as usize).ok()?,
                _reserved,
            })
        });
        let store = match (in_memory, &spiller.file) {
            (Some(store), _) => store,
            (None, Some(file)) => Store::Disk {
                file: Arc::clone(file),
                base: spiller.length,
            },
            (None, None) => {
                let folder = shuffle.scratch.clone();
                let handle = tempfile::tempfile_in(&folder).at("make a spill file in", &folder)?;
                Store::Disk {
                    file: Arc::clone(spiller.file.insert(Arc::new(SpillFile { handle, folder }))),
                    base: 0,
                }
            }
        };
        spiller.buffer.clear();
        let stride = (length / 4096).clamp(2 * KIB as u64, 64 * KIB as u64);
        let marks = Vec::with_capacity((length / stride) as usize + 1);
        let run = Run {
            store,
            partitions: Vec::new(),
            marks,
            stride,
            length: 0,
            records: 0,
            largest_record: 0,
        };
        Ok(Self {
            shuffle,
            spiller,
            run,
            next_mark: 0,
        })
    }

    pub fn start_partition(&mut self, partition: usize) {
        self.run.partitions.push((partition, self.run.length));
    }

    /// Takes a record with its header.
    #[inline(always)]
    pub fn push(&mut self, record: &[u8]) -> Result<()> {
        let run = &mut self.run;
        if run.length >= self.next_mark {
            run.marks.push(run.length);
            self.next_mark = run.length + run.stride;
        }
        match &mut run.store {
            Store::Memory { block, .. } => {
                block.bytes_mut()[run.length as usize..][..record.len()].copy_from_slice(record)
            }
            Store::Disk { file, .. } => {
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

    pub fn finish(self) -> Result<Run> {
        if let Store::Disk { file, .. } = &self.run.store {
            self.spiller.flush(file)?;
            self.shuffle
                .spilled
                .fetch_add(self.run.records, Ordering::Relaxed);
        }
        Ok(self.run)
    }
}
