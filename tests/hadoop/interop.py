#!/usr/bin/env python3
"""Has real Hadoop read the files that `mr` writes, and the reverse, comparing the records of every split.

Hadoop's zstd needs its native library. So the `zstd` tool stands in: directly for text, and for a SequenceFile by
turning each of its streams from or into the zlib that Hadoop has.
"""

import argparse
import bz2
import functools
import io
import json
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from urllib.parse import unquote_plus

import conform

MAPRED = "org.apache.hadoop.mapred."
COMPRESS = "mapreduce.output.fileoutputformat.compress"
TEXT_INPUT = f"{MAPRED}TextInputFormat"
# It reads SequenceFiles without their floor under the split size.
AUTO_INPUT = "org.apache.hadoop.streaming.AutoInputFormat"
IDENTITY = ["-mapper", f"{MAPRED}lib.IdentityMapper", "-numReduceTasks", "0"]
CODECS = {
    "gz": "GzipCodec",
    "deflate": "DefaultCodec",
    "bz2": "BZip2Codec",
    "snappy": "SnappyCodec",
    "lz4": "Lz4Codec",
    "zst": "ZStandardCodec",
}


class Disagreement(Exception):
    pass


def expect(what, got, wanted):
    if got != wanted:
        at = len(os.path.commonprefix([got, wanted]))
        raise Disagreement(f"{what}, at {at}: {got[at : at + 60]!r:.300} instead of {wanted[at : at + 60]!r:.300}")


def codec_class(extension):
    return f"org.apache.hadoop.io.compress.{CODECS[extension]}"


def zstd(data, *flags):
    return subprocess.run(["zstd", "-cq", *flags], input=data, stdout=subprocess.PIPE, check=True).stdout


def read_length(source):
    first = source.read(1)[0]
    return first if first < 0x80 else int.from_bytes(source.read(0x90 - first))


def vint(number):
    size = (number.bit_length() + 7) // 8
    return bytes([number]) if number < 0x80 else bytes([0x90 - size]) + number.to_bytes(size)


def with_length(data):
    return vint(len(data)) + data


def recoded(data, extension, convert):
    """A compressed SequenceFile without metadata, with each stream converted to another codec."""
    source = io.BytesIO(data)

    def text():
        return source.read(read_length(source))

    out = bytearray(source.read(4) + with_length(text()) + with_length(text()) + source.read(2))
    in_blocks = out[-1]
    text()
    out += with_length(codec_class(extension).encode()) + source.read(20)
    while start := source.read(4):
        (length,) = struct.unpack(">i", start)
        if length >= 0:
            key = source.read(int.from_bytes(source.read(4)))
            value = convert(source.read(length - len(key)))
            out += struct.pack(">ii", len(key) + len(value), len(key)) + key + value
            continue
        out += start + source.read(16)
        if in_blocks:
            out += vint(read_length(source)) + b"".join(with_length(convert(text())) for _ in range(4))
    return out


def make_lines(rng, count, longest):
    """Numbered lines, some with no value, of words that compress a little."""
    words = [rng.randbytes(rng.randint(1, 5)).hex() for _ in range(20_000)] + ["café", "\U0001f600"]
    return "".join(f"{n}\t{' '.join(rng.choices(words, k=rng.randint(0, longest)))}\n" for n in range(count)).encode()


