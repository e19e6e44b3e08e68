#!/usr/bin/env python3
"""Kills, starves and crowds `mr`, and prints what held. It needs Linux and strace, and takes some minutes.

soak.py MR_BINARY [TRIAL...]
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MR = str(Path(sys.argv[1]).resolve())
STREAMING = "streaming -files task.sh -input in -output out -mapper task.sh -reducer task.sh -numReduceTasks 2"


def sh(line, check=True):
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, errors="replace", timeout=600)
    assert not check or done.returncode == 0, f"{line}\n{done.stderr}"
    return done


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()} if os.path.exists(folder) else None


def hidden():
    return [name for name in os.listdir() if name.startswith(".mr-")]


def survivors():
    """The processes that carry this trial's MR_HOME and are not ours."""
    mark, found = f"MR_HOME={os.environ['MR_HOME']}\0".encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if int(process.name) != os.getpid() and mark in (process / "environ").read_bytes():
                found.append(process.name)
        except OSError:
            pass
    return found


def small_input(lines):
    sh(f"mkdir in; seq {lines} | rev > in/a; seq {lines} | gzip > in/b.gz")
    sh("printf '#!/bin/sh\\nsleep 100 >/dev/null 2>&1 &\\necho note >&2\\nexec cat\\n' > task.sh")


def signals():
    """Each signal at 200 random moments of jobs that replace an older output."""
    small_input(60_000)
    chance, counts = random.Random(1), {}
    for job in (STREAMING, "--memory 1M wordcount in out"):
        sh("rm -rf out; mr run teragen 10 out; cp -r out old")
        old, start = files("out"), time.perf_counter()
        sh(f"mr run --overwrite {job}")
        new, seconds = files("out"), time.perf_counter() - start
        for number in [signal.SIGKILL, signal.SIGTERM, signal.SIGINT] * 100:
            sh("rm -r out; cp -r old out")
            running = subprocess.Popen([MR, "run", "--overwrite", *job.split()], stderr=subprocess.DEVNULL)
            time.sleep(chance.uniform(0, seconds))
            running.send_signal(number)
            assert running.wait() in (0, -number, 128 + number)
            assert files("out") in (old, new) and (number == signal.SIGKILL or not hidden())
            outcome = (number.name, "new" if files("out") == new else "old")
            counts[outcome] = counts.get(outcome, 0) + 1
            deadline = time.time() + 5
            while survivors():
                assert time.time() < deadline, survivors()
            sh("mr run teragen 1 next; rm -r next; mr job list")
            assert not hidden()
        shutil.rmtree("old")
    return sorted(counts.items())


def faults():
    """Makes the nth call of each kind fail in each thread, for every n that a job reaches."""
    small_input(9_000)
    calls = {
        "EIO": "read pread64 write pwrite64 openat mkdir rename renameat2 fsync getdents64 statx copy_file_range",
        "ENOSPC": "write pwrite64 mkdir rename renameat2",
    }
    failed = survived = 0
    inputs = files("in")
    for job in ("--memory 1M --reducers 0 wordcount in out", f"--memory 1M {STREAMING}"):
        sh("rm -rf out old; mr run teragen 10 out; cp -r out old")
        old = files("out")
        sh(f"mr run --overwrite {job}")
        new = files("out")
        for error, call in [(error, call) for error, names in calls.items() for call in names.split()]:
            for nth in range(1, 1000):
                sh("rm -rf out home; cp -r old out")
                inject = f"strace -f -b execve -o trace -e trace={call} -e inject={call}:error={error}:when={nth}"
                done = sh(f"{inject} mr run --threads 1 --overwrite {job}", check=False)
                if "INJECTED" not in Path("trace").read_text(errors="replace"):
                    break
                place = f"{error} at {call} {nth} of {job}: {done.stderr}"
                assert files("in") == inputs and files("out") == (old if done.returncode else new), place
                # The loader's own reads come first, and it has its own message.
                assert done.returncode in (0, 1) or "while loading shared libraries" in done.stderr, place
                assert "gave up" not in done.stderr and "panicked" not in done.stderr, place
                failed, survived = failed + (done.returncode != 0), survived + (done.returncode == 0)
    return f"{failed} failed cleanly, {survived} succeeded with the right output"


