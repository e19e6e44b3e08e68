#!/usr/bin/env python3
"""Times `mr` beside its peers on the same input, in turns, and checks that their answers agree.

race.py DATA_FOLDER [--mr BINARY] [--runs N] [--peers a,b] [--goal RATIO] [WORKLOAD...]

prepare.sh fills DATA_FOLDER and installs the peers in it. Hadoop joins when HADOOP_CLASSPATH is set.
"""

import argparse
import hashlib
import mmap
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
HADOOP = 'java -Xmx8g -XX:+UseParallelGC -cp "$HADOOP_CLASSPATH" org.apache.hadoop.'
TUNED = (
    f"-D mapreduce.local.map.tasks.maximum={CORES} -D mapreduce.task.io.sort.mb=1024 "
    "-D fs.local.block.size=134217728 -D mapreduce.task.io.sort.factor=100"
)
SORT = f"sort --parallel={CORES} -S 8G"
BY_KEY_FIELDS = (
    "-D stream.num.map.output.key.fields=2 -D 'mapreduce.partition.keycomparator.options=-k2,2nr -k1,1' "
    "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
)
MAPPER, REDUCER = f"python3 {HERE}/words_map.py", f"python3 {HERE}/words_reduce.py"


class Result(NamedTuple):
    seconds: float
    megabytes: int  # the peak of the largest process, mapped files included
    answer: str  # the output's digest


def engines(job: str, source: str) -> dict[str, str]:
    return {
        name: f"venv/bin/python {HERE}/engines.py {name} {job} '{source}' out/part"
        for name in ("clickhouse", "duckdb", "polars")
    }


def wordcount(folder: str, pattern: str = "*") -> dict[str, str]:
    return {
        "mr": f"$MR run wordcount {folder} out",
        **engines("wordcount", f"{folder}/{pattern}"),
        "hadoop": f"{HADOOP}examples.WordCount {TUNED} {folder} out",
    }


def streaming(folder: str, mapper: str, reducer: str, pipeline: str, settings: str = "") -> dict[str, str]:
    job = f"{settings} -input {folder} -output out -mapper '{mapper}' -reducer '{reducer}'"
    return {
        "mr": f"$MR run streaming {job}",
        "shell": f"{pipeline} > out/part",
        "hadoop": f"{HADOOP}streaming.HadoopStreaming {TUNED} {job}",
    }


WORKLOADS = {
    "tiny": wordcount("tiny"),
    "wordcount-code": wordcount("code"),
    "wordcount-prose": wordcount("prose"),
    "wordcount-gzip": wordcount("gzip", "*.gz"),
    "wordcount-files": {k: v for k, v in wordcount("files").items() if k != "hadoop"},
    "terasort": {
        "mr": "$MR run terasort rows out",
        **engines("sort", "rows/*"),
        "shell": f"{SORT} rows/* > out/part",
        "hadoop": f"{HADOOP}examples.terasort.TeraSort {TUNED} rows out",
    },
    "terasort-128m": {
        "mr": "$MR run --memory 128M terasort rows out",
        "shell": f"sort --parallel={CORES} -S 128M rows/* > out/part",
    },
    "streaming-cat": streaming("pairs", "cat", "cat", f"cat pairs/* | {SORT} | cat"),
    "streaming-keyfields": streaming(
        "scores", "cat", "cat", f"cat scores/* | {SORT} -t $'\\t' -k2,2nr -k1,1 | cat", BY_KEY_FIELDS
    ),
    "streaming-tiny": streaming("tiny", "cat", "cat", f"cat tiny/* | {SORT} | sed 's/$/\\t/'"),
    "streaming-python": streaming("sample", MAPPER, REDUCER, f"cat sample/* | {MAPPER} | {SORT} | {REDUCER}"),
}


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for part in sorted(folder.glob("part*")):
        with open(part, "rb") as file:
            while block := file.read(1 << 20):
                total.update(block)
    return total.hexdigest()[:8]


def warm_memory() -> None:
    """A VM hands idle pages back to its host, and their next use costs ten times more. Give everyone used ones."""
    if (child := os.fork()) == 0:  # in a child, so that this peak is not passed on to the timed process
        pages = mmap.mmap(-1, 6 << 30, flags=mmap.MAP_PRIVATE)
        pages.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, len(pages), mmap.PAGESIZE):
            pages[offset] = 1
        os._exit(0)
    os.waitpid(child, 0)


def timed(name: str, command: str, data: Path, env: dict[str, str]) -> Result | None:
    shutil.rmtree(data / "out", ignore_errors=True)
    if name not in ("mr", "hadoop"):
        (data / "out").mkdir()
    os.sync()
    warm_memory()
    with open(data / "log", "w") as log:
        start = time.perf_counter()
        child = subprocess.Popen(["bash", "-o", "pipefail", "-c", command], cwd=data, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        print(f"  {name} failed: {(data / 'log').read_text(errors='replace')[-300:]!r}")
        return None
    return Result(seconds, usage.ru_maxrss // 1024, digest(data / "out"))


def race(workload: str, names: list[str], runs: int, data: Path, env: dict[str, str]) -> float:
    """The fastest peer's time over mr's; 0 where mr failed or no peer gave its answer."""
    results: dict[str, list[Result]] = {name: [] for name in names}
    for _ in range(runs):
        for name in names:
            if result := timed(name, WORKLOADS[workload][name], data, env):
                results[name].append(result)
    best = {name: min(found) for name, found in results.items() if found}
    for name, (seconds, megabytes, answer) in sorted(best.items(), key=lambda item: item[1]):
        print(f"{workload:17} {name:11} {seconds:8.3f} s {megabytes:6} MB  {answer}", flush=True)
    ours = best.pop("mr", None)
    answers = {result.answer for result in best.values()}
    if ours is None or len(results["mr"]) < runs or any(result.answer not in answers for result in results["mr"]):
        return 0.0
    return min(best.values()).seconds / ours.seconds


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--mr", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", default="clickhouse,duckdb,polars,shell,hadoop")
    parser.add_argument("--goal", type=float, default=0)
    args = parser.parse_intermixed_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no workload {min(unknown)}; there are {', '.join(WORKLOADS)}")
    data = args.data.resolve()
    wanted = set(args.peers.split(",")) | ({"mr"} if args.mr else set())
    if "HADOOP_CLASSPATH" not in os.environ:
        wanted.discard("hadoop")
    env = {**os.environ, "LC_ALL": "C", "MR": str(args.mr and args.mr.resolve()), "MR_HOME": str(data / "home")}
    env.pop("PYTHONUNBUFFERED", None)
    ratios = {
        w: race(w, [n for n in WORKLOADS[w] if n in wanted], args.runs, data, env) for w in args.workloads or WORKLOADS
    }
    if args.mr:
        print("times the fastest peer:", ", ".join(f"{w} {ratio:.2f}" for w, ratio in ratios.items()))
        sys.exit(0 if all(ratio > 0 and ratio >= args.goal for ratio in ratios.values()) else 1)


if __name__ == "__main__":
    main()
