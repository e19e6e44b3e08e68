//! A user's own structs and enums as keys and values, against Rust's own order of them.

use mr::{Arguments, Datum, Emit, Input, JobTest, Mapper, Output, Program, Text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Datum)]
enum Mark<'a> {
    Blank,
    Word(&'a str),
    Pair { first: &'a [u8], second: i16 },
    Number(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Datum)]
struct Key<'a> {
    mark: Mark<'a>,
    name: &'a str,
    rank: Rank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Datum)]
struct Rank(bool, i32);

fn key_of(choice: u8, text: &str, number: i16) -> Key<'_> {
    let (first, name) = text.split_at(text.len() / 2);
    let mark = match choice {
        0 => Mark::Blank,
        1 => Mark::Word(first),
        2 => Mark::Pair {
            first: first.as_bytes(),
            second: number,
        },
        _ => Mark::Number(number as u8),
    };
    let rank = Rank(number > 0, number.into());
    Key { mark, name, rank }
}

fn sort<K: Datum>() -> JobTest {
    let define = |_: &mut Arguments| {
        let input = Input::<K, ()>::sequence_files(["in"]);
        Ok(input.identity().sorted().write(Output::text("out")))
    };
    JobTest::new(Program::new("sort", "", "", define), [""; 0])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn keys_sort_by_their_fields(parts in prop::collection::vec((0..4u8, "[\\x00\\x01a]{0,5}", -2..3i16), 0..80)) {
        let mut keys: Vec<Key> = parts.iter().map(|(choice, text, number)| key_of(*choice, text, *number)).collect();
        let records = keys.iter().map(|key| (*key, ()));
        let output = sort::<Key>().records::<Key, ()>("in", records).run().unwrap();
        keys.sort();
        let sorted: Vec<Key> = output.records::<Key, ()>().into_iter().map(|(key, ())| key).collect();
        prop_assert_eq!(sorted, keys);
    }
}

#[test]
fn an_enum_prints_its_variant_and_then_its_fields() {
    let marks = [Mark::Number(200), Mark::Word("a"), Mark::Blank];
    let test = sort::<Mark>().records::<Mark, ()>("in", marks.map(|mark| (mark, ())));
    assert_eq!(
        test.run().unwrap().lines(),
        ["Blank", "Word\ta", "Number\t200"]
    );
}

#[test]
fn a_misspelt_input_is_an_error() {
    let error = sort::<i64>().lines("im", ["a"]).run().unwrap_err();
    assert!(error.to_string().contains("does not read im"), "{error}");
    let error = sort::<i64>().run().unwrap_err();
    assert!(error.to_string().contains("nothing for the input in"));
    let error = sort::<i64>().lines("../in", ["a"]).check().unwrap_err();
    assert!(error.to_string().contains("not a plain name"));
}

#[test]
fn a_test_can_assert_what_check_finds() {
    let define = |arguments: &mut Arguments| {
        let (inputs, output) = arguments.inputs_and_output()?;
        Ok(Input::lines(inputs)
            .map_words(|word, out: &mut Emit<Text, i64>| out.emit(word, 1))
            .combine(|word, ones, out| out.emit(word, Iterator::count(ones) as i64))
            .reduce(|word, ones, out: &mut Emit<Text, i64>| {
                out.emit(word, Iterator::count(ones) as i64);
            })
            .write(Output::text(output)))
    };
    let program = Program::new("count", "IN OUT", "", define);
    let test = JobTest::new(program, ["in", "out"]).lines("in/a", ["a a b", "a b"]);
    let findings = test.check().unwrap();
    let faults = findings.iter().filter(|finding| finding.is_fault);
    let rules: Vec<&str> = faults.map(|finding| finding.rule).collect();
    assert_eq!(rules, ["combiner-changes-answer"]);
}

/// Emits how many lines its task has had.
struct LineCounter(i64);

impl Mapper<i64, Text> for LineCounter {
    type Key = Text;
    type Value = i64;

    fn map(&mut self, _: i64, _: &[u8], _: &mut Emit<Text, i64>) {
        self.0 += 1;
    }

    fn finish(&mut self, out: &mut Emit<Text, i64>) {
        out.emit(b"lines", self.0);
    }
}

#[test]
fn three_inputs_keep_their_mappers_when_one_has_state() {
    let define = |_: &mut Arguments| {
        let weighing = |input: &str, weight: i64| {
            Input::lines([input])
                .map(move |_, line, out: &mut Emit<Text, i64>| out.emit(line, weight))
        };
        Ok(weighing("ones", 1)
            .and(weighing("tens", 10))
            .and(Input::lines(["counted"]).map_with(|_| Ok(LineCounter(0))))
            .fold(|a, b| a + b)
            .sorted()
            .write(Output::text("out")))
    };
    let test = JobTest::new(Program::new("weigh", "", "", define), [""; 0])
        .lines("ones", ["a", "b"])
        .lines("tens", ["a"])
        .lines("counted", ["a", "a", "a"]);
    assert_eq!(test.run().unwrap().lines(), ["a\t11", "b\t1", "lines\t3"]);
    assert!(!test.check().unwrap().iter().any(|finding| finding.is_fault));
}

/// Passes each group's first key on with the numbers of all its keys, in the order they came.
fn first_field_groups<F: Datum>(reducers: usize) -> JobTest {
    let define = move |_: &mut Arguments| {
        Ok(Input::<(F, i32), ()>::sequence_files(["in"])
            .identity()
            .group_by_first_field()
            .reduce(|(first, _), keys, out: &mut Emit<F, &'static str>| {
                let mut seconds = Vec::new();
                while let Some(((_, second), ())) = keys.next_record() {
                    seconds.push(second);
                }
                out.emit(first, &format!("{seconds:?}"));
            })
            .reducers(reducers)
            .write(Output::text("out")))
    };
    JobTest::new(Program::new("groups", "", "", define), [""; 0])
}

#[test]
fn keys_are_grouped_by_a_first_field_of_any_width() {
    let pairs: Vec<(i64, i32)> = (0..5000)
        .map(|n| (n * 7919 % 41 - 20, (n * 31 % 997) as i32))
        .collect();
    let mut groups = std::collections::BTreeMap::<i64, Vec<i32>>::new();
    for (first, second) in &pairs {
        groups.entry(*first).or_default().push(*second);
    }
    let mut expected = Vec::new();
    for (first, seconds) in &mut groups {
        seconds.sort_unstable();
        expected.push(format!("{first}\t{seconds:?}"));
    }
    expected.sort();

    let texts: Vec<_> = pairs
        .iter()
        .map(|(first, second)| (first.to_string(), *second))
        .collect();
    for reducers in [1, 3] {
        let by_number = first_field_groups::<i64>(reducers)
            .records::<(i64, i32), ()>("in", pairs.iter().map(|pair| (*pair, ())));
        let by_text = first_field_groups::<&str>(reducers).records::<(&str, i32), ()>(
            "in",
            texts
                .iter()
                .map(|(first, second)| ((first.as_str(), *second), ())),
        );
        for test in [by_number, by_text] {
            let mut lines = test.run().unwrap().lines();
            lines.sort();
            assert_eq!(lines, expected);
        }
    }
}
