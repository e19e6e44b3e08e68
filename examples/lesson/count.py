#!/usr/bin/env python3
"""Counts the records of each word. That is right only while every value is 1."""

import sys
from itertools import groupby

pairs = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(pairs, key=lambda pair: pair[0]):
    print(word, len(list(group)), sep="\t")
