#!/usr/bin/env python3
"""Grades an x86-64 unwinder against the psABI, and apart from that on five further groups."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from driver.cases import GROUPS, Case, SuiteError
from driver.expectations import as_expected_failures, read_expected_failures, verdicts
from driver.grading import Results, grade, missed_clauses, score, score_text
from driver.junit import as_junit

SURPRISES = ("failed", "unexpected pass")
QUIET = ("met", "expected failure", "not exported")
TALLIES = {
    "skipped": "Skipped for want of a tool, and not counted",
    "not exported": "Not counted, since they call a function that is not exported",
    "expected failure": "Failed as expected",
    "unexpected pass": "Passed, but listed as expected failures",
}


def print_tests(results: Results, verdict_of: dict[Case, str], verbose: bool) -> None:
    for case, result in results.items():
        if verdict_of[case] in QUIET and not verbose:
            continue
        print(f"{verdict_of[case].upper()} {case.name} ({case.source}): {case.statement}")
        if result.expected:
            print(f"  expected: {result.expected}\n  came:     {result.came}")
        elif result.came:
            print(f"  {result.came}")


def print_scores(results: Results, verdict_of: dict[Case, str]) -> None:
    for group, title in GROUPS.items():
        if group != "psabi" and (text := score_text(results, group)):
            print(f"{title}: {text}")
    counts = Counter(verdict_of.values())
    for verdict, title in TALLIES.items():
        if counts[verdict]:
            print(f"{title}: {counts[verdict]}")
    if missed := missed_clauses(results):
        print(f"psABI clauses missed (see CLAUSES.md): {', '.join(map(str, missed))}")
    met, tested = score(results, "psabi")
    if tested:
        print(f"psABI, by clause:\n{met} of {tested} requirements met")


def write(file: Path, contents: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents)
    except OSError as error:
        raise SuiteError(f"{file} cannot be written: {error.strerror}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("unwinder", nargs="?", type=Path, help="a .so or .a (default: BUILD/libuncoil.so)")
    add("--build", type=Path, default=Path("build"), help="work goes in BUILD/conformance")
    add("--preload", action="store_true", help="build for libgcc_s and use LD_PRELOAD")
    add("--only", default="", metavar="PATTERN", help="run the tests whose GROUP/NAME matches")
    add("--verbose", action="store_true", help="list every test")
    add("--strict", action="store_true", help="exit with 1 if any test fails")
    add(
        "--expected-failures",
        type=Path,
        metavar="FILE",
        help="exit with 1 unless the tests that fail are exactly those that FILE lists",
    )
    add("--write-failures", type=Path, metavar="FILE", help="write such a list from this run")
    add("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML too")
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> int:
    library = arguments.unwinder or arguments.build / "libuncoil.so"
    listing = arguments.expected_failures
    expected_failures = read_expected_failures(listing) if listing else set()
    results = grade(library, arguments.preload, arguments.build / "conformance", arguments.only)
    verdict_of = verdicts(results, expected_failures)

    print(f"{library} is answering, {'preloaded' if arguments.preload else 'linked'}.\n")
    print_tests(results, verdict_of, arguments.verbose)
    print()
    print_scores(results, verdict_of)
    if arguments.junit:
        write(arguments.junit, as_junit(results, verdict_of))
    if arguments.write_failures:
        write(arguments.write_failures, as_expected_failures(results).encode())
    is_surprising = any(verdict in SURPRISES for verdict in verdict_of.values())
    return int(is_surprising and bool(arguments.strict or listing))


def main() -> int:
    try:
        return run(parse_arguments())
    except SuiteError as error:
        print(f"not graded: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
