"""What random jobs are made of: awkward text, files, patterns and settings."""

import bz2
import gzip
import zlib
from dataclasses import dataclass, field

PLAIN = [b"a", b"b", b"ab", b"x", b"xx", b"the", b"The", b"pear", b"Z", b"0", b"7", b"42", b"-1", b"3.5", b"_"]
UNICODE = [c.encode() for c in "éÉßя中😀\u00a0\u0085\u2028\u3000\ufeff\ufffd\uff5e٣"]
CONTROLS = [b"\0", b"\x01", b"\x0b", b"\x0c", b"\x1f", b"\x7f"]
# No 0xfe: next to 0xff it makes UTF-16's mark, where mr parts from Hadoop on purpose.
BROKEN = [b"\x80", b"\xff", b"\xc3", b"\xe2\x82", b"\xed\xa0\x80", b"\xc0\xaf", b"\xe0\x80\xaf", b"\xf4\x90\x80\x80"]
MARKS = [b",", b".", b":", b";", b"|", b"\\", b'"', b"("]
CODECS = {".gz": lambda data: gzip.compress(data, mtime=0), ".deflate": zlib.compress, ".bz2": bz2.compress}

REGEX_ATOMS = r"""a b x e the . \w \W \d \D \s \S \h [a-z] [^a-z] [^\x00-\x7f] [\w&&[^a-f]] [a-c[x-z]] \p{L} \p{Lu}
    \p{Alpha} \p{Punct} \P{L} \Q.\E \\ é \u00e9 \x{1F600} \ufffd (?:a|ab) (?:the|pear|\d) (?>ab|a)""".split()
REGEX_REPEATS = ["", "", "", "+", "+", "*", "?", "{2}", "{1,3}", "+?", "*+", "++"]
REGEX_BEFORE = r"^ \b \B \A (?<=a) (?<!\w) (?<=\s) (?!x) (?i) (?iu) (?s) (?U) (?m)^".split()
REGEX_AFTER = r"$ \b \z \Z (?=\s) (?!\d) |x* |\d+".split()


@dataclass
class Job:
    name: str
    args: list
    files: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)
    compare: str | None = None


def alphabet(rng):
    return PLAIN * 2 + [piece for kind in (UNICODE, CONTROLS, BROKEN, MARKS) if rng.random() < 0.6 for piece in kind]


def word(rng, pieces):
    return b"".join(rng.choices(pieces, k=rng.choice([1, 1, 1, 2, 2, 4])))


def lines(rng, gaps=(b" ", b" ", b"\t", b"  ")):
    pieces = alphabet(rng)
    words = [b"", *(word(rng, pieces) for _ in range(rng.choice([4, 15, 60])))]
    return [
        b"".join(rng.choice(gaps) * (i > 0) + rng.choice(words) for i in range(rng.randint(0, 6)))
        for _ in range(rng.choice([1, 8, 30, 30, 120]))
    ]


def text_files(rng, rows, compressed=True, endings=None):
    """Deals the rows into files, with every kind of line ending, byte order marks and codecs."""
    cuts = sorted(rng.randint(0, len(rows)) for _ in range(rng.choice([0, 0, 1, 2])))
    files = {}
    for n, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(rows)], strict=True)):
        ends = endings or rng.choice([[b"\n"], [b"\n"], [b"\r\n"], [b"\r"], [b"\n", b"\r\n", b"\r"]])
        data = b"".join(row + rng.choice(ends) for row in rows[start:end])
        if rng.random() < 0.3:
            data = data.rstrip(b"\r\n")
        if data and rng.random() < 0.1:
            data = b"\xef\xbb\xbf" + data
        suffix = rng.choice(list(CODECS)) if compressed and rng.random() < 0.15 else ""
        files[f"in/f{n}{suffix}"] = CODECS[suffix](data) if suffix else data
    return files


def split_size(rng, files):
    """Gives a handful of maps: each costs Hadoop time."""
    return max(4, int(sum(map(len, files.values())) / rng.uniform(1, 6)))


def splitting(rng, files, new_api):
    prefix = "mapreduce.input.fileinputformat.split."
    name = rng.choice([None, "fs.local.block.size", prefix + "maxsize" if new_api else "fs.local.block.size"])
    settings = {name: split_size(rng, files)} if name else {}
    if rng.random() < 0.15:
        settings[prefix + "minsize"] = split_size(rng, files)
    return settings


def reducers(rng, least=1):
    return rng.choice([least, 1, 1, 2, 3, 4, 7])


def regex(rng):
    """A Java pattern, and a group that takes part in each of its matches."""
    parts = [rng.choice(REGEX_ATOMS) + rng.choice(REGEX_REPEATS) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
    grouped = rng.random() < 0.35
    if grouped:
        parts[0] = f"({parts[0]})"
        if rng.random() < 0.25:
            parts.append(r"\1")
    before = rng.choice(REGEX_BEFORE) if rng.random() < 0.4 else ""
    after = rng.choice(REGEX_AFTER) if rng.random() < 0.3 else ""
    return before + "".join(parts) + after, int(grouped and not after.startswith("|"))
