"""Turns results into a table for the terminal, JSON, and the tables of README.md."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from catalog import BASIC_ROUNDS_FACTOR, BOUNDS, GROUPS
from runner import Result


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libc = os.confstr("CS_GNU_LIBC_VERSION")
    return f"{model[1] if model else 'x86-64'}, {os.cpu_count()} cores, {libc}"


def _number(figure: float) -> str:
    if math.isinf(figure):
        return "fails"
    return f"{figure:,.1f}" if figure < 100 else f"{figure:,.0f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 3 else f"{ratio:.1f}x"


def header(unwinders: Iterable[str]) -> list[str]:
    return ["Workload", *unwinders, "Lead", "Target"]


def cells(result: Result) -> list[str]:
    workload = result.workload
    target = f"{workload.target:g}x" if workload.target else ""
    return [
        workload.name if workload.unit == "ns" else f"{workload.name} ({workload.unit})",
        *map(_number, result.figures.values()),
        "" if result.lead is None else times(result.lead),
        f"{target}, missed" if result.misses_target else target,
    ]


def text_row(row: Sequence[str]) -> str:
    figures = "".join(f"{cell:>11}" for cell in row[1:-1])
    return f"{row[0]:29}{figures}  {row[-1]}".rstrip()


def bound_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    """What is bounded, the figure and the limit, for each bound whose workloads ran."""
    ours = {result.workload.name: result.ours for result in results}
    for bound in BOUNDS:
        if bound.workload not in ours or bound.baseline not in (None, *ours):
            continue
        if bound.baseline:
            figure = ours[bound.workload] / ours[bound.baseline]
            shown, limit = f"{figure:.2f}x", f"{bound.limit}x" if bound.limit else ""
        else:
            figure = ours[bound.workload]
            shown, limit = f"{figure:,.0f} KiB", f"{bound.limit:,} KiB"
        missed = bound.limit is not None and not figure <= bound.limit
        yield [bound.about, shown, f"{limit}, missed" if missed else limit]


def as_json(results: Sequence[Result], rounds: int) -> str:
    """A figure is null where the workload failed."""
    workloads = {
        result.workload.name: {
            "unit": result.workload.unit,
            "figures": {k: None if math.isinf(v) else v for k, v in result.figures.items()},
            "lead": result.lead,
            "target": result.workload.target,
        }
        for result in results
    }
    document = {"machine": machine(), "rounds": rounds, "workloads": workloads}
    return json.dumps(document, indent=2) + "\n"


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *rows])


def manual_sections(results: Sequence[Result], rounds: int) -> dict[str, str]:
    head = header(results[0].figures)
    sections = {
        group: markdown_table(head, (cells(r) for r in results if r.workload in workloads))
        for group, workloads in GROUPS.items()
    }
    sections["bounds"] = markdown_table(["uncoil alone", "Figure", "Limit"], bound_rows(results))
    sections["machine"] = (
        f"Measured on {machine()}; the best of {rounds} rounds,"
        f" and of {rounds * BASIC_ROUNDS_FACTOR} for `basic`."
    )
    return sections


def rewrite(manual: Path, sections: dict[str, str]) -> None:
    """Replaces what lies between <!-- NAME --> and <!-- end -->."""
    text = manual.read_text()
    for name, body in sections.items():
        start = text.index(f"<!-- {name} -->")
        end = text.index("<!-- end -->", start)
        text = f"{text[:start]}<!-- {name} -->\n\n{body}\n\n{text[end:]}"
    manual.write_text(text)
