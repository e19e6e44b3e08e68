//! Runs the maps: into sorted runs, or straight into parts when the job has no reducers.

use parking_lot::Mutex;

use super::Runner;
use super::units::{Cutting, Piece, PieceSource, Unit, cost, whole_task};
use crate::error::{Cause, Error, Result, quote};
use crate::event::{Event, Phase, Tally, TaskId, names};
use crate::memory::Resources;
use crate::parallel;
use crate::read::Chunk;
use crate::record::{Batch, Sink};
use crate::shuffle::{Collector, Run, Shuffle, Stretch};
use crate::task::{Feed, Identity, Manner, Reducer, Source, Task};
use crate::units::{KIB, MIB};
use crate::write::PartSink;

/// A folding lane keeps its table from unit to unit, so its units can be small, which evens out the finish.
const FOLDING_UNIT: u64 = 2 * MIB as u64;

impl Runner<'_> {
    /// Announces the phase, and returns a unit size of at most `most` that gives each lane several.
    fn begin_maps(&self, tasks: &[usize], most: usize) -> u64 {
        let parts = || tasks.iter().flat_map(|task| &self.splits[*task].parts);
        let bytes =
            parts().map(|part| if part.is_rows() { cost(part) } else { part.length }).fold(0, u64::saturating_add);
        self.context.events.emit(Event::PhaseStarted { phase: Phase::Map, bytes });
        let share = parts().map(cost).fold(0, u64::saturating_add) / (4 * self.resources.threads as u64);
        share.max(256 * KIB as u64).min(most.max(16 * KIB) as u64)
    }

    /// Maps pieces as a stateless mapper may, booking each on its own task.
    fn map_pieces<'p>(
        &self,
        first_task: usize,
        pieces: impl Iterator<Item = &'p Piece>,
        chunk: &mut Option<Chunk>,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let mut source = PieceSource { runner: self, pieces, chunk, withheld: None };
        self.guarded(self.task(TaskId::map(first_task)), |task| self.job.spec.mapper.map(task, &mut source, sink))
            .map(drop)
    }

    fn map_whole(&self, task: &mut Task, chunk: &mut Option<Chunk>, sink: &mut dyn Sink) -> Result<Tally> {
        let unit = whole_task(task.id.number, &self.splits[task.id.number]);
        let mut source = PieceSource { runner: self, pieces: unit.iter(), chunk, withheld: Some(Tally::default()) };
        let mut tally = self.job.spec.mapper.map(task, &mut source, sink)?;
        tally += source.withheld.unwrap_or_default();
        Ok(tally)
    }

    /// Runs one map outside the job's course. `out` gets the mapper's records, or what the combiner made of them.
    pub fn map_alone(
        &self,
        task: &mut Task,
        shuffle: Option<&Shuffle>,
        input: &mut dyn Source,
        out: &mut dyn Sink,
    ) -> Result<Tally> {
        let spec = &self.job.spec;
        let Some((shuffle, combiner)) = shuffle.zip(spec.combiner.as_ref()) else {
            return spec.mapper.map(task, input, out);
        };
        let mut collector = shuffle.collector();
        let tally = spec.mapper.map(task, input, &mut collector)?;
        let combined = shuffle.seal(combine(&**combiner, task, shuffle, collector.take_runs()?, &mut collector)?, 1)?;
        for partition in combined.partition_bytes().into_keys() {
            Identity.reduce(task, &Feed::new(&combined, Stretch::whole(partition), 1), out)?;
        }
        Ok(tally)
    }

    /// Runs these maps, each writing its own part.
    pub fn map_to_parts(&self, tasks: &[usize]) -> Result<()> {
        let manner = self.manner(Phase::Map, self.job.spec.mapper.manner());
        let bytes = self.begin_maps(tasks, Resources::leg_bytes(self.resources.room(1)).min(4 * MIB) / 2);
        let writing = &self.job.writing;
        if matches!(manner, Manner::Whole | Manner::Child) {
            let lanes = self.lanes(manner, tasks.len());
            return self.run_lanes(lanes, tasks.len(), |mut claims| {
                let chunk = &mut None;
                claims.try_for_each(|index| {
                    self.attempt(TaskId::map(tasks[index]), |task| {
                        let part = self.part(task.id, 1, lanes);
                        let mut sink = PartSink { writing, leg: part.leg(0) };
                        let tally = self.map_whole(task, chunk, &mut sink)?;
                        Ok((sink.leg.finish()?, tally))
                    })
                })
            });
        }
        let units =
            Cutting { bytes, across_tasks: false, share_streams: false }.units(tasks, self.splits, &self.job.reading);
        let by_task: Vec<&[Unit]> = units.chunk_by(|a, b| a[0].task == b[0].task).collect();
        let parts: Vec<_> =
            by_task.iter().map(|units| self.part(TaskId::map(units[0][0].task), units.len(), tasks.len())).collect();
        let legs: Vec<_> =
            by_task.iter().zip(&parts).flat_map(|(units, part)| (0..units.len()).map(move |leg| (part, leg))).collect();
        self.run_lanes(self.lanes(manner, units.len()), units.len(), |mut claims| {
            let chunk = &mut None;
            claims.try_for_each(|index| {
                let ((part, leg), unit) = (legs[index], &units[index]);
                let mut sink = PartSink { writing, leg: part.leg(leg) };
                self.map_pieces(unit[0].task, unit.iter(), chunk, &mut sink)?;
                sink.leg.finish()
            })
        })
    }

    /// Runs these maps with their combiner. The runs come in the order in which equal keys are to leave.
    pub fn map_to_runs(&self, shuffle: &Shuffle, tasks: &[usize]) -> Result<Vec<Run>> {
        let manner = match (self.manner(Phase::Map, self.job.spec.mapper.manner()), &self.job.spec.combiner) {
            (Manner::Stateless | Manner::Folding, Some(_)) => Manner::Whole,
            (manner, _) => manner,
        };
        // A unit's records should about fill one batch, and so make one run.
        let bytes = self.begin_maps(tasks, shuffle.batch_bytes() / 4 * 3);
        let cut = |bytes, share_streams| {
            Cutting { bytes, across_tasks: true, share_streams }.units(tasks, self.splits, &self.job.reading)
        };
        let found = Mutex::new(Vec::new());
        match manner {
            Manner::Folding => {
                let units = cut(bytes.min(FOLDING_UNIT), true);
                let shared = || units.iter().flatten().filter(|piece| piece.shared.is_some());
                let lanes = self.lanes(manner, if shared().next().is_some() { usize::MAX } else { units.len() });
                self.run_lanes(lanes, units.len(), |claims| {
                    // A lane with nothing left to claim joins the streams that others are still reading.
                    let (pieces, mut collector) =
                        (claims.flat_map(|index| &units[index]).chain(shared()), shuffle.collector());
                    self.map_pieces(tasks.first().copied().unwrap_or(0), pieces, &mut None, &mut collector)?;
                    let runs = collector.take_runs()?;
                    found.lock().push((0, runs));
                    Ok(())
                })?;
            }
            Manner::Stateless => {
                let units = cut(bytes, false);
                self.run_lanes(self.lanes(manner, units.len()), units.len(), |mut claims| {
                    let (chunk, mut collector) = (&mut None, shuffle.collector());
                    claims.try_for_each(|index| {
                        self.map_pieces(units[index][0].task, units[index].iter(), chunk, &mut collector)?;
                        let runs = parallel::guarded(|| collector.take_runs())?;
                        found.lock().push((index, runs));
                        Ok(())
                    })
                })?;
            }
            Manner::Whole | Manner::Child => {
                self.run_lanes(self.lanes(manner, tasks.len()), tasks.len(), |mut claims| {
                    let (chunk, mut collector, mut combined) = (&mut None, shuffle.collector(), shuffle.collector());
                    claims.try_for_each(|index| {
                        let runs = self.attempt(TaskId::map(tasks[index]), |task| {
                            // A failed attempt may have left records behind.
                            drop((collector.take_runs(), combined.take_runs()));
                            let tally = self.map_whole(task, chunk, &mut collector)?;
                            let mut runs = collector.take_runs()?;
                            if let Some(combiner) = &self.job.spec.combiner {
                                collector.release_spill_file();
                                runs = combine(&**combiner, task, shuffle, runs, &mut combined)?;
                            }
                            Ok((runs, tally))
                        })?;
                        found.lock().push((index, runs));
                        Ok(())
                    })
                })?
            }
        }
        let mut found = found.into_inner();
        found.sort_by_key(|(index, _)| *index);
        Ok(found.into_iter().flat_map(|(_, runs)| runs).collect())
    }
}

