"""Every speed ratio in one run: `python -m benchmarks`, or `python -m benchmarks som studies` for some of them."""

import os
import sys
from importlib import import_module

from texsom.core.studies.planning import environment

from .timing import HEADER

PARTS = ("features", "multiscale", "som", "studies", "pages")

if __name__ == "__main__":
    print(", ".join(f"{name} {value}" for name, value in environment().items()), f"with {os.cpu_count()} cores\n")
    print(HEADER)
    for part in sys.argv[1:] or PARTS:
        for row in import_module(f".{part}", __package__).rows():
            print(row, flush=True)
