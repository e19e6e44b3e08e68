//! Streaming beyond the recorded cases: failures, children's lives, shipped files, and where Hadoop is wrong.

use std::process::Stdio;

use proptest::prelude::*;
use rustix::process::{Pid, Signal, kill_process};

use crate::properties::{awkward_key, cases, resources};
use crate::support::{MR, Outcome, Random, Sandbox, wait_until};

const LIB: &str = "org.apache.hadoop.mapred.lib";
const BY_FIELDS: &str =
    "-D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";

fn run(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.sh(&format!(
        "mr run --overwrite streaming {options} -input in -output out"
    ))
}

/// Runs a job on some text. Its first part follows the messages, in place of standard output.
fn on(input: impl AsRef<[u8]>, options: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("in", input);
    let outcome = run(&sandbox, options);
    Outcome {
        stdout: if outcome.code == 0 {
            sandbox.read("out/part-00000")
        } else {
            String::new()
        },
        ..outcome
    }
}

#[test]
fn a_failure_shows_everything_on_one_screen() {
    let script = "#!/bin/sh\nseq 1000 >&2\nprintf 'bad \\033[2J value\\n' >&2\nexit 7\n";
    let sandbox = Sandbox::with(&[("in/a.txt", "x\n"), ("map.sh", script)]);
    let outcome = run(&sandbox, "-mapper 'map.sh --fast'")
        .exits(1)
        .omits("\x1b");
    let outcome = outcome.says(&[
        "m_000000",
        "`map.sh --fast` exited with code 7",
        "in/a.txt, bytes 0 to 2",
        "| 1000",
        "value",
    ]);
    assert!(
        outcome.stderr.lines().count() < 24
            && outcome
                .stderr
                .lines()
                .last()
                .unwrap()
                .contains("mr replay job_")
    );
    run(&sandbox, "-mapper cat -reducer \"sh -c 'kill -9 \\$\\$'\"")
        .exits(1)
        .says(&["r_000000", "signal 9 (SIGKILL)"]);
}

#[test]
fn a_script_that_cannot_start_gets_its_remedy() {
    let sandbox = Sandbox::with(&[
        ("in", "x\n"),
        ("crlf.py", "#!/usr/bin/env python3\r\nprint(1)\r\n"),
        ("crlf.sh", "#!/bin/sh\r\ncat\r\n"),
        ("marked.py", "\u{feff}#!/usr/bin/env python3\nprint(1)\n"),
        ("direct.py", "#!/no/such/python\n"),
        ("env.py", "#!/usr/bin/env python99\n"),
        ("bare.py", "import sys\n"),
    ]);
    for (mapper, words) in [
        ("crlf.py", "dos2unix crlf.py"),
        ("crlf.sh", "dos2unix crlf.sh"),
        ("marked.py", "byte-order mark"),
        ("direct.py", "interpreter /no/such/python"),
        ("env.py", "interpreter python99"),
        ("bare.py", "without a #! line"),
        ("absent.py", "-files absent.py"),
        ("'cat | sort'", "sh -c \"cat | sort\""),
    ] {
        run(&sandbox, &format!("-mapper {mapper}"))
            .exits(1)
            .says(&[words]);
    }
    run(&sandbox, "-mapper \"tr x '|'\"").ok().omits("warning");
}

#[test]
fn a_program_without_its_run_bit_runs_and_stays_as_it_was() {
    let sandbox = Sandbox::with(&[("in", "x\n"), ("map.sh", "#!/bin/sh\ntr x y\n")]);
    sandbox
        .sh("cp /bin/cat binary && chmod 644 map.sh binary")
        .ok();
    for options in [
        "-mapper map.sh -reducer binary",
        "-files map.sh -mapper 'sh -c ./map.sh'",
    ] {
        run(&sandbox, options).ok();
        assert_eq!(sandbox.read("out/part-00000"), "y\t\n");
    }
    sandbox.sh("test ! -x map.sh && test ! -x binary").ok();
}

fn is_alive(pid: &str) -> bool {
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", pid.trim()])
        .output()
        .unwrap()
        .stdout;
    !matches!(state.trim_ascii_start(), [] | [b'Z', ..])
}

