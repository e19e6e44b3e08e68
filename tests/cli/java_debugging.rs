//! `replay` and `trace` for Java jobs. `tests/check.rs` has the cases for `check`.

use std::fs;

use crate::java::{sh, trial};
use crate::support::project;

#[test]
fn a_replay_finds_the_record_and_then_tests_the_fix() {
    let Some(sandbox) = trial() else { return };
    sh(&sandbox, "mr run Trial.java map in out")
        .exits(1)
        .says(&["m_000000 --bisect"]);
    sh(&sandbox, "mr replay m0 --bisect --save saved")
        .exits(1)
        .says(&["this record alone", "in/1 line 2: \"b bad c\""])
        .omits("succeeded: ");
    assert_eq!(sandbox.read("saved/input"), "4\tb bad c\n");

    let mend = r#"sed -i.old 's/parseInt("bad")/parseInt("1")/' Trial.java"#;
    let mended = sh(&sandbox, &format!("{mend} && mr replay m0")).ok();
    assert_eq!(mended.stdout, "a\t1\nb\t1\nb\t1\nbad\t1\nc\t1\n");
    sh(&sandbox, "saved/run.sh").ok().says(&["1 record in"]);
    sh(&sandbox, "mr replay m0 --staged").exits(1);
}

#[test]
fn keys_of_the_jobs_own_class_are_bisected_and_traced() {
    let Some(sandbox) = trial() else { return };
    let source = fs::read(project("testdata/java/trials/Latest.java")).unwrap();
    sandbox.write("Latest.java", source);
    sandbox.write("visits/1", "u1 5 home\nu7 9 cart\nu7 3 home\n");
    sandbox.write("visits/2", "u7 6 crash\nu2 1 shop\n");
    sh(&sandbox, "mr run Latest.java visits out").exits(1);

    sh(&sandbox, "mr replay r0 --bisect").exits(1).says(&[
        "this record alone, of the 3 in 1 group",
        "key \"(user=u7, time=6)\", value \"crash\"",
    ]);
    let trace = sh(&sandbox, "mr trace --json '(user=u1, time=5)'").ok();
    let reduce = &trace.json()["reduce"];
    assert_eq!(reduce["output"]["first"][0], "\"u1\\thome\"");
    assert!(!sandbox.work.join("out").exists());

    sh(&sandbox, "mr trace u7").ok().says(&[
        "names a group that is emitted 3 times",
        "time=9)\"  \"cart\"\n    \"(user=u7, time=6)\"  \"crash\"\n    \"(user=u7, time=3)",
    ]);
    let whole = sh(&sandbox, "mr trace --json '(user=u7, time=3)'").ok();
    assert_eq!(whole.json()["count"], 3);
    let weights = &sh(&sandbox, "mr job show --json").json()["key_weights"];
    assert_eq!(weights["is_estimate"], false);
    assert_eq!(weights["keys"][0]["key"], "(user=u7)");
    assert_eq!(weights["keys"][0]["records"], 3);
}

#[test]
fn a_combining_job_has_its_keys_weighed_as_they_are_emitted() {
    let Some(sandbox) = trial() else { return };
    let run = |input: &str| {
        let job =
            format!("mr run Trial.java -D mapreduce.job.reduces=3 combine {input} out-{input}");
        sh(&sandbox, &job).ok();
        sh(&sandbox, "mr job show --json").json()["key_weights"].clone()
    };
    sandbox.write("small/1", "a the the b the\n");
    let small = run("small");
    assert_eq!(small["keys"][0]["key"], "the");
    assert_eq!(small["keys"][0]["records"], 3);
    let part = format!("out-small/part-r-0000{}", small["keys"][0]["reducer"]);
    assert!(sandbox.read(&part).contains("the\t3"));

    sandbox.write("large/1", "a the the b the\n".repeat(100_000));
    let large = run("large");
    assert_eq!(large["is_estimate"], true);
    assert_eq!(large["keys"][0]["key"], "the");
    let records = large["keys"][0]["records"].as_u64().unwrap();
    assert!((270_000..330_000).contains(&records), "{records}");
}

#[test]
fn a_task_sees_the_libraries_that_its_job_ships() {
    let Some(sandbox) = trial() else { return };
    sandbox.write(
        "Helper.java",
        "public class Helper { static int one() { return 1; } }",
    );
    let prepare = "javac Helper.java && jar cf lib.jar Helper.class \
                   && sed -i.old 's/new IntWritable(1)/new IntWritable(Helper.one())/' Trial.java";
    sh(&sandbox, prepare).ok();
    sh(&sandbox, "mr run Trial.java -libjars lib.jar plain in out").ok();
    assert!(sandbox.read("out/part-r-00000").starts_with("a\t2\n"));
    sh(&sandbox, "mr replay r0").ok().says(&["a\t2\n"]);
}

#[test]
fn a_replay_shows_named_outputs_and_changes_no_file() {
    let Some(sandbox) = trial() else { return };
    let case = fs::read_to_string(project("testdata/check/java/side-file-appended.toml")).unwrap();
    let case: toml::Table = case.parse().unwrap();
    sandbox.write(
        "Ledger.java",
        case["files"]["Ledger.java"].as_str().unwrap(),
    );
    sandbox.write("sales/1", "oslo,40\nlima,7\noslo,125\n");
    // A relative path starts in the job's working directory, and not in the tasks' own folder.
    sh(&sandbox, "mr run --isolate Ledger.java sales out").ok();
    fs::remove_file(sandbox.work.join("maps/0")).unwrap();

    let replay = sh(&sandbox, "mr replay r0").ok();
    assert_eq!(replay.stdout, "sums:\tlima\t7\nsums:\toslo\t165\n");
    assert!(!sandbox.work.join("maps/0").exists());
    let ledger = sh(&sandbox, "mr cat hdfs:///ledger-0").ok();
    assert_eq!(ledger.stdout, "done\n");
}