class Interop:
    def __init__(self, binary, folder, jvm, seed):
        self.binary, self.folder, self.jvm, self.rng = binary, folder, jvm, random.Random(seed)
        self.splits = 0
        self.short_lines = make_lines(self.rng, 40_000, 20)
        # Few records, since compressing each alone is slow.
        self.long_lines = make_lines(self.rng, 300, 700)

    def hadoop(self, *words):
        print(*words, sep="\0", file=self.jvm.stdin, flush=True)
        status, *answer = map(unquote_plus, self.jvm.stdout.readline().rstrip("\n").split("\0"))
        if status != "ok":
            raise Disagreement(f"Hadoop cannot {words[0]}: {answer}")
        return answer

    def mr(self, verb, *words):
        command = [self.binary, verb, "--json", *map(str, words)]
        done = subprocess.run(command, env={**os.environ, "MR_HOME": self.folder / "home"}, capture_output=True)
        if done.returncode:
            raise Disagreement(f"mr {verb} failed: {done.stderr.decode()}")
        return json.loads(done.stdout)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def new_file(self, name, data):
        path = self.new_folder() / name
        path.write_bytes(data)
        return path

    def lines_for(self, form):
        return self.long_lines if form == "RECORD" else self.short_lines

    def mr_reads(self, form, path, block_size):
        """The staging folder, and the records of each split."""
        output, reader = self.new_folder() / "out", TEXT_INPUT if form == "text" else AUTO_INPUT
        job = ["streaming", "-input", path, "-output", output, "-inputformat", reader, *IDENTITY]
        staged = self.folder / "home" / "staging" / self.mr("run", "--block-size", block_size, *job)["job"]
        return staged, [part.read_bytes() for part in sorted(output.glob("part-*"))]

    def expect_lines(self, form, parts, lines):
        records = b"".join(parts).splitlines()
        if form == "text":
            records = [record.partition(b"\t")[2] for record in records]
        expect("the records differ from those written", sorted(records), sorted(lines.splitlines()))

    def both_read(self, form, path, lines):
        size = path.stat().st_size
        pieces = [1, 3, 40] if form != "text" or path.suffix == ".bz2" else [3]
        for block_size in [size // count + self.rng.randrange(1, 99) for count in pieces] + self.borders(form, path):
            staged, ours = self.mr_reads(form, path, block_size)
            folder = self.new_folder()
            self.hadoop("read", staged, TEXT_INPUT if form == "text" else AUTO_INPUT, folder)
            theirs = [part.read_bytes() for part in sorted(folder.iterdir())]
            for number, (got, wanted) in enumerate(zip(ours, theirs, strict=True)):
                expect(f"split {number} of blocks of {block_size}", got, wanted)
            self.expect_lines(form, ours, lines)
            self.splits += len(ours)

    def borders(self, form, path):
        """Block sizes that end the first split just before, at and inside a mark."""
        data = path.read_bytes()
        if form != "text":
            found = re.compile(b"(?=\xff{4}(.{16}))", re.DOTALL).finditer(data, len(data) // 5)
            mark = next(match.start() for match in found if match[1] in data[:200])
            return [mark, mark + 1, mark + 19]
        if path.suffix != ".bz2":
            return []
        bits = format(int.from_bytes(b"\x01" + data), "b")[1:]
        mark = bits.index(format(0x314159265359, "048b"), len(bits) // 5) // 8
        return [mark - 4, mark - 1, mark, mark + 1, mark + 6]

    def mr_writes(self, form, extension):
        lines, output = self.lines_for(form), self.new_folder() / "out"
        job = ["streaming", f"-D{COMPRESS}=true", f"-D{COMPRESS}.codec={codec_class(extension)}"]
        if form != "text":
            job += [f"-D{COMPRESS}.type={form}", "-outputformat", f"{MAPRED}SequenceFileOutputFormat"]
        self.mr("run", *job, "-input", self.new_file("in", lines), "-output", output, "-mapper", "cat", *IDENTITY[2:])
        (part,) = output.glob("part-*")
        if extension != "zst":
            self.both_read(form, part, lines)
        elif form == "text":
            expect("the zstd tool's text", zstd(part.read_bytes(), "-d"), lines)
        else:
            as_zlib = recoded(part.read_bytes(), "deflate", lambda stream: zlib.compress(zstd(stream, "-d")))
            self.both_read(form, self.new_file("recoded", as_zlib), lines)

    def hadoop_writes(self, form, extension):
        lines, path = self.lines_for(form), self.new_folder() / (f"in.{extension}" if form == "text" else "in")
        source = self.new_file("source", lines)
        if extension != "zst":
            self.hadoop("write", form, codec_class(extension), source, path)
            return self.both_read(form, path, lines)
        if form == "text":
            path.write_bytes(zstd(lines[:999_999]) + zstd(lines[999_999:], "--no-check"))
        else:
            self.hadoop("write", form, codec_class("deflate"), source, path)
            path.write_bytes(recoded(path.read_bytes(), "zst", lambda stream: zstd(zlib.decompress(stream))))
        self.expect_lines(form, self.mr_reads(form, path, path.stat().st_size // 7)[1], lines)

    def small_bzip2_blocks(self, terminator):
        """Streams that end with a line, inside a line and, for CRLF, inside a terminator."""
        text = self.short_lines[: self.short_lines.index(b"\n", 700_000) + 1].replace(b"\n", terminator)
        cuts = [0, text.index(terminator, 150_000) + len(terminator), text.index(terminator, 300_000) + 1, 450_001]
        data = b"".join(bz2.compress(text[a:b], 1) for a, b in zip(cuts, [*cuts[1:], None], strict=True))
        self.both_read("text", self.new_file("in.bz2", data), text)

    def staging(self, split_class, *job):
        inputs, awkward = self.new_folder(), ' <a href="x">&amp;\tcafé\r\n\U0001f600 ]]> '
        for name, size in [("a.txt", 70_000), ("café b%20.txt", 300), ("empty", 0)]:
            (inputs / name).write_bytes(b"x\n" * (size // 2))
        name, *rest = [{"IN": inputs, "OUT": self.new_folder() / "out"}.get(word, word) for word in job]
        words = ["--block-size", 9001, "--maps", 3, name, "-D", f"awkward={awkward}", *rest]
        staged = self.mr("stage", *words)

        rows = [row.split("\t") for row in self.hadoop("splits", staged["folder"])]
        expect("the split classes", [row[0] for row in rows], [split_class] * staged["maps"])
        if name == "teragen":
            wanted = [["", "0", "0", "334"], ["", "0", "334", "333"], ["", "0", "667", "333"]]
        else:
            wanted = [
                [",".join(split["hosts"]), str(sum(part["length"] for part in split["parts"]))]
                + [str(part[field]) for part in split["parts"] for field in ["path", "start", "length"]]
                for split in self.mr("splits", *words)["splits"]
            ]
        expect("the splits", sorted(row[1:] for row in rows), sorted(wanted))
        lengths = [int(row[2]) for row in rows]
        expect("the order of the splits", lengths, sorted(lengths, reverse=True))
        self.splits += len(rows)

        answer = self.hadoop("settings", staged["folder"])
        settings = dict(zip(answer[::2], answer[1::2], strict=True))
        names = ["awkward", "mapreduce.job.maps", "mapreduce.job.reduces", "mapreduce.job.id"]
        wanted = [awkward, str(staged["maps"]), str(staged["reducers"]), staged["job"]]
        expect("job.xml", [settings.get(name) for name in names], wanted)

    def checks(self):
        forms = [("NONE", "deflate")] + [(form, codec) for form in ["text", "RECORD", "BLOCK"] for codec in CODECS]
        for form, codec in forms:
            name = "NONE" if form == "NONE" else f"{form} {codec}"
            yield f"mr writes {name}", functools.partial(self.mr_writes, form, codec)
            yield f"Hadoop writes {name}", functools.partial(self.hadoop_writes, form, codec)
        for name, terminator in [("LF", b"\n"), ("CRLF", b"\r\n"), ("CR", b"\r")]:
            yield f"small bz2 blocks, {name}", functools.partial(self.small_bzip2_blocks, terminator)
        new, streaming = "org.apache.hadoop.mapreduce.lib.input.", ["streaming", "-input", "IN", "-output", "OUT"]
        combine = ["-inputformat", f"{MAPRED}lib.CombineTextInputFormat"]
        ranges = f"{conform.EXAMPLES}terasort.TeraGen$RangeInputFormat$RangeInputSplit"
        for name, job in {
            "old API": [f"{MAPRED}FileSplit", *streaming],
            "new API": [f"{new}FileSplit", "wordcount", "IN", "OUT"],
            "old combine": [f"{MAPRED}lib.CombineFileSplit", *streaming, *combine],
            "new combine": [f"{new}CombineFileSplit", "multifilewc", "IN", "OUT"],
            "teragen": [ranges, "teragen", "1000", "OUT"],
        }.items():
            yield f"staging, {name}", functools.partial(self.staging, *job)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mr", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the checks whose name holds this text")
    options = parser.parse_args()
    java = ["java", "-XX:+UseSerialGC", "-cp", conform.classpath(), conform.HERE / "Interop.java"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(java, env={**os.environ, "LC_ALL": "C.UTF-8"}, **pipes) as jvm,
    ):
        interop, failures = Interop(options.mr, Path(folder).resolve(), jvm, options.seed), 0
        checks = [(name, check) for name, check in interop.checks() if options.only in name]
        for name, check in checks:
            try:
                check()
                print(f"ok    {name}", flush=True)
            except Disagreement as disagreement:
                failures += 1
                print(f"FAIL  {name}: {disagreement}", flush=True)
    print(f"{len(checks) - failures} of {len(checks)} checks agree, over {interop.splits} splits")
    return 1 if failures or not checks else 0


if __name__ == "__main__":
    sys.exit(main())
