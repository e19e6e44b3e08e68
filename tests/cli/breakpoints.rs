//! `mr replay --debug` and `--under`, driven through a pseudo-terminal as a user would.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::java::{sh, trial};
use crate::support::{Sandbox, example, java_cache, project};

/// Runs its arguments on a new pseudo-terminal, which it joins to its own stdin and stdout.
const ON_TERMINAL: &str = "import pty, sys; pty.spawn(sys.argv[1:])";
const PDB: &str = "(Pdb) ";
const MAX_WAIT: Duration = Duration::from_secs(120);

const MAPPER: &str = "#!/usr/bin/env python3
import sys
for line in sys.stdin:
    city, amount = line.strip().split(',')
    print(city, int(amount), sep='\\t')
";

const SUMMER: &str = "#!/usr/bin/env python3
import sys
for line in sys.stdin:
    city, amount = line.split()
    print(city, 80 // (int(amount) - 8), sep='\\t')
";

/// A shell line that runs on a terminal of its own.
struct Terminal {
    bridge: Child,
    screen: Arc<Mutex<Vec<u8>>>,
    /// How much of the screen the test has read.
    seen: usize,
}

impl Terminal {
    fn start(sandbox: &Sandbox, line: &str) -> Self {
        let line = format!("trap : INT; {line}; echo \"exit code $?.\"");
        let mut command = sandbox.command("python3");
        command.args(["-c", ON_TERMINAL, "bash", "-c", &line]);
        command.env("MR_CACHE", java_cache()).env("TERM", "dumb");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut bridge = command.spawn().unwrap();
        let mut output = bridge.stdout.take().unwrap();
        let screen = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&screen);
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                shared.lock().unwrap().extend_from_slice(&buffer[..length]);
            }
        });
        Self {
            bridge,
            screen,
            seen: 0,
        }
    }

    /// Waits for a text, and returns what has come before it.
    #[track_caller]
    fn expect(&mut self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let new =
                String::from_utf8_lossy(&self.screen.lock().unwrap()[self.seen..]).into_owned();
            if let Some((before, _)) = new.split_once(text) {
                self.seen += before.len() + text.len();
                return before.to_owned();
            }
            let has_ended =
                new.rsplit("exit code ").next().unwrap().len() < 8 && new.ends_with(".\r\n");
            assert!(
                !has_ended && start.elapsed() < MAX_WAIT,
                "{text:?} is missing from\n{new}"
            );
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn press(&mut self, keys: &str) {
        let keyboard = self.bridge.stdin.as_mut().unwrap();
        keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Types a command at pdb's next prompt, and waits for a part of the answer.
    #[track_caller]
    fn pdb(&mut self, command: &str, answer: &str) {
        self.expect(PDB);
        self.press(&format!("{command}\n"));
        self.expect(answer);
    }
}

/// The terminal hangs up, which ends what runs on it.
impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.bridge.kill();
        let _ = self.bridge.wait();
    }
}

fn sales(lines: &str) -> Sandbox {
    Sandbox::with(&[("in", lines), ("map.py", MAPPER), ("sum.py", SUMMER)])
}

fn run(options: &str) -> String {
    format!("rm -rf out; mr run streaming -input in -output out {options}")
}

#[test]
fn pdb_stops_at_the_start_and_at_the_crash_of_the_guilty_record() {
    let sandbox = sales("oslo,1\nrome,n/a\nbern,3\n");
    let failed = sandbox.sh(&run("-mapper map.py")).exits(1);
    failed.says(&["--bisect --debug"]);
    let mut terminal = Terminal::start(&sandbox, "mr replay --bisect --debug");
    terminal.expect("-> import sys");
    terminal.pdb("b 5", "Breakpoint 1");
    terminal.pdb("c", "-> print(");
    terminal.pdb("p line", "'rome,n/a\\n'");
    terminal.pdb("c", "ValueError");
    terminal.pdb("p amount", "'n/a'");
    terminal.pdb("q", "exited with code 1");
    terminal.expect("exit code 1.");
}

