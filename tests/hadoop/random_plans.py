#!/usr/bin/env python3
"""Compares `mr splits` with real Hadoop's input formats on seeded random files, blocks and settings."""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import conform
import reference

SPLIT = "mapreduce.input.fileinputformat.split."
FORMATS = {
    ("old", "text"): "org.apache.hadoop.mapred.TextInputFormat",
    ("old", "combine"): "org.apache.hadoop.mapred.lib.CombineTextInputFormat",
    ("new", "text"): "org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
    ("new", "combine"): "org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat",
}
POOL = "BP-1-127.0.0.1-1700000000000"
BATCH = 1000  # plans to a cache file, so that other counts find them
SHOWN = 10


@dataclass
class File:
    name: str
    length: int
    block_size: int
    blocks: list  # of (length, [(rack, host)])


@dataclass
class Plan:
    source: str  # racks or locations (an fsck listing), sparse (local files) or size (what-ifs)
    api: str
    format: str
    block_size: int
    settings: dict
    files: list


def random_length(rng, unit):
    """Mostly at the borders where rounding and the 10% slop decide."""
    edge = int(unit * (rng.randint(0, 6) + rng.choice([0, 0.1, 0.1, 0.5]))) + rng.randint(-1, 1)
    return max(0, rng.choice([edge, edge, rng.randint(0, unit), rng.randint(0, 9 * unit), rng.randint(0, 2)]))


def random_plan(rng):
    source = rng.choices(["racks", "locations", "sparse", "size"], [6, 2, 1, 1])[0]
    listed = source in ("racks", "locations")
    block = rng.choice([512, 1024, 512 * rng.randint(1, 9999), 1 << 20, 64 << 20, 128 << 20, 1 << 30])
    sizes = [max(1, int(block * rng.choice([0.25, 0.5, 1, 2, 3, rng.uniform(0.2, 4)]))) for _ in range(2)]
    settings = {
        SPLIT + name: size for name, size in zip(["minsize", "maxsize"], sizes, strict=True) if rng.random() < 0.5
    }
    settings["mapreduce.job.maps"] = rng.choice([0, 1, 2, 2, 3, 10, rng.randint(1, 60)])
    racks = [f"/rack{n}" for n in range(rng.randint(1, 4))] if source == "racks" else ["/default-rack"]
    nodes = [(rng.choice(racks), f"192.0.2.{n + 1}") for n in range(rng.randint(1, 12))]
    files = []
    for n in range(rng.choice([1, 1, 2, 3, 6])):
        name = f"f{n}" + rng.choice(["", "", "", ".txt", ".txt", ".gz", ".GZ", ".bz2", ".deflate", ".gz.txt"])
        own_block = block * rng.choice([1, 1, 1, 2, 3]) if listed else block
        length = random_length(rng, rng.choice([own_block, own_block, *sizes]))
        if length <= own_block:
            own_block = block  # a listing shows a file's block size only if it has several blocks
        replicas = min(len(nodes), rng.choice([1, 2, 3, 3]))
        starts = range(0, length, own_block) if listed else []
        blocks = [(min(own_block, length - start), rng.sample(nodes, replicas)) for start in starts]
        files.append(File(name, length, own_block, blocks))
    if listed and rng.random() < 0.1:
        files.insert(0, File("_SUCCESS", 0, block, []))
    combine = not listed and rng.random() < 0.7
    return Plan(source, rng.choice(["old", "new"]), "combine" if combine else "text", block, settings, files)


def question(plan):
    lines = [f"set {name} {value}" for name, value in plan.settings.items()]
    for file in plan.files:
        lines.append(f"file {file.name} {file.length} {file.block_size}")
        for length, nodes in file.blocks:
            lines.append(f"block {length} " + " ".join(f"{rack}/{host}:9866" for rack, host in nodes))
    return "\n".join([*lines, f"plan {FORMATS[plan.api, plan.format]}\n"])


