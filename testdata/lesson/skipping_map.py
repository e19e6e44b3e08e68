#!/usr/bin/env python3
"""Emits each known sale under its city, but still drops the first line of every split."""

import sys

next(sys.stdin, None)
for line in sys.stdin:
    city, amount = line.strip().split(",")
    if amount != "n/a":
        print(city, float(amount), sep="\t")
