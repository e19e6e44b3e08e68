#!/usr/bin/env python3
"""Runs Java cases on real Hadoop in local mode, and rewrites their [expect]. README.md gives the case format.

record_java.py CASE_OR_FOLDER...
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from conform import ENGINE_GROUPS, FRAMEWORK, HERE, ROOT, STABLE, classpath, quoted, toml_bytes

JAVA_DATA = ROOT / "testdata" / "java"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# Maven pairs Hadoop's jackson-databind with an older jackson-core, on which Avro fails.
JACKSON = "com.fasterxml.jackson.core:jackson-core:2.18.6"
# Parquet counts milliseconds.
UNSTABLE_GROUPS = ENGINE_GROUPS | {"parquet"}
TASK_COUNTERS = re.compile(r"Final Counters for attempt_local\d+_(\d+)_\S+ Counters: \d+\n((?:\t.*\n)+)")
FAILED_JOB = re.compile(r"WARN mapred\.LocalJobRunner: job_local\d+_(\d+)")

# Values by group and name.
Counters = dict[str, dict[str, int]]


@dataclass
class Case:
    """What a case's file asks for."""

    path: Path
    args: list[str]
    hadoop_classpath: str | None
    names_only: bool
    varying_lines: tuple[str, ...]


def read_case(path: Path) -> Case:
    table = tomllib.loads(path.read_text())
    return Case(
        path=path,
        args=table["args"][1:],
        hadoop_classpath=table.get("hadoop_classpath"),
        names_only=table.get("compare") == "names",
        varying_lines=tuple(table.get("varying_lines", [])),
    )


def hadoop_jar(name: str) -> str:
    return next(jar for jar in classpath().split(":") if Path(jar).name.startswith(name))


def build(jars: Path, cases: list[Case]) -> None:
    subprocess.run([HERE / "build_java.sh", "jobs", classpath(), jars], check=True)
    shutil.copy(hadoop_jar("hadoop-mapreduce-examples"), jars / "examples.jar")
    if any(case.args[0] == "libraries.jar" for case in cases):
        subprocess.run([HERE / "build_java.sh", "libraries", classpath(), jars], check=True)
        fetch = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={JACKSON}", f"-DoutputDirectory={jars / 'first'}"]
        subprocess.run(fetch, cwd=jars, check=True)


def write_site_files(scratch: Path) -> None:
    (scratch / "hdfs").mkdir()
    settings = {
        "mapreduce.client.completion.pollinterval": "20",
        "mapreduce.client.progressmonitor.pollinterval": "20",
        "hadoop.tmp.dir": str(scratch / "tmp"),
        "mapreduce.jobtracker.staging.root.dir": str(scratch / "staging"),
        # For Homework.java, a folder stands in for the cluster, and local mode for YARN.
        "fs.hdfs.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        "fs.viewfs.mounttable.cluster.invalid.linkFallback": (scratch / "hdfs").as_uri(),
        "reference.framework": "local",
    }
    rows = [
        f"<property><name>{name}</name><value>{escape(value)}</value></property>" for name, value in settings.items()
    ]
    (scratch / "conf").mkdir()
    for name in ("core-site.xml", "mapred-site.xml"):
        (scratch / "conf" / name).write_text(f"<configuration>{''.join(rows)}</configuration>")


def run_jar_arguments(case: Case) -> list[str]:
    program, *rest = case.args
    if program == "streaming":
        return [hadoop_jar("hadoop-streaming"), *rest]
    if program.endswith(".java"):
        return ["jobs.jar", Path(program).stem, *rest]
    return case.args