def on_hadoop(plans):
    """For each plan its splits, as (parts, hosts), in map order."""
    asked = "".join(map(question, plans))
    program = conform.HERE / "PlanSplits.java"
    path = reference.cache_path("plans", program.read_text() + asked)
    if not path.exists():
        command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", conform.classpath(), program]
        done = subprocess.run(command, input=asked, text=True, stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit("Hadoop could not plan the splits")
        reference.store(path, done.stdout)
    answers = map(json.loads, path.read_text().splitlines())
    return [sorted(splits, key=lambda split: -sum(part[2] for part in split[0])) for splits in answers]


def fsck(plan):
    """What `hdfs fsck /data -files -blocks` prints with -racks or -locations."""

    def place(rack, host):
        if plan.source == "racks":
            return f"{rack}/{host}:9866"
        return f"DatanodeInfoWithStorage[{host}:9866,DS-{uuid.uuid5(uuid.NAMESPACE_DNS, host)},DISK]"

    when = "Tue Nov 14 22:13:20 UTC 2023"
    lines = [f"FSCK started by user (auth:SIMPLE) from /127.0.0.1 for path /data at {when}", "", "/data <dir>"]
    serial = 0
    for file in plan.files:
        replicas = len(file.blocks[0][1]) if file.blocks else 3
        summary = f"{file.length} bytes, replicated: replication={replicas}, {len(file.blocks)} block(s):  OK"
        lines.append(f"/data/{file.name} {summary}")
        for n, (length, nodes) in enumerate(file.blocks):
            serial += 1
            places = ", ".join(place(*node) for node in nodes)
            lines.append(
                f"{n}. {POOL}:blk_{2**30 + serial}_{1000 + serial} len={length} Live_repl={replicas}  [{places}]"
            )
        lines.append("")
    lines += ["", "Status: HEALTHY", f"FSCK ended at {when} in 1 milliseconds", "", ""]
    return "\n".join([*lines, "The filesystem under path '/data' is HEALTHY\n"])


def lay_out(plan, folder):
    """Writes what mr is to read, and returns its arguments."""
    args = ["--json", "splits", "--api", plan.api, "--format", plan.format, "--block-size", str(plan.block_size)]
    args += [word for name, value in plan.settings.items() for word in ("-D", f"{name}={value}")]
    folder.mkdir(parents=True, exist_ok=True)
    if plan.source == "size":
        return args + [word for file in plan.files for word in ("--size", f"{file.name}={file.length}")]
    if plan.source == "sparse":
        conform.lay_out({"files": {f"in/{file.name}": {"size": file.length} for file in plan.files}}, folder)
        return [*args, "in"]
    (folder / "fsck.txt").write_text(fsck(plan))
    return [*args, "--listing", "fsck.txt"]


def same_hosts(plan, part, want, got):
    """Equal as far as Hadoop's answer is not chance: the old API ranks the hosts of several blocks, and ranks tie."""
    name, start, length = part
    file = next(file for file in plan.files if file.name == name)
    racks, hosts, spanned = Counter(), Counter(), 0
    for n, (size, nodes) in enumerate(file.blocks):
        weight = min(start + length, n * file.block_size + size) - max(start, n * file.block_size)
        if weight > 0:
            spanned += 1
            racks.update({rack: weight for rack, _ in nodes})
            hosts.update(dict.fromkeys(nodes, weight))
    if plan.api == "new" or spanned < 2:
        return want == got
    tied = Counter(racks.values())
    rank = {host: (racks[rack], score if tied[racks[rack]] == 1 else 0) for (rack, host), score in hosts.items()}
    return len(set(got)) == len(got) and [rank[host] for host in want] == [rank.get(host) for host in got]


def difference(binary, plan, want):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "work"
        done = conform.call([binary, *lay_out(plan, folder)], folder)
    if done.returncode:
        return f"exit status {done.returncode}: {(done.stderr or done.stdout)[-300:]!r}"
    got = json.loads(done.stdout)["splits"]
    if len(got) != len(want):
        return f"want {len(want)} splits, got {len(got)}"
    for n, ((parts, hosts), split) in enumerate(zip(want, got, strict=True)):
        seen = [[part["path"].rpartition("/")[2], part["start"], part["length"]] for part in split["parts"]]
        if sorted(seen) != sorted(parts):
            return f"split {n}: want {parts}, got {seen}"
        if plan.source in ("racks", "locations") and not same_hosts(plan, parts[0], hosts, split["hosts"]):
            return f"hosts of split {n}, {parts[0]}: want {hosts}, got {split['hosts']}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mr", type=Path, nargs="?", help="without it, Hadoop's answers are only cached")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=reference.CACHE / "disagreements", metavar="DIR")
    args = parser.parse_args()
    plans = [random_plan(random.Random(f"{args.seed}-{n}")) for n in range(args.count)]
    answers = [answer for n in range(0, len(plans), BATCH) for answer in on_hadoop(plans[n : n + BATCH])]
    if not args.mr:
        print(f"{len(answers)} answers cached")
        return
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda pair: difference(args.mr.resolve(), *pair), zip(plans, answers, strict=True))
        faults = [(n, fault) for n, fault in enumerate(results) if fault]
    for n, fault in faults[:SHOWN]:
        folder = args.keep / f"plan-{args.seed}-{n}"
        print(f"FAIL {fault}\n  cd {shlex.quote(str(folder))} && mr {shlex.join(lay_out(plans[n], folder))}")
    print(f"{len(plans) - len(faults)} agreed, {len(faults)} disagreed")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
