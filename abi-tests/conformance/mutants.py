#!/usr/bin/env python3
"""Shows that the suite can fail: each broken copy of uncoil must be caught by its test."""

import argparse
import sys
import tempfile
from pathlib import Path

from driver.cases import SuiteError, all_cases, require_uncoil
from driver.faults import FAULTS
from driver.grading import proven_builder
from driver.judge import judge

require_uncoil("there is no source to break")
from mutation.harness import Copy, Mutation, MutationError

LIBRARY = "libuncoil.so"


def count_caught(build: Path, scratch: Path) -> int:
    copy = Copy(scratch / "uncoil", build, [LIBRARY])
    builder = proven_builder(copy.build / LIBRARY, False, build / "conformance", scratch / "programs")
    cases = {case.name: case for case in all_cases()}
    for fault in FAULTS:
        if fault.test not in cases or judge(cases[fault.test], builder).status != "met":
            raise SuiteError(f"{fault.test} does not pass even without a fault")

    caught = 0
    for fault in FAULTS:
        try:
            with copy.mutated(Mutation(fault.file, fault.anchor, fault.replacement)):
                result = judge(cases[fault.test], builder)
        except (MutationError, SuiteError) as error:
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
    except (MutationError, SuiteError) as error:
        print(f"no mutants were tried: {error}", file=sys.stderr)
        return 2
    print(f"{caught} of {len(FAULTS)} mutants caught")
    return int(caught != len(FAULTS))


if __name__ == "__main__":
    sys.exit(main())
