//! `hadoop fs` on the private HDFS and on local files. The texts are those of Hadoop 3.5.0's FsShell.

use crate::support::{Outcome, Sandbox};

/// Runs a script in which `fs` works on local files, and `$W` is the working folder as a URI.
fn local(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.sh(&format!(
        "umask 022; W=file://$PWD; fs() {{ mr fs -fs file:/// \"$@\"; }}; {script}"
    ))
}

#[test]
fn a_file_uri_with_a_host_is_refused_before_anything_is_done() {
    let sandbox = Sandbox::with(&[("keep/a", "a\n"), ("b", "b\n")]);
    for command in [
        "-rm -r $W/b $U",
        "-mv $U $W/c",
        "-put -f b $U/a",
        "-moveFromLocal $U /c",
        "-getmerge $W/b $U/a",
    ] {
        local(
            &sandbox,
            &format!("U=file://data$PWD/keep; mr fs {command}"),
        )
        .exits(255)
        .says(&["Wrong FS: file://data/", "expected: file:///"]);
    }
    for command in [
        "run wordcount $U out",
        "run --overwrite wordcount b $U",
        "cat $U/a",
        "splits wordcount $U out",
    ] {
        local(&sandbox, &format!("U=file://data$PWD/keep; mr {command}"))
            .exits(2)
            .says(&["Wrong FS"]);
    }
    local(&sandbox, "fs -rm -r /$PWD/keep")
        .exits(1)
        .says(&["names a host"]);
    local(&sandbox, "fs -rm b ''")
        .exits(255)
        .says(&["empty string"]);
    assert_eq!(sandbox.names("."), ["b", "keep"]);
    assert_eq!(sandbox.read("keep/a"), "a\n");
}

#[test]
fn the_fs_option_outranks_a_settings_file() {
    let site = "<configuration><property><name>fs.defaultFS</name><value>file:///</value></property></configuration>";
    let sandbox = Sandbox::with(&[("local.xml", site), ("x/a", "a\n")]);
    sandbox
        .sh("mr fs -fs hdfs:/// -conf local.xml -rm -r x")
        .exits(1)
        .says(&["No such file"]);
    assert_eq!(
        sandbox.sh("mr fs -conf local.xml -cat x/a").ok().stdout,
        "a\n"
    );
}

#[test]
fn local_sources_are_literal_and_targets_are_patterns() {
    let sandbox = Sandbox::with(&[
        ("a[1].txt", "brackets\n"),
        ("a1.txt", "plain\n"),
        ("x y", "space\n"),
    ]);
    sandbox.sh("mr fs -mkdir /day1 /e1 /e2 && mr fs -moveFromLocal 'a[1].txt' '/day*' && mr fs -put x%20y /day1").ok();
    assert_eq!(sandbox.names("."), ["a1.txt", "x y"]);
    assert_eq!(
        sandbox.sh("mr fs -cat '/day1/*'").stdout,
        "brackets\nspace\n"
    );
    assert_eq!(
        sandbox.sh("mr fs -put '*.txt' /e1").exits(1).stderr,
        "put: `*.txt': No such file or directory\n"
    );
    assert_eq!(
        sandbox.sh("mr fs -put a1.txt '/e*'").exits(1).stderr,
        "put: `/e*': Too many matches\n"
    );
}

#[test]
fn checksum_files_are_hidden_and_never_left_stale() {
    let sandbox = Sandbox::with(&[("a", "text\n")]);
    local(&sandbox, "mkdir d; fs -get -crc a d/a").ok();
    let sums = std::fs::read(sandbox.path("d/.a.crc")).unwrap();
    assert_eq!(
        sums,
        [
            &b"crc\0\0\0\x02\0"[..],
            &crc32fast::hash(b"text\n").to_be_bytes()
        ]
        .concat()
    );
    let script =
        "fs -cat 'd/*'; fs -getmerge d m; cat m; mr fs -put d /d; mr fs -ls -C /d; fs -du -s d";
    assert_eq!(
        local(&sandbox, script).ok().stdout,
        "text\ntext\n/d/a\n5  5  d\n"
    );
    local(&sandbox, "fs -mv d/a d/b").ok();
    assert_eq!(sandbox.names("d"), [".b.crc", "b"]);
    local(
        &sandbox,
        "fs -appendToFile a d/b; fs -get -crc a d/c; fs -rm d/c",
    )
    .ok();
    assert_eq!(sandbox.names("d"), ["b"]);
}

