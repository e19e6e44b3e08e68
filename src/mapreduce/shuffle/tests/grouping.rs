//! Groups and key ranges, against a sorted list that is cut where the key changes.

use super::*;

/// Such as `a=0 a=2 | b=1`.
fn describe(groups: &[Vec<TestRecord>]) -> String {
    let mut texts = Vec::new();
    for group in groups {
        let mut records = Vec::new();
        for TestRecord { key, value } in group {
            records.push(format!("{}={}", key.escape_ascii(), value.escape_ascii()));
        }
        texts.push(records.join(" "));
    }
    texts.join(" | ")
}

#[test]
fn a_group_is_one_key_with_its_values_in_the_order_they_came() {
    let groups = shuffled(&shuffle(Order::default()), &words("to be or not to be"));
    assert_eq!(describe(&groups), "be=1 be=5 | not=3 | or=2 | to=0 to=4");
}

#[test]
fn a_secondary_sort_orders_the_records_within_a_group() {
    let records = words("london:9 berlin:7 london:2");
    let groups = shuffled(&shuffle(secondary_sort()), &records);
    assert_eq!(describe(&groups), "berlin:7=1 | london:2=2 london:9=0");
}

#[test]
fn under_the_identical_keys_rule_a_key_can_come_twice_and_is_warned_of() {
    let shuffle = shuffle(caseless_sort());
    shuffled(&shuffle, &words("b a a A"));
    assert_eq!(shuffle.reporter.warnings().len(), 0);
    let groups = shuffled(&shuffle, &words("b a a A a"));
    assert_eq!(describe(&groups), "a=1 a=2 | A=3 | a=4 | b=0");
    assert_eq!(shuffle.reporter.warnings().len(), 1);
}

#[test]
fn values_that_a_reducer_leaves_unread_are_still_counted() {
    let mut shuffle = shuffle(Order::default());
    shuffle.record_type = RecordType::new(Kind::Text, Kind::Text);
    let runs = collect(&shuffle, &words("b a b c b a"));
    let mut groups = runs.groups(&KeyRange::whole(0)).unwrap();
    assert!(groups.next_group());
    let tally = groups.finish().unwrap();
    assert_eq!(tally.groups, 3);
    assert_eq!(tally.records_in, 6);
}

fn compare_with_model(order: &Order, model: impl Fn(&[TestRecord]) -> Vec<Vec<TestRecord>>) {
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let count = dice.below(60);
        let records = dice.records(count);
        let groups = shuffled(&dice.shuffle(order.clone()), &records);
        assert_eq!(groups, model(&records), "seed {seed}");
    }
}

#[test]
fn plain_groups_match_the_model() {
    compare_with_model(&Order::default(), |records| {
        model_groups(records, whole_key, whole_key)
    });
}

#[test]
fn the_groups_of_a_secondary_sort_match_the_model() {
    compare_with_model(&secondary_sort(), |records| {
        model_groups(records, whole_key, first_six_bytes)
    });
}

#[test]
fn groups_of_identical_keys_match_the_model() {
    compare_with_model(&caseless_sort(), |records| {
        model_groups(records, <[u8]>::to_ascii_lowercase, whole_key)
    });
}

#[test]
fn key_ranges_never_cut_a_group_and_together_are_the_whole() {
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let records = dice.records(1500);
        let orders = [Order::default(), secondary_sort(), caseless_sort()];
        let mut shuffle = dice.shuffle(orders[seed as usize % orders.len()].clone());
        shuffle.partitions = 2;
        shuffle.room = 32 * KIB;
        shuffle.budget = Budget::new(dice.pick(&[0, 20 * KIB]));
        let runs = collect(&shuffle, &records);
        for partition in 0..shuffle.partitions {
            let key_ranges = runs.key_ranges(partition, 4).unwrap();
            assert!(key_ranges.len() > 1, "seed {seed} tests nothing");
            let mut joined = Vec::new();
            for key_range in &key_ranges {
                joined.extend(read_groups(&runs, key_range));
            }
            let whole = read_groups(&runs, &KeyRange::whole(partition));
            assert!(joined == whole, "seed {seed}");
        }
    }
}
