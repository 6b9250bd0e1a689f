"""Figures with their spread, and what follows from them."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from catalog import RATIOS
from model import OURS, Ratio, Workload

# A workload that seems this much faster than a baseline that it cannot beat has measured noise.
LEAST_SOUND_RATIO = 0.8


@dataclass(frozen=True)
class Figure:
    """One number from each round. Infinity is a failure."""

    rounds: Sequence[float]

    @property
    def failed(self) -> bool:
        """One wrong result is a failure, however many rounds went well."""
        return math.inf in self.rounds

    @property
    def median(self) -> float:
        return math.inf if self.failed else statistics.median(self.rounds)

    @property
    def spread(self) -> float | None:
        """Half the distance between the quartiles, as a share of the median."""
        if self.failed or len(self.rounds) < 3 or self.median <= 0:
            return None
        lower, _, upper = statistics.quantiles(self.rounds, method="inclusive")
        return (upper - lower) / 2 / self.median

    def over(self, other: "Figure") -> "Figure | None":
        """Round by round, so that a change in the machine's speed cancels out."""
        if self.failed or other.failed:
            return None
        return Figure([mine / theirs for mine, theirs in zip(self.rounds, other.rounds)])


@dataclass(frozen=True)
class Result:
    workload: Workload
    figures: Mapping[str, Figure]

    @property
    def ours(self) -> Figure:
        return self.figures[OURS]

    @property
    def best_peer(self) -> str | None:
        if not self.workload.unit.startswith("ns"):
            return None
        leads = {name: self.lead_over(name) for name in self.figures if name != OURS}
        # A peer with fewer rounds was stopped for being far behind.
        ranks = [(-len(lead.rounds), lead.median, name) for name, lead in leads.items() if lead]
        return min(ranks)[-1] if ranks else None

    def lead_over(self, peer: str | None) -> Figure | None:
        return self.figures[peer].over(self.ours) if peer and peer in self.figures else None

    @property
    def lead(self) -> Figure | None:
        return self.lead_over(self.best_peer)


@dataclass(frozen=True)
class MeasuredRatio:
    ratio: Ratio
    figure: Figure

    @property
    def is_sound(self) -> bool:
        return self.ratio.limit is None or self.figure.median >= LEAST_SOUND_RATIO

    @property
    def is_within_limit(self) -> bool:
        return self.figure.median <= (self.ratio.limit or math.inf)


def ratios(results: Sequence[Result]) -> Iterator[MeasuredRatio]:
    """Those whose two workloads both ran."""
    ours = {result.workload.name: result.ours for result in results}
    for ratio in RATIOS:
        if ratio.workload in ours and ratio.baseline in ours:
            if figure := ours[ratio.workload].over(ours[ratio.baseline]):
                yield MeasuredRatio(ratio, figure)