/// Runs the combiner once on each partition of one map's output, however many runs that took.
pub fn combine(
    combiner: &dyn Reducer,
    task: &mut Task,
    shuffle: &Shuffle,
    runs: Vec<Run>,
    collector: &mut Collector,
) -> Result<Vec<Run>> {
    let sorted = shuffle.seal(runs, 1)?;
    let mut sink =
        CheckedSink { shuffle, gathered: collector.batch(shuffle.kinds), collector, partition: 0, last: None };
    for partition in sorted.partition_bytes().into_keys() {
        (sink.partition, sink.last) = (partition, None);
        let feed = Feed::new(&sorted, Stretch::whole(partition), 1);
        let output = combiner.reduce(task, &feed, &mut sink)?;
        task.counters.add_framework(names::COMBINE_INPUT, feed.into_seen().0.records_in);
        task.counters.add_framework(names::COMBINE_OUTPUT, output.records_out);
    }
    sink.collector.accept_last(sink.gathered)?;
    collector.take_runs()
}

/// Stops a combiner whose output Hadoop would take as it comes, and so break the reduce groups.
struct CheckedSink<'a, 's> {
    shuffle: &'a Shuffle,
    collector: &'a mut Collector<'s>,
    gathered: Batch,
    partition: usize,
    /// The last key and its sort key.
    last: Option<(Vec<u8>, Vec<u8>)>,
}

impl Sink for CheckedSink<'_, '_> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        let (shuffle, kind, mut sort_key) = (self.shuffle, batch.kinds.0, Vec::new());
        let wrong = |key: &[u8], problem: String| {
            Error::new(Cause::TaskFailed, format!("the combiner emits the key {} {problem}", quote(kind.text(key))))
                .detail("Hadoop would take this without a word, and its reduce groups would break")
                .advise("a combiner must keep the keys it is given, in their order")
        };
        if !batch.is_empty() {
            self.gathered.kinds = batch.kinds;
        }
        for (key, value) in batch.iter() {
            if shuffle.partitions > 1 && shuffle.partition_of(key)? != self.partition {
                return Err(wrong(key, format!("for reducer {}, where it does not belong", self.partition)));
            }
            shuffle.order.sort_key(kind, key, &mut sort_key);
            let (last_key, last_sort_key) = self.last.get_or_insert_default();
            if sort_key < *last_sort_key {
                return Err(wrong(key, format!("after {}, out of order", quote(kind.text(last_key)))));
            }
            std::mem::swap(last_sort_key, &mut sort_key);
            key.clone_into(last_key);
            self.gathered.push(key, value);
            if self.gathered.is_full() {
                self.collector.accept(&mut self.gathered)?;
            }
        }
        batch.clear();
        Ok(())
    }
}
