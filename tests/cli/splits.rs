//! `mr splits`, `mr stage` and `mr job start`.

use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;

use crate::browser::{HOSTILE, rendered};
use crate::properties::cases;
use crate::support::{Sandbox, fixture, project};

#[test]
fn a_jobs_splits_are_the_ones_that_it_runs_with() {
    let sandbox = Sandbox::with(&[("in/a", &"word\n".repeat(200)), ("in/b", "x\n")]);
    let setting = "-D mapred.max.split.size=100 -D mapred.map.tasks=7";
    for (job, maps) in [
        (format!("wordcount {setting} in out"), 11),
        (format!("streaming {setting} -input in -output out"), 2),
    ] {
        assert_eq!(
            sandbox.sh(&format!("mr splits {job} --json")).ok().json()["maps"],
            maps
        );
        assert_eq!(
            sandbox
                .sh(&format!("mr run --overwrite {job} --json"))
                .ok()
                .json()["maps"],
            maps
        );
    }
    assert_eq!(
        sandbox
            .sh(&format!("mr splits in {setting} --json"))
            .ok()
            .json()["maps"],
        8
    );
}

#[test]
fn many_files_and_long_names_fit_one_narrow_screen() {
    let sandbox = Sandbox::with(&[
        (&format!("in/{}", "long".repeat(50)), &"x".repeat(5000)),
        ("in/_logs", ""),
    ]);
    (0..3000).for_each(|number| sandbox.write(&format!("in/{number}"), "x".repeat(number % 50)));
    let text = sandbox
        .sh("mr splits in --block-size 20")
        .ok()
        .says(&["3,001 files", "in/_logs", "60 files empty"])
        .stdout;
    assert!(
        text.lines().count() < 60 && text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
}

#[test]
fn a_huge_plan_is_summarised_or_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mr splits --size 1P --block-size 1")
        .ok()
        .says(&["1,125,899,906,842,624 maps"]);
    assert!(sandbox.sh("mr splits --size 1P --json").ok().json()["splits"].is_null());
    sandbox
        .sh("mr splits --size 1P --format combine --max-size 1")
        .exits(1)
        .says(&["limit of 1,000,000 splits"]);
    sandbox
        .sh("truncate -s 1G big && mr run --block-size 1 wordcount big out")
        .exits(1)
        .says(&["limit of 1,000,000 splits"]);
}

#[test]
fn a_clusters_listing_gives_files_blocks_and_hosts() {
    let sandbox = Sandbox::new();
    let listings = project("tests/hadoop/listings").display().to_string();
    for name in ["ls-R", "fsck-locations", "fsck-racks"] {
        let splits =
            format!("mr splits --api new --block-size 1024 --listing {listings}/{name}.txt");
        sandbox.sh(&splits).ok().says(&[
            "8 maps for 5 files",
            "/data/two words.txt",
            "/data/_SUCCESS",
        ]);
        sandbox
            .sh(&format!("{splits} /data"))
            .exits(1)
            .says(&["/data/logs is a folder"]);
        sandbox
            .sh(&format!("{splits} 'hdfs://name:8020/data/*.txt'"))
            .ok()
            .says(&["6 maps for 3 files"]);
    }
    // Rack r1 holds the most, so its b goes before c, which holds more.
    let fsck = "/f 160 bytes, 2 block(s):  OK\r\n0. blk_1 len=100 repl=2 [/r1/a:1, /r2/c:1]\r\n1. blk_2 len=60 repl=2 [/r1/b:1, /r3/d:1]\r\n";
    sandbox.write("fsck", format!("\u{feff}{fsck}"));
    sandbox
        .sh("mr splits --listing fsck --min-size 160")
        .ok()
        .says(&["hosts a, b:", "/r1 holds 160 B: a 100 B, b 60 B"]);
    sandbox.write("human", "-rw-r--r--   3 u g  1.2 K 2027-01-02 07:31 /a\n");
    sandbox
        .sh("mr splits --listing human")
        .exits(1)
        .says(&["line 1", "without -h"]);
}

#[test]
fn the_page_follows_its_sliders_and_keeps_names_as_text() {
    let sandbox = Sandbox::with(&[(&format!("in/{HOSTILE}\x1b[2J"), &"x".repeat(1000))]);
    sandbox
        .sh("mr splits in --block-size 256 --html page.html")
        .ok()
        .omits("\x1b");
    let Some(dom) = rendered(&sandbox, "page.html", "") else {
        return;
    };
    assert!(
        dom.contains("4 maps for 1 file") && dom.contains("&lt;img src=x") && dom.contains(">m3<"),
        "{dom}"
    );
    let moved =
        "byId('hint').value = 4; byId('hint').dispatchEvent(new Event('input', {bubbles: true}));";
    let dom = rendered(&sandbox, "page.html", moved).unwrap();
    assert!(
        dom.contains("8 maps for 1 file") && dom.contains("the goal wins"),
        "{dom}"
    );
    let dom = rendered(
        &sandbox,
        "page.html",
        "byId('api').value = 'new'; byId('max').value = 1; show();",
    )
    .unwrap();
    assert!(
        dom.contains("16 maps for 1 file") && dom.contains("the maximum wins"),
        "{dom}"
    );
}

