"""Removes each guard in guards.txt from a copy of uncoil, and checks that its test then fails."""

import argparse
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SUPPORT = FOLDER.parents[1] / "support"
sys.path.append(str(SUPPORT))
from mutation.harness import ROOT, Copy, MutationError
from mutation.lists import GUARDS, Entry, read_list


def passes(test: str, copy: Copy) -> bool:
    lit = [SUPPORT / "run-lit.sh", copy.build, FOLDER / test]
    return subprocess.run(lit, capture_output=True).returncode == 0


def verdict(guard: Entry, copy: Copy) -> str:
    try:
        with copy.mutated(guard.mutation):
            return "NOT NOTICED" if passes(guard.test, copy) else "noticed"
    except MutationError as error:
        return f"NOT BUILT ({error})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="try only the guards whose code has one of these")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="reuse these objects")
    parser.add_argument("--scratch", type=Path, help="where the copy goes (default: BUILD/guards)")
    options = parser.parse_args()
    words = options.words or [""]
    guards = [g for g in read_list(GUARDS) if any(word in g.mutation.code for word in words)]

    scratch = (options.scratch or options.build / "guards").resolve()
    copy = Copy(scratch, options.build, ["libuncoil.so", "libgcc_s.so.1"])
    for test in sorted({guard.test for guard in guards}):
        if not passes(test, copy):
            sys.exit(f"guards: {test} fails with every guard in place")

    noticed = 0
    for guard in guards:
        result = verdict(guard, copy)
        noticed += result == "noticed"
        print(f"{result}: {guard.test}: {guard.mutation.file}: {guard.mutation.code}", flush=True)
    print(f"{noticed} of {len(guards)} removals noticed")
    return 0 if 0 < noticed == len(guards) else 1


if __name__ == "__main__":
    sys.exit(main())
