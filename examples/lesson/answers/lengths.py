#!/usr/bin/env python3
"""A mapper that emits the length of each word with a count of 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(len(word), 1, sep="\t")
