#!/usr/bin/env python3
"""Counts the words that the shipped file stop.txt does not list, for `-reducer aggregate`."""

import sys
from pathlib import Path

stop_words = set(Path("stop.txt").read_text().split())
for line in sys.stdin:
    for word in line.split():
        if word not in stop_words:
            print(f"LongValueSum:{word}\t1")
