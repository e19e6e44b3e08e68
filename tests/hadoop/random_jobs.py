#!/usr/bin/env python3
"""Runs seeded random jobs on real Hadoop and on mr, and saves each disagreement as a case for conform.py."""

import argparse
import random
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import conform
import random_builtin
import random_streaming
import reference

KINDS = {"builtin": random_builtin.MAKERS, "streaming": random_streaming.MAKERS}


def case_text(job):
    settings = [word for name, value in job.settings.items() for word in ("-D", f"{name}={value}")]
    lines = [f"args = [{', '.join(map(conform.quoted, ['run', job.name, *settings, *job.args]))}]"]
    if job.compare:
        lines.append(f"compare = {conform.quoted(job.compare)}")
    lines += ["", "[files]", *(f"{conform.quoted(k)} = {conform.toml_bytes(v)}" for k, v in job.files.items())]
    return "\n".join(lines) + "\n"


def recorded(hadoop, job):
    """The path of the job's case, with Hadoop's answer in it."""
    text = case_text(job)
    path = reference.cache_path("jobs", text)
    if not path.exists():
        reference.store(path, f"{text}\n{conform.expect_section(hadoop.run(tomllib.loads(text)))}")
    return path


def jobs(makers, count, seed):
    """A job depends on its name alone, so that other counts and --jobs find it in the cache."""
    for n in range(count):
        maker = makers[n % len(makers)]
        name = f"{maker.__name__}-{seed}-{n // len(makers)}"
        yield name, maker(random.Random(name))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mr", type=Path, nargs="?", help="without it, Hadoop's answers are only cached")
    parser.add_argument("--kind", choices=KINDS, required=True)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", help="a comma list of job names, or of streaming families")
    parser.add_argument("--keep", type=Path, default=reference.CACHE / "disagreements", metavar="DIR")
    args = parser.parse_args()
    makers = {maker.__name__: maker for maker in KINDS[args.kind]}
    names = args.jobs.split(",") if args.jobs else list(makers)
    if not set(names) <= set(makers):
        parser.error(f"--jobs takes {', '.join(makers)}")

    with reference.Hadoop() as hadoop:
        cases = {name: recorded(hadoop, job) for name, job in jobs([makers[n] for n in names], args.count, args.seed)}
    if not args.mr:
        print(f"{len(cases)} answers cached")
        return
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda path: conform.handle("check", str(args.mr.resolve()), path), cases.values())
        faults = {name: fault for name, fault in zip(cases, results, strict=True) if fault}
    for name, fault in faults.items():
        args.keep.mkdir(parents=True, exist_ok=True)
        kept = args.keep / f"{name}.toml"
        kept.write_bytes(f'about = "Random job {name}"\n'.encode() + cases[name].read_bytes())
        print(f"FAIL {kept}: {fault}")
    print(f"{len(cases) - len(faults)} agreed, {len(faults)} disagreed")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
