//! `trace` and the heaviest keys follow a job's real grouping. Java's are in `java_debugging.rs`.

use serde_json::{Value, json};

use crate::support::{Sandbox, example};

const TWO_FIELDS: &str = "-D stream.num.map.output.key.fields=2 -D mapreduce.job.reduces=3";
const BY_FIRST_FIELD: &str = "-D mapreduce.partition.keypartitioner.options=-k1,1 \
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
const VISITS: &str = "u7\t3\tcart\nu70\t1\thome\nu7\t1\thome\nu1\t7\tu7\nu7\t2\tshop\n";

fn stream(input: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("in", input)]);
    let job = format!("mr run streaming {options} -input in -output out -mapper cat -reducer cat");
    sandbox.sh(&job).ok();
    sandbox
}

fn weights(sandbox: &Sandbox) -> Value {
    sandbox.sh("mr job show --json").ok().json()["key_weights"].clone()
}

fn traced_count(sandbox: &Sandbox, key: &str) -> Value {
    sandbox.sh(&format!("mr trace --json '{key}'")).ok().json()["count"].clone()
}

#[test]
fn a_streaming_group_is_that_of_the_partitioners_fields() {
    let sandbox = stream(VISITS, &format!("{TWO_FIELDS} {BY_FIRST_FIELD}"));
    for key in ["u7", r"u7\t2"] {
        let trace = sandbox.sh(&format!("mr trace '{key}'")).ok();
        trace.omits("parted").omits("u70").says(&[
            "names a group that is emitted 3 times",
            "\"u7\\t1\"  \"home\"\n    \"u7\\t2\"  \"shop\"\n    \"u7\\t3\"  \"cart\"",
        ]);
    }
    let reducer = &sandbox.sh("mr trace --json u7").json()["reduce"]["partition"];
    assert_eq!(
        weights(&sandbox)["keys"][0],
        json!({"key": "u7", "is_group": true, "reducer": reducer, "records": 3, "bytes": 30})
    );
}

#[test]
fn without_a_grouping_the_exact_key_wins_and_a_parted_group_is_told() {
    let sandbox = stream(VISITS, TWO_FIELDS);
    assert_eq!(traced_count(&sandbox, r"u7\t2"), 1);
    let trace = sandbox.sh("mr trace u7").ok();
    trace.says(&["emitted 3 times", "parted among 3 reducers"]);
}

#[test]
fn other_separators_and_quoted_keys_are_understood() {
    let dots = "-D stream.map.output.field.separator=. -D map.output.key.field.separator=.";
    let options = format!("{dots} {TWO_FIELDS} {BY_FIRST_FIELD}");
    assert_eq!(
        traced_count(&stream(&VISITS.replace('\t', "."), &options), "u7"),
        3
    );

    let quoted = "\"u7\"\t2\n\"u7\"\t1\n\"u7 b\"\t1\n\"caf\\u00e9\"\t1\n";
    let sandbox = stream(quoted, &format!("{TWO_FIELDS} {BY_FIRST_FIELD}"));
    assert_eq!(traced_count(&sandbox, "u7"), 2);
    assert_eq!(traced_count(&sandbox, "café"), 1);

    let lists = stream("[\"u7\", 2]\ta\n[\"u7\", 1]\tb\n[\"u1\", \"u7\"]\tc\n", "");
    assert_eq!(traced_count(&lists, "u7"), 2);
}

#[test]
fn a_rust_group_is_traced_in_the_reducers_order_and_weighed_whole() {
    let sandbox = Sandbox::with(&[("in", "oslo 1\nrome 9\noslo 3\noslo 2\n")]);
    let readings =
        |words: &str| sandbox.sh(&format!("'{}' {words}", example("readings").display()));
    readings("run highest in out").ok();
    let trace = readings("trace --json oslo").ok().json();
    let records = trace["reduce"]["records"].as_array().unwrap();
    let values: Vec<_> = records.iter().map(|record| &record["value"]).collect();
    assert_eq!(values, ["\"3.0\"", "\"2.0\"", "\"1.0\""]);
    assert_eq!(weights(&sandbox)["keys"][0]["key"], "oslo");

    readings("run mean in means").ok();
    assert_eq!(weights(&sandbox)["keys"][0]["records"], 3);
}

#[test]
fn a_fold_is_weighed_by_its_records_and_not_by_its_value() {
    let long = "a-word-that-does-not-fit-a-slot";
    let sandbox = Sandbox::with(&[("in", &format!("the {long} the a the {long}\n"))]);
    sandbox.sh("mr run wordcount in out").ok();
    let listed = &sandbox.sh("mr job show --json").json()["heaviest_keys"];
    assert_eq!(*listed, json!([["the", 3], [long, 2], ["a", 1]]));
    assert_eq!(weights(&sandbox)["is_estimate"], false);

    sandbox.write("large", "a the b the\n".repeat(200_000));
    sandbox.sh("mr run wordcount large out2").ok();
    let heaviest = &weights(&sandbox)["keys"][0];
    assert_eq!(heaviest["key"], "the");
    let records = heaviest["records"].as_u64().unwrap();
    assert!((360_000..440_000).contains(&records), "{records}");
    sandbox
        .sh("mr job report && cat *.html")
        .says(&["are estimates"]);
}

#[test]
fn keys_are_counted_before_the_combiner_and_outlast_a_failed_reducer() {
    let sandbox = Sandbox::with(&[("in", "a\t1\nthe\t1\nthe\t1\nthe\t1\n")]);
    let job = "mr run streaming -input in -output out -mapper cat -combiner uniq -reducer false";
    sandbox.sh(job).exits(1);
    assert_eq!(weights(&sandbox)["keys"][0]["records"], 3);
    let page = sandbox.sh("mr job report && cat *.html");
    page.says(&["the → r0, 18 B"]).omits("estimates");
}

#[test]
fn a_large_job_shows_a_key_that_is_heavy_by_its_bytes_alone() {
    let mut input = String::new();
    for number in 0..60_000 {
        input += &format!("hot\t1\nkey{number}\t1\n");
    }
    input += &format!("fat\t{}\n", "x".repeat(200_000)).repeat(5);
    let weights = weights(&stream(&input, "-D mapreduce.job.reduces=2"));
    assert_eq!(weights["is_estimate"], true);
    let [hot, fat] = &weights["keys"].as_array().unwrap()[..] else {
        panic!("{weights}");
    };
    assert_eq!(hot["key"], "hot");
    assert!((58_000..62_000).contains(&hot["records"].as_u64().unwrap()));
    assert_eq!(fat["key"], "fat");
    assert_eq!(fat["records"], 5);
}

#[test]
fn a_secret_is_masked_before_its_key_is_cut() {
    let key = format!("{}swordfish-0123456789", "k".repeat(190));
    let sandbox = stream(
        &format!("{key}\t1\n"),
        "-D db.password=swordfish-0123456789",
    );
    let shown = sandbox.sh("mr job show --json").ok();
    shown.says(&["kkkk"]).omits("swordfish");
}
