#!/usr/bin/env python3
"""Writes each city's mean sale."""

import sys
from itertools import groupby

rows = (line.split("\t") for line in sys.stdin)
for city, group in groupby(rows, lambda row: row[0]):
    amounts = [float(amount) for _, amount in group]
    print(city, sum(amounts) / len(amounts), sep="\t")
