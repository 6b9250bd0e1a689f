"""Turns results into tables, headline sentences and JSON."""

import json
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from catalog import CORE, SETTINGS
from model import OURS, Kind
from peers import system_libgcc
from results import LEAST_SOUND_RATIO, Figure, Result, ratios

# The first row is the heading.
Table = list[list[str]]


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libc = os.confstr("CS_GNU_LIBC_VERSION")
    return f"{model[1] if model else 'x86-64'}, {os.cpu_count()} cores, {libc}"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 3 else 1 if ratio < 100 else 0}f}x"


def _with_spread(text: str, figure: Figure) -> str:
    return text if figure.spread is None else f"{text} ±{figure.spread:.0%}"


def _number(figure: Figure | None) -> str:
    if not figure or figure.failed:
        return "fails" if figure else ""
    return _with_spread(f"{figure.median:,.{1 if figure.median < 100 else 0}f}", figure)


def _ratio(figure: Figure | None) -> str:
    return _with_spread(times(figure.median), figure) if figure else ""


def full_table(results: Sequence[Result]) -> Table:
    peers = dict.fromkeys(name for result in results for name in result.figures if name != OURS)
    table = [["Workload", *peers, OURS, "Lead"]]
    for result in results:
        name, unit = result.workload.name, result.workload.unit
        figures = [_number(result.figures.get(unwinder)) for unwinder in [*peers, OURS]]
        table.append([name if unit == "ns" else f"{name} ({unit})", *figures, _ratio(result.lead)])
    return table if any(result.lead for result in results) else [row[:-1] for row in table]


def _newest_libgcc(results: Sequence[Result]) -> str:
    names = [name for result in results for name in result.figures if name.startswith("libgcc-")]
    return max(names, key=lambda name: int(name.split("-")[1]), default=system_libgcc()[0])


def _with_lead_over(peer: str, results: Sequence[Result]) -> Table:
    leads = [f"Over {peer}", *(_ratio(result.lead_over(peer)) for result in results)]
    return [[*row, lead] for row, lead in zip(full_table(results), leads)]


def _settings_table(results: Sequence[Result]) -> Table:
    cells = {r.workload.name: f"{_number(r.ours)} ({_ratio(r.lead)})" for r in results}
    rows = [[w.name, *(cells.get(f"{setting}/{w.name}", "") for setting in SETTINGS)] for w in CORE]
    return [["Workload", *SETTINGS], *(row for row in rows if any(row[1:]))]


def _profilers_table(results: Sequence[Result], unit: float) -> Table:
    """A slowdown is the time with a profiler over the time without, round by round."""
    ours = {result.workload.name: result.ours for result in results}
    table = [["Workload", "No profiler", "Usual", OURS, "Lead", "Slowdown", f"With {OURS}"]]
    for result in results:
        if result.workload.profiler:
            bare = ours.get(f"{result.workload.name}/off")
            theirs = next((own for name, own in result.figures.items() if name != OURS), None)
            both = [theirs, result.ours]
            scaled = [f and Figure([time / unit for time in f.rounds]) for f in [bare, *both]]
            factors = [result.lead, *(figure and bare and figure.over(bare) for figure in both)]
            table.append([result.workload.name, *map(_number, scaled), *map(_ratio, factors)])
    return table


def group_table(group: str, results: Sequence[Result]) -> Table:
    if group == "software":
        return _with_lead_over(system_libgcc()[0], results)
    if group == "costs":
        return _with_lead_over(_newest_libgcc(results), results)
    if group in ("profilers", "profiled"):
        return _profilers_table(results, unit=1e6 if group == "profiled" else 1)
    return _settings_table(results) if group == "settings" else full_table(results)


def legend(group: str, results: Sequence[Result]) -> str:
    """What the rows mean, as a list. Those that differ only in a size or a program share a line."""
    names: dict[str, dict[str, None]] = {}
    for workload in (result.workload for result in results if result.workload.about):
        name = re.sub(r"/\d+", "/N", workload.name)
        if group in ("settings", "profiled"):
            name = name.partition("/")[0]
        names.setdefault(workload.about, {})[f"`{name}`"] = None
    return "\n".join(f"- {', '.join(alike)}: {about}" for about, alike in names.items())


def ratios_table(results: Sequence[Result]) -> Table:
    table = [["uncoil's own times", "Ratio", "Allowed"]]
    for found in ratios(results):
        allowed = f"{LEAST_SOUND_RATIO}x to {found.ratio.limit}x" if found.ratio.limit else ""
        shown = _ratio(found.figure) if found.is_sound else "rejected as noise"
        table.append([found.ratio.about, shown, allowed])
    return table


def as_text(table: Table) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*table))
    lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in table)
    return "\n".join(line.rstrip() for line in lines)


def as_markdown(table: Table) -> str:
    head, *rows = table
    rule = ["---", *["---:"] * (len(head) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in [head, rule, *rows])
    return "\n".join(line.replace(" ±", "\N{NO-BREAK SPACE}±") for line in lines)


def ranked(results: Sequence[Result], kind: Kind, peer: str = "") -> list[tuple[float, Result]]:
    """The leads of one kind, over `peer` or else the fastest, from the weakest to the strongest."""
    chosen = [(r.lead_over(peer or r.best_peer), r) for r in results if r.workload.kind is kind]
    return sorted(((lead.median, r) for lead, r in chosen if lead), key=lambda pair: pair[0])


def _range(leads: Sequence[tuple[float, Result]]) -> str:
    ends = dict.fromkeys(f"{times(lead)} ({r.workload.name})" for lead, r in (leads[0], leads[-1]))
    return " to ".join(ends)


def headlines(results: Sequence[Result]) -> list[str]:
    """For each kind, the weakest and the strongest lead."""
    lines = [f"{kind.value}: {_range(leads)}" for kind in Kind if (leads := ranked(results, kind))]
    system, newest = system_libgcc()[0], _newest_libgcc(results)
    for kind, peer in [(Kind.SOFTWARE, system), (Kind.JIT, newest), (Kind.FIRST, newest)]:
        if leads := ranked(results, kind, peer):
            lines.append(f"{kind.value}, over {peer} alone: {_range(leads)}")
    return lines


def _as_object(figure: Figure | None) -> dict[str, object] | None:
    if not figure or math.isinf(figure.median):
        return None
    return {"median": figure.median, "spread": figure.spread, "rounds": figure.rounds}


def as_json(results: Sequence[Result], rounds: int) -> str:
    """A figure is null where the workload failed."""
    workloads = {}
    for result in results:
        figures = {name: _as_object(figure) for name, figure in result.figures.items()}
        workloads[result.workload.name] = {
            "unit": result.workload.unit,
            "figures": {name: figure and figure["median"] for name, figure in figures.items()},
            "lead": result.lead and result.lead.median,
            "details": figures,
        }
    document = {"machine": machine(), "rounds": rounds, "workloads": workloads}
    return json.dumps(document, indent=2) + "\n"


def rewrite(manual: Path, sections: dict[str, str]) -> None:
    """Replaces what lies between <!-- NAME --> and <!-- end -->."""
    text = manual.read_text()
    for name, body in sections.items():
        start = text.index(f"<!-- {name} -->")
        end = text.index("<!-- end -->", start)
        text = f"{text[:start]}<!-- {name} -->\n\n{body}\n\n{text[end:]}"
    manual.write_text(text)
