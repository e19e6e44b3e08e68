#!/usr/bin/env python3
"""Writes each reading with its station's name, holding one name at a time."""

import sys

named, name = "", ""
for line in sys.stdin:
    station, tag, value = line.rstrip("\n").split("\t")
    if tag == "0":
        named, name = station, value
    elif station == named:
        print(name, value, sep="\t")
    else:
        print("reporter:counter:Join,Unknown stations,1", file=sys.stderr)
