#!/usr/bin/env python3
"""Compares mr's `Pattern` with java.util.regex on seeded random patterns and texts: every match and every group.

Java's answers go into a file, which a test in tests/cli/patterns.rs reads.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEXTS = 6
RARE = "AB1._- \t\n\r&]#éÉßẞſKkKsSiİıµǅ٣\u0301\u0085\u2028\u203f😀𐐀𐐨"
SETS = r"""
    . . . \d \w \s \D \W \S \h \v \H \V \pL \p{L} \p{Lu} \P{Ll} \p{Lower} \p{Upper} \p{Alpha} \p{Punct} \p{Graph}
    \p{IsLatin} \p{IsAlphabetic} \p{IsLowercase} \p{IsLower} \p{javaLowerCase} \p{javaWhitespace} \p{C} \p{Mn} \p{So}
    \p{sc=Greek} \p{gc=Nd} \p{IsAssigned} \p{L1} \x61 \u0062 \x{1F600} \ud83d\ude00 \0141 \cJ \t \n \r \. \- \Qa.\E
""".split()
ANCHORS = r"^ $ ^ $ \b \b \B \A \z \Z".split()
OPENINGS = "( ( ( ( (?: (?: (?: (?i: (?-i: (?s: (?x: (?iu:".split()
FANCY_OPENINGS = "(?= (?! (?<= (?<! (?> (?<n>".split()
FLAGS = "(?i) (?iu) (?iu) (?U) (?iU) (?m) (?s) (?d) (?md) (?x) (?x) (?-i) (?i-u)".split()
COUNTS = "* * * + + ? ? {2} {0} {1} {0,1} {0,2} {1,2} {2,3} {2,} {1,500} {2}{1}".split()
NOISE = [*"()[]{}|*+?^-&\\,1 #\n", "&&", r"\Q", r"\E"]


class Generator:
    """Each case draws its own mix, so that plain patterns are as common as wild ones."""

    def __init__(self, rng):
        self.rng = rng
        self.alphabet = list("aab") + rng.sample(RARE, rng.choice([0, 0, 1, 2, 4]))
        self.fancy = rng.random() < 0.5
        self.named_sets = rng.choice([0, 0.1, 0.4])

    def character(self):
        if self.rng.random() < self.named_sets:
            return self.rng.choice(SETS)
        return self.rng.choice(self.alphabet)

    def brackets(self, depth):
        members = []
        for _ in range(self.rng.randint(1, 3)):
            kind = self.rng.random()
            if kind < 0.25:
                low, high = sorted(self.rng.choices([*self.alphabet, "z"], k=2))
                members.append(low + self.rng.choice(["-", "-", " - "]) + high)
            elif kind < 0.4 and depth:
                members.append(self.rng.choice(["", "&&"]) + self.brackets(depth - 1))
            elif kind < 0.45:
                members.append("&&" + self.character())
            else:
                members.append(self.character())
        return self.rng.choice(["[", "[", "[^"]) + "".join(members) + "]"

    def atom(self, depth):
        kind = self.rng.random()
        if kind < 0.35 and depth:
            openings = OPENINGS + FANCY_OPENINGS if self.fancy else OPENINGS
            return self.rng.choice(openings) + self.alternatives(depth - 1) + ")"
        if kind > 0.94:
            return self.rng.choice(ANCHORS)
        if kind > 0.84:
            return self.brackets(2)
        if kind > 0.78 and self.fancy:
            return self.rng.choice([r"\1", r"\1", r"\1", r"\2", r"\R", r"\R", r"\k<n>"])
        return self.character()

    def piece(self, depth):
        if self.rng.random() < 0.02:
            return self.rng.choice(FLAGS)
        atom = self.atom(depth)
        if self.rng.random() < 0.55:
            return atom
        return atom + self.rng.choice(COUNTS) + self.rng.choice(["", "", "", "?", "+" if self.fancy else ""])

    def alternatives(self, depth):
        lengths = self.rng.choices([0, 1, 2, 3], [1, 8, 8, 4], k=self.rng.choice([1, 1, 1, 2, 2, 3]))
        return "|".join("".join(self.piece(depth) for _ in range(length)) for length in lengths)

    def case(self):
        pattern = self.alternatives(self.rng.randint(0, 3))
        if self.rng.random() < 0.3:
            pattern = self.rng.choice(FLAGS) + pattern
        while self.rng.random() < (0.6 if pattern.startswith("(?x)") else 0.08):
            at = self.rng.randint(0, len(pattern))
            pattern = pattern[:at] + self.rng.choice([" ", self.rng.choice(NOISE)]) + pattern[at:]
        letters = self.alphabet * 3 + self.rng.sample(RARE, 2)
        texts = ["".join(self.rng.choices(letters, k=self.rng.randint(0, 8))) for _ in range(TEXTS)]
        return {"pattern": pattern, "texts": texts}


def with_answers(cases):
    """Leaves out the cases on which Java itself crashes."""
    asked = "".join(",".join(text.encode().hex() for text in [c["pattern"], *c["texts"]]) + "\n" for c in cases)
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", HERE / "FindMatches.java"]
    done = subprocess.run(command, input=asked, text=True, stdout=subprocess.PIPE, check=True)
    answers = map(json.loads, done.stdout.splitlines())
    return [case | {"java": answer} for case, answer in zip(cases, answers, strict=True) if answer != "crashed"]


def write(cases, path):
    lines = [json.dumps(case, ensure_ascii=False, separators=(",", ":")) + "\n" for case in cases]
    path.write_text("".join(lines), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", type=Path, metavar="FILE", help="only write Java's answers to this file")
    args = parser.parse_args()
    cases = with_answers([Generator(random.Random(f"{args.seed}-{n}")).case() for n in range(args.count)])
    if args.record:
        write(cases, args.record)
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "patterns.jsonl"
        write(cases, path)
        command = ["cargo", "test", "--test", "cli", "patterns::random", "--", "--nocapture"]
        done = subprocess.run(command, cwd=HERE, env=os.environ | {"MR_PATTERN_CASES": str(path)})
    sys.exit(done.returncode)


if __name__ == "__main__":
    main()
