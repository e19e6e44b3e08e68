//! The fast paths against plain models, on seeded random input.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Random, Sandbox};

pub fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..ProptestConfig::default()
    }
}

/// Keys of many lengths that share prefixes, repeat, and differ only in a NUL or at a great depth.
pub fn awkward_key(random: &mut Random) -> Vec<u8> {
    let stem = match random.below(400) {
        0 => 11_000,
        _ => random.pick(&[0, 0, 0, 3, 4, 5, 9, 10, 14, 15, 21, 40, 260]),
    };
    let tail: Vec<_> = (0..=random.below(5))
        .map(|_| random.pick(b"ab\0~k"))
        .collect();
    [vec![b'k'; stem], tail].concat()
}

fn counted(text: &[u8]) -> Vec<u8> {
    let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
    text.split(|byte| b" \t\n\r\x0c".contains(byte))
        .filter(|word| !word.is_empty())
        .for_each(|word| *counts.entry(word).or_default() += 1);
    counts
        .into_iter()
        .flat_map(|(word, count)| [word, format!("\t{count}\n").as_bytes()].concat())
        .collect()
}

pub fn resources() -> impl Strategy<Value = String> {
    (1..6, prop::sample::select(vec!["1M", "3M", "1G"]))
        .prop_map(|(threads, memory)| format!("--threads {threads} --memory {memory}"))
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn threads_memory_and_split_size_never_change_a_word_count(seed: u64, resources in resources(), block in 5_000..900_000) {
        let (sandbox, random) = (Sandbox::new(), &mut Random(seed));
        let word = |random: &mut Random| [awkward_key(random), vec![random.pick(b"  \t\n\r\x0c")]].concat();
        let text: Vec<u8> = (0..30_000).flat_map(|_| word(random)).collect();
        sandbox.write("in", &text);
        sandbox.sh(&format!("mr run {resources} --block-size {block} wordcount in out")).ok();
        prop_assert!(sandbox.files("out")["part-r-00000"] == counted(&text));
    }

    #[test]
    fn threads_and_memory_never_change_a_sort(seed: u64, resources in resources(), reducers in 1..4) {
        let (sandbox, random) = (Sandbox::new(), &mut Random(seed));
        let distinct = random.pick(&[50, 1 << 30]);
        let mut rows: Vec<_> = (0..40_000).map(|row| format!("{:010}{row:090}", random.below(distinct))).collect();
        sandbox.write("in", rows.concat());
        sandbox.sh(&format!("mr run {resources} --reducers {reducers} --block-size 400000 terasort in out")).ok();
        rows.sort_by(|a, b| a[..10].cmp(&b[..10]));
        let parts = sandbox.files("out").into_iter().filter(|(name, _)| name.starts_with("part"));
        prop_assert!(parts.flat_map(|(_, bytes)| bytes).eq(rows.concat().bytes()));
    }

    #[test]
    fn threads_never_change_a_compressed_byte(threads in 2..5, codec in prop::sample::select(vec!["Gzip", "Default", "Snappy"])) {
        let sandbox = Sandbox::with(&[("in", &"a b c d e f g h\n".repeat(40_000))]);
        let job = format!("wordcount -D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec}Codec --reducers 0 in");
        sandbox.sh(&format!("mr run --threads 1 {job} one && mr run --threads {threads} --memory 2M {job} many")).ok();
        prop_assert!(sandbox.files("one") == sandbox.files("many"));
        prop_assert!(sandbox.sh("mr cat many").stdout == "a\t1\nb\t1\nc\t1\nd\t1\ne\t1\nf\t1\ng\t1\nh\t1\n".repeat(40_000));
    }
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn every_line_belongs_to_exactly_one_split(lines in prop::collection::vec((0..9usize, "\n|\r\n|\r"), 0..12), block in 1..20usize) {
        // Each line is one word that tells its offset.
        let (mut text, mut owners) = (String::new(), Vec::new());
        for (padding, terminator) in &lines {
            let word = format!("{}{}", text.len(), "x".repeat(*padding));
            owners.push((text.len().saturating_sub(1), word.clone()));
            text += &(word + terminator);
        }
        let sandbox = Sandbox::with(&[("in", &text)]);
        sandbox.sh(&format!("mr run --reducers 0 --block-size {block} wordcount in out")).ok();

        // A line belongs to the split that holds the byte before it.
        let full = (0..).find(|full| (text.len() - full * block) as f64 / block as f64 <= 1.1).unwrap();
        let mut splits: Vec<_> = (0..=full).map(|n| n * block..if n < full { (n + 1) * block } else { text.len() }).collect();
        splits.sort_by_key(|split| std::cmp::Reverse(split.len()));
        for (map, split) in splits.iter().enumerate() {
            let owned = owners.iter().filter(|(before, _)| split.contains(before));
            prop_assert_eq!(sandbox.read(&format!("out/part-m-{map:05}")), owned.map(|(_, word)| format!("{word}\t1\n")).collect::<String>());
        }
    }

    #[test]
    fn a_delimiter_gives_the_records_of_one_pass(text in "[ab;]{0,40}", delimiter in ";|;;|a;|a;a|aab", block in 1..12) {
        let sandbox = Sandbox::with(&[("in", &text)]);
        sandbox.sh(&format!("mr run --block-size {block} wordcount -D 'textinputformat.record.delimiter={delimiter}' in out")).ok();
        prop_assert_eq!(&sandbox.files("out")["part-r-00000"], &counted(text.replace(&delimiter, " ").as_bytes()));
    }
}
