#!/usr/bin/env python3
"""Holds `mr fs` to Hadoop's FsShell with random command lines, on local files in a temporary folder.

Compares the exit code, standard output, the first line of standard error, and the tree that is left.
Hadoop's local file system can neither append nor truncate, so those two commands are left to tests/cli/fs_shell.rs.
"""

import argparse
import base64
import collections
import os
import random
import re
import resource
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import conform

STDIN = "from standard input"
# Every file starts out older than this, so a later time means "now".
RECENT = 1_700_000_000
# Hadoop's -getmerge into one of its own sources writes until the disk is full.
MAX_FILE_BYTES = 1 << 20
FILES = ["a", "b.txt", "a1.txt", "a[1].txt", "empty", "-x", "é", "d/a", "d/c.txt", "d/_log", "d/sub/e", "e/a", "e/d/f"]
FOLDERS = ["d", "e", "hollow", "d/sub"]
ABSENT = ["new", "d/new", "no/such", "hollow/new"]
PATTERNS = ["*", "*.txt", "d/*", "?", "{a,b.txt}", "{d/a,e/a}", "*/a", "a[0-9].txt", r"a\[1\].txt", "z*", "h*", "d/.*"]
# With more threads, two sources of one name race on Hadoop.
COPY_FLAGS = ["-f", "-f", "-p", "-t 1"]
# Each command's flags, and the least and the most paths that it is given.
COMMANDS = {
    "-cat": (["-ignoreCrc"], 1, 3),
    "-chmod": (["-R"], 1, 2),
    "-copyFromLocal": (COPY_FLAGS, 2, 3),
    "-copyToLocal": (COPY_FLAGS, 2, 3),
    "-count": (["-h", "-q", "-v", "-u"], 1, 2),
    "-cp": ([*COPY_FLAGS, "-d", "-pt"], 2, 3),
    "-du": (["-s", "-h", "-v", "-x"], 0, 2),
    "-dus": (["-h"], 1, 2),
    "-find": ([], 1, 2),
    "-get": ([*COPY_FLAGS, "-crc", "-ignoreCrc"], 1, 3),
    "-getmerge": (["-nl", "-skip-empty-file"], 2, 3),
    "-head": ([], 1, 1),
    "-ls": (["-C", "-d", "-h", "-q", "-R", "-t", "-S", "-r"], 0, 2),
    "-lsr": (["-h"], 1, 1),
    "-mkdir": (["-p"], 1, 2),
    "-moveFromLocal": (["-f", "-p"], 2, 3),
    "-mv": ([], 2, 3),
    "-put": ([*COPY_FLAGS, "-d"], 1, 3),
    "-rm": (["-f", "-r", "-R", "-skipTrash"], 1, 3),
    "-rmdir": (["--ignore-fail-on-non-empty"], 1, 2),
    "-rmr": (["-f"], 1, 2),
    "-setrep": (["-R"], 1, 2),
    "-stat": ([], 1, 2),
    "-tail": ([], 1, 1),
    "-test": ([], 1, 1),
    "-text": ([], 1, 2),
    "-touch": (["-c", "-m", "-a", "-t 20200102:030405"], 1, 2),
    "-touchz": ([], 1, 2),
}
# What stands between a command's flags and its paths.
LEADS = {
    "-chmod": ["755", "700", "u+x", "go-r", "a+X,o=w", "g=rw", "+t", "1777", "9"],
    "-setrep": ["2"],
    "-stat": ["%n", "%b %F", "%a %A", "%u:%g", "%y %Y", "%o %r %%"],
    "-test": ["-e", "-d", "-f", "-s", "-z", "-r", "-w"],
}
FIND_TESTS = ["", "-name *.txt", "-iname A*", "-name a -print", "-name * -a -name ?", "-type f"]
FROM_LOCAL = {"-put", "-copyFromLocal", "-moveFromLocal"}
TO_LOCAL = {"-get", "-copyToLocal", "-getmerge"}
COPIES = FROM_LOCAL | TO_LOCAL | {"-cp"}


@dataclass
class Result:
    code: int
    out: list
    error: str
    tree: dict


def checksums(data):
    sums = [zlib.crc32(data[start : start + 512]).to_bytes(4, "big") for start in range(0, len(data), 512)]
    return b"crc\0" + (512).to_bytes(4, "big") + b"".join(sums)


