#!/usr/bin/env python3
"""Grades an x86-64 unwinder against the psABI, and apart from that on five further groups."""

import argparse
import sys
from pathlib import Path

from driver.cases import GROUPS, SuiteError
from driver.grading import Results, grade, missed_clauses, score


def print_results(results: Results, verbose: bool) -> None:
    for case, result in results.items():
        if result.status == "met" and not verbose:
            continue
        print(f"{result.status.upper()} {case.name} ({case.source}): {case.statement}")
        if result.expected:
            print(f"  expected: {result.expected}\n  came:     {result.came}")
        elif result.came:
            print(f"  {result.came}")

    print()
    for group, title in GROUPS.items():
        met, tested = score(results, group)
        if group != "psabi" and tested:
            print(f"{title}: {met} of {tested}")
    if skipped := sum(result.status == "skipped" for result in results.values()):
        print(f"Skipped for want of a tool, and not counted: {skipped}")
    if missed := missed_clauses(results):
        print(f"psABI clauses missed (see CLAUSES.md): {', '.join(map(str, missed))}")
    met, tested = score(results, "psabi")
    if tested:
        print(f"psABI, by clause:\n{met} of {tested} requirements met")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("unwinder", nargs="?", type=Path, help="a .so or .a (default: BUILD/libuncoil.so)")
    add("--build", type=Path, default=Path("build"), help="work goes in BUILD/conformance")
    add("--preload", action="store_true", help="build for libgcc_s and use LD_PRELOAD")
    add("--only", default="", metavar="PATTERN", help="run the tests whose GROUP/NAME matches")
    add("--strict", action="store_true", help="exit with 1 if any test fails")
    add("--verbose", action="store_true", help="list the requirements that are met too")
    arguments = parser.parse_args()

    library = arguments.unwinder or arguments.build / "libuncoil.so"
    try:
        results = grade(library, arguments.preload, arguments.build / "conformance", arguments.only)
    except SuiteError as error:
        print(f"not graded: {error}", file=sys.stderr)
        return 2
    print(f"{library} is answering, {'preloaded' if arguments.preload else 'linked'}.\n")
    print_results(results, arguments.verbose)
    return int(arguments.strict and any(result.status == "failed" for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
