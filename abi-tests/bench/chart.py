"""Draws uncoil's lead over the fastest other unwinder, as SVG. Every lead is on the chart: by
itself, or inside the range of its kind."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from model import OURS, Kind
from report import machine, ranked, times
from results import Result

REAL = [Kind.SOFTWARE, Kind.PROFILED]
RANGES = "Synthetic workloads: the weakest and the strongest of each kind"

WIDTH, MARGIN, TOP, ROW, HEADING = 880, 28, 96, 24, 34
# The axis is logarithmic. A bar that would pass either end stops there.
AXIS_X, AXIS_WIDTH, LEAST, MOST, TICKS = 284, 290, 0.5, 100, (1, 3, 10, 30, 100)

STYLE = """
text { font: 13px -apple-system, "Segoe UI", Helvetica, Arial, "DejaVu Sans", sans-serif;
  fill: #1f2328 }
.card { fill: #ffffff; stroke: #d1d9e0 }
.title { font-size: 20px; font-weight: 600 }
.note, .heading { font-size: 11px; fill: #59636e }
.heading { font-weight: 600; letter-spacing: 0.06em }
.strong { font-weight: 600 }
.end { text-anchor: end }
.middle { text-anchor: middle }
.grid { stroke: #e6eaef }
.ahead { fill: #0f8b8d }
.behind { fill: #cf5c36 }
.range { fill: #0f8b8d; opacity: 0.3 }
.level { stroke: #59636e }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .card { fill: #0d1117; stroke: #3d444d }
  .note, .heading { fill: #9198a1 }
  .grid { stroke: #262c36 }
  .ahead { fill: #2fc4b2 }
  .range { fill: #2fc4b2 }
  .level { stroke: #9198a1 }
}
"""


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}">{escape(words)}</text>'


def _duration(ns: float) -> str:
    if ns < 999.5:
        return f"{ns:.0f} ns"
    return f"{ns / 1e3:.3g} µs" if ns < 999.5e3 else f"{ns / 1e6:.3g} ms"


@dataclass(frozen=True)
class Bar:
    label: str
    weakest: float
    strongest: float
    note: str


def _single(lead: float, result: Result) -> Bar:
    theirs = result.figures[result.best_peer or OURS]
    note = f"{_duration(theirs.median)} → {_duration(result.ours.median)}"
    return Bar(result.workload.about, lead, lead, note)


def _range(label: str, leads: Sequence[tuple[float, Result]]) -> Bar:
    return Bar(label, leads[0][0], leads[-1][0], f"weakest: {leads[0][1].workload.name}")


def _real_bars(results: Sequence[Result], kind: Kind) -> list[Bar]:
    """The programs that one profiler watched share a bar."""
    alike: dict[str, list[tuple[float, Result]]] = {}
    for lead, result in ranked(results, kind):
        alike.setdefault(result.workload.about, []).append((lead, result))
    bars = [_range(about, own) if own[1:] else _single(*own[0]) for about, own in alike.items()]
    return bars[::-1]


def _panels(results: Sequence[Result]) -> dict[str, list[Bar]]:
    panels = {kind.value: _real_bars(results, kind) for kind in REAL}
    panels[RANGES] = [
        _range(kind.value, leads)
        for kind in Kind
        if kind not in REAL and (leads := ranked(results, kind))
    ]
    return {title: bars for title, bars in panels.items() if bars}


def _place(lead: float) -> float:
    return AXIS_X + AXIS_WIDTH * math.log(min(max(lead, LEAST), MOST) / LEAST, MOST / LEAST)


def _span(one: float, other: float, y: int, style: str) -> str:
    start, end = sorted([_place(one), _place(other)])
    size = f'width="{end - start:.1f}" height="16"'
    return f'<rect x="{start:.1f}" y="{y - 13}" {size} class="{style}"/>'


def _row(bar: Bar, y: int) -> Iterator[str]:
    leads = " to ".join(dict.fromkeys([times(bar.weakest), times(bar.strongest)]))
    yield _text(MARGIN, y, bar.label)
    yield _span(bar.weakest, bar.strongest, y, "range")
    yield _span(1, bar.weakest, y, "ahead" if bar.weakest >= 1 else "behind")
    yield _text(_place(max(bar.strongest, 1)) + 6, y, leads.replace("x", "×"), "strong")
    yield _text(WIDTH - MARGIN, y, bar.note, "note end")


def _grid(top: int, bottom: int) -> Iterator[str]:
    for lead in TICKS:
        style = "level" if lead == 1 else "grid"
        yield f'<path d="M{_place(lead):.0f} {top}V{bottom}" class="{style}"/>'


def draw(results: Sequence[Result]) -> str:
    y, rows = TOP - HEADING, []
    for title, bars in _panels(results).items():
        y += HEADING
        rows += [_text(MARGIN, y, title.upper(), "heading"), *_grid(y + 7, y + len(bars) * ROW + 7)]
        for bar in bars:
            y += ROW
            rows += _row(bar, y)

    height = y + 52
    title = "How many times faster uncoil is than the fastest other unwinder"
    peers = dict.fromkeys(name for result in results for name in result.figures if name != OURS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="10" class="card"/>',
        _text(MARGIN, 42, title, "title"),
        _text(MARGIN, 62, f"The whole operation, against the best of {', '.join(peers)}.", "note"),
        *(_text(_place(lead), TOP, f"{lead}×", "note middle") for lead in TICKS),
        *rows,
        _text(MARGIN, height - 18, f"Medians, on a logarithmic scale. {machine()}.", "note"),
        "</svg>\n",
    ]
    return "\n".join(parts)
