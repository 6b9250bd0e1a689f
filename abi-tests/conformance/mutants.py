#!/usr/bin/env python3
"""Shows that the suite can fail: each broken copy of uncoil must be caught by its test."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from driver.cases import SUITE, Case, SuiteError, all_cases
from driver.faults import FAULTS, Fault
from driver.grading import proven_builder
from driver.judge import Result, judge
from driver.programs import Builder
from driver.tools import output_of

PROJECT = SUITE.parent.parent
LIBRARY = "build/libuncoil.so"


def copy_project(build: Path, scratch: Path) -> None:
    """With its objects and their times, so that make compiles only what is changed."""
    shutil.copy2(PROJECT / "Makefile", scratch)
    for folder in ["unwind", "personality", "compat"]:
        shutil.copytree(PROJECT / folder, scratch / folder)
        if (build / "obj" / folder).exists():
            shutil.copytree(build / "obj" / folder, scratch / "build/obj" / folder)


def make(scratch: Path) -> None:
    (scratch / f"{LIBRARY}.1").unlink(missing_ok=True)
    output_of(["make", "-s", "-C", scratch, "BUILD=build", "WERROR=", LIBRARY])


def plant(fault: Fault, source: str) -> str:
    pattern = r"\s+".join(map(re.escape, fault.anchor.split()))
    places = list(re.finditer(pattern, source))
    if (count := len(places)) != 1:
        raise SuiteError(f"`{fault.anchor}` is in {fault.file} {count} times: update faults.py")
    place = places[0]
    replacement = fault.replacement.replace("{&}", place[0])
    return source[: place.start()] + replacement + source[place.end() :]


def try_fault(fault: Fault, case: Case, scratch: Path, builder: Builder) -> Result:
    source, compiled = scratch / fault.file, scratch / f"build/obj/{fault.file}.o"
    if not source.exists():
        raise SuiteError(f"there is no {fault.file}: update faults.py")
    mutated = plant(fault, source.read_text())
    for file in (source, compiled):
        file.rename(f"{file}.sound")
    try:
        source.write_text(mutated)
        make(scratch)
        return judge(case, builder)
    finally:
        for file in (source, compiled):
            Path(f"{file}.sound").replace(file)


def count_caught(build: Path, scratch: Path) -> int:
    copy_project(build, scratch)
    make(scratch)
    builder = proven_builder(scratch / LIBRARY, False, build / "conformance", scratch / "programs")
    cases = {case.name: case for case in all_cases()}
    for fault in FAULTS:
        if fault.test not in cases or judge(cases[fault.test], builder).status != "met":
            raise SuiteError(f"{fault.test} does not pass even without a fault")

    caught = 0
    for fault in FAULTS:
        try:
            result = try_fault(fault, cases[fault.test], scratch, builder)
        except SuiteError as error:
            print(f"NOT BUILT {fault.name}: {error}")
            continue
        if result.status == "failed":
            caught += 1
            print(f"caught {fault.name}, by {fault.test}: {result}")
        else:
            print(f"SURVIVED {fault.name}: {fault.test} passes")
    return caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="uncoil's build folder")
    build = parser.parse_args().build.resolve()
    try:
        build.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="mutants-", dir=build) as scratch:
            caught = count_caught(build, Path(scratch))
    except SuiteError as error:
        print(f"no mutants were tried: {error}", file=sys.stderr)
        return 2
    print(f"{caught} of {len(FAULTS)} mutants caught")
    return int(caught != len(FAULTS))


if __name__ == "__main__":
    sys.exit(main())
