//! Bad input gives one clear error and leaves nothing; files as people save them give the clean file's result.

use crate::support::{Sandbox, fixture};

#[track_caller]
fn fails_cleanly(sandbox: &Sandbox, line: &str, words: &[&str]) {
    let before = sandbox.names(".");
    let outcome = sandbox.sh(line).exits(1).says(words).says(&["next: "]);
    assert_eq!(
        outcome.stderr.matches("error: ").count(),
        1,
        "{}",
        outcome.stderr
    );
    assert_eq!(sandbox.names("."), before);
}

#[test]
fn each_fault_is_named_with_its_next_step() {
    let sandbox = Sandbox::with(&[
        ("in/a", "x\n"),
        ("deep/sub/a", "x\n"),
        ("old/part-00000", ""),
    ]);
    let whole = fixture("lines.gz");
    sandbox.write("cut/a.gz", &whole[..whole.len() / 2]);
    fails_cleanly(
        &sandbox,
        "mr run wordcount absent new/out",
        &["absent does not exist"],
    );
    fails_cleanly(
        &sandbox,
        "mr run wordcount in old",
        &["old already exists", "--overwrite"],
    );
    fails_cleanly(
        &sandbox,
        "mr run wordcount deep out",
        &["deep/sub is a folder", "recursive=true"],
    );
    fails_cleanly(
        &sandbox,
        "mr run wordcount cut new/out",
        &["m_000000", "cut/a.gz is cut short"],
    );
    fails_cleanly(
        &sandbox,
        "mr run wordcount -D mapred.reduce.tasks=two in out",
        &["mapreduce.job.reduces", "\"two\""],
    );
    fails_cleanly(
        &sandbox,
        "mr run terasort in out",
        &["in/a ends inside a row"],
    );
    fails_cleanly(
        &sandbox,
        "mr run wordcount hdfs://host/in out",
        &["mr submit"],
    );
}

#[test]
fn an_unreadable_file_is_named() {
    let sandbox = Sandbox::with(&[("in/secret", "x\n")]);
    sandbox.set_mode("in/secret", 0);
    // Root reads anything unless it gives that power up.
    let plain_user = if rustix::process::geteuid().is_root() {
        "setpriv --bounding-set -dac_override,-dac_read_search"
    } else {
        ""
    };
    fails_cleanly(
        &sandbox,
        &format!("{plain_user} mr run wordcount in out"),
        &["in/secret", "Permission denied"],
    );
}

#[test]
fn a_disk_that_fills_fails_the_job() {
    let sandbox = Sandbox::new();
    sandbox.sh("mr run teragen 50k rows").ok();
    fails_cleanly(
        &sandbox,
        "ulimit -f 100; mr run terasort rows out",
        &["out/part-r-00000", "free some space"],
    );
    fails_cleanly(
        &sandbox,
        "ulimit -f 100; mr run --memory 1M terasort rows out",
        &["spill", "--scratch"],
    );
}

#[test]
fn text_counts_the_same_however_it_was_saved() {
    let text = "caf\u{e9} au lait\nau revoir\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let forms: [Vec<u8>; 6] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        text.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for (number, form) in forms.iter().enumerate() {
        let sandbox = Sandbox::new();
        sandbox.write("in", form);
        let outcome =
            sandbox.sh("mr run --block-size 7 wordcount in out && gzip in && mr run wordcount in.gz zipped").ok();
        assert_eq!(
            outcome.stderr.contains("a cluster would garble it"),
            number >= 4
        );
        for output in ["out", "zipped"] {
            assert_eq!(
                sandbox.read(&format!("{output}/part-r-00000")),
                "au\t2\ncaf\u{e9}\t1\nlait\t1\nrevoir\t1\n"
            );
        }
    }
}

#[test]
fn what_hadoop_passes_over_in_silence_gets_a_warning() {
    let sandbox = Sandbox::with(&[("in/a:b", "x\n")]);
    sandbox.write("in/latin", b"caf\xe9\n");
    std::os::unix::fs::symlink("nowhere", sandbox.path("in/link")).unwrap();
    sandbox.sh("mr run wordcount in in/latin out").ok().says(&[
        "in/a:b has a :",
        "in/link is a link to nothing",
        "twice",
        "U+FFFD",
    ]);
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let sandbox = Sandbox::with(&[("in/\x1b[2J\n.gz", "plain")]);
    sandbox
        .sh("mr run wordcount in out")
        .exits(1)
        .omits("\x1b")
        .says(&["in/\\u{1b}[2J\\n.gz"]);
}

