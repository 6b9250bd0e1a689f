#!/usr/bin/env python3
"""Times uncoil beside the other unwinders. README.md describes the method."""

import argparse
import math
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "support"))

import chart
import report
import split
import tools
from catalog import GROUPS
from model import HERE, OURS, Workload
from needs import fetch_duckdb, is_installed
from peers import find_peers
from results import Result, ratios
from rounds import measure
from runner import Runner

PAGE = HERE / "RESULTS.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"names, patterns or groups ({', '.join(GROUPS)})")
    add("--build", type=Path, default=Path("build"), help="uncoil's build directory")
    add("--output", type=Path, help="where programs and results go (default: BUILD/bench)")
    add("--rounds", type=int, default=15, help="runs under each unwinder (default: 15)")
    add("--peers", default="*", help="a pattern for the peers to run, such as 'libgcc-*'")
    add("--fetch", action="store_true", help="download the missing peers, and DuckDB, into BUILD")
    add("--small", action="store_true", help="build small programs, whose figures mean nothing")
    add("--update", action="store_true", help="write the figures into RESULTS.md and chart.svg")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--list", action="store_true", help="list the workloads")
    mode("--check", action="store_true", help="only check that each runs on uncoil")
    mode("--split", action="store_true", help="count instructions by library, with callgrind")
    mode("--tools", action="store_true", help="measure `uncoil stack`, and JIT memory")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.update and (arguments.workloads or arguments.small or arguments.check):
        parser.error("--update needs a full run")
    return arguments


def select(patterns: Sequence[str], build: Path) -> list[Workload]:
    """The workloads that the patterns name, less those that need something missing."""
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
    needs = {need for workload in chosen.values() for need in workload.program.needs}
    missing = {need for need in needs if not is_installed(need, build)}
    for need in sorted(missing):
        print(f"left out the workloads that need {need}", file=sys.stderr)
    return [workload for workload in chosen.values() if missing.isdisjoint(workload.program.needs)]


def check(runner: Runner, workloads: Sequence[Workload]) -> bool:
    """Runs a few operations of each, and wants uncoil's own word that it walked the frames."""
    passed = True
    for workload in workloads:
        arguments = workload.arguments + ("" if workload.whole_process else " --operations=3")
        environment = {**workload.environment, "UNCOIL_STATS": "1"}
        brief = replace(workload, arguments=arguments, environment=environment)
        outcome = runner.run(brief, OURS)
        walked = re.search(r" [1-9]\d* frames", outcome.messages)
        works = math.isfinite(outcome.figure) and bool(walked or not workload.unwinds)
        print(f"{workload.name}: {'ok' if works else f'FAILED {outcome.messages}'}", flush=True)
        passed &= works
    return passed


def count_instructions(runner: Runner, workloads: Sequence[Workload], update: bool) -> None:
    table = [split.HEADER]
    for workload in workloads:
        if not workload.repeats or workload.profiler or workload.subcommand:
            print(f"left out {workload.name}, which has no count of its own", file=sys.stderr)
            continue
        counts = split.profile(runner, workload)
        table.append(split.cells(workload, counts))
        print(workload.name, *split.busiest_functions(counts), sep="\n", flush=True)
    print(f"\n{report.as_markdown(table)}\n")
    if update:
        report.rewrite(PAGE, {"split": report.as_markdown(table)})


def measure_tools(runner: Runner, update: bool) -> None:
    outputs = tools.measure(runner)
    print(*outputs.values(), "", sep="\n\n")
    if update:
        blocks = {name: f"```text notest\n{text}\n```" for name, text in outputs.items()}
        report.rewrite(PAGE, blocks)


def compare(
    runner: Runner, workloads: Sequence[Workload], rounds: int, update: bool
) -> list[Result]:
    if os.getloadavg()[0] > (os.cpu_count() or 1):
        print("this machine is busy, so the figures will be poor", file=sys.stderr)
    results: list[Result] = []
    sections = {"machine": f"Measured on {report.machine()}, in up to {rounds} rounds."}

    def show(name: str, table: report.Table) -> None:
        sections[name] = report.as_markdown(table)
        if table[1:]:
            print(report.as_text(table), end="\n\n", flush=True)

    for group, members in GROUPS.items():
        measured = measure(runner, [w for w in members if w in workloads], rounds)
        show(group, report.group_table(group, measured))
        sections[group] += f"\n\n{report.legend(group, measured)}"
        results += measured
    show("ratios", report.ratios_table(results))
    (runner.directory / "results.json").write_text(report.as_json(results, rounds))
    (runner.directory / "chart.svg").write_text(chart.draw(results))
    if update and not any(result.ours.failed for result in results):
        report.rewrite(PAGE, sections)
        (HERE / "chart.svg").write_text(chart.draw(results))
    return results


def conclude(results: Sequence[Result], directory: Path) -> bool:
    print("Leads over the fastest other unwinder", *report.headlines(results), sep="\n  ")
    print(f"wrote results.json and chart.svg in {directory}")
    faults = [f"{result.workload.name} failed" for result in results if result.ours.failed]
    for found in ratios(results):
        if not (found.is_sound and found.is_within_limit):
            faults.append(f"{found.ratio.workload} is {found.figure.median:.2f}x its baseline")
    for fault in faults:
        print(fault, file=sys.stderr)
    return not faults


def make_runner(arguments: argparse.Namespace, build: Path) -> Runner:
    dropin = build / "libgcc_s.so.1"
    if not dropin.is_file():
        sys.exit(f"{dropin}: no such library; run make first")
    output = (arguments.output or build / "bench").resolve()
    peers = find_peers(build / "peers", arguments.fetch)
    libraries = {name: path for name, path in peers.items() if fnmatchcase(name, arguments.peers)}
    if not libraries:
        sys.exit(f"no peer matches {arguments.peers}: there are {', '.join(peers)}")
    libraries[OURS] = dropin
    return Runner(build, output / "small" if arguments.small else output, libraries)


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    if arguments.tools:
        measure_tools(make_runner(arguments, build), arguments.update)
        return 0
    if arguments.fetch:
        fetch_duckdb(build)
    workloads = select(arguments.workloads or (split.DEFAULT if arguments.split else ["*"]), build)
    if arguments.list:
        for workload in workloads:
            print(f"{workload.name:29}{workload.about or 'the next, with no profiler'}")
        return 0
    if not workloads:
        sys.exit("nothing to run")
    can_count = is_installed("valgrind", build)
    if arguments.split and not can_count:
        sys.exit("--split needs valgrind")
    runner = make_runner(arguments, build)
    runner.make(sorted({name for w in workloads for name in w.program.targets}), arguments.small)
    if arguments.check:
        return 0 if check(runner, workloads) else 1
    if arguments.split:
        count_instructions(runner, workloads, arguments.update)
        return 0
    results = compare(runner, workloads, arguments.rounds, arguments.update)
    if arguments.update:
        measure_tools(runner, update=True)
    if arguments.update and can_count:
        count_instructions(runner, select(split.DEFAULT, build), update=True)
    return 0 if conclude(results, runner.directory) else 1


if __name__ == "__main__":
    sys.exit(main())
