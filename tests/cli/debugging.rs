//! `mr replay`, `mr trace`, `mr job` and the options of `mr check`. Its rules are tested in `tests/check.rs`.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::browser::{HOSTILE, rendered};
use crate::support::{MR, Sandbox, example, wait_until};

const JOB: &str =
    "streaming -files map.sh,sum.sh -input in -output out -mapper map.sh -reducer sum.sh";
const PAIRS: &str = "pear 1\napple 2\npear 3\nApple 4\napple 5\nfig 6\n";
const PRINT_PAIR: &str = r#"{ print $1 "\t" $2 }"#;
const SUM: &str = r#"NR > 1 && $1 != key { print key "\t" n; n = 0 } { key = $1; n += $2 }
END { if (NR) print key "\t" n }"#;

fn awk(program: &str) -> String {
    format!("#!/bin/sh\nexec awk '{program}'\n")
}

/// A job that sums `PAIRS`, with some awk put before its mapper and its reducer.
fn sums(in_map: &str, in_reduce: &str) -> Sandbox {
    let [map, reduce] =
        [[in_map, PRINT_PAIR], [in_reduce, SUM]].map(|parts| awk(&parts.join("\n")));
    Sandbox::with(&[("in/a.txt", PAIRS), ("map.sh", &map), ("sum.sh", &reduce)])
}

fn after_run(sandbox: Sandbox, options: &str, code: i32) -> Sandbox {
    sandbox.sh(&format!("mr run {JOB} {options}")).exits(code);
    sandbox
}

fn jobs(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.sh("mr job list --json").ok().json()["jobs"]
        .as_array()
        .unwrap()
        .clone()
}

fn states(sandbox: &Sandbox) -> Vec<String> {
    jobs(sandbox)
        .iter()
        .map(|job| job["state"].as_str().unwrap().to_owned())
        .collect()
}

fn job_folder(sandbox: &Sandbox, job: &Value) -> PathBuf {
    sandbox
        .home()
        .join("staging")
        .join(job["job"].as_str().unwrap())
}

/// Starts a job whose mapper never ends by itself.
fn start_endless(sandbox: &Sandbox) -> Child {
    sandbox.write("map.sh", "#!/bin/sh\ntouch \"$STARTED\"\nexec sleep 600\n");
    let mut command = sandbox.command(MR);
    command
        .arg("run")
        .args(JOB.split(' '))
        .env("STARTED", sandbox.path("started"));
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the mapper runs", || sandbox.path("started").exists());
    child
}