#[test]
fn wrong_usage_exits_with_2_and_is_json_when_asked() {
    let sandbox = Sandbox::with(&[("in", "")]);
    sandbox
        .sh("mr run wordcuont in out")
        .exits(2)
        .says(&["did you mean wordcount?"]);
    sandbox
        .sh("mr run wordcount in out -D a=b")
        .exits(2)
        .says(&["comes too late"]);
    sandbox
        .sh("mr run wordcount in out --overwirte")
        .exits(2)
        .says(&["--overwirte is not an option"]);
    assert_eq!(
        sandbox
            .sh("mr run wordcount in out --threads 0 --json")
            .exits(2)
            .json()["error"]["cause"],
        "usage"
    );
}

/// A streaming job on `input` for each format that reads text.
fn text_jobs(input: &str) -> [String; 6] {
    let formats = [
        "",
        "-inputformat KeyValueTextInputFormat",
        "-inputformat AutoInputFormat",
        "-inputformat org.apache.hadoop.mapred.lib.NLineInputFormat",
        "-inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat",
        "-inputreader 'StreamXmlRecordReader,begin=<a>,end=</a>'",
    ];
    formats.map(|format| format!("streaming -input {input} -output out -mapper cat {format}"))
}

/// The start and end of a file in each format.
const TABLES: [(&str, &[u8]); 3] = [
    (
        "Parquet",
        b"PAR1\x15\x04\x15\x10\none\ntwo\nthree\nfour\n\x08\0\0\0PAR1",
    ),
    (
        "Avro",
        b"Obj\x01\x02\x16avro.schema\x10\"string\"\0sixteen\nrandom\nb\x02\x08\x06one",
    ),
    (
        "ORC",
        b"ORC\x0a\x06\x12\x04\x08\x03\x50\0\none\ntwo\nthree\n\x82\xf4\x03\x03ORC\x17",
    ),
];

#[test]
fn parquet_avro_and_orc_are_not_read_as_text() {
    for (name, content) in TABLES {
        let sandbox = Sandbox::new();
        sandbox.write("table", content);
        sandbox.write("table.snappy", content);
        sandbox.sh("gzip -k table").ok();
        let words = [
            "table",
            &format!("its content is {name}"),
            "convert it to text",
        ];
        for job in text_jobs("table") {
            fails_cleanly(&sandbox, &format!("mr run --block-size 9 {job}"), &words);
        }
        for file in ["table", "table.gz", "table.snappy"] {
            fails_cleanly(&sandbox, &format!("mr run wordcount {file} out"), &words);
            fails_cleanly(&sandbox, &format!("mr cat {file}"), &words);
        }
        fails_cleanly(
            &sandbox,
            "mr run --block-size 1 multifilewc table out",
            &words,
        );
        fails_cleanly(
            &sandbox,
            "cp table.gz table.snappy; mr cat table.snappy",
            &words,
        );
        fails_cleanly(&sandbox, "mr run sort table out", &words);
        // A later split knows it too.
        sandbox
            .sh("mr run --block-size 9 wordcount table out")
            .exits(1);
        sandbox.sh("mr replay m1").exits(1).says(&words);
    }
}

#[test]
fn text_that_starts_like_a_table_is_text() {
    let texts = [
        "ORC\n",
        "ORCHID\nORC\n",
        "ORC ORC!",
        "PAR1",
        "PAR1\tx\nPAR1",
        "PARENT\n",
        "Obj\n",
        "Obj\x01hive\x01row\n",
    ];
    for text in texts {
        let sandbox = Sandbox::with(&[("in", text)]);
        assert_eq!(sandbox.sh("mr cat in").ok().stdout, text);
        for job in text_jobs("in") {
            sandbox
                .sh(&format!("rm -rf out; mr run --block-size 6 {job}"))
                .ok()
                .omits("its content is");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_with_content_but_no_size_stops_the_job() {
    let sandbox = Sandbox::new();
    let words = ["/proc/version has content, but its size is 0"];
    for job in text_jobs("/proc/version") {
        fails_cleanly(&sandbox, &format!("mr run {job}"), &words);
    }
    for job in ["wordcount", "multifilewc", "sort", "terasort"] {
        fails_cleanly(&sandbox, &format!("mr run {job} /proc/version out"), &words);
    }
    fails_cleanly(&sandbox, "mr cat /proc/version", &words);
}
