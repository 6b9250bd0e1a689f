"""Builds uncoil with gcov's counters, runs the tests on it, and reports line coverage."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PRODUCT = ("unwind/", "personality/", "compat/")
# The archives are linked with -r -nostdlib, so gcov's runtime is named here to go inside them.
CFLAGS = "-Og -g --coverage -fprofile-update=atomic -Wl,-u,__gcov_init,-u,__gcov_merge_add -lgcov"
# These build their own copy of the code, or run none of it, and so would add nothing but time.
UNCOUNTED = (
    r":: (support|fuzz|package/install|package/toolchains)/"
    r"|built-by-clang|without-dl-find|/mutants"
)

# For each file and line with code, whether it ran.
Lines = dict[str, dict[int, bool]]


def read_counters(build: Path) -> Lines:
    """A header's line has run if it did in any object. An object with no counters never ran."""
    notes = sorted(build.glob("obj/**/*.gcno"))
    if not notes:
        sys.exit(f"coverage: {build} holds no instrumented build")
    output = subprocess.run(
        ["gcov", "--json-format", "--stdout", *notes], capture_output=True, text=True, check=True
    ).stdout
    lines: Lines = defaultdict(lambda: defaultdict(bool))
    for document in output.splitlines():
        for source in json.loads(document)["files"]:
            name = os.path.normpath(source["file"])
            for line in source["lines"] if name.startswith(PRODUCT) else []:
                lines[name][line["line_number"]] |= line["count"] > 0
    return lines


def missed_ranges(lines: dict[int, bool]) -> str:
    runs = [list(run) for ran, run in groupby(sorted(lines), lines.get) if not ran]
    return " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def print_share(name: str, outcomes: list[bool]) -> float:
    percent = 100 * sum(outcomes) / len(outcomes)
    print(f"{name:<16} {sum(outcomes):>5} of {len(outcomes):>5} lines {percent:>6.1f}%")
    return percent


def report(lines: Lines) -> float:
    folders: dict[str, list[bool]] = defaultdict(list)
    for name in sorted(lines):
        folders[os.path.dirname(name)] += lines[name].values()
        if missed := missed_ranges(lines[name]):
            print(f"{name}: not run: {missed}")
    print()
    for folder, outcomes in folders.items():
        print_share(folder, outcomes)
    return print_share("total", [ran for outcomes in folders.values() for ran in outcomes])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", help="folders or files under abi-tests; default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", action="store_true", help="add to the counts of the last run")
    parser.add_argument("--report-only", action="store_true", help="build and run nothing")
    parser.add_argument("--minimum", type=float, default=0, help="fail below this percentage")
    options = parser.parse_args()
    build = options.build.resolve() / "coverage"

    if not options.report_only:
        make = ["make", "-s", "-C", str(ROOT), f"BUILD={build}", f"CFLAGS={CFLAGS}", "CC=gcc"]
        if subprocess.run(make).returncode != 0:
            return 1
        for counters in [] if options.keep else build.glob("obj/**/*.gcda"):
            counters.unlink()
        # Tests of exports, stack use and system calls rightly fail here, so failures are only listed.
        lit = [str(ROOT / "abi-tests/support/run-lit.sh"), str(build), "--filter-out", UNCOUNTED]
        with (build / "tests.log").open("w") as log:
            subprocess.run([*lit, *options.tests], stdout=log, stderr=log)
        summary = (build / "tests.log").read_text(errors="replace").rpartition("*" * 20)[2]
        print(summary.strip(), end="\n\n")
    return 0 if report(read_counters(build)) >= options.minimum else 1


if __name__ == "__main__":
    sys.exit(main())
