//! Every verb and class keeps to the memory budget.

use crate::support::{Outcome, Sandbox};

/// 1.25 times a budget of 16 MiB, plus 32 MiB.
const MAX_PEAK_MIB: u64 = 52;

/// Runs its arguments, and writes their peak resident size in MiB to the file `peak`.
const MEASURE: &str = "
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open('peak', 'w').write(str(peak >> (20 if sys.platform == 'darwin' else 10)))
sys.exit(code)
";

/// Runs `mr` with these words under a budget of 16 MiB, and asserts that it keeps to it.
#[track_caller]
fn within_budget(sandbox: &Sandbox, words: &str) -> Outcome {
    let line = format!("exec mr --memory 16M --threads 2 {words}");
    let outcome = Outcome::of(
        sandbox
            .command("python3")
            .args(["-c", MEASURE, "sh", "-c", &line]),
    );
    let peak: u64 = sandbox.read("peak").parse().unwrap();
    assert!(peak <= MAX_PEAK_MIB, "{words} took {peak} MiB");
    outcome
}

#[test]
fn check_cuts_a_sample_of_blank_lines_to_fit_and_says_so() {
    let sandbox = Sandbox::with(&[("in", &"\n".repeat(4 << 20))]);
    within_budget(
        &sandbox,
        "check streaming -input in -output out -mapper cat -reducer cat",
    )
    .ok()
    .says(&["a sample of", "--memory SIZE takes more"]);
}

#[test]
fn check_finds_a_fault_behind_a_mapper_that_multiplies_its_input() {
    let mapper =
        "#!/bin/sh\nexec awk '{ for (i = 0; i < 1000; i++) print $1 \"-\" i \"\\t\" NR }'\n";
    let lines: String = (0..1000).map(|number| format!("{number}\n")).collect();
    let sandbox = Sandbox::with(&[("in", &lines), ("map.sh", mapper)]);
    within_budget(
        &sandbox,
        "check streaming -files map.sh -input in -output out -mapper map.sh -reducer cat",
    )
    .exits(1)
    .says(&["[split-dependent]", "--memory SIZE takes more"]);
}

#[test]
fn check_asks_for_memory_if_no_sample_fits() {
    let sandbox = Sandbox::with(&[("in", "a\nb\n")]);
    within_budget(
        &sandbox,
        "check streaming -input in -output out -mapper 'seq 2000000'",
    )
    .exits(1)
    .says(&["a single record", "raise --memory"]);
}

#[test]
fn aggregate_counts_more_distinct_values_than_fit_in_memory() {
    let padding = "x".repeat(1000);
    let lines: String = (0..70_000)
        .map(|number| format!("UniqValueCount:k\t{}{padding}\n", number % 60_000))
        .collect();
    let sandbox = Sandbox::with(&[("in", &lines)]);
    within_budget(
        &sandbox,
        "run streaming -input in -output out -mapper cat -reducer aggregate",
    )
    .ok();
    assert_eq!(sandbox.read("out/part-00000"), "k\t60000\n");
}

#[test]
fn a_histogram_is_the_same_whether_or_not_it_spills() {
    // Item n has the total n - 5000, in two shares that lie far apart.
    let first = (0..=20_000).map(|item| format!("ValueHistogram:k\ti{item}\t{item}\n"));
    let second = (0..=20_000).map(|item| format!("ValueHistogram:k\ti{item}\t-5000\n"));
    let sandbox = Sandbox::with(&[("in", &first.chain(second).collect::<String>())]);
    for memory in ["1M", "1G"] {
        let job = format!("streaming -input in -output {memory} -mapper cat -reducer aggregate");
        sandbox.sh(&format!("mr run --memory {memory} {job}")).ok();
    }
    let spilled = sandbox.read("1M/part-00000");
    assert!(
        spilled.starts_with("k\t20001\t-5000\t5000\t15000\t5000.0\t5773.79"),
        "{spilled}"
    );
    assert_eq!(spilled, sandbox.read("1G/part-00000"));
}

#[test]
fn the_debugging_verbs_stream_one_huge_key() {
    let line = format!("key\t{}\n", "x".repeat(8000));
    let sandbox = Sandbox::with(&[("in", &line.repeat(8000))]);
    let job = "streaming -input in -output out -mapper cat -reducer cat";
    within_budget(&sandbox, &format!("run {job}")).ok();
    within_budget(&sandbox, "trace key")
        .ok()
        .says(&["8,000 times"]);
    within_budget(&sandbox, "replay r0 --save task").ok();
    within_budget(&sandbox, &format!("splits --records {job}")).ok();
    within_budget(&sandbox, "cat out > copy").ok();
    for copy in ["task/input", "copy"] {
        assert_eq!(
            sandbox.path(copy).metadata().unwrap().len(),
            8000 * line.len() as u64
        );
    }
}

#[test]
fn diff_keeps_to_the_budget_when_every_line_differs() {
    let padding = "x".repeat(400);
    let lines = |value: &str| -> String {
        let lines = (0..100_000).map(|key| format!("{key}\t{padding} {value}\n"));
        lines.collect()
    };
    let sandbox = Sandbox::with(&[("a", &lines("0.5")), ("b", &lines("0.6"))]);
    within_budget(&sandbox, "diff a b")
        .exits(1)
        .says(&["0 keys missing, 0 extra, 100,000 changed"]);
}
