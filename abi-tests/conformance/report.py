#!/usr/bin/env python3
"""Grades several unwinders, and writes their results side by side."""

import argparse
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

from driver.cases import SUITE, SuiteError, require_uncoil
from driver.grading import grade
from driver.matrix import Matrix, as_json, as_markdown, results_page, totals


class Entrant(NamedTuple):
    name: str
    library: Path
    preload: bool = False
    settings: dict[str, str] | None = None


def uncoil_and_peers(build: Path, fetch: bool) -> Iterator[Entrant]:
    require_uncoil("name the libraries to grade")
    from peers import find_peers

    drop_in = build / "libgcc_s.so.1"
    # LuaJIT is written for GCC's CFA, and a setting for the whole process would include it.
    psabi = {"UNCOIL_CFA": "psabi,libluajit-5.1.so.2=gcc"}
    yield Entrant("uncoil linked", build / "libuncoil.so")
    yield Entrant("uncoil preloaded", drop_in, preload=True)
    yield Entrant("uncoil preloaded, psABI CFA", drop_in, preload=True, settings=psabi)
    yield from (Entrant(*peer) for peer in find_peers(build / "peers", fetch).items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("libraries", nargs="*", type=Path, help="default: uncoil, and each other that is found")
    add("--build", type=Path, default=Path("build"), help="the report goes in BUILD/conformance")
    add("--fetch", action="store_true", help="download more peers into BUILD/peers")
    add("--only", default="", metavar="PATTERN", help="run the tests whose GROUP/NAME matches")
    add("--output", type=Path, metavar="FOLDER", help="write the report here instead")
    add("--update", action="store_true", help="rewrite the suite's RESULTS.md")
    arguments = parser.parse_args()
    entrants = [Entrant(str(library), library) for library in arguments.libraries]
    entrants = entrants or list(uncoil_and_peers(arguments.build, arguments.fetch))

    work = arguments.build / "conformance"
    matrix: Matrix = {}
    for name, library, preload, settings in entrants:
        print(f"grading {name}: {library}", flush=True)
        try:
            matrix[name] = grade(library, preload, work, arguments.only, settings)
        except SuiteError as error:
            print(f"left out {name}: {error}", file=sys.stderr)
    if not matrix:
        return 2

    folder = arguments.output or work
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.md").write_text(as_markdown(matrix))
    (folder / "report.json").write_text(as_json(matrix))
    if arguments.update:
        (SUITE / "RESULTS.md").write_text(results_page(matrix))
    print(f"\n{totals(matrix)}\nWrote {folder / 'report.md'} and {folder / 'report.json'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