#[test]
fn every_write_keeps_modes_links_and_pipes() {
    for command in ["-get -f", "-put -f", "-cp -f", "-getmerge", "-appendToFile"] {
        let sandbox = Sandbox::with(&[
            ("new", "new\n"),
            ("private", "older\n"),
            ("one", "older\n"),
            ("real", "older\n"),
        ]);
        let script = format!(
            "set -e; chmod 600 private; ln one two; ln -s real link; mkfifo pipe; cat pipe > piped &
            for target in private one link pipe; do fs {command} new $target; done; wait
            test -L link; test -p pipe; fs -stat %a private"
        );
        assert_eq!(local(&sandbox, &script).ok().stdout, "600\n");
        let expected = if command == "-appendToFile" {
            "older\nnew\n"
        } else {
            "new\n"
        };
        for name in ["private", "two", "real"] {
            assert_eq!(sandbox.read(name), expected, "{command} {name}");
        }
        assert_eq!(sandbox.read("piped"), "new\n");
    }
}

#[test]
fn a_link_to_standard_output_keeps_the_shells_redirection() {
    let sandbox = Sandbox::with(&[("a", "new\n"), ("log", "old\n")]);
    local(&sandbox, "ln -s /dev/stdout out; fs -getmerge a out >> log").ok();
    assert_eq!(sandbox.read("log"), "old\nnew\n");
}

#[test]
fn a_failed_write_leaves_the_old_content() {
    let sandbox = Sandbox::with(&[("plain", "old\n"), ("linked", "old\n"), ("a", "new\n")]);
    sandbox.write("large", vec![b'x'; 100_000]);
    sandbox.sh("ln linked twin").ok();
    for target in ["plain", "linked"] {
        for command in [
            "-put -f large",
            "-getmerge large",
            "-appendToFile large",
            "-getmerge a 'z*'",
        ] {
            local(
                &sandbox,
                &format!("trap '' XFSZ; ulimit -f 8; fs {command} {target}"),
            )
            .exits(1);
            assert_eq!(sandbox.read(target), "old\n", "{command}");
        }
    }
    assert_eq!(
        sandbox.names("."),
        ["a", "large", "linked", "plain", "twin"]
    );
}

#[test]
fn concurrent_appends_arrive_whole() {
    let sandbox = Sandbox::new();
    let script =
        "for n in $(seq 12); do yes $n | head -50000 | mr fs -appendToFile - /log & done; wait
        mr fs -cat /log | uniq -c | awk '$1 == 50000' | wc -l";
    assert_eq!(sandbox.sh(script).ok().stdout.trim(), "12");
}

#[test]
fn a_move_removes_only_what_it_copied_and_follows_no_link_to_remove() {
    let sandbox = Sandbox::with(&[("d/a", "a\n"), ("elsewhere/b", "b\n")]);
    sandbox
        .sh("ln -s ../elsewhere d/link; mr fs -moveFromLocal d /d && mr fs -moveToLocal /d back")
        .ok();
    assert_eq!(sandbox.names("."), ["back", "elsewhere"]);
    assert_eq!(
        [sandbox.read("back/link/b"), sandbox.read("elsewhere/b")],
        ["b\n", "b\n"]
    );
    sandbox.sh("mr fs -test -e /d").exits(1);
    sandbox
        .sh("ln -s . back/loop; mr fs -put back /again")
        .exits(1)
        .says(&["a directory that holds it"]);
}