#[test]
fn no_process_outlives_the_job() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let script =
            "#!/bin/sh\ntrap '' INT TERM\nsleep 500 &\necho $! $$ > next\nmv next pids\nwait\n";
        let sandbox = Sandbox::with(&[("in", "x\n"), ("map.sh", script)]);
        let arguments = [
            "run",
            "streaming",
            "-input",
            "in",
            "-output",
            "out",
            "-mapper",
            "map.sh",
        ];
        let mut job = sandbox
            .command(MR)
            .args(arguments)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the mapper starts", || sandbox.path("pids").exists());
        kill_process(Pid::from_child(&job), signal).unwrap();
        job.wait().unwrap();
        wait_until("the children are gone", || {
            !sandbox.read("pids").split(' ').any(is_alive)
        });
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn one_failure_ends_the_other_tasks() {
    let script = "#!/bin/sh\nif grep -q slow; then echo $$ > pid; sleep 500; fi\nuntil [ -s pid ]; do sleep 0.01; done\nexit 3\n";
    let sandbox = Sandbox::with(&[("in/a", "slow\n"), ("in/b", "x\n"), ("map.sh", script)]);
    run(&sandbox, "--threads 2 -mapper map.sh")
        .exits(1)
        .says(&["m_000001", "code 3"]);
    assert!(!is_alive(&sandbox.read("pid")));
}

#[test]
fn a_process_left_in_the_background_is_heard_out_and_then_ended() {
    let sandbox = Sandbox::with(&[
        ("in", "x\n"),
        (
            "map.sh",
            "#!/bin/sh\ncat\n(sleep 0.2; echo late; sleep 500) &\necho $! > pid\n",
        ),
    ]);
    run(&sandbox, "-mapper map.sh")
        .ok()
        .says(&["left a process"]);
    assert_eq!(sandbox.read("out/part-00000"), "late\t\nx\t\n");
    wait_until("it is gone", || !is_alive(&sandbox.read("pid")));
}

#[test]
fn silence_times_out_and_a_status_line_does_not() {
    on("x\n", "-D mapreduce.task.timeout=100 -mapper 'sleep 500'")
        .exits(1)
        .says(&["timed out"]);
    let busy =
        "sh -c 'cat; for n in \\$(seq 25); do echo reporter:status:\\$n >&2; sleep 0.1; done'";
    on(
        "x\n",
        &format!("-D mapred.task.timeout=2000 -mapper \"{busy}\""),
    )
    .ok();
}