def crowd():
    """50 jobs at once in one home, four times over so that they prune."""
    small_input(1000)
    for _ in range(4):
        done = sh("rm -rf out*; for n in $(seq 50); do mr run wordcount in out$n & done; wait")
        ids = {line.split()[1] for line in done.stderr.splitlines() if line.startswith("done: ")}
        assert len(ids) == 50 and "warning" not in done.stderr, done.stderr
        assert all(files(f"out{n}") == files("out1") for n in range(2, 51))
    return f"200 jobs, {len(os.listdir('home/staging'))} kept"


def peak(job):
    """The megabytes that mr itself held."""
    running = subprocess.Popen(["bash", "-c", f"ulimit -n 64; exec mr run --quiet --overwrite {job}"])
    _, status, usage = os.wait4(running.pid, 0)
    assert status == 0, job
    return usage.ru_maxrss // 1024


def memory():
    """Far more data than a budget of 32M, with 64 open files."""
    sh('mr run teragen 13500k rows; yes "k\t$(printf %0100d 0)" | head -n 3500000 > one-key; echo > empty')
    sh('seq 150000000 > distinct; seq 3000 | sed "s/$/\t$(printf %0100000d 0)/" > wide')
    flood = "streaming -input empty -output out -mapper"
    jobs = {
        "terasort of 40 times the budget": "terasort rows out",
        "the same to 1,000 reducers": "--reducers 1000 terasort rows out",
        "word count of 40 times the budget": "wordcount distinct out",
        "one key of 10 times the budget": "streaming -input one-key -output out -mapper cat -combiner cat -reducer cat",
        "values of 100 KB": "streaming -input wide -output out -mapper cat -reducer cat",
        "a flood on stdout": f"{flood} 'seq 50000000'",
        "a flood on stderr": f"{flood} \"sh -c 'seq 50000000 >&2; head -c 500M /dev/zero >&2'\"",
    }
    peaks = {name: peak(f"--memory 32M {job}") for name, job in jobs.items()}
    assert max(peaks.values()) < 1.25 * 32 + 32, peaks
    sh("head -c 300000000 rows/part* > some")
    peaks["1M for over 1,000 spills"] = peak("--memory 1M terasort some out")
    sh("mr run teravalidate out report; ! grep error report/part*")
    return peaks


def limits():
    """Each stated limit, passed under a cap of 4 GB and 20 seconds."""
    sh("echo a > in; truncate -s 600M line; truncate -s 17G huge; tar -cSf huge.tar huge")
    sh("echo '<configuration><include href=\"loop.xml\"/></configuration>' > loop.xml")
    streaming = "streaming -input in -output out -mapper"
    jobs = {
        "a line": "wordcount line out",
        "a child's record": f"{streaming} 'cat /dev/zero'",
        "counters": f"{streaming} \"sh -c 'seq -f reporter:counter:G,%.0f,1 100000000 >&2'\"",
        "reducers": "--reducers 2000000000 wordcount in out",
        "splits": "--block-size 1 wordcount line out",
        "braces": "wordcount '" + "{a/,b/}" * 40 + "' out",
        "expansion": "wordcount -D 'a=${b}${b}' -D 'b=${a}${a}' -D 'mapred.reduce.tasks=${a}' in out",
        "includes": "wordcount -conf loop.xml in out",
        "an archive": "wordcount -archives huge.tar in out",
    }
    seconds = {}
    for name, job in jobs.items():
        start = time.perf_counter()
        done = sh(f"ulimit -v 4000000; timeout 20 mr run --memory 256M {job}", check=False)
        assert done.returncode == 1 and "limit of" in done.stderr, f"{name}: {done.stderr}"
        seconds[name] = round(time.perf_counter() - start, 2)
    return seconds


def main():
    os.environ["PATH"] = f"{Path(MR).parent}:{os.environ['PATH']}"
    for trial in (signals, faults, crowd, memory, limits):
        if trial.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                os.environ["MR_HOME"] = f"{folder}/home"
                print(f"{trial.__name__}: {trial()}", flush=True)


if __name__ == "__main__":
    main()