#[cfg(target_os = "linux")]
#[test]
fn mv_crosses_disks_with_links_and_modes() {
    let sandbox = Sandbox::with(&[("d/a", "a\n")]);
    let other_disk = tempfile::tempdir_in("/dev/shm").unwrap();
    let there = other_disk.path().display();
    let script = format!(
        "chmod 600 d/a; ln -s a d/link; fs -mv d {there} && fs -stat %a {there}/d/a; readlink {there}/d/link"
    );
    assert_eq!(local(&sandbox, &script).ok().stdout, "600\na\n");
    assert!(sandbox.names(".").is_empty());
}

#[test]
fn p_keeps_times_and_modes() {
    let sandbox = Sandbox::with(&[("d/a", "a\n")]);
    let script = "set -e; TZ=UTC fs -touch -t 20200102:030405 d/a d; fs -chmod u=rwx,go-r d/a
        mr fs -put -p d /d; mr fs -cp -p /d /e; mr fs -get -p /e e; fs -stat '%n %a %y' e/a; fs -stat e";
    assert_eq!(
        local(&sandbox, script).ok().stdout,
        "a 700 2020-01-02 03:04:05\n2020-01-02 03:04:05\n"
    );
}

#[test]
fn everyday_commands_print_what_hadoop_prints() {
    let sandbox = Sandbox::with(&[("d/a.txt", "text\n"), ("d/sub/B.TXT", ""), ("-x", "dash\n")]);
    sandbox.write("d/k", [b'k'; 2048]);
    sandbox.sh("umask 022; mr fs -put -t 4 d /d").ok();
    for (command, stdout) in [
        (
            "-stat '%n %b %F %r %o %A' /d/a.txt",
            "a.txt 5 regular file 1 134217728 rw-r--r--\n",
        ),
        ("-find /d -name '*.txt'", "/d/a.txt\n"),
        (
            "-find /d -iname '*.txt' -print0",
            "/d/a.txt\0/d/sub/B.TXT\0",
        ),
        (
            "-du -x -h /d",
            "5    5    /d/a.txt\n2 K  2 K  /d/k\n0    0    /d/sub\n",
        ),
        (
            "-count /d",
            "           2            3               2053 /d\n",
        ),
        ("-ls -C -S /d/./", "/d/k\n/d/a.txt\n/d/sub\n"),
        ("-test -r /d/k", ""),
        ("-test -w /d/k", ""),
        ("-touch -c /d/none && mr fs -find /d -name none", ""),
        ("-fs file:/// -cat -- -x", "dash\n"),
        ("-setrep 2 /d/k", "Replication 2 set: /d/k\n"),
        (
            "-truncate 2 /d/k && mr fs -tail /d/k",
            "Truncated /d/k to length: 2\nkk",
        ),
    ] {
        assert_eq!(
            sandbox.sh(&format!("mr fs {command}")).ok().stdout,
            stdout,
            "{command}"
        );
    }
    sandbox
        .sh(r"mr fs -mkdir /o && mr fs -touchz /o/a1 '/o/a\[1]'")
        .ok();
    assert_eq!(
        sandbox.sh("mr fs -ls -C /o '/o/*'").stdout,
        "/o/a[1]\n/o/a1\n".repeat(2)
    );
    sandbox
        .sh("mr fs -df -h")
        .ok()
        .says(&["Filesystem", "Available  Use%\nhdfs:///"]);
    sandbox
        .sh("mr fs -stat %n -x")
        .exits(255)
        .says(&["-stat: Illegal option -x"]);
    sandbox.sh("mr fs -rmr /o").ok().says(&[
        "rmr: DEPRECATED: Please use '-rm -r' instead.",
        "Deleted /o",
    ]);
    sandbox
        .sh("mr fs -test /d")
        .exits(255)
        .says(&["-test: No test flag given"]);
    sandbox
        .sh("mr fs -stat /none")
        .exits(1)
        .says(&["stat: `/none': No such file or directory"]);
}
