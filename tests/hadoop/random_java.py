#!/usr/bin/env python3
"""Runs seeded random Java jobs on real Hadoop and on mr, in one driver each, and names the seeds that differ."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import conform
import reference

SOURCES = [*sorted((conform.HERE / "random_java").glob("*.java")), conform.ROOT / "bench/java/QuickFiles.java"]
MAX_LOG_BYTES = 3000


@dataclass
class Answer:
    """What the driver printed for one seed."""

    plan: str
    results: dict[str, str]


def parse(printed: str) -> dict[int, Answer]:
    answers = {}
    for line in printed.splitlines():
        seed, plan, *results = line.split("\t")
        answers[int(seed)] = Answer(plan, dict(result.split("=", 1) for result in results))
    return answers


def build_jar(scratch: Path) -> Path:
    classes = scratch / "classes"
    jar = scratch / "random.jar"
    # Some of Hadoop's jars name files that do not exist, which the `path` check would report.
    flags = ["-Xlint:all,-path", "-Werror", "-proc:none", "-J-XX:TieredStopAtLevel=1"]
    subprocess.run(["javac", *flags, "-cp", conform.classpath(), "-d", classes, *SOURCES], check=True)
    subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar


def drive(command: list[str], seeds: range, folder: Path) -> str:
    """What the driver printed. The end of its log is shown if it broke down."""
    folder.mkdir()
    env = {**os.environ, "MR_HOME": str(folder / "home")}
    done = subprocess.run([*command, str(seeds.start), str(len(seeds))], cwd=folder, env=env, capture_output=True)
    if done.returncode:
        log = done.stderr[-MAX_LOG_BYTES:].decode(errors="replace")
        print(f"{command[0]} exited with {done.returncode}, and its log ends:\n{log}", file=sys.stderr)
    return done.stdout.decode()


def on_hadoop(jar: Path, seeds: range, scratch: Path, kept: Path | None) -> dict[int, Answer]:
    if kept and kept.exists():
        answers = parse(kept.read_text())
        if set(seeds) <= answers.keys():
            return answers
    settings = reference.SITE | {
        "fs.file.impl": "QuickFiles",
        "mapreduce.cluster.local.dir": scratch / "local",
        "mapreduce.jobtracker.staging.root.dir": scratch / "staging",
    }
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{conform.classpath()}{os.pathsep}{jar}"]
    options = [f"-D{name}={value}" for name, value in settings.items()]
    printed = drive([*java, "RandomJobs", *options], seeds, scratch / "hadoop")
    answers = parse(printed)
    unanswered = [seed for seed in seeds if seed not in answers or "failed" in answers[seed].results]
    if unanswered:
        sys.exit(f"Hadoop gave no result for the seeds {unanswered}")
    if kept:
        reference.store(kept, printed)
    return answers


def differences(expected: Answer, found: Answer | None) -> list[str]:
    if found is None:
        return ["mr's driver ended before this seed"]
    if found.plan != expected.plan:
        return ["the kept answer is for another plan, so delete the file that --keep names"]
    if "failed" in found.results:
        return [f"the job failed: {found.results['failed']}"]
    return [
        f"{name}: Hadoop {expected.results.get(name)}, mr {found.results.get(name)}"
        for name in expected.results | found.results
        if expected.results.get(name) != found.results.get(name)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mr", type=Path, nargs="?", help="without it, only Hadoop runs")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="caches Hadoop's answers")
    parser.add_argument("--options", default="", help="for `mr run`, as in --options='--threads 1 --memory 64M'")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.count)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        jar = build_jar(scratch)
        expected = on_hadoop(jar, seeds, scratch, args.keep)
        if not args.mr:
            print(f"Hadoop answered for {len(seeds)} seeds")
            return
        command = [str(args.mr.resolve()), "run", *shlex.split(args.options), str(jar), "RandomJobs"]
        found = parse(drive(command, seeds, scratch / "mr"))
    disagreed = 0
    for seed in seeds:
        if faults := differences(expected[seed], found.get(seed)):
            disagreed += 1
            print(f"FAIL seed {seed}: {expected[seed].plan}", *faults, sep="\n  ")
    print(f"{len(seeds) - disagreed} agreed, {disagreed} disagreed")
    sys.exit(1 if disagreed else 0)


if __name__ == "__main__":
    main()
