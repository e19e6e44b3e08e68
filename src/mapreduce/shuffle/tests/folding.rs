//! The fold tables, against a `BTreeMap` of counts.

use super::*;

/// Adds numbers, as a word count does.
struct Addition;

impl Fold for Addition {
    type Value = u64;

    fn fold(&self, a: u64, b: u64) -> u64 {
        a + b
    }

    fn decode(payload: &[u8]) -> u64 {
        u64::from_le_bytes(payload.try_into().unwrap())
    }

    fn encode<T>(value: u64, take: impl FnOnce(&[u8]) -> T) -> T {
        take(&value.to_le_bytes())
    }
}

/// Counts the keys in the tables and in the model, and returns how many records left the tables.
fn count_both_ways(records: &[TestRecord], room: usize, seed: u64) -> usize {
    let mut counts = BTreeMap::<Vec<u8>, u64>::new();
    let mut flushed = 0;
    let mut sink = |batch: &Batch| -> Result<()> {
        for (key, value) in batch.iter() {
            *counts.entry(key.to_vec()).or_default() += Addition::decode(value);
            flushed += 1;
        }
        Ok(())
    };
    let mut model = BTreeMap::new();
    let mut tables = Tables::new(BYTES, room);
    for record in records {
        *model.entry(record.key.clone()).or_default() += 1;
        if tables.queue(&record.key, 1) {
            tables.drain(&Addition, false, &mut sink).unwrap();
        }
    }
    tables.drain(&Addition, true, &mut sink).unwrap();
    assert!(counts == model, "seed {seed}");
    assert_eq!(tables.flushed, flushed as u64);
    flushed
}

#[test]
fn only_distinct_keys_leave_the_tables() {
    let records = words("to be incomprehensibility or not to be incomprehensibility");
    assert_eq!(count_both_ways(&records, MIB, 0), 5);
}

#[test]
fn awkward_keys_are_told_apart() {
    for seed in 0..500 {
        let mut dice = Dice::new(seed);
        let count = dice.pick(&[0, 10, 40, 100, 600]);
        let room = dice.pick(&[0, 4 * KIB, MIB]);
        count_both_ways(&dice.records(count), room, seed);
    }
}

#[test]
fn tables_grow_while_there_is_room_and_are_emptied_when_there_is_none() {
    const DISTINCT: usize = 5000;
    for key_length in [15, 16] {
        let mut records = Vec::new();
        for number in 0..2 * DISTINCT {
            records.push(TestRecord {
                key: format!("{:key_length$}", number % DISTINCT).into(),
                value: Vec::new(),
            });
        }
        assert_eq!(count_both_ways(&records, 16 * MIB, 0), DISTINCT);
        assert!(count_both_ways(&records, 4 * KIB, 0) > DISTINCT);
    }
}