def run(case: Case, jars: Path, scratch: Path) -> subprocess.CompletedProcess[str]:
    work = scratch / "work"
    shutil.copytree(JAVA_DATA / "input", work)
    shutil.copytree(jars, work, dirs_exist_ok=True)
    write_site_files(scratch)
    entries = [str(scratch / "conf"), str(jars / "first" / "*"), classpath()]
    if case.hadoop_classpath:
        entries.append(case.hadoop_classpath)
    return subprocess.run(
        [*JAVA, "-cp", ":".join(entries), "org.apache.hadoop.util.RunJar", *run_jar_arguments(case)],
        cwd=work,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def add_counters(totals: Counters, listing: str) -> None:
    group = ""
    for line in listing.splitlines():
        if line.startswith("\t\t"):
            name, _, value = line.strip().rpartition("=")
            counters = totals.setdefault(group, {})
            counters[name] = counters.get(name, 0) + int(value)
        else:
            group = line.strip()


def stable_counters(totals: Counters) -> Counters:
    """The counters that conform.py also records."""
    framework = totals[FRAMEWORK]
    stable = {name: framework[name] for name in STABLE if name in framework}
    if framework.get("Combine input records"):
        del stable["Reduce input records"]
    own = {group: counters for group, counters in totals.items() if group not in UNSTABLE_GROUPS}
    return own | {FRAMEWORK: stable}


def succeeded_jobs(log: str) -> list[Counters]:
    """Adds up what each task logged, because only some drivers have a job's totals logged."""
    jobs: dict[str, Counters] = defaultdict(dict)
    for number, listing in TASK_COUNTERS.findall(log):
        add_counters(jobs[number], listing)
    failed = FAILED_JOB.findall(log)
    return [stable_counters(jobs[number]) for number in sorted(jobs) if number not in failed]


def is_encoded(path: Path) -> bool:
    return path.suffix in (".gz", ".bz2") or path.read_bytes().startswith(b"SEQ")


def output_files(case: Case, jars: Path, scratch: Path) -> dict[str, bytes]:
    out = scratch / "work" / "out"
    paths = sorted(path for path in out.rglob("*") if path.is_file() and path.suffix != ".crc")
    if case.names_only:
        return {str(path.relative_to(out)): b"" for path in paths}

    # A SequenceFile's sync markers are random, and compressors differ, so the records are kept.
    copies = {path: scratch / f"decoded-{index}" for index, path in enumerate(paths) if is_encoded(path)}
    if copies:
        pairs = [path for pair in copies.items() for path in pair]
        with_types = f"{classpath()}:{jars / 'jobs.jar'}"
        subprocess.run([*JAVA, "-cp", with_types, HERE / "DecodeFiles.java", *pairs], check=True)
    return {str(path.relative_to(out)): copies.get(path, path).read_bytes() for path in paths}


def expect_section(case: Case, done: subprocess.CompletedProcess[str], output: dict[str, bytes]) -> str:
    printed = [line for line in done.stdout.splitlines(keepends=True) if not line.startswith(case.varying_lines)]
    lines = [
        "[expect]",
        f"exit_code = {done.returncode}",
        f"stdout = {quoted(''.join(printed))}",
        f"failed_jobs = {len(FAILED_JOB.findall(done.stderr))}",
        "",
        "[expect.output]",
    ]
    for name, content in output.items():
        lines.append(f"{quoted(name)} = {toml_bytes(content)}")
    for job in succeeded_jobs(done.stderr):
        lines += ["", "[[expect.jobs]]"]
        for group, counters in job.items():
            for name, value in counters.items():
                lines.append(f"{quoted(group)}.{quoted(name)} = {value}")
    return "\n".join(lines) + "\n"


def record(case: Case, jars: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        done = run(case, jars, scratch)
        section = expect_section(case, done, output_files(case, jars, scratch))
    head = re.split(r"^\[expect\]$", case.path.read_text(), flags=re.M)[0].rstrip("\n")
    case.path.write_text(f"{head}\n\n{section}")

    # A case that fails by mistake would be recorded like any other, so its causes are shown.
    causes = [line for line in done.stderr.splitlines() if re.search("Exception|Error:", line)]
    print(f"{case.path.stem}: exit code {done.returncode}", *causes[:3], sep="\n    ", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cases: list[Case] = []
    for place in map(Path, sys.argv[1:]):
        paths = sorted(place.glob("*.toml")) if place.is_dir() else [place]
        cases += [read_case(path) for path in paths]
    with tempfile.TemporaryDirectory() as folder:
        jars = Path(folder).resolve()
        build(jars, cases)
        with ThreadPoolExecutor(int(os.environ.get("JOBS", 2))) as pool:
            for recording in [pool.submit(record, case, jars) for case in cases]:
                recording.result()


if __name__ == "__main__":
    main()