#[test]
fn the_script_starts_as_in_the_job_however_it_is_named() {
    let sandbox = sales("oslo,1\n");
    let script = "import os, sys\nsys.stdin.read()\n\
                  print(__name__, sys.argv[1:], sys.path, os.environ.get('PYTHONPATH'))\n";
    sandbox.write("show.py", script);
    sandbox.write("wrap.sh", "python3 -c pass\n\"$@\"\n");
    for command in [
        "python3 -u show.py a",
        "python3 -m show a",
        "sh -ex wrap.sh python3 show.py --mapper",
    ] {
        let options = format!("-mapper '{command}' -numReduceTasks 0 -cmdenv PYTHONPATH=/nowhere");
        sandbox.sh(&run(&options)).ok();
        let mut terminal = Terminal::start(&sandbox, "mr replay m0 --debug > debugged");
        terminal.expect("-> import os, sys");
        terminal.pdb("c", "exit code 0.");
        assert_eq!(sandbox.read("debugged"), sandbox.read("out/part-00000"));
    }
}

#[test]
fn a_breakpoint_in_the_script_works_and_is_explained_in_a_plain_run() {
    let sandbox = sales("oslo,1\nrome,8\n");
    sandbox.write(
        "map.py",
        MAPPER.replace("    print", "    breakpoint()\n    print"),
    );
    let failed = sandbox.sh(&run("-mapper map.py -reducer sum.py")).exits(1);
    failed.says(&["remove breakpoint()", "--debug"]);
    let mut terminal = Terminal::start(&sandbox, "mr replay --debug");
    terminal.pdb("c", "map.py(");
    terminal.pdb("p city", "'oslo'");
    terminal.pdb("q", "the debugger was left");

    // The maps that rebuild a reducer's input pass their breakpoints.
    let mut terminal = Terminal::start(&sandbox, "mr replay r0 --bisect --debug");
    terminal.pdb("b 5", "Breakpoint 1");
    terminal.pdb("c", "-> print(");
    terminal.pdb("p city", "'rome'");
}

#[test]
fn a_combiner_that_fails_is_reached() {
    let sandbox = sales("oslo,1\nrome,8\n");
    sandbox
        .sh(&run("-mapper map.py -combiner sum.py -reducer cat"))
        .exits(1);
    let mut terminal = Terminal::start(&sandbox, "mr replay --debug");
    terminal.pdb("c", "The combiner is at its start");
    terminal.pdb("c", "ZeroDivisionError");
    terminal.pdb("p city", "'rome'");
    terminal.pdb("q", "the combiner `sum.py` exited");
}

#[test]
fn ctrl_c_breaks_into_a_task_that_would_time_out() {
    let sandbox = sales("oslo,1\n");
    let script = "import sys\nspins = True\nprint('spin' + 'ning', file=sys.stderr)\n\
                  while spins:\n    pass\nprint(sys.stdin.read())\n";
    sandbox.write("spin.py", script);
    sandbox.write("wrap.sh", "python3 spin.py\nexit\n");
    let job =
        "mr run streaming -D mapreduce.task.timeout=100 -input in -output out -mapper 'sh wrap.sh'";
    sandbox.sh(job).exits(1).says(&["timed out"]);
    let mut terminal = Terminal::start(&sandbox, "mr replay --debug");
    terminal.pdb("c", "spinning");
    terminal.press("\x03");
    terminal.pdb("spins = False", "");
    terminal.pdb("c", "oslo,1");
    terminal.expect("exit code 0.");
}

