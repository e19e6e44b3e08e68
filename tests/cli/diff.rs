//! `mr diff`, on chosen cases and against a plain model.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Random, Sandbox};

/// The document for two files with these texts. The exit code must agree with it.
fn compare(first: &str, second: &str, options: &str) -> Value {
    let sandbox = Sandbox::with(&[("a", first), ("b", second)]);
    let outcome = sandbox.sh(&format!("mr diff --json {options} a b"));
    let document = outcome.json();
    outcome.exits(if document["equal"] == true { 0 } else { 1 });
    document
}

#[test]
fn parts_codecs_formats_and_order_do_not_matter() {
    let sandbox = Sandbox::with(&[("in", "b a c\nc b c\n"), ("want", "c\t3\na\t1\nb\t2")]);
    let output = "mapreduce.output.fileoutputformat";
    sandbox
        .sh(&format!(
            "set -e; mr run wordcount --reducers 3 in plain
             mr run wordcount -D {output}.compress=true \
                -D {output}.compress.codec=org.apache.hadoop.io.compress.BZip2Codec in packed
             mr run sort -inFormat org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat \
                -outKey org.apache.hadoop.io.Text -outValue org.apache.hadoop.io.Text want sequence
             mr fs -put plain /stored
             echo junk > plain/_log; mkdir plain/named; mv plain/part-r-00001 plain/named"
        ))
        .ok();
    for other in ["plain", "'plain/*'", "packed", "sequence", "hdfs:///stored"] {
        let line = format!("mr diff want {other} && mr diff {other} packed");
        sandbox.sh(&line).ok().says(&["equal: 3 lines"]);
    }
    sandbox.sh("gzip < want | mr diff - plain").ok();
    sandbox.sh("bash -c 'mr diff <(sort want) plain'").ok();
    sandbox.sh("head -n 1 want | mr diff plain -").exits(1);
}

