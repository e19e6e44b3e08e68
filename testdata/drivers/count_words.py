#!/usr/bin/env python3
"""Emits each word with the count 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