def lay_out(work, seed):
    """The same seed gives the same tree, with the same modes and times."""
    rng = random.Random(seed)
    shutil.rmtree(work.parent, ignore_errors=True)
    for name in FOLDERS:
        (work / name).mkdir(parents=True, exist_ok=True)
    for name in FILES:
        path = work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        size = 0 if name == "empty" else rng.choice([7, 30, 1024, 1280, 3000])
        data = (f"{name}\n".encode() * size)[:size]
        path.write_bytes(data)
        path.chmod(rng.choice([0o644, 0o644, 0o600, 0o755]))
        if rng.random() < 0.3:
            path.with_name(f".{path.name}.crc").write_bytes(checksums(data))
    for path in [work, *sorted(work.rglob("*"))]:
        time = rng.randrange(1_500_000_000, 1_600_000_000)
        os.utime(path, (time, time))


def random_path(rng, work, is_pattern_allowed):
    """Always a path inside `work`, even for a program that drops the host of a URI."""
    kinds = [FILES, FILES, FOLDERS, FOLDERS, ABSENT]
    name = rng.choice(rng.choice([*kinds, PATTERNS] if is_pattern_allowed else kinds))
    if not is_pattern_allowed and "[" in name:
        name = "a1.txt"
    forms = [name] * 12 + [f"./{name}", f"{name}/", f"d/../{name}", f"{work}/{name}", f"file://{work}/{name}"]
    if rng.random() < 0.02:
        return rng.choice([".", "", f"file://host{work}/{name}"])
    return rng.choice(forms)


def random_command(rng, work):
    name = rng.choice(sorted(COMMANDS))
    flags, least, most = COMMANDS[name]
    words = [name]
    for flag in rng.sample(flags, min(len(flags), rng.choice([0, 1, 1, 2]))):
        words += flag.split()
    if "-p" in words and "-pt" in words:
        words.remove("-p")
    if rng.random() < 0.01 and name not in ("-chmod", "-find"):
        words.append("-wrong")
    if rng.random() < 0.05 and name not in LEADS:
        words.append("--")
    if name in LEADS:
        words.append(rng.choice(LEADS[name]))
    count = rng.randint(least, most) if rng.random() < 0.97 else rng.randint(1, most + 1)
    for position in range(count):
        # Hadoop reads a local target as a URI, and gives up on one with a bracket or a brace.
        is_local_target = name in TO_LOCAL and position == count - 1
        words.append(random_path(rng, work, not is_local_target))
    if name in ("-put", "-copyFromLocal") and count == 2 and rng.random() < 0.2:
        words[-2] = "-"
    if name == "-find":
        words += rng.choice(FIND_TESTS).split()
    return words


def read_tree(root):
    tree = {}
    for path in root.rglob("*"):
        status = path.lstat()
        tree[str(path.relative_to(root))] = {
            "content": "folder" if path.is_dir() else path.read_bytes(),
            "mode": oct(stat.S_IMODE(status.st_mode)),
            "time": int(status.st_mtime) if status.st_mtime < RECENT and path.is_file() else "recent",
        }
    return tree


def result(words, code, out, err, work):
    lines = out.split(b"\n")
    # Hadoop takes a local folder's files in the disk's order where it does not sort them.
    if words[0] in ("-du", "-find", "-lsr", "-setrep") or "-R" in words:
        lines.sort()
    return Result(code, lines, err.decode(errors="replace").partition("\n")[0], read_tree(work.parent))


def on_hadoop(jvm, words, work):
    jvm.stdin.write("\0".join([str(work), STDIN, *words]).encode() + b"\n")
    jvm.stdin.flush()
    code, out, err = jvm.stdout.readline().split(b",")
    return result(words, int(code), base64.b64decode(out), base64.b64decode(err), work)


def on_mr(binary, words, work, home):
    done = subprocess.run(
        [binary, "fs", "-fs", "file:///", *words],
        cwd=work,
        env={**os.environ, "MR_HOME": str(home)},
        input=STDIN.encode(),
        capture_output=True,
        check=False,
    )
    return result(words, done.returncode, done.stdout, done.stderr, work)


