#!/usr/bin/env python3
"""Times `mr` beside its peers on the same input, in turns, and checks that their answers agree.

race.py DATA_FOLDER [--mr BINARY] [--runs N] [--peers a,b] [--goal RATIO] [--sync] [WORKLOAD...]

prepare.sh fills DATA_FOLDER and installs the peers in it. Hadoop joins when HADOOP_CLASSPATH is set.
`mr` runs with --no-sync, as no peer syncs its output; --sync times its default instead.
"""

import argparse
import mmap
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from workloads import BUILD_JAVA, CORES, DERIVED, WORKLOADS, Workload

# The system counts idle time in hundredths of a second.
MIN_SECONDS_FOR_SCALING = 0.25


class Result(NamedTuple):
    seconds: float
    megabytes: int  # the peak of the largest process, mapped files included
    answer: str  # the output's digest
    output_bytes: int
    idle_seconds: float  # summed over the cores


def idle_seconds() -> float:
    """How long this process's cores have had nothing to do."""
    cores = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = [line.split() for line in Path("/proc/stat").read_text().splitlines()]
    return sum(int(row[4]) + int(row[5]) for row in rows if row[0] in cores) / os.sysconf("SC_CLK_TCK")


def describe_scaling(result: Result) -> str:
    """Amdahl's law, with all idle time taken for time in which only one thread could work."""
    work = CORES * result.seconds - result.idle_seconds
    serial_share = min(result.idle_seconds / (CORES - 1) / work, 1)
    speed_up = 1 / (serial_share + (1 - serial_share) / 16)
    return f"{serial_share:8.0%} of the work, which allows {speed_up:.1f} times one core's speed on 16"


def warm_memory() -> None:
    """A VM hands idle pages back to its host, and their next use costs ten times more. Give everyone used ones."""
    if (child := os.fork()) == 0:  # in a child, so that this peak is not passed on to the timed process
        pages = mmap.mmap(-1, 6 << 30, flags=mmap.MAP_PRIVATE)
        pages.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, len(pages), mmap.PAGESIZE):
            pages[offset] = 1
        os._exit(0)
    os.waitpid(child, 0)


def shell(command: str) -> str:
    return subprocess.run(["bash", "-c", command], check=True, stdout=subprocess.PIPE, text=True).stdout


def clear_output(make_folder: bool) -> None:
    for folder in ("out", "out-rounds"):
        shutil.rmtree(folder, ignore_errors=True)
    if make_folder:
        os.mkdir("out")
    os.sync()
    warm_memory()


def timed(name: str, workload: Workload) -> Result | None:
    clear_output(make_folder=name not in ("mr", "hadoop"))
    with open("log", "w") as log:
        idle_before = idle_seconds()
        start = time.perf_counter()
        child = subprocess.Popen(["bash", "-o", "pipefail", "-c", workload.commands[name]], stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        idle = idle_seconds() - idle_before
    if status:
        print(f"  {name} failed: {Path('log').read_text(errors='replace')[-300:]!r}")
        return None
    written = sum(part.stat().st_size for part in Path("out").glob("part*"))
    return Result(seconds, usage.ru_maxrss // 1024, shell(f"{workload.answer} | sha256sum")[:8], written, idle)


def limit(folder: str, output_bytes: int) -> float:
    """The seconds that one core takes to read the input and write as much as the output, doing nothing else."""
    clear_output(make_folder=True)
    buffer, start = bytearray(1 << 18), time.perf_counter()
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(f"{parent}/{name}", "rb", buffering=0) as source:
                while source.readinto(buffer):
                    pass
    with open("out/part", "wb", buffering=0) as target:
        for _ in range(output_bytes // len(buffer)):
            target.write(buffer)
    return time.perf_counter() - start


def race(title: str, names: list[str], runs: int) -> float:
    """The fastest peer's time over mr's; 0 where mr failed or no peer gave its answer."""
    workload = WORKLOADS[title]
    if not os.path.exists(workload.folder):
        shell(f"set -e; rm -rf new; mkdir new; {DERIVED[workload.folder]}; mv new {workload.folder}")
    if "hadoop" in names or title.startswith("java-"):
        shell(BUILD_JAVA)
    limit(workload.folder, 0)  # brings the input into the cache
    results: dict[str, list[Result]] = {name: [] for name in names}
    for run in range(runs):
        for name in names:
            # On a large input Hadoop takes so long that its noise is nothing.
            if name == "hadoop" and run > 0 and workload.folder not in ("tiny", "graph"):
                continue
            if result := timed(name, workload):
                results[name].append(result)
    best = {name: min(found) for name, found in results.items() if found}
    for name, result in sorted(best.items(), key=lambda item: item[1]):
        print(f"{title:21} {name:11} {result.seconds:8.3f} s {result.megabytes:6} MB  {result.answer}", flush=True)
    ours = best.pop("mr", None)
    if ours is None or len(results["mr"]) < runs:
        return 0.0
    print(f"{title:21} {'(limit)':11} {limit(workload.folder, ours.output_bytes):8.3f} s", flush=True)
    if CORES > 1 and ours.seconds >= MIN_SECONDS_FOR_SCALING:
        print(f"{title:21} {'(serial)':11} {describe_scaling(ours)}", flush=True)
    if not {result.answer for result in results["mr"]} <= {result.answer for result in best.values()}:
        return 0.0
    return min(best.values()).seconds / ours.seconds


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--mr", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", default="clickhouse,duckdb,polars,shell,shell-turns,hadoop")
    parser.add_argument("--goal", type=float, default=0)
    parser.add_argument("--sync", action="store_true")
    args = parser.parse_intermixed_args()
    peers = set(args.peers.split(",")) - (set() if "HADOOP_CLASSPATH" in os.environ else {"hadoop"})
    os.environ |= {"LC_ALL": "C", "MR_HOME": str(args.data.resolve() / "home")}
    if args.mr:
        options = "" if args.sync else "--no-sync"  # no peer syncs its output
        os.environ["MR"] = f"{args.mr.resolve()} {options}"
        os.environ["ORDERS"] = f"{args.mr.resolve().parent}/examples/orders {options}"
    os.environ.pop("PYTHONUNBUFFERED", None)
    os.chdir(args.data)
    titles = args.workloads or [title for title, workload in WORKLOADS.items() if peers & workload.commands.keys()]
    wanted = peers | ({"mr"} if args.mr else set())
    ratios = {title: race(title, [n for n in WORKLOADS[title].commands if n in wanted], args.runs) for title in titles}
    if args.mr:
        print("times the fastest peer:", ", ".join(f"{title} {ratio:.2f}" for title, ratio in ratios.items()))
        sys.exit(0 if all(ratio > 0 and ratio >= args.goal for ratio in ratios.values()) else 1)


if __name__ == "__main__":
    main()