#[test]
fn replay_runs_the_scripts_as_they_are_or_as_they_were_staged() {
    let sandbox = after_run(sums("", ""), "", 0);
    let output = sandbox.read("out/part-00000");
    assert_eq!(sandbox.sh("mr replay r0").ok().stdout, output);
    sandbox.write("map.sh", awk(r#"{ print "all\t" $2 }"#));
    sandbox
        .sh("mr replay m0")
        .ok()
        .says(&["all\t6\n", "6 records in, 6 out"])
        .omits("pear");
    sandbox
        .sh("mr replay m_000000 --staged")
        .ok()
        .says(&["pear\t3\n"])
        .omits("all\t");
    assert_eq!(sandbox.sh("mr replay r0").ok().stdout, "all\t21\n");
    assert_eq!(sandbox.sh("mr replay r0 --staged").ok().stdout, output);
    assert_eq!(
        (sandbox.read("out/part-00000"), jobs(&sandbox).len()),
        (output, 1)
    );
}

#[test]
fn replay_names_a_task_or_job_that_is_not_there() {
    let sandbox = sums("", "");
    sandbox
        .sh("mr replay m0")
        .exits(1)
        .says(&["no such job yet"]);
    let sandbox = after_run(sandbox, "", 0);
    sandbox.sh("mr replay m7").exits(2).says(&["m_000007"]);
    sandbox
        .sh("mr replay pear")
        .exits(2)
        .says(&["is not a task"]);
    sandbox
        .sh("mr replay m0 --bisect")
        .ok()
        .says(&["nothing to find"]);
}

#[test]
fn the_command_that_a_failure_ends_with_finds_the_bad_line() {
    let sandbox = sums("NF != 2 { exit 3 }", "");
    sandbox.write(
        "in/a.txt",
        format!("{}odd\u{1}\n{}", PAIRS.repeat(5000), PAIRS.repeat(3000)),
    );
    let failure = sandbox.sh(&format!("mr run {JOB}")).exits(1).stderr;
    let command = failure
        .lines()
        .last()
        .unwrap()
        .split_once("find the record: ")
        .unwrap()
        .1;
    sandbox
        .sh(command)
        .exits(1)
        .says(&["this record alone", r#"in/a.txt line 30001: "odd\u{1}""#]);
}

#[test]
fn bisect_blames_no_record_for_a_failure_at_the_start() {
    let sandbox = after_run(sums("BEGIN { exit 3 }", ""), "", 1);
    sandbox
        .sh("mr replay m0 --bisect")
        .exits(1)
        .says(&["fails on empty input too"])
        .omits("a.txt line");
}

#[test]
fn bisect_finds_two_lines_that_fail_only_together() {
    let sandbox = sums(
        r#"$1 == "open" { is_open = 1 } $1 == "close" && is_open { exit 3 }"#,
        "",
    );
    sandbox.write(
        "in/a.txt",
        format!("{PAIRS}open 1\n{}close 1\n{PAIRS}", PAIRS.repeat(20)),
    );
    let sandbox = after_run(sandbox, "", 1);
    let culprit = &sandbox.sh("mr replay m0 --bisect --json").exits(1).json()["culprit"];
    assert_eq!(
        culprit["records"],
        json!([
            r#"in/a.txt line 7: "open 1""#,
            r#"in/a.txt line 128: "close 1""#
        ])
    );
}

#[test]
fn bisect_narrows_a_reduce_to_its_group_and_value() {
    let sandbox = after_run(sums("", "$2 == 3 { exit 3 }"), "", 1);
    sandbox
        .sh("mr replay r0 --bisect")
        .exits(1)
        .says(&[r#"key "pear", value "3""#, "of the 2 in 1 group"]);
}

#[test]
fn a_saved_task_runs_by_itself_with_its_variables() {
    let sandbox = sums(
        r#"$1 == "fig" { print ENVIRON["MOOD"] ENVIRON["mapreduce_task_partition"]; exit 3 }"#,
        "",
    );
    let sandbox = after_run(sandbox, "-cmdenv MOOD=sour", 1);
    sandbox.sh("mr replay m0 --save whole").exits(1);
    sandbox.sh("mr replay m0 --bisect --save least").exits(1);
    assert_eq!(
        [sandbox.read("whole/input"), sandbox.read("least/input")],
        [PAIRS, "fig 6\n"]
    );
    assert_eq!(
        sandbox
            .sh("cd / && \"$OLDPWD/least/run.sh\"")
            .exits(3)
            .stdout,
        "sour0\n"
    );
    sandbox
        .sh("least/run.sh sh -x")
        .exits(3)
        .says(&["+ exec awk"]);
    sandbox
        .sh("mr replay m0 --save least")
        .exits(1)
        .says(&["is not empty"]);
}

#[test]
fn a_saved_reduce_gives_the_part_again() {
    let sandbox = after_run(sums("", ""), "", 0);
    sandbox.sh("mr replay r0 --save task").ok();
    assert_eq!(
        sandbox.sh("task/run.sh").ok().stdout,
        sandbox.read("out/part-00000")
    );
}

#[test]
fn changed_input_is_noticed() {
    let sandbox = after_run(sums("", ""), "", 0);
    sandbox.write("in/a.txt", "plum 1\n");
    for command in ["mr replay m0", "mr replay r0", "mr trace pear"] {
        sandbox.sh(command).exits(1).says(&["in/a.txt", "changed"]);
    }
}

#[test]
fn trace_follows_a_key_through_the_combiner_to_its_partition() {
    let sandbox = sums("", "");
    sandbox.write("in/b.txt", "pear 10\n");
    let sandbox = after_run(sandbox, "-combiner sum.sh -numReduceTasks 3", 0);
    let partition = (0..3)
        .find(|number| {
            sandbox
                .read(&format!("out/part-0000{number}"))
                .contains("pear")
        })
        .unwrap();
    sandbox.sh("mr trace pear").ok().says(&[
        "emitted 3 times, by 2 of the 2 maps",
        r#"emits 2 values: "1", "3""#,
        r#"its combiner makes 1 value: "4""#,
        &format!("% 3 = {partition}"),
        r#"sees 2 values: "4", "10""#,
        r#""pear\t14""#,
    ]);
}

#[test]
fn trace_lists_the_keys_near_one_that_is_never_emitted() {
    let sandbox = after_run(sums(r#"$1 == "fig" { print "APPLE \t1" }"#, ""), "", 0);
    let near = [
        "by no map",
        r#""apple", 2 times"#,
        r#""Apple", 1 time"#,
        r#""APPLE ", 1 time"#,
    ];
    sandbox.sh("mr trace APPLE").ok().says(&near).omits("pear");
}

#[test]
fn a_rust_job_is_checked_bisected_saved_and_traced() {
    let sandbox = Sandbox::with(&[("in", "oslo 1\nrome 2\nbroken\noslo 3\n")]);
    let readings =
        |words: &str| sandbox.sh(&format!("'{}' {words}", example("readings").display()));
    readings("check highest in out")
        .exits(1)
        .says(&["[task-fails]", r#"in line 3: "broken""#]);
    readings("check mean in out").ok().says(&["no faults"]);
    sandbox
        .sh("mr check wordcount in out")
        .ok()
        .says(&["no faults"]);
    assert_eq!(
        (sandbox.names("."), jobs(&sandbox).len()),
        (vec!["in".to_owned()], 0)
    );

    readings("run highest in out").exits(1);
    readings("replay m0 --bisect --save task")
        .exits(1)
        .says(&["this record alone", r#"in line 3: "broken""#]);
    sandbox
        .sh("task/run.sh")
        .exits(1)
        .says(&["expected a station and a number"]);
    readings("run mean in out").ok();
    readings("trace oslo").ok().says(&[
        "emitted 2 times",
        r#"makes 1 value: "4.0\t2""#,
        r#""oslo\t2.0""#,
    ]);
}

#[test]
fn check_accepts_an_allowed_rule_and_no_unknown_one() {
    let sandbox = sums("NR == 1 { next }", "");
    sandbox
        .sh(&format!("mr check {JOB}"))
        .exits(1)
        .says(&["fault [split-dependent]"]);
    let allowed = sandbox
        .sh(&format!("mr check --json --allow split-dependent {JOB}"))
        .ok()
        .json();
    assert_eq!(
        (&allowed["findings"], &allowed["allowed"][0]["rule"]),
        (&json!([]), &json!("split-dependent"))
    );
    sandbox
        .sh(&format!("mr check --allow split-dependant {JOB}"))
        .exits(2)
        .says(&["did you mean split-dependent"]);
}

#[test]
fn check_samples_large_input_and_leaves_an_old_output_alone() {
    let sandbox = after_run(sums("NF != 2 { exit 3 }", ""), "", 0);
    let output = sandbox.files("out");
    sandbox.write("in/a.txt", PAIRS.repeat(1000) + "odd\n");
    sandbox
        .sh(&format!("mr check --sample 2K {JOB}"))
        .exits(1)
        .says(&["a sample of", "4% of the input", "--sample SIZE takes more"])
        .says(&["in/a.txt line 6001: \"odd\""]);
    sandbox
        .sh(&format!("mr check {JOB}"))
        .exits(1)
        .says(&["the whole input", "line 6001"]);
    assert_eq!(sandbox.files("out"), output);
}

#[test]
fn a_sample_that_passes_is_followed_by_the_whole_input() {
    let sandbox = sums("", "$2 == \"n/a\" { exit 3 }");
    sandbox.write("in/a.txt", PAIRS.repeat(1000));
    let check = format!("mr check --sample 2K {JOB}");
    sandbox
        .sh(&check)
        .ok()
        .says(&["also ran once on all of its input"]);

    sandbox.write("in/b.txt", PAIRS.repeat(500) + "fig n/a\n" + PAIRS);
    sandbox.sh(&check).exits(1).says(&[
        "key \"fig\", value \"n/a\"",
        "m_000001 emits it for",
        "in/b.txt line 3001: \"fig n/a\"",
    ]);
}

#[test]
fn a_crash_after_the_mapper_is_traced_to_its_input_line() {
    let sandbox = after_run(sums("", "$2 == 5 { exit 3 }"), "", 1);
    let origin = "in/a.txt line 5: \"apple 5\"";
    for command in [
        "mr replay r0 --bisect".to_owned(),
        format!("mr check {JOB}"),
        format!("mr check {JOB} -combiner sum.sh"),
    ] {
        sandbox.sh(&command).exits(1).says(&["m_000000", origin]);
    }
}

#[test]
fn history_lists_shows_and_cleans_jobs() {
    let sandbox = sums(
        r#"NR == 1 { print "reporter:counter:Fruit,Files,1\nripe" > "/dev/stderr" }"#,
        "",
    );
    let job = JOB.replace("streaming", "streaming -D mapreduce.job.queuename=orchard");
    sandbox.sh(&format!("mr run {job}")).ok();
    let shown = [
        "succeeded",
        "to the queue orchard",
        "mapreduce.job.queuename = orchard  (-D)",
        "Fruit",
        "r_000000",
    ];
    sandbox.sh("mr job show").ok().says(&shown);
    assert_eq!(sandbox.sh("mr job logs m0").ok().stdout, "ripe\n");
    sandbox
        .sh("mr job logs r0")
        .ok()
        .says(&["r_000000", "wrote nothing"]);
    sandbox.sh("mr job logs m9").exits(2).says(&["m_000009"]);

    sandbox.sh("mr stage wordcount in later").ok();
    assert_eq!(states(&sandbox), ["succeeded", "staged"]);
    sandbox
        .sh("mr job clean")
        .ok()
        .says(&["removed 1 job, and kept 1"]);
    assert_eq!(states(&sandbox), ["staged"]);
    assert!(sandbox.path("out/_SUCCESS").exists());
    sandbox
        .sh("mr job kill")
        .exits(1)
        .says(&["no job is running"]);
    sandbox
        .run(&["job", "kill", jobs(&sandbox)[0]["job"].as_str().unwrap()])
        .ok()
        .says(&["is now killed"]);
}

#[test]
fn kill_stops_a_running_job_which_clean_spares() {
    let sandbox = sums("", "");
    let mut child = start_endless(&sandbox);
    let cleaned = sandbox.sh("mr job clean");
    let killed = sandbox.sh("mr job kill");
    assert_eq!(child.wait().unwrap().code(), Some(128 + 15));
    cleaned.ok().says(&["removed 0 jobs"]);
    killed.ok().says(&["is now killed"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn history_survives_a_kill_that_cannot_be_caught() {
    let sandbox = sums("", "");
    let mut child = start_endless(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("the job counts as killed", || {
        states(&sandbox) == ["killed"]
    });
    sandbox
        .sh("mr job show && mr job report --html page.html")
        .ok()
        .says(&["killed"]);
    sandbox.write("map.sh", awk(PRINT_PAIR));
    sandbox.sh("mr replay m0").ok().says(&["fig\t6"]);
    assert_eq!(states(&after_run(sandbox, "", 0)), ["killed", "succeeded"]);
}

#[test]
fn pruning_spares_staged_jobs_and_records_of_a_later_format() {
    let sandbox = sums("", "");
    sandbox.sh("mr stage wordcount in later && mr run wordcount in first && mr run wordcount in second").ok();
    let [staged, later, old] = <[Value; 3]>::try_from(jobs(&sandbox))
        .unwrap()
        .map(|job| job_folder(&sandbox, &job));
    let record = r#"{"version": 2, "shape": "unknown"}"#;
    fs::write(later.join("job.json"), record).unwrap();
    sandbox
        .sh("seq 125 | xargs -P 4 -I N mr run --quiet wordcount in outN")
        .ok();
    assert!((100..=120).contains(&jobs(&sandbox).len()));
    assert!(staged.exists() && !old.exists());

    sandbox
        .sh("mr job clean")
        .ok()
        .says(&["1 that this release cannot read"]);
    let id = later.file_name().unwrap().to_str().unwrap();
    for verb in ["show", "clean"] {
        sandbox
            .run(&["job", verb, id])
            .exits(1)
            .says(&["format version 2"]);
    }
    assert_eq!(fs::read_to_string(later.join("job.json")).unwrap(), record);
    sandbox.sh("mr job start").ok();
}

#[test]
fn secrets_are_in_job_xml_alone() {
    let leak = r#"$1 == "fig" { print "using", ENVIRON["API_TOKEN"], ENVIRON["my_password"] > "/dev/stderr"; exit 3 }"#;
    let sandbox = sums(leak, "");
    let job = JOB.replace("streaming", "streaming -D my.password=hush-one")
        + " -cmdenv API_TOKEN=hush-two";
    let [run, check] = ["run", "check"].map(|verb| format!("{verb} {job}"));
    for words in [
        &run,
        &check,
        "replay m0",
        "replay m0 --bisect",
        "trace pear",
        "job show",
        "job logs",
    ] {
        let takes_verbose = words == run || words == "job show";
        let text = if takes_verbose { "--verbose" } else { "" };
        for style in [text, "--json"] {
            sandbox
                .sh(&format!("mr {style} {words}"))
                .says(&["using ****** ******"])
                .omits("hush-");
        }
    }
    sandbox
        .sh("mr job list --json; mr replay m0 --save task; mr job report --html page.html")
        .ok()
        .omits("hush-");
    assert!(sandbox.read("page.html").contains("using ****** ******"));
    let holders = sandbox.sh("grep -rl hush- . \"$MR_HOME\"").ok().stdout;
    assert!(
        holders.lines().all(|path| path.ends_with("/job.xml")),
        "{holders}"
    );
}

#[test]
fn the_report_keeps_hostile_keys_and_logs_as_text() {
    let sandbox = Sandbox::with(&[
        ("in/<img src=x>", &format!("{HOSTILE}\t1\n")),
        ("sum.sh", "#!/bin/sh\ncat\n"),
    ]);
    sandbox.write(
        "map.sh",
        "#!/bin/sh\nread -r line\nprintf '%s\\n' \"$line\"\necho \"log $line\" >&2\n\
         echo 'reporter:counter:<img a>,<img b>,1' >&2\nexit $CODE\n",
    );
    for (code, headings) in [
        (1, &["exited with code 1"][..]),
        (0, &["Heaviest keys", "Partitions", "&lt;img b&gt;"]),
    ] {
        sandbox
            .sh(&format!("mr run {JOB} -cmdenv CODE={code}"))
            .exits(code);
        sandbox.sh("mr job report --html page.html").ok();
        let Some(dom) = rendered(&sandbox, "page.html", "") else {
            return;
        };
        for text in
            headings
                .iter()
                .chain(&["log &lt;img src=x onerror", "in/&lt;img src=x&gt;", "<rect"])
        {
            assert!(dom.contains(text), "{text} is missing from\n{dom}");
        }
    }
}
