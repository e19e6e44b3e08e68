#!/usr/bin/env python3
"""A reducer that lists the different values of each key, in alphabetical order."""

import sys
from itertools import groupby

pairs = (line.rstrip("\n").split("\t") for line in sys.stdin)
for key, group in groupby(pairs, key=lambda pair: pair[0]):
    values = {value for _, value in group}
    print(key, ",".join(sorted(values)), sep="\t")