#[test]
fn a_file_is_the_same_however_it_was_saved() {
    // It is long enough for line ends to fall on the borders of buffers.
    let clean: String = (0..40_000)
        .map(|line| format!("é{line}\t{line}\n"))
        .collect();
    let windows = clean.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let sandbox = Sandbox::with(&[("clean", &clean)]);
    for saved in [
        windows.into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.trim_end().as_bytes().to_vec(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        sandbox.write("saved", saved);
        sandbox
            .sh("mr diff saved clean")
            .ok()
            .says(&["40,000 lines"]);
    }
}

#[test]
fn only_decimals_may_differ_and_only_a_little() {
    let equal = [
        ("k\t0.3", "k\t0.30000000000000004"),
        ("k\t1.0", "k\t1.0000000009"),
        ("k\t1.0E10", "k\t10000000000.0"),
        ("k\t1e-05", "k\t1.0E-5"),
        ("k\t-0.0", "k\t0.0"),
        ("k\tNaN -Infinity", "k\t-nan -inf"),
        (
            "{\"x\": [-1.5,2.0]}",
            "{\"x\": [-1.5000000000001,1.9999999999999]}",
        ),
        ("0.1\tis .5.", "0.10000000000001\tis 0.5."),
        ("key", "key\t"),
    ];
    let different = [
        ("k\t1.0", "k\t1.0000000011"),
        ("k\t1", "k\t1.0"),
        ("k\t10000000000000001", "k\t10000000000000002"),
        ("k\t007", "k\t7"),
        ("k\t1.5", "k\t-1.5"),
        ("k\t0.0", "k\t1e-300"),
        ("k\tNaN", "k\t1.0"),
        ("k\tInfinity", "k\t1.7e308"),
        ("k\tInfinity", "k\t-Infinity"),
        ("k\t1e999", "k\t2e999"),
        ("nan\t1", "NaN\t1"),
        ("1.2.3.4", "1.2.3.40"),
        ("10.1.3.4", "10.10.3.4"),
        ("v1.1", "v1.10"),
        ("k\tv", "k\tv\t"),
        ("k", "k "),
        ("k\nk", "k"),
        ("k\nk\nj\nj", "k\nk\nk\nk"),
    ];
    for (first, second) in equal {
        assert_eq!(compare(first, second, "")["equal"], true, "{first}");
    }
    for (first, second) in different {
        assert_eq!(compare(first, second, "")["equal"], false, "{first}");
    }
    let exactly = |first, second| compare(first, second, "--tolerance 0")["equal"] == true;
    assert!(exactly("1.50", "1.5"));
    assert!(!exactly("0.3", "0.30000000000000004"));
    assert!(!exactly("0.12345678901234567891", "0.12345678901234567892"));
    assert_eq!(compare("100.0", "100.9", "--tolerance 0.01")["equal"], true);
}

#[test]
fn the_first_keys_and_the_totals_are_shown_as_text() {
    let long = "x".repeat(300);
    let first = format!("same\t1\nb\t2\na\t1\nlong\t{long}1\nz\t1\n");
    let second = format!("c\x1b[2J\t3\nb\t3\nsame\t1\nlong\t{long}2\n");
    let sandbox = Sandbox::with(&[("a", &first), ("b", &second)]);
    sandbox
        .sh("mr diff --limit 4 a b")
        .exits(1)
        .omits("\x1b")
        .says(&[
            "missing \"a\"\n  < \"a\\t1\"\nchanged \"b\"\n  < \"b\\t2\"\n  > \"b\\t3\"\nextra \"c",
            "xx1\"\n",
            "1 key not shown",
            "different: 2 keys missing, 1 extra, 2 changed",
            "< a: 5 lines, 4 without a partner",
        ]);
    assert_eq!(sandbox.sh("mr diff --quiet a b").exits(1).stdout, "");
    assert_eq!(
        compare(&first, &second, "")["differences"][1],
        json!({"key": "b", "kind": "changed", "a": ["b\t2"], "b": ["b\t3"],
               "unpaired_lines": {"a": 1, "b": 1}})
    );
}

#[test]
fn every_trouble_exits_with_2() {
    let sandbox = Sandbox::with(&[("a", "1\n"), ("bad.gz", "not gzip")]);
    for words in ["a", "a a a", "a none", "a 'no*'", "a ''", "- -", "a bad.gz"] {
        sandbox
            .sh(&format!("mr diff {words}"))
            .exits(2)
            .says(&["error: "]);
    }
    for tolerance in ["-1", "1", "nan", "x"] {
        let line = format!("mr diff --tolerance {tolerance} a a");
        sandbox.sh(&line).exits(2).says(&["below 1"]);
    }
    let document = sandbox.sh("mr diff --json a none").exits(2).json();
    assert_eq!(document["error"]["cause"], "missing-input");
}

/// A line of the model, as its key and its decimals.
type ModelLine = (usize, Vec<f64>);

/// The textbook search for an augmenting path, which tries every pair.
fn place(
    line: usize,
    fits: &impl Fn(usize, usize) -> bool,
    partners: &mut [Option<usize>],
    seen: &mut [bool],
) -> bool {
    for other in 0..partners.len() {
        if !seen[other] && fits(line, other) {
            seen[other] = true;
            if partners[other].is_none_or(|rival| place(rival, fits, partners, seen)) {
                partners[other] = Some(line);
                return true;
            }
        }
    }
    false
}

fn text_of(lines: &[ModelLine]) -> String {
    let texts = lines
        .iter()
        .map(|(key, decimals)| format!("k{key:03}\t{decimals:?}\n"));
    texts.collect()
}

#[test]
fn as_many_lines_are_paired_as_a_plain_model_pairs() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let keys = random.pick(&[1, 4, 40]);
        let steps = random.pick(&[3, 8, 30]);
        let mut lines = || -> Vec<ModelLine> {
            let mut lines = Vec::new();
            for _ in 0..150 {
                let key = random.below(keys);
                let sign = if key.is_multiple_of(3) { -1.0 } else { 1.0 };
                let decimal = |_| sign * (1.0 + random.below(steps) as f64 * 4e-10);
                lines.push((key, (0..(key + seed as usize) % 4).map(decimal).collect()));
            }
            lines
        };
        let first = lines();
        let second = lines();
        let fits = |own: usize, other: usize| {
            let mut pairs = first[own].1.iter().zip(&second[other].1);
            first[own].0 == second[other].0 && pairs.all(|(x, y)| (x - y).abs() <= 1e-9)
        };
        let mut partners = vec![None; second.len()];
        let mut expected = BTreeMap::<String, [u64; 2]>::new();
        for (line, (key, _)) in first.iter().enumerate() {
            if !place(line, &fits, &mut partners, &mut vec![false; second.len()]) {
                expected.entry(format!("k{key:03}")).or_default()[0] += 1;
            }
        }
        for ((key, _), partner) in second.iter().zip(partners) {
            if partner.is_none() {
                expected.entry(format!("k{key:03}")).or_default()[1] += 1;
            }
        }
        let document = compare(&text_of(&first), &text_of(&second), "--limit 99");
        let mut found = Vec::new();
        for difference in document["differences"].as_array().unwrap() {
            let counts =
                ["a", "b"].map(|side| difference["unpaired_lines"][side].as_u64().unwrap());
            found.push((difference["key"].as_str().unwrap().to_owned(), counts));
        }
        assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn one_key_with_more_lines_than_fit_in_memory_is_paired() {
    let mut random = Random(1);
    let mut lines = |count: usize| {
        let mut lines = Vec::new();
        for line in 0..count {
            let mut blurred = |value: f64| value * (1.0 + random.below(900) as f64 * 1e-12);
            lines.push((0, vec![blurred(0.5), blurred(line as f64)]));
            lines.push((
                1,
                vec![
                    blurred(0.5),
                    blurred((line % 3) as f64),
                    blurred(line as f64),
                ],
            ));
            lines.push((2, vec![blurred(0.5), blurred(2.0)]));
        }
        text_of(&lines)
    };
    let first = lines(6000);
    let second = lines(6002);
    for memory in ["1M", "1G"] {
        let document = compare(&first, &second, &format!("--memory {memory}"));
        assert_eq!(document["unpaired_lines"], json!({"a": 0, "b": 6}));
    }
}
