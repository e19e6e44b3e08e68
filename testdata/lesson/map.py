#!/usr/bin/env python3
"""Emits each sale under its city. It has two of the lesson's faults."""

import sys

next(sys.stdin, None)
for line in sys.stdin:
    city, amount = line.strip().split(",")
    print(city, float(amount), sep="\t")
