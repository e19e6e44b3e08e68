//! A next step is valid under the name and verb that were typed. Each test does what it says.

use crate::support::{Outcome, Sandbox};

const STREAMING: &str = "-input in -output out -mapper cat";

/// A sandbox with the input `in`, both here and in the private HDFS, and with Hadoop's names.
fn with_input() -> Sandbox {
    let sandbox = Sandbox::with(&[("in", "a b\n")]);
    let prepare = r#"mr hadoop-home home && mr fs -put in in && ln -s "$(command -v mr)" mine"#;
    sandbox.sh(prepare).ok();
    sandbox
}

/// The rest of the line on which stderr has `start`.
fn after(outcome: &Outcome, start: &str) -> String {
    let Some((_, rest)) = outcome.stderr.split_once(start) else {
        panic!("no {start:?} in {}", outcome.stderr);
    };
    rest.lines().next().unwrap().to_owned()
}

#[test]
fn verbs_that_take_overwrite_advise_it() {
    for verb in [
        "mr run streaming",
        "mr stage streaming",
        "mr streaming",
        "mr jar hadoop-streaming.jar",
        "./mine run streaming",
    ] {
        let sandbox = with_input();
        let job = format!("{verb} {STREAMING}");
        sandbox.sh(&job.replace("stage", "run")).ok();
        let step = after(&sandbox.sh(&job).exits(1), "next: add ");
        let option = step.split(' ').next().unwrap();
        sandbox.sh(&format!("{job} {option}")).ok();
    }
}

#[test]
fn hadoops_names_advise_a_removal_that_works() {
    for job in [
        format!("home/bin/hadoop jar hadoop-streaming.jar {STREAMING}"),
        format!("home/bin/mapred streaming {STREAMING}"),
        format!("mr run script mapred streaming {STREAMING}"),
        "home/bin/yarn jar hadoop-mapreduce-examples.jar wordcount in out".to_owned(),
        "home/bin/hadoop jar hadoop-mapreduce-examples.jar wordcount in file://$PWD/out".to_owned(),
    ] {
        let sandbox = with_input();
        sandbox.sh(&job).ok();
        let refused = sandbox.sh(&job).omits("--overwrite");
        let removal = after(&refused, "remove this one: ");
        sandbox.sh(&format!("mr run script {removal}")).ok();
        sandbox.sh(&job).ok();
    }
}

#[test]
fn an_advised_removal_spares_names_that_match_as_a_pattern() {
    let sandbox = with_input();
    let job = "home/bin/mapred streaming -input in -output 'i*' -mapper cat";
    sandbox.sh(job).ok();
    sandbox
        .sh(&after(&sandbox.sh(job), "remove this one: "))
        .ok();
    sandbox.sh(job).ok();
}

#[test]
fn hadoops_names_take_options_from_the_advised_variable() {
    let sandbox = with_input();
    let job = format!("home/bin/mapred streaming -D mapreduce.job.maps=2 {STREAMING}");
    let warned = sandbox
        .sh(&job)
        .ok()
        .says(&["add --maps N", "number of splits:1"]);
    let place = after(&warned, "options go in the variable ");
    let variable = place.split(')').next().unwrap();
    let line = format!("{variable}='--maps 2 --overwrite' {job}");
    sandbox.sh(&line).ok().says(&["number of splits:2"]);
    let line = format!("{variable}=--mops {job}");
    sandbox.sh(&line).exits(2).says(&[variable, "--mops"]);
}

#[test]
fn a_binary_of_another_name_advises_its_own_commands() {
    let sandbox = with_input();
    sandbox.sh("./mine run wordcount in out").ok();
    let step = after(&sandbox.sh("./mine job logs m_000009").exits(2), "next: ");
    assert_eq!(step, "./mine job show lists the tasks");
    sandbox.sh("./mine job show").ok().says(&["m_000000"]);
}

#[test]
fn a_mended_command_replaces_a_setting_in_any_spelling() {
    let sandbox = Sandbox::with(&[("in", "a\t1\na\t2\nb\t3\nb\t4\nc\t5\nc\t6\n")]);
    let checked = sandbox.sh(
        "mr check --json streaming -Dstream.num.map.output.key.fields=2 \
         -D mapred.text.key.partitioner.options=-k1,2 -input in -output out -mapper cat \
         -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -numReduceTasks 3 \
         -reducer \"awk '{ n[\\$1]++ } END { for (k in n) print k, n[k] }'\"",
    );
    let document = checked.exits(1).json();
    let mended = document["findings"][0]["mended"].as_str().unwrap();
    assert_eq!(mended.matches("partitioner.options").count(), 1, "{mended}");
    assert_eq!(mended.matches("-partitioner").count(), 1, "{mended}");
    sandbox.sh(mended).ok();
}
