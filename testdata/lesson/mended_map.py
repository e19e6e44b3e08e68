#!/usr/bin/env python3
"""Emits each sale under its city, wherever the splits fall."""

import sys

for line in sys.stdin:
    city, amount = line.strip().split(",")
    if amount not in ("amount", "n/a"):
        print(city, float(amount), sep="\t")