def tree_differences(words, before, theirs, ours):
    found = []
    for name in sorted(theirs.keys() | ours.keys()):
        their_file, our_file = theirs.get(name), ours.get(name)
        if name.endswith(".crc") and their_file:
            # Hadoop writes checksums with every file, and mr only when asked. Those that mr has must be Hadoop's.
            may_lack = "-crc" not in words and words[0] in COPIES | {"-touch", "-touchz"}
            is_same = our_file["content"] == their_file["content"] if our_file else may_lack
        elif their_file and our_file and name in before and words[0] in COPIES | {"-touchz"}:
            # Hadoop resets the mode of a file that it overwrites, and mr keeps it.
            kept = their_file | {"mode": before[name]["mode"]}
            has_mode_of_another = "-p" in words and their_file["time"] != before[name]["time"]
            is_same = our_file == their_file or (our_file == kept and not has_mode_of_another)
        else:
            is_same = our_file == their_file
        if not is_same:
            found.append(f"{name}: Hadoop {summary(their_file)}, mr {summary(our_file)}")
    return found


def summary(file):
    return file and f"{file['content'][:12]!r} ({len(file['content'])}) {file['mode']} {file['time']}"


def differences(words, before, theirs, ours):
    found = tree_differences(words, before, theirs.tree, ours.tree)
    for field in ("code", "out", "error"):
        their_value, our_value = getattr(theirs, field), getattr(ours, field)
        if their_value != our_value:
            found.append(f"{field}: Hadoop {str(their_value)[:300]}\n{'':8}mr {str(our_value)[:300]}")
    return found


def has_own_old_content(before, theirs, ours):
    """Whether the only files that differ still hold, on mr's side, all that they held before."""
    names = [name for name in before if not name.endswith(".crc") and name in theirs.tree and name in ours.tree]
    differing = [name for name in names if theirs.tree[name]["content"] != ours.tree[name]["content"]]
    was_read = [before[name]["content"] and before[name]["content"] in ours.tree[name]["content"] for name in differing]
    return bool(differing) and all(was_read)


def reason_to_differ(words, before, theirs, ours):
    """Names the cases in which mr departs from Hadoop on purpose. docs/fs.md lists those beyond wording."""
    is_untouched = ours.code != 0 and ours.tree == before
    if is_untouched and "Wrong FS" in ours.error and words[0] in FROM_LOCAL | TO_LOCAL:
        return "Hadoop drops the host of a local source or target"
    if is_untouched and words[0] == "-getmerge" and ours.error == theirs.error and ours.code == theirs.code:
        return "Hadoop merges though a pattern matches nothing"
    if words[0] == "-moveFromLocal" and re.search("target are identical", ours.error):
        return "Hadoop deletes a file that is moved onto itself"
    if words[0] in FROM_LOCAL and any(re.search(r"[?\[{\\]", word) for word in words):
        is_misread = "empty string" in theirs.error or theirs.error.replace("file://", "") == ours.error
        if is_misread:
            return "Hadoop reads a local name as a URI"
    if ours.code == 0 and (words[0] == "-getmerge" or "-d" in words) and has_own_old_content(before, theirs, ours):
        return "Hadoop empties a target that is also a source"
    is_same_failure = theirs.code == ours.code != 0 and theirs.out == ours.out
    if is_same_failure and not tree_differences(words, before, theirs.tree, ours.tree):
        if "Wrong FS" in theirs.error and "Wrong FS" in ours.error:
            return "mr names the whole URI that has a host"
        if theirs.error.endswith("does not exist") and ours.error.endswith("No such file or directory"):
            return "other words for a file that the same command has removed"
    return None


def start_hadoop(folder):
    return subprocess.Popen(
        ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", conform.classpath()]
        + [conform.HERE / "RunShell.java"],
        cwd=folder,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def compare(jvm, binary, scratch, seed):
    """Runs one command line on both, and returns the verdict."""
    work = scratch / "tree" / "work"
    words = random_command(random.Random(seed), work)
    lay_out(work, seed)
    before = read_tree(work.parent)
    theirs = on_hadoop(jvm, words, work)
    lay_out(work, seed)
    ours = on_mr(binary, words, work, scratch / "home")
    found = differences(words, before, theirs, ours)
    if not found:
        return "agree"
    if reason := reason_to_differ(words, before, theirs, ours):
        return f"differ on purpose: {reason}"
    print(f"seed {seed}: {shlex.join(words)}", *found[:5], sep="\n    ", flush=True)
    return "disagree"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1, help="the first seed; each command line has its own")
    options = parser.parse_args()
    os.umask(0o022)
    conform.classpath()  # Fetches Hadoop's jars while large files are still allowed.
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))
    verdicts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder, start_hadoop(folder) as jvm:
        for seed in range(options.seed, options.seed + options.count):
            verdicts[compare(jvm, options.binary.resolve(), Path(folder).resolve(), seed)] += 1
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    return 1 if verdicts["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
