#!/usr/bin/env python3
"""Emits the sum of each key's values."""

import sys
from itertools import groupby

for key, pairs in groupby((line.split() for line in sys.stdin), key=lambda pair: pair[0]):
    print(f"{key}\t{sum(int(value) for _, value in pairs)}")