#[test]
fn only_the_successful_attempt_counts() {
    let script = "#!/bin/sh\ncat\necho reporter:counter:G,n,1 >&2\nattempt=${mapreduce_task_attempt_id##*_}\n\
        echo $attempt > \"${mapreduce_task_output_dir#file:}/side-$mapreduce_task_ismap-$attempt\"\n[ $attempt = 2 ]\n";
    let sandbox = Sandbox::with(&[("in", "x\n"), ("task.sh", script)]);
    let job = |attempts: u32| {
        format!(
            "--json -D mapreduce.map.maxattempts={attempts} -D mapreduce.reduce.maxattempts=3 -mapper task.sh -reducer task.sh"
        )
    };
    run(&sandbox, &job(2)).exits(1);
    let counters = &run(&sandbox, &job(3)).ok().says(&["tried again"]).json()["counters"];
    assert_eq!(
        (
            &counters["G"]["n"],
            &counters["Map-Reduce Framework"]["Map input records"]
        ),
        (&2.into(), &1.into())
    );
    assert_eq!(
        sandbox.names("out"),
        ["_SUCCESS", "part-00000", "side-false-2", "side-true-2"]
    );
    assert_eq!(sandbox.read("out/part-00000"), "x\t\n");
    run(&sandbox, "-mapper cat").ok();
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn shipped_files_win_in_a_private_folder_and_stand_alone_under_isolate() {
    let sandbox = Sandbox::with(&[
        ("in", ""),
        ("name", "mine\n"),
        ("other", "unshipped\n"),
        ("far/name", "shipped\n"),
    ]);
    run(
        &sandbox,
        "-file far/name -mapper \"sh -c 'cat name other; touch new'\"",
    )
    .ok();
    assert!(sandbox.path("new").exists());
    assert_eq!(
        [sandbox.read("out/part-00000"), sandbox.read("name")],
        ["shipped\t\nunshipped\t\n", "mine\n"]
    );
    run(&sandbox, "--isolate -files far/name -mapper ls").ok();
    assert_eq!(sandbox.read("out/part-00000"), "name\t\n");
    run(&sandbox, "-files far/name,name -mapper ls")
        .exits(2)
        .says(&["both shipped as name"]);
}

#[test]
fn an_archive_entry_that_would_leave_its_folder_is_refused() {
    let sandbox = Sandbox::with(&[("in", "")]);
    let pack = r#"
import tarfile, zipfile
zipfile.ZipFile("up.zip", "w").writestr("../escaped", "x")
for name, entries in {"root.tar": [("/tmp/escaped", "")], "through.tar": [("l", ".."), ("l/escaped", "")], "link.tar": [("l", "/etc")]}.items():
    with tarfile.open(name, "w") as tar:
        for path, target in entries:
            entry = tarfile.TarInfo(path)
            entry.type, entry.linkname = (tarfile.SYMTYPE if target else tarfile.REGTYPE), target
            tar.addfile(entry)
"#;
    Outcome::of(sandbox.command("python3").args(["-c", pack])).ok();
    for archive in ["up.zip", "root.tar", "through.tar", "link.tar"] {
        run(&sandbox, &format!("-archives {archive} -mapper cat"))
            .exits(1)
            .says(&[archive, "would leave its folder"]);
    }
    assert_eq!(sandbox.sh("find $MR_HOME . -name escaped").stdout, "");
}

#[test]
fn a_flood_on_stderr_is_cut_in_the_middle() {
    let sandbox = Sandbox::with(&[("in", "")]);
    run(&sandbox, "-mapper \"sh -c 'seq 1000000 >&2'\"").ok();
    let log = sandbox
        .sh("cat $MR_HOME/staging/*/logs/m_000000.stderr")
        .stdout;
    assert!(
        log.len() < 1_100_000
            && log.starts_with("1\n2\n")
            && log.ends_with("\n1000000\n")
            && log.contains("left out")
    );
}

#[test]
fn an_unknown_class_is_named_beside_those_that_exist() {
    on("", "-mapper com.example.Mapper")
        .exits(1)
        .says(&["com.example.Mapper", "lib.TokenCountMapper"]);
    on("", "-partitioner KeyFieldBasedPartitioner")
        .exits(1)
        .says(&["did you mean org.apache.hadoop.mapred.lib.KeyField"]);
}

/// One test for each row of what Hadoop gets wrong.
mod where_hadoop_is_wrong {
    use super::*;

    #[test]
    fn a_reducer_without_keys_loses_its_output() {
        assert_eq!(
            on("", "-mapper cat -reducer 'echo total'")
                .ok()
                .says(&["is dropped"])
                .stdout,
            ""
        );
    }

    #[test]
    fn a_broken_pipe_passes_only_on_the_last_block() {
        on("0123456\n".repeat(16_384), "-mapper 'head -1'")
            .ok()
            .says(&["on larger input that fails"]);
        on("0123456\n".repeat(16_385), "-mapper 'head -1'")
            .exits(1)
            .says(&["stopped reading"]);
    }

    #[test]
    fn lone_returns_bad_counters_and_invalid_utf8_get_warnings() {
        assert_eq!(
            on("b;a\n", "-mapper \"tr ';' '\\r'\"")
                .says(&["a lone CR"])
                .stdout,
            "a\t\nb\t\n"
        );
        on("", "-mapper \"sh -c 'echo reporter:counter:G,n, 5 >&2'\"")
            .ok()
            .says(&["is skipped"]);
        assert_eq!(
            on(
                b"\xff\n",
                &format!("-mapper {LIB}.TokenCountMapper -reducer NONE")
            )
            .says(&["U+FFFD"])
            .stdout,
            "\u{fffd}\t1\n"
        );
    }

    #[test]
    fn a_long_sum_does_not_wrap() {
        on(
            "LongValueSum:a\t9223372036854775807\nLongValueSum:a\t1\n",
            "-mapper cat -reducer aggregate",
        )
        .exits(1)
        .says(&["does not fit"]);
    }

    #[test]
    fn ignored_options_are_pointed_out() {
        let options = format!(
            "-files in -files in -D bare {BY_FIELDS} -D mapred.text.key.comparator.options=-rn -io txt -cmdenv 'A=b c'"
        );
        let outcome = on("", &format!("{options} -mapper 'printenv A' -mapper cat")).ok();
        assert_eq!(
            outcome
                .says(&[
                    "first -files",
                    "first -mapper",
                    "-D bare",
                    "\"-rn\"",
                    "txt is not",
                    "-cmdenv A is cut"
                ])
                .stdout,
            "b\t\n"
        );
    }

    #[test]
    fn settings_that_empty_the_records_are_pointed_out() {
        assert_eq!(
            on("a\nb\n", "-io keyonlytext -mapper cat")
                .says(&["offset"])
                .stdout,
            "0\n2\n"
        );
        assert_eq!(
            on(
                "a\n",
                &format!("-mapper {LIB}.FieldSelectionMapReduce -reducer NONE")
            )
            .says(&["comes out empty"])
            .stdout,
            "\t\n"
        );
    }

    #[test]
    fn a_combiner_that_breaks_order_or_partition_is_stopped() {
        on("a\nb\n", "-mapper cat -combiner 'sort -r'")
            .exits(1)
            .says(&["out of order"]);
        on("a\n", "-mapper cat -combiner 'tr a b' -numReduceTasks 2")
            .exits(1)
            .says(&["does not belong"]);
    }

    #[test]
    fn keys_that_compare_equal_keep_their_order_and_get_a_warning() {
        let outcome = on(
            "b\t1\na\t2\nb\t3\n",
            &format!("{BY_FIELDS} -D mapred.text.key.comparator.options=-k2 -mapper cat"),
        );
        assert_eq!(
            outcome.says(&["several separate groups"]).stdout,
            "b\t1\na\t2\nb\t3\n"
        );
    }

    #[test]
    fn a_long_key_separator_shifts_fields() {
        let options = format!(
            "{BY_FIELDS} -D map.output.key.field.separator=:: -D mapred.text.key.comparator.options=-k3 -mapper cat"
        );
        // The third field is taken to start one byte late, so its second byte decides.
        assert_eq!(
            on("a::a::az\na::a::ba\n", &options)
                .says(&["too long"])
                .stdout,
            "a::a::ba\t\na::a::az\t\n"
        );
    }

    #[test]
    fn odd_numbers_have_one_order() {
        let sorted = |input: &str| {
            on(
                input,
                &format!("{BY_FIELDS} -D mapred.text.key.comparator.options=-n -mapper cat"),
            )
            .says(&["no plain decimal"])
            .stdout
        };
        assert_eq!(
            sorted("1\n01\nabc\n-0.5\n+3\n0\n"),
            "-0.5\t\n+3\t\n0\t\nabc\t\n01\t\n1\t\n"
        );
        assert_eq!(
            sorted("abc\n01\n0\n1\n+3\n-0.5\n"),
            sorted("1\n01\nabc\n-0.5\n+3\n0\n")
        );
    }

    #[test]
    fn xml_that_hadoop_would_lose_is_stopped() {
        let reader = "-mapper cat -inputreader 'StreamXmlRecordReader,begin=<p>,end=</p>";
        on("<p>a</p><p>b", &format!("{reader}'"))
            .exits(1)
            .says(&["byte 8", "no end mark"]);
        on("<<p>a</p>", &format!("{reader}'"))
            .exits(1)
            .says(&["would miss"]);
        on("<p>a<</p><p>b</p>", &format!("{reader}'"))
            .exits(1)
            .says(&["would miss"]);
        assert_eq!(
            on(
                "<<p><![CDATA[</p>]]></p>",
                &format!("{reader},slowmatch=true'")
            )
            .ok()
            .stdout,
            "<p><![CDATA[</p>]]></p>\t\n"
        );
        let zipped = Sandbox::with(&[("in/a.gz", "")]);
        run(&zipped, &format!("{reader}'"))
            .exits(1)
            .says(&["does not decompress"]);
    }

    #[test]
    fn binary_output_must_end_with_a_whole_record() {
        on("", "-io rawbytes -mapper \"printf '\\0\\0'\"")
            .exits(1)
            .says(&["ends inside a record"]);
        on("", "-io typedbytes -mapper \"printf '\\377'\"")
            .exits(1)
            .says(&["end-of-list marker"]);
    }

    #[test]
    fn a_setting_too_long_for_a_variable_is_named() {
        let xml = format!(
            "<configuration><property><name>big</name><value>{}</value></property></configuration>",
            "x".repeat(140_000)
        );
        let sandbox = Sandbox::with(&[("in", ""), ("big.xml", &xml)]);
        run(&sandbox, "-conf big.xml -mapper cat")
            .exits(1)
            .says(&["big is too long", "stream.jobconf.truncate.limit"]);
        run(
            &sandbox,
            "-conf big.xml -D stream.jobconf.truncate.limit=20000 -mapper cat",
        )
        .ok();
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn values_arrive_in_map_order_then_emit_order(seed: u64, resources in resources(), reverse: bool) {
        let (sandbox, random) = (Sandbox::new(), &mut Random(seed));
        let mut records: Vec<_> = (0..20_000).map(|number| (awkward_key(random), number)).collect();
        let lines = |records: &[(Vec<u8>, i32)]| records.iter().flat_map(|(key, number)| [key, format!("\t{number}\n").as_bytes()].concat()).collect::<Vec<_>>();
        // The larger file is the first map.
        sandbox.write("in/b", lines(&records[..15_000]));
        sandbox.write("in/a", lines(&records[15_000..]));
        let order = if reverse { format!("{BY_FIELDS} -D mapred.text.key.comparator.options=-r") } else { String::new() };
        run(&sandbox, &format!("{resources} {order} -mapper cat -combiner cat -reducer cat")).ok();
        records.sort_by(|a, b| if reverse { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) });
        prop_assert!(sandbox.files("out")["part-00000"] == lines(&records));
    }
}

#[test]
fn nothing_that_a_task_writes_is_lost_or_stale() {
    let flaky = "#!/bin/sh\ncat > /dev/null\ncase $mapreduce_task_attempt_id in *_0) seq 100000; exit 1; esac\n";
    let sandbox = Sandbox::with(&[("in", "x\n"), ("result", "old\n"), ("far/flaky.sh", flaky)]);
    run(&sandbox, "-D mapreduce.map.maxattempts=2 -files far/flaky.sh -mapper flaky.sh -reducer NONE -lazyOutput").ok();
    assert_eq!(sandbox.names("out"), ["_SUCCESS"]);
    run(
        &sandbox,
        "-files far/flaky.sh -mapper \"sh -c 'cat > new; mv new result'\"",
    )
    .ok();
    assert_eq!(sandbox.read("result"), "x\n");
    let own_part =
        "-mapper cat -reducer \"sh -c 'cat > \\${mapreduce_task_output_dir#file:}/part-00000'\"";
    run(&sandbox, own_part)
        .exits(1)
        .says(&["with the name of the part"]);
    run(&sandbox, &format!("{own_part} -lazyOutput")).ok();
    assert_eq!(sandbox.read("out/part-00000"), "x\t\n");
    run(
        &sandbox,
        "-mapper cat -reducer \"sh -c 'cat; echo more >> in'\"",
    )
    .exits(1)
    .says(&["changed size"]);
}

#[test]
fn a_secret_stays_masked_in_lists_counters_and_cut_quotes() {
    let (sandbox, long) = (
        Sandbox::with(&[("in", "")]),
        "0123456789abcdefghij".repeat(9),
    );
    let script =
        "echo reporter:counter:g,\\$DB_PASSWORD,1 >&2; echo \\$DB_PASSWORD >&2; echo \\$API_TOKEN";
    let job = format!(
        "--verbose -D mapreduce.map.env=A=b,PASSWD=hunter44 -cmdenv 'USER=u DB_PASSWORD=hunter22' -cmdenv API_TOKEN={long}"
    );
    for reducer in ["cat", "aggregate"] {
        run(
            &sandbox,
            &format!("{job} -mapper \"sh -c '{script}'\" -reducer {reducer}"),
        )
        .omits("hunter")
        .omits(&long[..20]);
        sandbox
            .sh("mr job show --verbose && mr job logs")
            .ok()
            .omits("hunter")
            .omits(&long[..20])
            .says(&["******"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_leaves_its_group_is_ended_too() {
    let script = "#!/bin/sh\nsetsid sh -c 'echo $$ > pid; exec sleep 500' >/dev/null 2>&1 &\nuntil [ -s pid ]; do sleep 0.01; done\n";
    let sandbox = Sandbox::with(&[("in", ""), ("map.sh", script)]);
    run(&sandbox, "-mapper map.sh").ok();
    wait_until("it is gone", || !is_alive(&sandbox.read("pid")));
}

#[test]
fn a_child_that_asks_the_terminal_fails_instead_of_hanging() {
    let sandbox = Sandbox::with(&[
        ("in", ""),
        ("ask.sh", "#!/bin/sh\nread answer < /dev/tty\n"),
    ]);
    let on_terminal =
        "import pty; pty.spawn('mr run streaming -input in -output out -mapper ask.sh'.split())";
    Outcome::of(sandbox.command("python3").args(["-c", on_terminal]))
        .says(&["waits for the terminal"]);
}

#[test]
fn a_script_with_cr_alone_is_refused() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        ("m.py", "#!/usr/bin/env python3\rprint(1)\r"),
    ]);
    sandbox
        .sh("mr run streaming -files m.py -input in -output out -mapper m.py")
        .exits(1)
        .says(&["CR alone"]);
}
