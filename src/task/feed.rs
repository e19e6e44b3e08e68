//! A reducer's input: one partition, or a stretch of it.

use parking_lot::Mutex;

use crate::error::Result;
use crate::event::Tally;
use crate::parallel::{self, Leg, Relay};
use crate::record::Kinds;
use crate::shuffle::{Groups, Heaviest, Sorted, Stretch};

pub struct Feed<'a> {
    sorted: &'a Sorted<'a>,
    stretch: Stretch,
    /// How many lanes may merge for this one reducer.
    lanes: usize,
    seen: Mutex<(Tally, Heaviest)>,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Feed<'a> {
    pub fn new(sorted: &'a Sorted<'a>, stretch: Stretch, lanes: usize) -> Self {
        Self { sorted, stretch, lanes, seen: Mutex::default(), progress: &|_| {} }
    }

    /// Tells `progress` the bytes of each stretch that has been read.
    pub fn reporting(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    pub fn kinds(&self) -> Kinds {
        self.sorted.shuffle.kinds
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.bytes(self.stretch.partition) == 0
    }

    /// Gives `reduce` the groups, in order, on this thread.
    pub fn read(&self, reduce: impl FnOnce(&mut Groups) -> Result<()>) -> Result<()> {
        self.read_stretch(&self.stretch, reduce)
    }

    fn read_stretch(&self, stretch: &Stretch, reduce: impl FnOnce(&mut Groups) -> Result<()>) -> Result<()> {
        let mut groups = self.sorted.groups(stretch)?;
        reduce(&mut groups)?;
        (self.progress)(groups.bytes);
        let (tally, heaviest) = groups.finish()?;
        let mut seen = self.seen.lock();
        seen.0 += tally;
        seen.1.merge(heaviest);
        Ok(())
    }

    /// Turns a whole partition into bytes on several lanes, and hands them to `write` in order.
    pub fn render(
        &self,
        render: impl Fn(&mut Groups, &mut Leg) -> Result<()> + Sync,
        mut write: impl FnMut(&[u8]) -> Result<()> + Send,
    ) -> Result<()> {
        let stretches = self.sorted.stretches(self.stretch.partition, self.lanes)?;
        let lanes = self.lanes.min(stretches.len());
        let relay = Relay::new(stretches.len(), lanes, self.sorted.shuffle.leg_bytes(), |bytes| {
            bytes.map_or(Ok(()), &mut write)
        });
        parallel::run_lanes(lanes, stretches.len(), |mut claims| {
            claims.try_for_each(|index| {
                let mut leg = relay.leg(index);
                self.read_stretch(&stretches[index], |groups| render(groups, &mut leg))?;
                leg.finish()
            })
        })
    }

    /// The groups and records that were read, and the heaviest keys among them.
    pub fn into_seen(self) -> (Tally, Heaviest) {
        self.seen.into_inner()
    }
}
