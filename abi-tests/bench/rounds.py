"""Runs a group of workloads under each unwinder in turn, round after round."""

import math
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatchcase

from model import OURS, Workload
from results import Figure, Result, ratios
from runner import Runner

# After the fewest rounds, a workload gets more until it has had this long in all.
FEWEST_ROUNDS, ENOUGH_SECONDS = 5, 2
# A peer's process that lives this long is steady, and costly.
LONG_NS, ROUNDS_FOR_LONG_PEERS = 2e9, 3
# A peer that is this many times slower than the best peer gets only so many rounds. Leads over
# libgcc are quoted by themselves, so it gets more.
ROUNDS_FOR_SLOW_PEERS = {2: 3, 10: 1}
ROUNDS_FOR_SLOW_LIBGCC = {10: 3}
RETRIES = 2


class _Contest:
    """One workload's rounds so far."""

    def __init__(self, runner: Runner, workload: Workload) -> None:
        self.runner, self.workload, self.seconds = runner, workload, 0.0
        peers = [name for name in runner.libraries if fnmatchcase(name, workload.peers)]
        self.rounds: dict[str, list[float]] = {name: [] for name in [*peers, OURS]}

    def _is_finished(self, name: str) -> bool:
        own = self.rounds[name]
        if math.inf in own:
            return True
        if name == OURS or not own:
            return False
        if self.workload.whole_process and min(own) > LONG_NS:
            return len(own) >= ROUNDS_FOR_LONG_PEERS
        best = min(min(rounds) for peer, rounds in self.rounds.items() if peer != OURS)
        limits = ROUNDS_FOR_SLOW_LIBGCC if name.startswith("libgcc") else ROUNDS_FOR_SLOW_PEERS
        return any(min(own) > factor * best and len(own) >= n for factor, n in limits.items())

    def play(self, number: int) -> None:
        enough = self.seconds > ENOUGH_SECONDS or self.workload.unit == "KiB"
        if enough and number >= FEWEST_ROUNDS:
            return
        start = time.monotonic()
        names = [name for name in self.rounds if not self._is_finished(name)]
        if number % 2:  # Whoever runs first pays for cold files and caches.
            names.reverse()
        figures: dict[str, list[float]] = {name: [] for name in names}
        for name in names * self.workload.processes:
            outcome = self.runner.run(self.workload, name)
            figures[name].append(outcome.figure)
            if name == OURS and math.isinf(outcome.figure):
                print(f"{self.workload.name}: {outcome.messages}", file=sys.stderr)
        for name in names:
            self.rounds[name].append(Figure(figures[name]).median)
        self.seconds += time.monotonic() - start

    def result(self) -> Result:
        return Result(self.workload, {name: Figure(own) for name, own in self.rounds.items()})


def _play(runner: Runner, workloads: Sequence[Workload], rounds: int) -> dict[str, Result]:
    contests = [_Contest(runner, workload) for workload in workloads]
    for number in range(rounds):
        for contest in contests:
            contest.play(number)
    return {contest.workload.name: contest.result() for contest in contests}


def measure(runner: Runner, workloads: Sequence[Workload], rounds: int) -> list[Result]:
    """A pair whose ratio shows its baseline to be noise is measured again."""
    results = _play(runner, workloads, rounds)
    for _ in range(RETRIES):
        unsound = [found.ratio for found in ratios([*results.values()]) if not found.is_sound]
        names = {name for ratio in unsound for name in (ratio.workload, ratio.baseline)}
        results |= _play(runner, [w for w in workloads if w.name in names], rounds)
    return list(results.values())
