//! The cores and the one memory budget of the process.
//!
//! Up to half of the budget is set aside as the lanes' working room: batches, fold tables, merge buffers. Finished
//! runs share the rest, and a run that finds no room goes to disk. Nobody ever waits for memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::units::MIB;

pub const LEAST_MEMORY: usize = MIB;
pub const MOST_THREADS: usize = 1024;

/// More working room than this makes no lane faster.
const MOST_ROOM: usize = 512 * MIB;

#[derive(Clone, Copy, Debug)]
pub struct Resources {
    pub threads: usize,
    pub memory: usize,
}

impl Resources {
    /// Takes every core and a quarter of the machine's or container's memory, unless told otherwise.
    pub fn new(threads: Option<usize>, memory: Option<usize>) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads: threads.unwrap_or_else(cores), memory: memory.unwrap_or_else(|| usable_memory() / 4) }
    }

    /// The working room of each of `lanes` lanes.
    pub fn room(&self, lanes: usize) -> usize {
        (self.memory / 2 / lanes.max(self.threads)).min(MOST_ROOM)
    }

    /// How much output a lane with this room may hold while it waits for its turn to write.
    pub fn leg_bytes(room: usize) -> usize {
        (room / 4).min(16 * MIB)
    }

    /// What is left for finished runs.
    pub fn run_budget(&self) -> Budget {
        let working = (self.memory / 2).min(2 * self.threads * MOST_ROOM);
        Budget(Arc::new(AtomicUsize::new(self.memory - working)))
    }
}

/// The machine's memory, or the limit that a container, Slurm or systemd has put on this process.
fn usable_memory() -> usize {
    let Ok(mut system) = System::new() else { return 1024 * MIB };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let mut usable = system.total_memory();
    let own = Pid::from_u32(std::process::id());
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    if let Some(limits) = system.process(own).and_then(Process::cgroup_limits) {
        usable = usable.min(limits.total_memory);
    }
    (usable as usize).max(64 * MIB)
}

/// Bytes that may still be reserved.
#[derive(Clone)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub fn reserve(&self, bytes: usize) -> Option<Reservation> {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(bytes)).ok()?;
        Some(Reservation { budget: self.clone(), bytes })
    }
}

/// Gives its bytes back when dropped.
pub struct Reservation {
    budget: Budget,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
