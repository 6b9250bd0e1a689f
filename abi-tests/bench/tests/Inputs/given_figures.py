"""usage: given_figures.py BENCH_FOLDER PAGE

Reports on figures that are written here, and puts the tables into PAGE.
"""

import importlib
import math
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

sys.path += [sys.argv[1], f"{sys.argv[1]}/../support"]
catalog, chart, report, rounds = map(
    importlib.import_module, ["catalog", "chart", "report", "rounds"]
)

# What each run gives, in order: under the peer, and under uncoil.
FIGURES: dict[str, tuple[list[float], list[float]]] = {
    "request": ([900, 1000, 5000], [90, 100, 110]),
    "no-id/request": ([100, 100, 100], [200, 200, 200]),
    "throw-1": ([100, math.inf], [10, 10, 10]),
    "threads/2": ([100] * 6, [10] * 6),
    "threads/2/apart": ([], [20, 20, 20, 10, 10, 10]),
    "threads/8": ([100] * 9, [10] * 9),
    "threads/8/apart": ([], [20] * 9),
}


@dataclass
class Playback:
    libraries: list[str] = field(default_factory=lambda: ["libgcc-1", "uncoil"])

    def run(self, workload: Any, unwinder: str) -> SimpleNamespace:
        return SimpleNamespace(figure=FIGURES[workload.name][unwinder == "uncoil"].pop(0))


workloads = [w for group in catalog.GROUPS.values() for w in group if w.name in FIGURES]
results = rounds.measure(Playback(), workloads, 3)
tables = {"throws": report.full_table(results), "ratios": report.ratios_table(results)}
report.rewrite(Path(sys.argv[2]), {name: report.as_markdown(t) for name, t in tables.items()})
print(*map(report.as_text, tables.values()), *report.headlines(results), sep="\n")
print(chart.draw(results))
