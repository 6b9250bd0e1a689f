"""usage: layers.py ROOT

Checks that a source file includes only headers of its own layer and of lower ones.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LOWEST_FIRST = [
    "unwind/include",
    "unwind/core/base",
    "unwind/core/dwarf",
    "unwind/core/modules",
    "unwind/core/registry",
    "unwind/core/step",
    "unwind/core/cache",
    "personality/lsda",
    "personality/c",
    "personality/predict",
    "compat/libgcc",
    "unwind/core/walk",
    "unwind/core/abi",
    "compat",
    "unwind/package",
    "unwind/jit",
    "unwind/trace",
    "unwind/throws",
    "unwind/tools/elf",
    "unwind/tools/lines",
    "unwind/tools/process",
    "unwind/tools/throws",
    "unwind/tools/cli",
    "unwind/examples",
    "abi-tests",
]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: Path, root: Path) -> str | None:
    return next((layer for layer in LOWEST_FIRST if path.is_relative_to(root / layer)), None)


def violations(source: Path, root: Path) -> Iterator[str]:
    name = source.relative_to(root)
    own = layer_of(source, root)
    if own is None:
        yield f"{name}: is in no layer"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            candidates = [(folder / match[1]).resolve() for folder in (source.parent, root)]
            used = next((layer_of(path, root) for path in candidates if path.is_file()), None)
            if used is not None and LOWEST_FIRST.index(used) > LOWEST_FIRST.index(own):
                yield f"{name}:{number}: {own} may not use {used}, a higher layer"


def main(root: Path) -> int:
    found = [
        violation
        for folder in ("unwind", "personality", "compat")
        for source in sorted((root / folder).rglob("*.[chS]"))
        for violation in violations(source, root)
    ]
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
