"""Counts, with callgrind, whose instructions a warm operation runs."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from model import OURS, Workload
from runner import Runner

DEFAULT = [
    "stoi",
    "json",
    "asio",
    "coroutine2",
    "request",
    "throw-1",
    "throw-10",
    "throw-10-dtors",
    "throw-100-dtors",
    "throw-app",
    "plugin/throw-10-dtors",
    "lua",
    "trace-callback",
    "trace-array",
]
# Enough to visit every function of throw-app and every site of wide-catch.
WARM_UP = 5000
COUNTED = 1000

OWNERS = {
    "uncoil": r"libgcc_s\.|libuncoil\.|libunwind\.",
    "C++ runtime": r"libstdc\+\+\.|libc\+\+",
    "libc": r"libc\.|ld-",
    "Program": r"",
}
HEADER = ["Workload", "Instructions", *OWNERS]

# Instructions by owner and function.
Profile = Counter[tuple[str, str]]


def _read(output: Path) -> Profile:
    profile: Profile = Counter()
    owner = function = ""
    lines = iter(output.read_text().splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            owner = next(name for name, file in OWNERS.items() if re.match(file, Path(value).name))
        elif key == "fn":
            function = value.partition("'")[0]  # After the mark comes the depth of recursion.
        elif key == "calls":
            next(lines)  # The callee's cost, which it reports itself.
        elif line[:1].isdigit():
            profile[owner, function] += int(line.split()[1])
    return profile


def _count(runner: Runner, workload: Workload, operations: int) -> Profile:
    command, environment = runner.invocation(workload, OURS)
    output = runner.directory / "callgrind.out"
    valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={output}"]
    valgrind += ["--compress-strings=no", "--compress-pos=no"]
    done = subprocess.run(
        [*valgrind, *command, f"--operations={operations}"],
        env=environment,
        cwd=runner.directory,
        stdout=subprocess.DEVNULL,
    )
    if done.returncode != 0:
        sys.exit(f"{workload.name} failed under callgrind, with status {done.returncode}")
    return _read(output)


def profile(runner: Runner, workload: Workload) -> Profile:
    """The difference between a long run and a short one, which leaves out start-up and misses."""
    return _count(runner, workload, WARM_UP + COUNTED) - _count(runner, workload, WARM_UP)


def cells(workload: Workload, counts: Profile) -> list[str]:
    total = sum(counts.values())
    shares = [sum(n for key, n in counts.items() if key[0] == owner) for owner in OWNERS]
    return [workload.name, f"{total / COUNTED:,.0f}", *(f"{n / total:.0%}" for n in shares)]


def busiest_functions(counts: Profile) -> Sequence[str]:
    return [
        f"{count / COUNTED:12,.0f}  {owner}: {function[:80]}"
        for (owner, function), count in counts.most_common(8)
    ]
