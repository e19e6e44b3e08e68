//! `mr trace` without a key: the picture of a whole job, as columns and as a page.

use serde_json::{Value, json};

use crate::browser::{HOSTILE, assert_fits_a_phone, on_phone, rendered};
use crate::java;
use crate::support::{Sandbox, project, skips_java};

const WORDS: &str = "Deer Bear River\nCar Car River\nDeer Car Bear\n";
const WORD_COUNT: &str = "mr run streaming --block-size 24 --reducers 3 -files map.py,reduce.py \
    -mapper map.py -combiner reduce.py -reducer reduce.py -input in -output out";

fn with_word_count(input: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("in", input)]);
    let scripts = project("examples/python/wordcount");
    sandbox.sh(&format!("cp {}/*.py .", scripts.display())).ok();
    sandbox
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Each cell as `key=value`.
fn texts(cells: &Value) -> Vec<String> {
    let text = |cell: &Value| {
        let key = cell["key"].as_str().unwrap_or("");
        format!("{key}={}", cell["value"].as_str().unwrap())
    };
    list(&cells["shown"]).iter().map(text).collect()
}

fn written(picture: &Value) -> Vec<String> {
    let reducers = list(&picture["reducers"]).iter();
    reducers.flat_map(|each| texts(&each["writes"])).collect()
}

fn find_cell<'a>(value: &'a Value, id: &Value) -> Option<&'a Value> {
    match value {
        Value::Object(fields) if fields.get("id") == Some(id) => Some(value),
        Value::Object(fields) => fields.values().find_map(|field| find_cell(field, id)),
        Value::Array(items) => items.iter().find_map(|item| find_cell(item, id)),
        _ => None,
    }
}

/// The input lines from which a cell comes, once for each way.
fn lines_behind(picture: &Value, cell: &Value) -> Vec<String> {
    let sources = list(&cell["from"]);
    if sources.is_empty() {
        return vec![cell["value"].as_str().unwrap().to_owned()];
    }
    let behind = |id| lines_behind(picture, find_cell(picture, id).unwrap());
    sources.iter().flat_map(behind).collect()
}

fn assert_counts_words(picture: &Value) {
    assert_eq!(picture["is_whole"], true);
    let emitted = texts(&picture["maps"][0]["emits"]);
    assert_eq!(emitted[..3], ["Deer=1", "Bear=1", "River=1"]);
    let mut lines = written(picture);
    lines.sort();
    assert_eq!(lines, ["Bear=2", "Car=3", "Deer=2", "River=2"]);

    let first_lines = list(&picture["reducers"][0]["writes"]["shown"]);
    let cars = first_lines.iter().find(|line| line["key"] == "Car");
    assert_eq!(
        lines_behind(picture, cars.unwrap()),
        ["Car Car River", "Car Car River", "Deer Car Bear"]
    );
}

#[test]
fn every_output_line_leads_back_to_its_input_lines() {
    let sandbox = with_word_count(WORDS);
    for job in [WORD_COUNT, "mr run --overwrite wordcount in out"] {
        sandbox.sh(job).ok();
        assert_counts_words(&sandbox.sh("mr trace --json").ok().json());
    }
}

#[test]
fn a_java_job_is_shown_in_the_order_in_which_it_emits() {
    if skips_java() {
        return;
    }
    let sandbox = Sandbox::with(&[("in", WORDS)]);
    let source = project("examples/WordCount.java");
    java::sh(&sandbox, &format!("mr run {} in out", source.display())).ok();
    assert_counts_words(&java::sh(&sandbox, "mr trace --json").ok().json());
}

#[test]
fn a_job_is_named_by_its_id_alone() {
    let sandbox = with_word_count(WORDS);
    let first = sandbox.sh("mr run --json wordcount in out").ok().json();
    sandbox.sh("mr run --reducers 2 wordcount in other").ok();
    let id = first["job"].as_str().unwrap();
    sandbox
        .sh(&format!("mr trace {id}"))
        .ok()
        .says(&[id, "has 1 map and 1 reducer."]);
    sandbox
        .sh("mr trace Car --html page.html")
        .exits(2)
        .says(&["takes no key"]);
}

