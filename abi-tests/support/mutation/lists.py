"""Reads a list of mutations, such as guards.txt.

The first paragraph is a comment. Each of the others begins with a line that names a test and
a source file. Then come its mutations, one on a line: code, "=>", and what replaces it. The code
must be in the file exactly once, white space aside, and {&} in the replacement stands for it.
"""

from pathlib import Path
from typing import NamedTuple

from .harness import ROOT, Mutation

GUARDS = ROOT / "abi-tests/core/bad-input/guards.txt"
FAST_PATHS = ROOT / "abi-tests/interop/languages/fast-paths.txt"


class Entry(NamedTuple):
    test: str  # What must notice.
    mutation: Mutation


def read_list(path: Path) -> list[Entry]:
    entries = []
    for paragraph in path.read_text().strip().split("\n\n")[1:]:
        heading, *lines = paragraph.splitlines()
        test, file = heading.split()
        entries += [Entry(test, Mutation(file, *map(str.strip, line.split("=>")))) for line in lines]
    return entries
