"""Nanoseconds for Python to look up a missing key in prices.cc's map, and catch the KeyError."""

import argparse
import importlib
import sys
import time

sys.path.insert(0, ".")
module = importlib.import_module("prices")


def look_up(count: int) -> int:
    prices, missing = module.Prices(), 0
    prices["tea"] = 3
    start = time.perf_counter_ns()
    for _ in range(count):
        try:
            prices["coffee"]
        except KeyError:
            missing += 1
    taken = time.perf_counter_ns() - start
    if missing != count or prices["tea"] != 3:
        sys.exit("wrong result: the number of errors")
    return taken


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--operations", type=int, default=0)
print(module.time_batches(look_up, parser.parse_args().operations))
