#!/usr/bin/env python3
"""Keys both tables by station, with a tag that sorts a station's name before its readings."""

import os
import sys

tag = 0 if os.path.basename(os.environ["mapreduce_map_input_file"]).startswith("stations") else 1
for line in sys.stdin:
    station, value = line.rstrip("\n").split(",")
    print(station, tag, value, sep="\t")