#[test]
fn what_cannot_be_replayed_or_debugged_is_explained() {
    let sandbox = sales("oslo,1\n");
    sandbox.sh(&run("-mapper map.py")).ok().omits("stderr");
    sandbox.sh("mr replay").exits(2).says(&["has failed", "m0"]);
    let detached = "python3 -c 'import subprocess, sys; \
                    sys.exit(subprocess.call(sys.argv[1:], start_new_session=True))'";
    let refused = sandbox.sh(&format!("{detached} mr replay m0 --debug"));
    refused.exits(1).says(&["needs a terminal"]);
    sandbox
        .sh("mr replay r0 --debug")
        .exits(2)
        .says(&["no code of yours"]);
    sandbox
        .sh("mr replay m0 --under no-such-tool")
        .exits(1)
        .says(&["no program"]);
    sandbox
        .sh("mr replay m0 --records 0")
        .exits(2)
        .says(&["from 1"]);
    let wrapped = sandbox.sh("mr replay m0 --under 'env A=b'").ok();
    assert_eq!(wrapped.stdout, "oslo\t1\n");
}

#[test]
fn a_run_says_when_its_tasks_wrote_to_stderr() {
    let sandbox = sales("oslo,1\n");
    sandbox.write("talk.sh", "cat; echo \"$1\" >&2\n");
    let talking = run("-mapper 'sh talk.sh hello'");
    sandbox
        .sh(&talking)
        .ok()
        .says(&["task m_000000 wrote to stderr", "mr job logs job_"]);
    sandbox
        .sh(&talking.replace("mr run", "mr run --quiet"))
        .ok()
        .omits("stderr");
    sandbox
        .sh(&run("-mapper 'sh talk.sh reporter:status:fine'"))
        .ok()
        .omits("stderr");
}

#[test]
fn gdb_has_the_terminal_while_a_binary_or_a_rust_job_has_its_records() {
    let sandbox = sales("oslo 1\nrome\nbern 3\n");
    if sandbox.sh("gdb --version").code != 0 {
        return eprintln!("This test is skipped, because gdb is not on PATH.");
    }
    sandbox.sh(&run("-mapper 'tr o 0'")).ok();
    let mut terminal = Terminal::start(&sandbox, "mr replay m0 --under gdb");
    terminal.expect("(gdb) ");
    terminal.press("run\n");
    terminal.expect("exited normally");
    terminal.press("quit\n");
    terminal.expect("r0me");
    terminal.expect("exit code 0.");

    let readings = example("readings").display().to_string();
    sandbox
        .sh(&format!("{readings} run highest in highest"))
        .exits(1);
    let saved = sandbox.sh(&format!("{readings} replay --bisect --save saved"));
    saved.exits(1).says(&["this record alone"]);
    assert!(sandbox.read("saved/run.sh").contains("--records=2 "));
    let mut terminal = Terminal::start(&sandbox, &format!("{readings} replay --records 3 --debug"));
    terminal.expect("(gdb) ");
    terminal.press("run\n");
    terminal.expect("1 record in");
    terminal.expect("(gdb) ");
    terminal.press("quit\n");
    terminal.expect("exit code 0.");
}

#[test]
fn jdb_stops_in_a_reducer_at_the_guilty_record() {
    let Some(sandbox) = trial() else { return };
    let source = fs::read_to_string(project("testdata/java/trials/Latest.java")).unwrap();
    let line = 1 + source
        .lines()
        .position(|line| line.contains("equals(\"crash\")"))
        .unwrap();
    sandbox.write("Latest.java", source);
    sandbox.write("visits", "u1 5 home\nu7 9 cart\nu7 3 home\nu7 6 crash\n");
    sh(&sandbox, "mr run Latest.java visits out").exits(1);

    let mut replay = Terminal::start(&sandbox, "mr replay --bisect --debug");
    replay.expect("run\r\n");
    let attach = replay.expect("\r\n");
    assert!(attach.contains("-attach 127.0.0.1:"), "{attach}");
    let mut jdb = Terminal::start(&sandbox, &format!("cd /; {attach}"));
    jdb.expect("main[1]");
    jdb.press(&format!("stop at Latest$Pages:{line}\ncont\n"));
    jdb.expect("Breakpoint hit");
    jdb.expect("equals(\"crash\")");
    jdb.expect("[1]");
    jdb.press("print visit.time\n");
    jdb.expect("visit.time = 6");
    jdb.press("cont\n");
    replay.expect("no such page");
    replay.expect("exit code 1.");
}