#[test]
fn a_larger_job_is_cut_down_and_keeps_its_real_totals() {
    let sandbox = Sandbox::with(&[("in", &"a b c d e f\na b\n".repeat(500))]);
    sandbox.sh("mr run --block-size 1000 wordcount in out").ok();
    sandbox
        .sh("mr trace")
        .ok()
        .says(&["cut down to 4 keys, and to the first 3 of its 8 maps"]);
    let picture = sandbox.sh("mr trace --json").ok().json();
    assert_eq!(picture["is_whole"], false);
    assert_eq!(written(&picture), ["a=1000", "b=1000", "c=500", "d=500"]);
}

#[test]
fn a_secondary_sort_keeps_its_groups() {
    let sandbox = Sandbox::with(&[("in", "u2\t5\nu1\t9\nu1\t10\n")]);
    let job = "mr run streaming -D stream.num.map.output.key.fields=2 \
        -D mapreduce.partition.keypartitioner.options=-k1,1 \
        -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
        -mapper cat -reducer 'awk \"END { print NR }\"' -input in -output out";
    sandbox.sh(job).ok();
    let picture = sandbox.sh("mr trace --json").ok().json();
    let reducer = &picture["reducers"][0];
    assert_eq!(list(&reducer["gets"]).len(), 2, "{reducer}");
    assert_eq!(written(&picture), ["3="]);
}

#[test]
fn a_job_without_reducers_and_a_failed_reducer_are_shown() {
    let sandbox = Sandbox::with(&[("in", WORDS)]);
    let job = "mr run streaming --overwrite -input in -output out -mapper 'tr a-z A-Z'";
    sandbox.sh(&format!("{job} -numReduceTasks 0")).ok();
    let shown = sandbox.sh("mr trace").ok().omits("sorts");
    shown.says(&["Car Car River     (CAR CAR RIVER)"]);

    sandbox.sh(&format!("{job} -reducer false")).exits(1);
    let picture = sandbox.sh("mr trace --json").ok().json();
    assert_eq!(list(&picture["reducers"][0]["gets"]).len(), 3);
    assert!(picture["reducers"][0]["failure"].is_string());
}

#[test]
fn the_page_lights_the_way_of_a_record_and_steps_through_the_phases() {
    let sandbox = with_word_count(WORDS);
    sandbox.sh(WORD_COUNT).ok();
    sandbox.sh("mr trace --html page.html").ok();
    assert_fits_a_phone(&sandbox, "page.html");
    let script = "
        const all = (selector) => [...page().querySelectorAll(selector)];
        const phases = () => [...new Set(all('[data-phase]:not(.is-later)').map((part) => part.dataset.phase))];
        all('[data-phase=write] .cell')[0].dispatchEvent(new Event('mouseenter'));
        const lit = all('[data-phase=read] .lit, [data-phase=write] .lit').map((cell) => cell.textContent);
        page().getElementById('next').click();
        const first = phases();
        page().dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }));
        return { lit, first, second: phases() };";
    let Some(seen) = on_phone(&sandbox, "page.html", script) else {
        return;
    };
    let expected = json!({
        "lit": ["Car Car River", "Deer Car Bear", "Car 3"],
        "first": ["read"],
        "second": ["read", "emit"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn records_stay_text_in_the_terminal_and_on_the_page() {
    let sandbox = Sandbox::with(&[("in", &format!("{HOSTILE}\n\x1b[2Jgone\n"))]);
    sandbox
        .sh("mr run streaming -mapper cat -reducer cat -input in -output out")
        .ok();
    sandbox.sh("mr trace").ok().omits("\x1b").says(&["gone"]);
    sandbox.sh("mr trace --html page.html").ok();
    if let Some(dom) = rendered(&sandbox, "page.html", "") {
        assert!(dom.contains("&lt;img src=x"), "{dom}");
    }
}
