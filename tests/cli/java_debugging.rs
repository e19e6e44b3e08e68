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
