//! A total for each of any number of items, within the memory budget.

use std::collections::BTreeMap;
use std::mem;

use crate::base::error::Result;
use crate::hadoop::record::{Kind, Order, RecordType};
use crate::mapreduce::shuffle::{Collector, KeyRange, Shuffle};

/// What the table spends on an item beside its bytes.
const ENTRY_BYTES: usize = 112;

/// A shuffle that sorts items by their bytes. It shares the budget and the scratch folder of the
/// job's own shuffle.
pub fn item_shuffle(of_job: &Shuffle) -> Shuffle {
    Shuffle {
        record_type: RecordType::new(Kind::Text, Kind::Text),
        order: Order::default(),
        partitioner: None,
        room: of_job.room / 2,
        ..of_job.with_partitions(1)
    }
}

/// Sums in a table. A table that is full is handed to a shuffle, which brings each item's sums
/// together again.
pub struct ItemTotals<'a> {
    shuffle: &'a Shuffle,
    table: BTreeMap<Vec<u8>, i128>,
    /// About how much memory `table` takes.
    table_bytes: usize,
    /// The tables that were full, if there were any.
    spilled: Option<Collector<'a>>,
}

impl<'a> ItemTotals<'a> {
    /// `shuffle` comes from [`item_shuffle`].
    pub fn new(shuffle: &'a Shuffle) -> Self {
        Self {
            shuffle,
            table: BTreeMap::new(),
            table_bytes: 0,
            spilled: None,
        }
    }

    pub fn add(&mut self, item: &[u8], amount: i64) -> Result<()> {
        if let Some(total) = self.table.get_mut(item) {
            *total += i128::from(amount);
            return Ok(());
        }
        self.table.insert(item.to_vec(), i128::from(amount));
        self.table_bytes += item.len() + ENTRY_BYTES;
        if self.table_bytes > self.shuffle.room {
            let collector = self
                .spilled
                .get_or_insert_with(|| Collector::new(self.shuffle));
            spill(mem::take(&mut self.table), collector)?;
            self.table_bytes = 0;
        }
        Ok(())
    }

    /// Calls `each` with every item and its total, in the order of the items' bytes.
    pub fn for_each(self, mut each: impl FnMut(&[u8], i128) -> Result<()>) -> Result<()> {
        let Some(mut collector) = self.spilled else {
            for (item, total) in &self.table {
                each(item, *total)?;
            }
            return Ok(());
        };
        spill(self.table, &mut collector)?;
        let sorted = collector.into_sorted()?;
        let mut groups = sorted.groups(&KeyRange::whole(0))?;
        let mut item = Vec::new();
        while groups.next_group() {
            let (key, _) = groups.record();
            key.clone_into(&mut item);
            let mut total = 0;
            while groups.next_value() {
                let (_, sum) = groups.record();
                total += i128::from_le_bytes(sum.try_into().unwrap_or_default());
            }
            each(&item, total)?;
        }
        groups.finish()?;
        Ok(())
    }
}

fn spill(table: BTreeMap<Vec<u8>, i128>, collector: &mut Collector) -> Result<()> {
    for (item, total) in table {
        collector.push(&item, &total.to_le_bytes())?;
    }
    Ok(())
}
