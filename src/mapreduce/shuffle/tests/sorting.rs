//! The sorter and the merge, against a stable sort.

use super::*;

/// The records in the sorter's order, for each partition that has any.
fn sort_batch(
    sorter: &mut Sorter,
    records: &[TestRecord],
    partitions: usize,
) -> BTreeMap<usize, Vec<TestRecord>> {
    let mut batch = Batch::new(BYTES, Batch::SMALL);
    for record in records {
        batch.push(&record.key, &record.value);
    }
    let by_length = |record: Layout| Ok(record.key().len() % partitions);
    let partition_of = if partitions > 1 {
        Some(by_length)
    } else {
        None
    };
    let mut sorted = BTreeMap::<usize, Vec<TestRecord>>::new();
    for found in sorter.sort(&batch, partition_of).unwrap() {
        for entry in &sorter.entries()[found.entries] {
            let record = Layout::at(batch.data(), start_of(*entry)).unwrap();
            sorted.entry(found.partition).or_default().push(TestRecord {
                key: batch.data()[record.key()].to_vec(),
                value: batch.data()[record.value()].to_vec(),
            });
        }
    }
    sorted
}

fn model_sort(records: &[TestRecord], partitions: usize) -> BTreeMap<usize, Vec<TestRecord>> {
    let mut sorted = records.to_vec();
    sorted.sort_by(|a, b| a.key.cmp(&b.key));
    let mut model = BTreeMap::<usize, Vec<TestRecord>>::new();
    for record in sorted {
        let partition = record.key.len() % partitions;
        model.entry(partition).or_default().push(record);
    }
    model
}

fn merge_all(runs: &SortedRuns) -> BTreeMap<usize, Vec<TestRecord>> {
    let mut merged = BTreeMap::new();
    for partition in runs.partition_bytes().into_keys() {
        let groups = read_groups(runs, &KeyRange::whole(partition));
        merged.insert(partition, groups.concat());
    }
    merged
}

#[test]
fn the_sorter_is_a_stable_sort_by_partition_and_key() {
    let mut sorter = Sorter::default();
    for seed in 0..2000 {
        let mut dice = Dice::new(seed);
        let count = dice.below(80);
        let records = dice.records(count);
        let partitions = dice.pick(&[1, 3]);
        let sorted = sort_batch(&mut sorter, &records, partitions);
        assert_eq!(sorted, model_sort(&records, partitions), "seed {seed}");
    }
}

#[test]
fn batches_that_are_sorted_by_counting_are_sorted_stably_too() {
    let mut sorter = Sorter::default();
    for (seed, count) in [130, 500, 3000, 20_000, 70_000].into_iter().enumerate() {
        let records = Dice::new(seed as u64).records(count);
        for partitions in [1, 3] {
            let sorted = sort_batch(&mut sorter, &records, partitions);
            assert!(
                sorted == model_sort(&records, partitions),
                "{count} records"
            );
        }
    }
}

#[test]
fn the_merge_is_a_stable_sort_whatever_the_memory() {
    let mut merged_in_several_passes = 0;
    for seed in 0..1000 {
        let mut dice = Dice::new(seed);
        let count = dice.below(80);
        let records = dice.records(count);
        let mut shuffle = dice.shuffle(Order::default());
        shuffle.partitions = dice.pick(&[1, 3]);
        let merged = merge_all(&collect(&shuffle, &records));
        let model = model_sort(&records, shuffle.partitions);
        assert_eq!(merged, model, "seed {seed}");
        if shuffle.spilled_records() > 2 * count as u64 {
            merged_in_several_passes += 1;
        }
    }
    assert!(merged_in_several_passes > 100);
}

#[test]
fn more_runs_than_one_tree_holds_are_merged_in_two_passes() {
    let records = Dice::new(1).records(2 * MAX_CURSORS + 1);
    let mut shuffle = shuffle(Order::default());
    // Every record fills a batch, and so becomes a run.
    shuffle.room = 2;
    let merged = merge_all(&collect(&shuffle, &records));
    assert_eq!(merged, model_sort(&records, 1));
}

#[test]
fn keys_may_be_longer_than_a_buffer_and_differ_later_than_a_code_can_say() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let mut records = dice.records(20);
        let shared = dice.pick(&[2_535, 10_215]);
        for record in &mut records {
            record.key = [&vec![b'a'; shared], &record.key[..]].concat();
        }
        let groups = shuffled(&dice.shuffle(Order::default()), &records);
        let model = model_groups(&records, whole_key, whole_key);
        assert!(groups == model, "seed {seed}");
    }
}