#[test]
fn a_staged_job_keeps_its_files_and_starts_once() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        ("map.sh", "#!/bin/sh\ntr a b\n"),
        ("code.jar", ""),
    ]);
    let staged = sandbox
        .sh("mr stage --json streaming -D mapred.jar=code.jar -input in -output out -mapper map.sh -file map.sh")
        .ok()
        .json();
    let (folder, id) = (
        std::path::Path::new(staged["folder"].as_str().unwrap()),
        staged["job"].as_str().unwrap(),
    );
    assert_eq!(staged["name"], "code.jar");
    assert_eq!(
        folder.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert!(
        ["files/map.sh", "job.jar", "job.xml", "job.split"]
            .iter()
            .all(|name| folder.join(name).exists())
            && !sandbox.path("out").exists()
    );
    let starts = sandbox
        .sh(&format!(
            "rm map.sh; cd /; mr job start {id} & mr job start {id} && wait $!"
        ))
        .ok();
    assert_eq!(
        (
            starts.stderr.matches("done: ").count(),
            starts.stdout.matches("was started before").count()
        ),
        (1, 1)
    );
    assert_eq!(sandbox.read("out/part-00000"), "b\t\n");
    sandbox
        .sh("mr stage wordcount in other && echo more >> in && mr job start")
        .exits(1)
        .says(&["changed from 2 to 7 bytes"]);
}

#[test]
fn staging_refuses_what_a_tracker_would() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let stage = |settings: &str| sandbox.sh(&format!("mr stage wordcount {settings} in out"));
    stage("-D mapred.job.queue.name=gold")
        .exits(1)
        .says(&["\"gold\"", "not a queue"]);
    stage(
        "-D mapred.job.queue.name=gold -D mapred.queue.names=default,gold -D mapred.queue.gold.acl-administer-jobs=ops",
    )
    .ok()
    .says(&["admins are ops"]);
    stage("-D mapreduce.map.memory.mb=9000 -D yarn.scheduler.maximum-allocation-mb=8192")
        .exits(1)
        .says(&["over the 8192 MB"]);
    sandbox
        .sh("mr run --verbose wordcount -D mapred.job.queue.name=gold in out")
        .ok()
        .says(&["12. Queue", "Spilled Records"]);
}

#[test]
fn hadoops_split_files_are_decoded() {
    let sandbox = Sandbox::new();
    for (api, class) in [("old", "mapred.FileSplit"), ("new", "lib.input.FileSplit")] {
        ["job.split", "job.splitmetainfo"]
            .iter()
            .for_each(|name| sandbox.write(name, fixture(&format!("staging/{api}/{name}"))));
        sandbox.sh("mr cat job.split").ok().says(&[
            "\t5000000000\t300\tfile:/data/in/a.txt\t",
            "caf\u{e9} b.txt",
            class,
        ]);
        sandbox
            .sh("mr cat job.splitmetainfo")
            .ok()
            .says(&["0\t7\t5000000000\tnode1,node2,node3\n"]);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn wanted_settings_give_the_wanted_maps(sizes in prop::collection::vec(0..300u64, 1..4), maps in 1..30u64, api in "old|new") {
        let sandbox = Sandbox::new();
        let splits = format!("mr splits --json --api {api} --block-size 64 {}", sizes.iter().map(|size| format!("--size {size} ")).collect::<String>());
        let count = |size: u64| sizes.iter().map(|length| 1 + (0..).find(|full| (length - full * size) as f64 / size as f64 <= 1.1).unwrap()).sum::<u64>();
        let document = sandbox.sh(&format!("{splits} --want {maps}")).ok().json();
        prop_assert_eq!(document["want"]["options"].is_array(), (1..=300).any(|size| count(size) == maps));
        if let Some(options) = document["want"]["options"].as_array() {
            let options: Vec<_> = options.iter().map(|word| word.as_str().unwrap()).collect();
            prop_assert_eq!(&sandbox.sh(&format!("{splits} {}", options.join(" "))).ok().json()["maps"], maps);
        }
    }
}

#[test]
fn a_listing_that_is_cut_or_doubled_is_refused() {
    let file =
        "/f 160 bytes, replicated: replication=1, 2 block(s):  OK\n0. blk_1 len=100 Live_repl=1\n";
    let whole = format!("{file}1. blk_2 len=60 Live_repl=1\n");
    let sandbox = Sandbox::with(&[
        ("cut", file),
        ("whole", &whole),
        ("doubled", &whole.repeat(2)),
    ]);
    sandbox
        .sh("mr splits --listing cut")
        .exits(1)
        .says(&["1 of the 2 blocks of /f"]);
    sandbox
        .sh("mr splits --listing doubled")
        .exits(1)
        .says(&["/f twice"]);
    sandbox
        .sh("mr splits --listing whole --block-size 10")
        .ok()
        .says(&["--block-size is ignored"]);
}

#[test]
fn a_page_replaces_only_a_page() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    sandbox
        .sh("mr splits in --html in")
        .exits(1)
        .says(&["not a page"]);
    assert_eq!(sandbox.read("in"), "a\n");
    sandbox.sh("mr splits in --html p && mr splits --size 1G --html p && mr run wordcount in out && mr job report --html p").ok();
}

#[test]
fn wanted_settings_outrank_the_options_that_were_given() {
    let sandbox = Sandbox::new();
    for given in [
        "--size 1G --min-size 100M",
        "--size 1G --cluster --maps 2",
        "--size 1G --api new --max-size 10M",
    ] {
        let wanted = sandbox
            .sh(&format!("mr splits --json {given} --want 20"))
            .ok()
            .json();
        let words: Vec<_> = wanted["want"]["options"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap())
            .collect();
        assert_eq!(
            sandbox
                .sh(&format!("mr splits --json {given} {}", words.join(" ")))
                .ok()
                .json()["maps"],
            20
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_printed_is_a_failure() {
    for form in ["", "--json"] {
        Sandbox::new()
            .sh(&format!("mr splits {form} --size 1G > /dev/full"))
            .exits(1)
            .says(&["standard output"]);
    }
}
