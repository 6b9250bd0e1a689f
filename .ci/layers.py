"""usage: layers.py ROOT [BUILD]

Checks that no source file uses a higher layer than its own: not by including a header and, given
a build folder, not by naming a symbol. Nor may object files use each other in a circle. The one way
up is a function whose name begins with `hook_`. The folders of CPUs and C libraries serve every
layer, and nothing outside them may name one.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

LOWEST_FIRST = [
    "unwind/include",
    "unwind/package/private_names.h",
    "unwind/core/base",
    "unwind/core/dwarf",
    "unwind/core/modules",
    "unwind/core/registry",
    "unwind/core/site",
    "unwind/core/step",
    "personality/lsda",
    "personality/predict",
    "unwind/core/stack",
    "unwind/core/cache",
    "unwind/core/walk",
    "unwind/core/abi",
    "personality/c",
    "compat/libgcc",
    "compat/cfa",
    "compat/solaris",
    "unwind/package",
    "unwind/jit",
    "unwind/trace",
    "unwind/throws",
    "unwind/tools/crash",
    "unwind/tools/elf",
    "compat/unw",
    "compat/libunwind",
    "compat/llvm",
    "unwind/tools/lines",
    "unwind/tools/process",
    "unwind/tools/cli",
    "unwind/examples",
    "abi-tests",
]
PORTS = ("unwind/arch", "unwind/libc")
# A library of its own, whose definitions wrap libc's.
WRAPPERS = "unwind/tools/crash"
RUNTIME = ("unwind/core", "unwind/trace", "unwind/jit", "unwind/throws", "personality", "compat")
PLATFORM_NAME = re.compile(
    r"__x86_64__|__aarch64__|__GLIBC|\bGLIBC_|\bglibc\b|\bmusl\b|x86.64|aarch64|<gnu/"
    r"|\bUNCOIL_(?:R[A-D]X|R[SD]I|R[BSI]P|[RXD]\d+)\b|\bREG_R|%r(?:[a-d]x|[sd]i|[bsi]p|\d+)\b"
    r"|__builtin_ia32|\b_dl_find_object\b(?!\x22)|\blink_map\b|\b__environ",
    re.IGNORECASE,
)
PRODUCT = ("unwind", "personality", "compat")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
HOOK = "hook_"
MEANT_FOR_ANOTHER_LIBRARY = ("__register_frame", "__deregister_frame")


class Use(NamedTuple):
    user: Path
    symbol: str
    definer: Path


def layer_of(name: Path) -> str | None:
    return next((layer for layer in LOWEST_FIRST if name.is_relative_to(layer)), None)


def is_within(name: Path, folders: tuple[str, ...]) -> bool:
    return any(name.is_relative_to(folder) for folder in folders)


def is_upward(user: Path, used: Path) -> bool:
    low, high = layer_of(user), layer_of(used)
    return bool(low and high and LOWEST_FIRST.index(low) < LOWEST_FIRST.index(high))


def include_violations(name: Path, root: Path) -> Iterator[str]:
    if layer_of(name) is None and not is_within(name, PORTS):
        yield f"{name}: is in no layer"
    is_runtime = is_within(name, RUNTIME) and "include" not in name.parts
    for number, line in enumerate((root / name).read_text().splitlines(), 1):
        if is_runtime and (word := PLATFORM_NAME.search(line)):
            yield f"{name}:{number}: {word[0]} belongs in the folder of a CPU or a C library"
        if match := INCLUDE.match(line):
            places = [(folder / match[1]).resolve() for folder in (root / name.parent, root)]
            header = next((p for p in places if p.is_file() and p.is_relative_to(root)), None)
            if header and is_upward(name, used := header.relative_to(root)):
                yield f"{name}:{number}: {layer_of(name)} may not use {layer_of(used)}, a higher layer"


def built_sources(root: Path, build: Path) -> dict[str, Path]:
    """Each object's source, which its list of dependencies names first."""
    sources = {}
    for listing in sorted(build.glob("obj/**/*.d")):
        source = Path(listing.read_text().replace("\\\n", " ").partition(": ")[2].split()[0])
        is_own = source.parts[0] in PRODUCT and not source.is_relative_to(WRAPPERS)
        if is_own and (root / source).exists():
            sources[str(listing.with_suffix(".o"))] = source
    return sources


def uses_between(sources: dict[str, Path]) -> list[Use]:
    """A weak definition counts as a use of any that may replace it."""
    command = ["nm", "--extern-only", "--portability", "--print-file-name", *sources]
    users, definers = defaultdict(set), defaultdict(set)
    for line in subprocess.check_output(command, text=True).splitlines():
        file, _, entry = line.rpartition(": ")
        symbol, kind = entry.split()[:2]
        if kind in "UwvWV":
            users[symbol].add(sources[file])
        if kind not in "Uwv":
            definers[symbol].add((sources[file], kind in "WV"))
    return sorted(
        Use(user, symbol, definer)
        for symbol in users
        if not symbol.startswith((HOOK, *MEANT_FOR_ANOTHER_LIBRARY))
        for user in users[symbol]
        for definer, is_weak in definers[symbol]
        if user != definer and not (is_weak and (user, True) in definers[symbol])
    )


def circles(uses: list[Use]) -> Iterator[str]:
    """Reports a circle, cuts it, and looks again."""
    links = {(use.user, use.definer): use.symbol for use in uses}
    while True:
        order: TopologicalSorter[Path] = TopologicalSorter()
        for user, definer in links:
            order.add(definer, user)
        try:
            order.prepare()
            return
        except CycleError as error:
            steps = list(pairwise(error.args[1]))
        path = ", ".join(f"{links[step]} in {step[1].name}" for step in steps)
        yield f"{steps[0][0]}: is in a circle, by {path}"
        del links[steps[-1]]


def symbol_violations(root: Path, build: Path) -> Iterator[str]:
    if not (sources := built_sources(root, build)):
        yield f"{build}: has no objects to check"
        return
    uses = uses_between(sources)
    for user, symbol, definer in uses:
        if is_upward(user, definer):
            yield f"{user}: {layer_of(user)} may not use {symbol} of {definer}, a higher layer"
    # libunwind's interface has a table of its own functions, which they all use.
    exempt = (*PORTS, "compat/libunwind")
    layered = [use for use in uses if not is_within(use.definer, exempt)]
    yield from circles([use for use in layered if not is_upward(use.user, use.definer)])


def main(root: Path, build: Path | None = None) -> int:
    sources = [path for folder in PRODUCT for path in sorted((root / folder).rglob("*.[chS]"))]
    found = [text for path in sources for text in include_violations(path.relative_to(root), root)]
    found += symbol_violations(root, build) if build else []
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*(Path(name).resolve() for name in sys.argv[1:])))
