#!/usr/bin/env python3
"""A mapper that emits each word with the word that follows it in its line."""

import sys
from itertools import pairwise

for line in sys.stdin:
    words = line.split()
    for word, following in pairwise(words):
        print(word, following, sep="\t")
