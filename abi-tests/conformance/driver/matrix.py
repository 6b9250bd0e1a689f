"""Lays out several unwinders' results as Markdown and JSON."""

import dataclasses
import json
from typing import Iterable

from .cases import GROUPS, Case
from .grading import Results, missed_clauses, score, score_text

Matrix = dict[str, Results]  # By the unwinder's name.

_CELLS = {"met": "yes", "failed": "**NO**", "skipped": "not run", "not exported": "not exported"}
_RESULTS_HEADING = """# Conformance results

`report.py --fetch --update` wrote this page, on Debian 12. [README.md](README.md) explains the scores,
and why nongnu's hold only for that system's build, of version 1.6.2. The other unwinders are linked.
"psABI CFA" is the setting `UNCOIL_CFA=psabi,libluajit-5.1.so.2=gcc`.
"""
_DIFFERENCES_HEADING = """## Where the unwinders differ

These are the [clauses](CLAUSES.md) and the tests that some unwinder fails. None fails any other.
"""


def _table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    escaped = [[cell.replace("|", "\\|") for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in escaped)


def _cases(matrix: Matrix, group: str, readings: bool = False) -> list[Case]:
    first = next(iter(matrix.values()))
    return [case for case in first if case.group == group and case.is_reading == readings]


def totals(matrix: Matrix) -> str:
    rows = (
        [name, *(score_text(results, group) for group in GROUPS)]
        for name, results in matrix.items()
    )
    return _table(["Unwinder", *GROUPS.values()], rows)


def _row(matrix: Matrix, case: Case) -> list[str]:
    return [_CELLS[results[case].status] for results in matrix.values()]


def _missed(matrix: Matrix) -> str:
    rows = (
        [name, ", ".join(map(str, missed_clauses(results))) or "none"]
        for name, results in matrix.items()
    )
    return _table(["Unwinder", "psABI clauses missed"], rows)


def results_page(matrix: Matrix) -> str:
    """The scores, and the clauses and the tests that some unwinder fails."""
    cases = [case for group in GROUPS for case in _cases(matrix, group)]
    rows = [[f"`{case.name}`", *_row(matrix, case)] for case in cases]
    failed = _table(["Test", *matrix], (row for row in rows if _CELLS["failed"] in row))
    return "\n".join([_RESULTS_HEADING, totals(matrix), _DIFFERENCES_HEADING, _missed(matrix), failed])


def _group_section(matrix: Matrix, group: str) -> list[str]:
    cases, readings = _cases(matrix, group), _cases(matrix, group, readings=True)
    rows = ([f"`{c.function}`", c.source, c.statement, *_row(matrix, c)] for c in cases)
    parts = [f"## {GROUPS[group]}\n", _table(["Test", "Source", "Requirement", *matrix], rows)]
    failures = [
        [f"`{case.function}`", name, results[case].expected, results[case].came]
        for case in cases
        for name, results in matrix.items()
        if results[case].status == "failed"
    ]
    if failures:
        parts += ["### Failures\n", _table(["Test", "Unwinder", "Expected", "Came"], failures)]
    if readings:
        answers = ([c.source, c.statement, *(r[c].came for r in matrix.values())] for c in readings)
        parts += ["### Readings, not scored\n", _table(["Source", "Question", *matrix], answers)]
    return parts


def as_markdown(matrix: Matrix) -> str:
    sections = [part for group in GROUPS for part in _group_section(matrix, group)]
    return "\n".join(["# Unwinder conformance\n", totals(matrix), _missed(matrix), *sections])


def as_json(matrix: Matrix) -> str:
    scores = {
        name: {group: dict(zip(("met", "tested"), score(results, group))) for group in GROUPS}
        for name, results in matrix.items()
    }
    tests = {
        case.name: {
            "source": case.source,
            "statement": case.statement,
            "results": {name: dataclasses.asdict(each[case]) for name, each in matrix.items()},
        }
        for case in next(iter(matrix.values()))
    }
    missed = {name: missed_clauses(results) for name, results in matrix.items()}
    return json.dumps({"totals": scores, "missed_clauses": missed, "tests": tests}, indent=1) + "\n"
