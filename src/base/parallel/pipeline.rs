//! Works on blocks on several threads and returns the results in order, as the codecs need.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Receiver, sync_channel};

/// A queue of blocks that are being worked on, oldest first.
pub struct Pipeline<T> {
    threads: usize,
    /// It starts with the second block. Without it, the work is done on the caller's thread.
    pool: Option<rayon::ThreadPool>,
    /// Where the result of each block will arrive.
    pending: VecDeque<Receiver<io::Result<T>>>,
    /// Whether the first block has been pushed.
    started: bool,
}

impl<T: Send + 'static> Pipeline<T> {
    pub fn new(threads: usize) -> Self {
        Self {
            threads,
            pool: None,
            pending: VecDeque::new(),
            started: false,
        }
    }

    /// Whether a result should be taken before more work is added.
    pub fn is_full(&self) -> bool {
        let max_pending = if self.threads > 1 {
            self.threads + 1
        } else {
            0
        };
        self.pending.len() > max_pending
    }

    /// The first block is done at once, so a small file starts no thread.
    pub fn push(&mut self, work: impl FnOnce() -> io::Result<T> + Send + 'static) {
        if self.started && self.threads > 1 && self.pool.is_none() {
            self.pool = rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .build()
                .ok();
        }
        self.started = true;
        let (sender, receiver) = sync_channel(1);
        self.pending.push_back(receiver);
        let job = move || {
            // Sending fails only if the pipeline is gone, and then nobody wants the result.
            let _ = sender.send(work());
        };
        match &self.pool {
            Some(pool) => pool.spawn_fifo(job),
            None => job(),
        }
    }

    /// Takes results until there is room for more work, or takes them `all`.
    pub fn drain(
        &mut self,
        all: bool,
        mut take: impl FnMut(T) -> io::Result<()>,
    ) -> io::Result<()> {
        while all || self.is_full() {
            let Some(result) = self.pop() else { break };
            take(result?)?;
        }
        Ok(())
    }

    /// Waits for the oldest result.
    pub fn pop(&mut self) -> Option<io::Result<T>> {
        let receiver = self.pending.pop_front()?;
        match receiver.recv() {
            Ok(result) => Some(result),
            Err(lost) => Some(Err(io::Error::other(lost))),
        }
    }
}
