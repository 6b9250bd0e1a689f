"""Grades one unwinder by running lit, and counts the results."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .cases import SUITE, Case, SuiteError, all_cases
from .clauses import all_clauses
from .judge import Result
from .programs import Builder
from .proof import prove
from .tools import llvm_tool
from .unwinder import examine

Results = dict[Case, Result]


def proven_builder(library: Path, preload: bool, work: Path, folder: Path | None = None) -> Builder:
    """A builder of programs that `library` is known to answer."""
    builder = Builder(examine(library, preload), work, folder)
    prove(builder)
    return builder


def grade(
    library: Path, preload: bool, work: Path, only: str = "", settings: dict[str, str] | None = None
) -> Results:
    """`only` is a pattern for the names of tests, and `settings` adds to their environment."""
    try:
        cases = [case for case in all_cases() if re.search(only, case.name)]
    except re.error as error:
        raise SuiteError(f"`{only}` is not a regular expression: {error}") from error
    if not cases:
        raise SuiteError(f"no test's name matches `{only}`")
    proven_builder(library, preload, work)  # lit does this too, but would bury the refusal.
    llvm_tool("FileCheck")
    lit = llvm_tool("lit", "build/utils/lit/lit.py")
    command = [sys.executable, lit] if lit.endswith(".py") else [lit]
    command += [f"-Dunwinder={library.absolute()}", f"-Dwork={work.absolute()}", "--quiet"]
    command += ["-Dpreload=1"] if preload else []
    command += [f"--filter=:: ({'|'.join(case.name for case in cases)})$"]
    # lit keeps its timings in `scratch` with no lock, and cannot read a half-written line of them.
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*command, f"-Dscratch={scratch}", "--output", report.name, str(SUITE)],
            env={**os.environ, **(settings or {})},
            capture_output=True,
            text=True,
        )
        text = report.read()
    if not text:
        raise SuiteError(f"lit ran no tests: {done.stderr.strip()}")

    results = {}
    for test in json.loads(text)["tests"]:
        name = test["name"].partition(" :: ")[2]
        if "metrics" not in test:
            raise SuiteError(f"{name} could not be run: {test['output']}")
        results[name] = Result(**test["metrics"]["result"])
    return {case: results[case.name] for case in cases}


def clause_statuses(results: Results) -> dict[int, str]:
    """By the number of each psABI clause that was tested: "met" if all its tests were, or "failed"."""
    by_name = {case.name: result.status for case, result in results.items()}
    statuses = {}
    for clause in all_clauses():
        if found := {by_name.get(f"psabi/{test}") for test in clause.tests} & {"met", "failed"}:
            statuses[clause.number] = "failed" if "failed" in found else "met"
    return statuses


def missed_clauses(results: Results) -> list[int]:
    return [number for number, status in clause_statuses(results).items() if status == "failed"]


def score(results: Results, group: str) -> tuple[int, int]:
    """How many requirements were met, and how many tested. The psABI's are clauses, others tests."""
    if group == "psabi":
        statuses = list(clause_statuses(results).values())
    else:
        statuses = [result.status for case, result in results.items() if case.group == group]
    return statuses.count("met"), statuses.count("met") + statuses.count("failed")


def score_text(results: Results, group: str) -> str:
    """Empty for a group of which nothing ran."""
    met, tested = score(results, group)
    if tested:
        return f"{met} of {tested}"
    statuses = {result.status for case, result in results.items() if case.group == group}
    return "not exported" if "not exported" in statuses else ""
