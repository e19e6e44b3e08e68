//! `splits`, `stage`, `submit` and the report, for Java programs.

use std::fs;

use crate::java::sh;
use crate::support::{Sandbox, project, skips_java};

/// A sandbox with `Shapes.java` and two input files, or nothing if there is no JDK.
fn shapes() -> Option<Sandbox> {
    if skips_java() {
        return None;
    }
    let files = [("in/1", "a\nbb\ncc\ndd\n"), ("in/2", "e\n"), ("in/_x", "")];
    let sandbox = Sandbox::with(&files);
    let source = fs::read(project("testdata/java/trials/Shapes.java")).unwrap();
    sandbox.write("Shapes.java", source);
    Some(sandbox)
}

#[test]
fn splits_of_a_known_format_are_explained_and_the_output_is_left_alone() {
    let Some(sandbox) = shapes() else { return };
    sandbox.write("out/old", "kept");
    let max = "-D mapreduce.input.fileinputformat.split.maxsize=6";
    sh(
        &sandbox,
        &format!("mr splits --records Shapes.java {max} deletes in out"),
    )
    .ok()
    .says(&["3 maps for 2 files", "the maximum wins", "in/_x"])
    .says(&["the first at 8: \"dd\"", "later ones are not shown"])
    .omits("after the job");
    assert_eq!(sandbox.names("out"), ["old"]);

    let old = sh(
        &sandbox,
        "mr splits --json --cluster Shapes.java old in out",
    )
    .ok()
    .json();
    assert_eq!(
        old["input_format"],
        "org.apache.hadoop.mapred.TextInputFormat"
    );
    assert_eq!(old["split_size"], 13 / 3);
}

#[test]
fn splits_of_other_formats_are_listed() {
    let Some(sandbox) = shapes() else { return };
    sh(
        &sandbox,
        "mr splits --html page.html Shapes.java days in out",
    )
    .ok()
    .says(&["2 maps from Shapes$Calendar", "<7 days>"])
    .omits("\x1b");
    let page = sandbox.read("page.html");
    assert!(page.contains("7 days") && !page.contains("<7"), "{page}");

    let multiple = sh(&sandbox, "mr splits --json Shapes.java multiple in out")
        .ok()
        .json();
    assert_eq!(multiple["splits"][1]["parts"][0]["path"], "in/2");
    assert!(multiple["split_size"].is_null());
}

#[test]
fn input_that_the_driver_writes_is_listed_by_its_name_and_not_kept() {
    let Some(sandbox) = shapes() else { return };
    sh(&sandbox, "mr splits Shapes.java writes in out")
        .ok()
        .says(&["  in/made, bytes 0 to 4", "  in/2, bytes 0 to 2"])
        .says(&["wrote this input itself"]);
    assert!(!sandbox.path("in/made").exists());
}

#[test]
fn a_driver_that_submits_no_job_is_an_error() {
    let Some(sandbox) = shapes() else { return };
    sh(&sandbox, "mr splits Shapes.java none in out")
        .exits(2)
        .says(&["submitted no job"]);
}

#[test]
fn stage_keeps_the_first_job_and_stops_the_driver() {
    let Some(sandbox) = shapes() else { return };
    sh(&sandbox, "mr stage Shapes.java days in out")
        .ok()
        .says(&[
            "Shapes.jar, with the job's classes",
            "made by Shapes$Calendar",
        ])
        .says(&["map 1: <3 days>", "The driver was stopped"])
        .omits("after the job");
    assert!(!sandbox.path("out").exists());
    assert_eq!(sh(&sandbox, "mr job show --json").json()["state"], "staged");
    sh(&sandbox, "mr job start").ok().omits("after the job");
    assert_eq!(sandbox.read("out/part-r-00000").lines().count(), 10);
}

#[test]
fn the_report_has_a_jobs_own_splits_and_its_keys() {
    let Some(sandbox) = shapes() else { return };
    sh(&sandbox, "mr run Shapes.java days in out && mr job show")
        .ok()
        .says(&["reads by   Shapes$Calendar", "7 out  <7 days>"]);
    sh(&sandbox, "mr job report > /dev/null && cat *.html")
        .ok()
        .says(&["7 days", "Heaviest keys", "→ r0"]);
}

#[test]
fn submit_compiles_sources_and_finds_the_paths_among_the_arguments() {
    let Some(sandbox) = shapes() else { return };
    let submit = |words: &str| sh(&sandbox, &format!("mr submit --dry-run {words}"));
    submit("--upload --fetch Shapes.java -D a=in plain in out 5")
        .ok()
        .says(&["/Shapes.jar Shapes -D a=in plain mr-", "/input0/in out 5\n"])
        .says(&["-get out file://", "in is taken for an input"]);

    sandbox.write("out/_SUCCESS", "");
    submit("--upload Shapes.java in out pattern")
        .exits(2)
        .says(&["out was written by a job"]);
    submit("--upload Shapes.java -o out -i in")
        .exits(2)
        .says(&["cannot tell the paths"]);

    let copy = "cp $(mr submit --dry-run Shapes.java | cut -d' ' -f3) new.jar";
    sh(&sandbox, copy).ok();
    submit("--cluster-java 8 new.jar Shapes plain in out")
        .exits(1)
        .says(&["the job was not sent", "Java 8"]);
    submit("--cluster-java 8 Shapes.java plain in out").ok();
}
