#!/usr/bin/env python3
"""Tries to list the words that start a line, each of them once."""

import sys

seen = set()
for line in sys.stdin:
    word = line.split()[0]
    if word not in seen:
        seen.add(word)
        print(word)
