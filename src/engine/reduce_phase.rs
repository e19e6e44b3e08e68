//! Runs the reduces. A stateless reducer's partition is shared among the lanes by key range.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Runner;
use crate::error::Result;
use crate::event::{Event, Phase, Tally, TaskId};
use crate::parallel::{self, Leg};
use crate::shuffle::{Sorted, Stretch};
use crate::task::{Feed, Manner, Task};
use crate::units::KIB;
use crate::write::PartSink;

impl Runner<'_> {
    /// Reduces these partitions, each into its part.
    pub fn reduce(&self, sorted: &Sorted, partitions: &[usize]) -> Result<()> {
        let sizes = sorted.partition_bytes();
        let size = |partition: &usize| sizes.get(partition).copied().unwrap_or(0);
        let bytes = partitions.iter().map(size).sum();
        self.update(|all| {
            sizes.iter().for_each(|(partition, size)| all.tasks[self.splits.len() + partition].bytes_in = *size)
        });
        self.context.events.emit(Event::PhaseStarted { phase: Phase::Reduce, bytes });
        let done = AtomicU64::new(0);
        let advance = |bytes: u64| {
            let bytes = done.fetch_add(bytes, Ordering::Relaxed) + bytes;
            self.context.events.emit(Event::Progress { phase: Phase::Reduce, bytes });
        };

        let (manner, threads) = (self.manner(Phase::Reduce, self.job.spec.reducer.manner()), self.resources.threads);
        if manner != Manner::Stateless {
            let lanes = self.lanes(manner, partitions.len());
            return self.run_lanes(lanes, partitions.len(), |mut claims| {
                claims.try_for_each(|index| {
                    self.attempt(TaskId::reduce(partitions[index]), |task| {
                        let feed = Feed::new(sorted, Stretch::whole(task.id.number), threads.div_ceil(lanes));
                        let part = self.part(task.id, 1, lanes);
                        Ok(((), self.reduce_feed(task, feed.reporting(&advance), part.leg(0))?))
                    })
                })
            });
        }

        // Small work is not worth a thread, and a partition that is small beside the rest is not worth cutting.
        let lanes = if bytes < 64 * KIB as u64 && partitions.len() < 16 { 1 } else { threads };
        let sharers = |partition| if size(partition) * 8 * lanes as u64 > bytes { lanes } else { 1 };
        let stretches = parallel::map(lanes, partitions, |partition| sorted.stretches(*partition, sharers(partition)))?;
        let parts: Vec<_> = stretches
            .iter()
            .map(|all| self.part(TaskId::reduce(all[0].partition), all.len(), partitions.len()))
            .collect();
        let legs: Vec<_> =
            (0..parts.len()).flat_map(|part| (0..stretches[part].len()).map(move |leg| (part, leg))).collect();
        self.run_lanes(lanes.min(legs.len()), legs.len(), |mut claims| {
            claims.try_for_each(|index| {
                let ((part, leg), start) = (legs[index], self.clock());
                let stretch = stretches[part][leg].clone();
                let id = TaskId::reduce(stretch.partition);
                let feed = Feed::new(sorted, stretch, 1).reporting(&advance);
                let tally = self.guarded(self.task(id), |task| self.reduce_feed(task, feed, parts[part].leg(leg)));
                self.book(id, start, tally.clone().unwrap_or_default(), 1);
                tally.map(drop)
            })
        })
    }

    fn reduce_feed(&self, task: &mut Task, feed: Feed, leg: Leg) -> Result<Tally> {
        self.context.events.proceed()?;
        let mut sink = PartSink { writing: &self.job.writing, leg };
        let mut tally = self.job.spec.reducer.reduce(task, &feed, &mut sink)?;
        sink.leg.finish()?;
        let (read, heaviest) = feed.into_seen();
        self.update(|statistics| statistics.heaviest_keys.merge(heaviest));
        tally += read;
        Ok(tally)
    }
}
