//! The programs in `examples/`, which are users of the Rust API.

use crate::support::{Outcome, Sandbox, example};

pub fn run(sandbox: &Sandbox, program: &str, arguments: &str) -> Outcome {
    sandbox.sh(&format!("{} {arguments}", example(program).display()))
}

pub const READINGS: &str = "oslo 3\nrome 20\noslo -1.5\nos 7\nrome 25\noslo 10\nrome 21\n";

#[test]
fn a_users_word_count_equals_the_built_in() {
    let sandbox = Sandbox::with(&[("in", "b a b\n")]);
    run(&sandbox, "word_count", "run count in out --reducers 2").ok();
    sandbox.sh("mr run wordcount in built-in --reducers 2").ok();
    assert_eq!(sandbox.files("out"), sandbox.files("built-in"));
}

#[test]
fn a_secondary_sort_groups_by_one_part_and_orders_by_another() {
    let sandbox = Sandbox::with(&[("in", READINGS)]);
    let document = run(
        &sandbox,
        "readings",
        "run highest in out --block-size 9 --json",
    )
    .ok()
    .json();
    assert_eq!(
        sandbox.read("out/part-r-00000"),
        "os\t7.0\noslo\t10.0\noslo\t3.0\nrome\t25.0\nrome\t21.0\n"
    );
    assert_eq!(document["counters"]["Readings"]["Stations"], 3);
    assert_eq!(
        document["counters"]["Map-Reduce Framework"]["Reduce input records"],
        7
    );
}

#[test]
fn a_combiner_runs_once_for_each_map_however_often_it_spills() {
    let sandbox = Sandbox::with(&[("in", &"a 1\nb 2\nb 4\n".repeat(20_000))]);
    let document = run(&sandbox, "readings", "run mean in out --memory 1M --json")
        .ok()
        .json();
    assert_eq!(sandbox.read("out/part-r-00000"), "a\t1.0\nb\t3.0\n");
    let counters = &document["counters"]["Map-Reduce Framework"];
    assert!(counters["Spilled Records"].as_u64() > Some(0));
    assert_eq!(counters["Combine output records"], 2);
}

#[test]
fn a_failure_names_the_task_and_the_record() {
    let sandbox = Sandbox::with(&[("in/a.txt", "oslo 3\nrome 20\nparis n/a\n")]);
    run(&sandbox, "readings", "run highest in out --block-size 10")
        .exits(1)
        .says(&[
            "task m_000001: expected a station and a number",
            "in/a.txt line 3: \"paris n/a\"",
            "replay",
        ]);
}

#[test]
fn a_job_may_bring_its_own_format_state_and_files() {
    let sandbox = Sandbox::with(&[
        ("in", "one two\nthree\n\n\nthe the the four\n\nfive six"),
        ("lists/words", "the\n"),
    ]);
    run(
        &sandbox,
        "paragraphs",
        "run longest -files lists/words#stop.txt in out",
    )
    .ok();
    assert_eq!(
        sandbox.read("out/part-r-00000"),
        "1\t3\tone\n2\t2\tfive\n3\t1\tthe\n"
    );
    run(&sandbox, "paragraphs", "run longest in other")
        .exits(1)
        .says(&["no stop.txt", "-files"]);
}

fn shop() -> Sandbox {
    Sandbox::with(&[
        ("orders/1", "1,7,100\n2,8,250\n"),
        ("orders/2", "3,9,200\n4,7,600\n5,1,50\n"),
        ("customers", "7,Mill,NO\n8,Forge,IT\n9,Yard,NO\n"),
    ])
}

#[test]
fn each_input_of_a_join_has_its_own_mapper() {
    let sandbox = shop();
    let job = "join 'ord*' customers out --block-size 12";
    run(&sandbox, "orders", &format!("check {job}")).ok();
    run(&sandbox, "orders", &format!("run {job}")).ok();
    assert_eq!(
        sandbox.read("out/part-r-00000"),
        "1\tMill\tNO\t100\n4\tMill\tNO\t600\n2\tForge\tIT\t250\n3\tYard\tNO\t200\n"
    );
    run(&sandbox, "orders", "replay m_000001").ok();
    run(&sandbox, "orders", "trace")
        .ok()
        .says(&["Customer\\tMill"]);
    run(&sandbox, "orders", "run join orders orders/1 twice")
        .exits(1)
        .says(&["orders/1 is in the inputs of 2 mappers"]);
}

#[test]
fn a_chain_hands_typed_records_to_its_next_job() {
    let sandbox = shop();
    let job = "means -D mapreduce.output.fileoutputformat.compress=true orders customers out";
    run(&sandbox, "orders", &format!("run --reducers 3 {job}")).ok();
    let means = sandbox.sh("mr cat out | sort").ok().stdout;
    assert_eq!(means, "IT\t250.0\nNO\t300.0\n");
    run(
        &sandbox,
        "orders",
        "run --reducers 0 means orders customers none",
    )
    .exits(1)
    .says(&["leaves out the reducer"]);
}

#[test]
fn a_users_binary_shows_its_own_name_and_jobs() {
    let sandbox = Sandbox::new();
    let version = run(&sandbox, "orders", "--version").ok().stdout;
    assert_eq!(version, format!("orders {}\n", env!("CARGO_PKG_VERSION")));
    run(&sandbox, "orders", "--help")
        .ok()
        .says(&["orders run join ORDERS CUSTOMERS OUT"])
        .omits("wordcount");
}
