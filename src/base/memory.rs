//! The cores and the one memory budget of the process.
//!
//! Up to half of the budget is the workers' *working room*: batches, fold tables and merge buffers.
//! Finished runs share the rest, and a run that finds no room there goes to disk.
//!
//! All the jobs of a process share both halves. A job that runs alone never waits for memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::cancel::Cancel;
use super::error::Result;
use super::units::MIB;

pub const MIN_MEMORY: usize = MIB;
pub const MAX_THREADS: usize = 1024;

/// More working room than this makes no worker faster.
const MAX_ROOM: usize = 512 * MIB;

/// What the jobs of one process may use. Clones share the budgets.
#[derive(Clone)]
pub struct Resources {
    pub threads: usize,
    pub memory: usize,
    working_budget: Budget,
    pub run_budget: Budget,
}

impl Resources {
    /// Takes every core and a quarter of the usable memory, unless told otherwise.
    pub fn new(threads: Option<usize>, memory: Option<usize>) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or_else(cores);
        let memory = memory.unwrap_or_else(|| usable_memory() / 4);
        // A phase has fewer than twice as many workers as there are threads.
        let working = (memory / 2).min(2 * threads * MAX_ROOM);
        Self {
            threads,
            memory,
            working_budget: Budget::new(working),
            run_budget: Budget::new(memory - working),
        }
    }

    /// The working room of each worker, in a phase that has so many.
    pub fn room(&self, workers: usize) -> usize {
        let share = self.memory / 2 / workers.max(self.threads);
        share.min(MAX_ROOM)
    }

    /// Reserves the working room of one worker. It waits only while other jobs hold all the room.
    pub fn wait_for_room(&self, workers: usize, cancel: &Cancel) -> Result<Reservation> {
        loop {
            if let Some(room) = self.working_budget.reserve(self.room(workers)) {
                return Ok(room);
            }
            cancel.check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// How much output a worker with this room may hold while it waits for its turn to write.
    pub fn segment_bytes(room: usize) -> usize {
        (room / 4).min(16 * MIB)
    }
}

/// The machine's memory, or the limit that a container, Slurm or systemd has put on this process.
fn usable_memory() -> usize {
    let Ok(mut system) = System::new() else {
        return 1024 * MIB;
    };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let mut usable = system.total_memory();
    let own = Pid::from_u32(std::process::id());
    let _ = system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    if let Some(limits) = system.process(own).and_then(Process::cgroup_limits) {
        usable = usable.min(limits.total_memory);
    }
    (usable as usize).max(64 * MIB)
}

/// A number of bytes that may still be reserved. Clones share it.
#[derive(Clone)]
pub struct Budget {
    free: Arc<AtomicUsize>,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self {
            free: Arc::new(AtomicUsize::new(bytes)),
        }
    }

    /// `None` if so many bytes are not free.
    pub fn reserve(&self, bytes: usize) -> Option<Reservation> {
        let take = |free: usize| free.checked_sub(bytes);
        self.free
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            .ok()?;
        Some(Reservation {
            budget: self.clone(),
            bytes,
        })
    }
}

/// Bytes of a [`Budget`], which go back to it when this is dropped.
pub struct Reservation {
    budget: Budget,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.free.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
