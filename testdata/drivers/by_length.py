#!/usr/bin/env python3
"""Turns a word and its count into the word's length and that count."""

import sys

for line in sys.stdin:
    word, count = line.split()
    print(f"{len(word)}\t{count}")
