//! Python tasks that are forked from a started interpreter behave as freshly started ones do.
#![cfg(target_os = "linux")]

use std::collections::HashSet;

use crate::support::{Outcome, Sandbox};

const FILES: usize = 30;

/// Each input file holds its own number.
fn with_mapper(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("map.py", script)]);
    for number in 0..FILES {
        sandbox.write(&format!("in/{number:02}"), format!("{number:02}\n"));
    }
    sandbox
}

fn run(sandbox: &Sandbox, mapper: &str, options: &str) -> Outcome {
    let job = format!("streaming {options} -input in -output out -mapper '{mapper}'");
    sandbox.sh(&format!("mr run --overwrite --threads 2 {job}"))
}

/// The different values of the output's lines.
fn values(sandbox: &Sandbox) -> HashSet<String> {
    let output = sandbox.read("out/part-00000");
    assert_eq!(output.lines().count(), FILES);
    let value_of = |line: &str| line.split_once('\t').unwrap().1.to_owned();
    output.lines().map(value_of).collect()
}

#[test]
fn plain_python_is_forked_and_other_commands_are_not() {
    let sandbox = with_mapper("#!/usr/bin/env python3\nprint(input(), hash('a'), sep='\\t')\n");
    for mapper in ["python3 map.py", "python3 -u -m map", "map.py"] {
        run(&sandbox, mapper, "").ok();
        let hash_seeds = values(&sandbox).len();
        assert!((8..15).contains(&hash_seeds), "{mapper}: {hash_seeds}");
    }
    for mapper in ["python3 -E map.py", "sh -c \"exec python3 map.py\""] {
        run(&sandbox, mapper, "").ok();
        assert_eq!(values(&sandbox).len(), FILES, "{mapper}");
    }
}

#[test]
fn every_task_sees_the_same_python_and_its_own_variables() {
    let sandbox = with_mapper(
        r#"
import sys
modules = sorted(set(sys.modules) - {"sitecustomize"})
import os, subprocess
number = input()
assert os.environ["mapreduce_map_input_file"].endswith(number)
assert subprocess.getoutput("echo $map_input_file").endswith(number)
assert os.getpgid(0) == os.getpid()
try:
    os.wait()
except ChildProcessError:
    print(number, end="\t")
open_files = sorted(os.listdir("/proc/self/fd"))
print(modules, sys.path, sys.argv, __file__, sorted(os.environ), os.environ["PYTHONPATH"], open_files)
"#,
    );
    sandbox.write(
        "lib/sitecustomize.py",
        "print('.', file=open('starts', 'a'))\n",
    );
    run(&sandbox, "python3 map.py x", "-cmdenv PYTHONPATH=lib").ok();
    assert_eq!(values(&sandbox).len(), 1);
    assert_eq!(sandbox.read("starts").lines().count(), FILES);
}

#[test]
fn tasks_share_no_process_and_no_random_numbers() {
    for value in ["os.getpid()", "random.random()"] {
        let script = format!("import os, random\nprint(input(), {value}, sep='\\t')\n");
        let sandbox = with_mapper(&script);
        run(&sandbox, "python3 map.py", "").ok();
        assert_eq!(values(&sandbox).len(), FILES);
    }
}

#[test]
fn a_file_that_is_left_open_is_flushed() {
    let sandbox = with_mapper(
        "import os\nside = open(os.environ['mapreduce_task_output_dir'][5:] + '/' + input(), 'w')\n\
         side.write('kept')\n",
    );
    run(&sandbox, "python3 map.py", "").ok();
    assert_eq!(sandbox.read("out/29"), "kept");
}

#[test]
fn whatever_is_left_for_the_end_of_a_script_still_happens() {
    for ending in [
        "import atexit\natexit.register(print, line)",
        "import threading\nthreading.Timer(0.01, print, [line]).start()",
        "class Late:\n    def __del__(self):\n        print(line)\nlate = Late()",
        "out = open(1, 'w', closefd=False)\nprint(line, file=out)",
        "import ctypes\nctypes.CDLL(None).puts(line.encode())",
        "print(line)\nraise SystemExit",
    ] {
        let sandbox = with_mapper(&format!("line = input() + '\\tlate'\n{ending}\n"));
        run(&sandbox, "python3 map.py", "-cmdenv PYTHONUNBUFFERED=").ok();
        assert_eq!(values(&sandbox).len(), 1, "{ending}");
    }
}

#[test]
fn a_forked_task_fails_as_any_other_does() {
    for (ending, message) in [
        ("1 / 0", "map.py\", line 3, in <module>"),
        ("sys.exit(7)", "exited with code 7"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("time.sleep(500)", "timed out"),
        ("os.kill(os.getppid(), 9)", "forks the tasks has ended"),
    ] {
        let script = format!("import os, sys, time\nif input() == '28':\n    {ending}\n");
        let sandbox = with_mapper(&script);
        run(&sandbox, "python3 map.py", "-D mapreduce.task.timeout=3000")
            .exits(1)
            .says(&["m_000028", message]);
    }
}

#[test]
fn replay_and_trace_of_a_large_job_agree_with_its_run() {
    let sandbox = with_mapper("print('key', input(), sep='\\t')\n");
    run(&sandbox, "python3 map.py", "").ok();
    let replayed = sandbox.sh("mr replay r_000000").ok().stdout;
    assert_eq!(replayed, sandbox.read("out/part-00000"));
    sandbox.sh("mr trace key").ok().says(&["30 "]);
}

#[test]
fn check_still_gives_each_task_its_own_hash_seed() {
    let sandbox =
        with_mapper("import sys\nfor line in sys.stdin:\n    print(hash(line), 1, sep='\\t')\n");
    sandbox
        .sh("mr check streaming -files map.py -input in -output out -mapper 'python3 map.py'")
        .exits(1);
}
