"""Reads the psABI's clauses, and the tests that hold each, out of CLAUSES.md."""

import functools
import re
from typing import NamedTuple

from .cases import SUITE


class Clause(NamedTuple):
    number: int
    tests: tuple[str, ...]  # The names of its functions in psabi/ that are scored.
    readings: tuple[str, ...]


@functools.cache
def all_clauses() -> list[Clause]:
    rows = re.findall(r"^\| (\d+) \|.*\|(.*)\|$", (SUITE / "CLAUSES.md").read_text(), re.MULTILINE)
    return [
        Clause(
            int(number),
            tuple(re.findall(r" `(\w+)`", names)),
            tuple(re.findall(r" \*`(\w+)`\*", names)),
        )
        for number, names in rows
    ]
