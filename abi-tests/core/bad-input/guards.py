"""Removes each guard in guards.txt from a copy of uncoil, and checks that its test then fails."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[2]


class Guard(NamedTuple):
    test: str
    file: str
    code: str
    without: str


def read_guards() -> list[Guard]:
    guards = []
    for paragraph in (FOLDER / "guards.txt").read_text().strip().split("\n\n")[1:]:
        heading, *lines = paragraph.splitlines()
        test, file = heading.split()
        guards += [Guard(test, file, *map(str.strip, line.split("=>"))) for line in lines]
    return guards


def passes(test: str, copy: Path) -> bool:
    (copy / "build/libuncoil.so.1").unlink(missing_ok=True)
    targets = ["build/libuncoil.so", *(["build/libgcc_s.so.1"] if test.endswith(".cc") else [])]
    subprocess.run(["make", "-s", "-C", copy, "BUILD=build", "CFLAGS=-O1 -w", *targets], check=True)
    lit = ["sh", ROOT / "abi-tests/support/run-lit.sh", copy / "build", FOLDER / test]
    return subprocess.run(list(map(str, lit)), capture_output=True).returncode == 0


def verdict(guard: Guard, copy: Path) -> str:
    sound = (ROOT / guard.file).read_text()
    pattern = r"\s+".join(map(re.escape, guard.code.split()))
    mutant, count = re.subn(pattern, lambda _: guard.without, sound)
    if count != 1:
        return f"FOUND {count} TIMES"
    (copy / guard.file).write_text(mutant)
    try:
        return "NOT NOTICED" if passes(guard.test, copy) else "noticed"
    except subprocess.CalledProcessError:
        return "NOT BUILT"
    finally:
        (copy / guard.file).write_text(sound)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="try only the guards whose code has one of these")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    guards = [g for g in read_guards() if any(word in g.code for word in options.words or [""])]

    copy = options.build.resolve() / "guards"
    shutil.rmtree(copy, ignore_errors=True)
    for folder in ["unwind", "personality", "compat"]:
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "Makefile", copy)
    for test in sorted({guard.test for guard in guards}):
        if not passes(test, copy):
            sys.exit(f"guards: {test} fails with every guard in place")

    noticed = 0
    for guard in guards:
        result = verdict(guard, copy)
        noticed += result == "noticed"
        print(f"{result}: {guard.test}: {guard.file}: {guard.code}", flush=True)
    print(f"{noticed} of {len(guards)} removals noticed")
    return 0 if 0 < noticed == len(guards) else 1


if __name__ == "__main__":
    sys.exit(main())
