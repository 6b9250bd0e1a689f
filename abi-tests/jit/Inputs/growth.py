"""usage: growth.py DUMP...
Reads callgrind's dumps of styles.cc at two sizes, and prints the instructions for each table. Fails
if they grow by more than the logarithm of the size could explain."""

import re
import sys
from pathlib import Path

MOST_GROWTH = 1.6  # For ten times the tables. Quadratic work would give 10.
MOST_INSTRUCTIONS = 50_000

costs: dict[str, dict[int, float]] = {}
for path in sys.argv[1:]:
    text = Path(path).read_text()
    title = re.search(r"Client Request: (\d+) (.*)", text)
    total = re.search(r"^totals: (\d+)", text, re.MULTILINE)
    if title and total:
        costs.setdefault(title[2], {})[int(title[1])] = int(total[1]) / int(title[1])

failures = 0
for name, by_size in sorted(costs.items()):
    few, many = (by_size[size] for size in sorted(by_size))
    fails = many > MOST_GROWTH * few or many > MOST_INSTRUCTIONS
    failures += fails
    print(f"{name:50} {few:7.0f} {many:7.0f}{'  too much' * fails}")
print(f"{len(costs)} styles, {failures} too costly")
