//! What the example jobs print, and where they part from Hadoop on purpose.

use crate::support::Sandbox;

#[test]
fn the_statistics_jobs_read_every_part() {
    let sandbox = Sandbox::with(&[("in", "a bb \u{1f600} ccccccc\n"), ("empty", "")]);
    for (job, line) in [
        ("wordmean", "The mean is: 3.0\n"),
        ("wordmedian", "The median is: 2\n"),
        (
            "wordstandarddeviation",
            "The standard deviation is: 2.345207879911715\n",
        ),
    ] {
        let run = |arguments: &str| {
            sandbox
                .sh(&format!("mr run --overwrite {job} {arguments} out"))
                .ok()
                .stdout
        };
        assert_eq!(
            [
                run("in"),
                run("-D mapred.reduce.tasks=5 -D mapred.output.compress=true in")
            ],
            [line, line]
        );
        assert_eq!(run("empty"), "The input has no words.\n");
    }
}

#[test]
fn grep_follows_javas_rules() {
    let sandbox = Sandbox::with(&[(
        "in",
        "axxb\r\nCaf\u{e9} CAF\u{c9} a.b\n\u{663}4 end\u{2028}",
    )]);
    let grep = |pattern: &str| {
        sandbox
            .run(&["run", "--overwrite", "grep", "in", "out", pattern])
            .ok();
        sandbox.read("out/part-r-00000")
    };
    assert_eq!(grep(r"\d+"), "1\t4\n");
    assert_eq!(grep("(?i)caf\u{e9}"), "1\tCaf\u{e9}\n");
    assert_eq!(grep("(?iu)caf\u{e9}"), "1\tCAF\u{c9}\n1\tCaf\u{e9}\n");
    assert_eq!(grep(r"\Qa.b\E|x++b"), "1\ta.b\n1\txxb\n");
    assert_eq!(grep(r"\w$"), "2\tb\n1\td\n");
    assert_eq!(grep(r"b\s+C"), "");
    assert_eq!(grep("[[:alpha:]]x"), "1\tax\n");
    assert_eq!(grep("x*"), "25\t\n1\txx\n");
}

#[test]
fn grep_stops_where_hadoop_would_write_nothing() {
    let sandbox = Sandbox::with(&[("in", "ab\n")]);
    sandbox
        .sh("mr run grep in out '(a'")
        .exits(1)
        .says(&["never closed"]);
    sandbox
        .sh(r"mr run grep in out '\Ga'")
        .exits(1)
        .says(&[r"uses \G"]);
    sandbox
        .sh("mr run grep in out '(a)' 2")
        .exits(2)
        .says(&["not a group"]);
    sandbox
        .sh("mr run grep in out '(a)|b' 1")
        .exits(1)
        .says(&["took no part"]);
    assert_eq!(sandbox.names("."), ["in"]);
}

#[test]
fn other_jobs_explain_hadoops_traps() {
    let sandbox = Sandbox::with(&[("least", "-2147483648 1\n"), ("words", "a b\n")]);
    sandbox
        .sh("mr run --reducers 3 secondarysort least out")
        .exits(1)
        .says(&["power of two"]);
    sandbox
        .sh("mr run sort -totalOrder 0.1 10 1 least out")
        .exits(1)
        .says(&["-totalOrder"]);
    sandbox
        .sh("gzip words && mr run multifilewc words.gz out && mr cat out")
        .ok()
        .says(&["raw bytes", "a\t1\nb\t1\n"]);
    assert_eq!(
        sandbox.sh("mr splits teragen 2t rows --json").ok().json()["splits"][0]["parts"][0]["length"],
        2_000_000_000_000u64
    );
}

#[test]
fn generated_rows_sort_and_validate_with_one_checksum() {
    let sandbox = Sandbox::new();
    let generated = sandbox
        .sh("mr run --json --maps 3 teragen 30k rows")
        .ok()
        .json();
    let checksum =
        generated["counters"]["org.apache.hadoop.examples.terasort.TeraGen$Counters"]["CHECKSUM"]
            .as_u64()
            .unwrap();
    sandbox
        .sh("mr run --reducers 4 terasort rows sorted && mr run teravalidate sorted report")
        .ok()
        .omits("warning");
    assert_eq!(
        sandbox.read("report/part-r-00000"),
        format!("checksum\t{checksum:x}\n")
    );
    sandbox
        .sh("mr run teravalidate rows unsorted")
        .ok()
        .says(&["not in order"]);
}
