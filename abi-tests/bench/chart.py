"""Draws uncoil's lead over the fastest other unwinder, as SVG."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from report import machine, times
from runner import Result

PANELS = {
    "THROWING": [
        "throw-1",
        "throw-10",
        "throw-10-dtors",
        "throw-100-dtors",
        "throw-app",
        "throw-threads",
        "plugin/throw-10-dtors",
        "fiber/throw-10-dtors",
        "lua",
        "rust",
    ],
    "BACKTRACES AND GENERATED CODE": ["trace-callback", "trace-array", "trace-app", "jit-churn"],
    "WHERE A CACHE CANNOT HELP": ["throw-cold", "many-sites", "start-up"],
}

WIDTH, MARGIN, TOP, ROW, HEADING = 880, 28, 96, 26, 34
ABOUT_X, BARS_X, BARS_WIDTH, OURS_X, THEIRS_X = 184, 366, 232, 706, 780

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
.level { fill: #a9b4c0 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .card { fill: #0d1117; stroke: #3d444d }
  .note, .heading { fill: #9198a1 }
  .grid { stroke: #262c36 }
  .ahead { fill: #2fc4b2 }
  .level { fill: #59636e }
}
"""


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}">{escape(words)}</text>'


def _duration(ns: float) -> str:
    if ns < 999.5:
        return f"{ns:.0f} ns"
    return f"{ns / 1e3:.3g} µs" if ns < 999.5e3 else f"{ns / 1e6:.3g} ms"


def _bar(start: float, end: float, y: int, style: str) -> str:
    size = f'width="{end - start:.1f}" height="16"'
    return f'<rect x="{start:.1f}" y="{y - 13}" {size} class="{style}"/>'


def _row(result: Result, y: int, scale: float) -> Iterator[str]:
    lead = result.lead or 0
    level, end = BARS_X + min(lead, 1) * scale, BARS_X + lead * scale
    yield _text(MARGIN, y, result.workload.name)
    yield _text(ABOUT_X, y, result.workload.about, "note")
    yield _bar(BARS_X, level, y, "level")
    yield _bar(level, end, y, "ahead")
    yield _text(end + 6, y, times(lead).replace("x", "×"), "strong")
    yield _text(OURS_X, y, _duration(result.ours), "end strong")
    yield _text(THEIRS_X, y, _duration(result.figures[result.best_peer]), "end")
    yield _text(THEIRS_X + 10, y, result.best_peer, "note")


def _grid(longest: int, bottom: int) -> Iterator[str]:
    for lead in range(0, longest + 1, 5 * math.ceil(longest / 30)):
        x = BARS_X + BARS_WIDTH * lead / longest
        yield f'<path d="M{x:.0f} {TOP + 8}V{bottom}" class="grid"/>'
        yield _text(x, TOP, f"{lead}×", "note middle")


def draw(results: Sequence[Result]) -> str:
    by_name = {result.workload.name: result for result in results if result.lead}
    panels = {
        title: [by_name[name] for name in names if name in by_name]
        for title, names in PANELS.items()
    }
    leads = [result.lead or 0 for panel in panels.values() for result in panel]
    longest = 5 * math.ceil(max(leads, default=1) / 5)

    y, rows = TOP - HEADING, []
    for title, panel in panels.items():
        if panel:
            y += HEADING
            rows.append(_text(MARGIN, y, title, "heading"))
        for result in panel:
            y += ROW
            rows += _row(result, y, BARS_WIDTH / longest)

    height = y + 52
    title = "How many times faster uncoil is than the fastest other unwinder"
    peers = ", ".join(list(results[0].figures)[:-1])
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="10" class="card"/>',
        _text(MARGIN, 42, title, "title"),
        _text(MARGIN, 62, f"Against the best of {peers}. The grey part of a bar is 1×.", "note"),
        *_grid(longest, y + 10),
        _text(OURS_X, TOP, "uncoil", "note end"),
        _text(THEIRS_X, TOP, "best other", "note end"),
        *rows,
        _text(MARGIN, height - 18, f"Time per operation. {machine()}.", "note"),
        "</svg>\n",
    ]
    return "\n".join(parts)
