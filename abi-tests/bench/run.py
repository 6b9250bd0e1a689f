#!/usr/bin/env python3
"""Times uncoil beside the other unwinders. README.md describes the method."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

import chart
import report
import split
from catalog import BASIC, BASIC_ROUNDS_FACTOR, GROUPS, START_UP, Workload
from peers import find_peers
from runner import OURS, Runner, is_installed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"names, patterns or groups ({', '.join(GROUPS)})")
    add("--build", type=Path, default=Path("build"), help="uncoil's build directory")
    add("--output", type=Path, help="where programs and results go (default: BUILD/bench)")
    add("--rounds", type=int, default=7, help="runs under each unwinder (default: 7)")
    add("--peers", default="*", help="a pattern for the peers to run, such as 'libgcc-*'")
    add("--fetch", action="store_true", help="download the missing peers into BUILD/peers")
    add("--small", action="store_true", help="build small programs, whose figures mean nothing")
    add("--update", action="store_true", help="write the figures into README.md and chart.svg")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--list", action="store_true", help="list the workloads")
    mode("--check", action="store_true", help="only check that each runs on uncoil")
    mode("--split", action="store_true", help="count instructions by library, with callgrind")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.update and (arguments.workloads or arguments.small or arguments.check):
        parser.error("--update needs a full run")
    return arguments


def select(patterns: Sequence[str]) -> list[Workload]:
    """The workloads that the patterns name, less those whose tools are missing."""
    chosen: dict[str, Workload] = {}
    for pattern in patterns:
        matches = {
            workload.name: workload
            for group, workloads in GROUPS.items()
            for workload in workloads
            if pattern == group or fnmatchcase(workload.name, pattern)
        }
        if not matches:
            sys.exit(f"no workload matches {pattern}: see --list")
        chosen |= matches
    tools = {workload.program.tool for workload in chosen.values()}
    missing = sorted(tool for tool in tools if not is_installed(tool))
    for tool in missing:
        print(f"left out the workloads that need {tool}", file=sys.stderr)
    return [workload for workload in chosen.values() if workload.program.tool not in missing]


def check(runner: Runner, workloads: Sequence[Workload]) -> bool:
    """Runs a few operations of each, and wants uncoil's own word that it walked the frames."""
    passed = True
    for workload in workloads:
        command, environment = runner.invocation(workload, OURS)
        done = runner.run([*command, "--operations=3"], {**environment, "UNCOIL_STATS": "1"})
        if workload is START_UP:
            works = done.returncode == 2 and " 0 frames" in done.stderr
        else:
            works = done.returncode == 0 and "frames" in done.stderr.replace(" 0 frames", "")
        print(f"{workload.name}: {'ok' if works else f'FAILED ({done.returncode}) {done.stderr}'}")
        passed &= works
    return passed


def count_instructions(runner: Runner, workloads: Sequence[Workload], update: bool) -> None:
    if not is_installed("valgrind"):
        sys.exit("--split needs valgrind")
    rows = []
    for workload in workloads:
        if workload is START_UP or workload.name.endswith(("cold", "memory")):
            print(f"left out {workload.name}, which has no warm operation", file=sys.stderr)
            continue
        counts = split.profile(runner, workload)
        rows.append(split.cells(workload, counts))
        print(workload.name, *split.busiest_functions(counts), sep="\n", flush=True)
    table = report.markdown_table(split.HEADER, rows)
    print(f"\n{table}")
    if update:
        report.rewrite(HERE / "README.md", {"split": table})


def compare(runner: Runner, workloads: Sequence[Workload], rounds: int, update: bool) -> bool:
    if os.getloadavg()[0] > (os.cpu_count() or 1):
        print("this machine is busy, which makes slow unwinders look slower", file=sys.stderr)
    print(report.text_row(report.header(runner.libraries)))
    results = []
    for workload in workloads:
        factor = BASIC_ROUNDS_FACTOR if workload in BASIC else 1
        results.append(runner.measure(workload, rounds * factor))
        print(report.text_row(report.cells(results[-1])), flush=True)
    for about, figure, limit in report.bound_rows(results):
        print(f"{about:40}{figure:>11}  {limit and f'at most {limit}'}".rstrip())
    (runner.directory / "results.json").write_text(report.as_json(results, rounds))
    (runner.directory / "chart.svg").write_text(chart.draw(results))
    print(f"wrote results.json and chart.svg in {runner.directory}")
    passed = not any(math.isinf(result.ours) for result in results)
    if update and passed:
        report.rewrite(HERE / "README.md", report.manual_sections(results, rounds))
        (HERE / "chart.svg").write_text(chart.draw(results))
    return passed


def main() -> int:
    arguments = parse_arguments()
    workloads = select(arguments.workloads or (split.DEFAULT if arguments.split else ["*"]))
    if arguments.list:
        for workload in workloads:
            print(f"{workload.name:26}{workload.about}")
        return 0
    if not workloads:
        sys.exit("nothing to run")
    build = arguments.build.resolve()
    dropin = build / "libgcc_s.so.1"
    if not dropin.is_file():
        sys.exit(f"{dropin}: no such library; run make first")
    output = (arguments.output or build / "bench").resolve()
    peers = find_peers(build / "peers", arguments.fetch)
    libraries = {name: path for name, path in peers.items() if fnmatchcase(name, arguments.peers)}
    if not libraries:
        sys.exit(f"no peer matches {arguments.peers}: there are {', '.join(peers)}")
    libraries[OURS] = dropin
    runner = Runner(build, output / "small" if arguments.small else output, libraries)
    runner.make(workloads, arguments.small)
    if arguments.check:
        return 0 if check(runner, workloads) else 1
    if arguments.split:
        count_instructions(runner, workloads, arguments.update)
        return 0
    return 0 if compare(runner, workloads, arguments.rounds, arguments.update) else 1


if __name__ == "__main__":
    sys.exit(main())
