"""Prints a made-up input of the Java workloads: inputs.py visits|graph."""

import random
import sys
from collections.abc import Iterator

USERS = 500_000
SECONDS_IN_A_DAY = 86_400
PAGES = 20_000


def visits() -> Iterator[str]:
    for number in range(10_000_000):
        yield f"user{random.randrange(USERS)},{random.randrange(SECONDS_IN_A_DAY)},/page/{number % 100_000}\n"


def graph() -> Iterator[str]:
    for page in range(PAGES):
        links = " ".join(f"p{random.randrange(PAGES)}" for _ in range(5))
        yield f"p{page}\t1000000 {links}\n"


random.seed(2)
sys.stdout.writelines({"visits": visits, "graph": graph}[sys.argv[1]]())
