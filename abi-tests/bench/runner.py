"""Builds the programs, and runs them under each unwinder."""

import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from catalog import SOURCES, START_UP, Workload
from features import LIBRARIES, has_libraries

OURS = "uncoil"
TIME_LIMIT = 20
SMALL_SIZES = ["APP_FUNCTIONS=48", "STEPS=1000", "LIBRARIES=10"]


def is_installed(tool: str) -> bool:
    if tool == "libc++":
        return has_libraries(*LIBRARIES["libcxx"], os.environ["PATH"])
    return shutil.which(tool) is not None


@dataclass(frozen=True)
class Result:
    """Each unwinder's best figure, or infinity where the workload failed under it."""

    workload: Workload
    figures: dict[str, float]

    @property
    def ours(self) -> float:
        return self.figures[OURS]

    @property
    def best_peer(self) -> str:
        return min((name for name in self.figures if name != OURS), key=self.figures.__getitem__)

    @property
    def lead(self) -> float | None:
        theirs = self.figures[self.best_peer]
        if not self.workload.unit.startswith("ns") or math.isinf(theirs):
            return None
        return theirs / self.ours

    @property
    def misses_target(self) -> bool:
        return self.lead is not None and self.lead < (self.workload.target or 0)


@dataclass(frozen=True)
class Runner:
    build: Path
    directory: Path
    libraries: dict[str, Path]

    def make(self, workloads: Sequence[Workload], small: bool) -> None:
        targets = sorted({need for workload in workloads for need in workload.program.needs})
        self.directory.mkdir(parents=True, exist_ok=True)
        if not targets:
            return
        command = ["make", "-s", f"-j{os.cpu_count()}", "-f", str(SOURCES / "programs.mk")]
        command += [f"UNCOIL={self.build}", *(SMALL_SIZES if small else []), *targets]
        # The variables of an outer make are for uncoil's own build.
        environment = {**os.environ, "MAKEFLAGS": ""}
        if subprocess.run(command, cwd=self.directory, env=environment).returncode != 0:
            sys.exit("the benchmarks did not build")

    def invocation(self, workload: Workload, unwinder: str) -> tuple[list[str], dict[str, str]]:
        """The command and its environment."""
        environment = {**os.environ, **workload.environment}
        command = [*workload.program.command, *workload.arguments.split()]
        if unwinder == OURS and workload.program.linked:
            command[0] = workload.program.linked
        else:
            environment["LD_PRELOAD"] = str(self.libraries[unwinder])
        return command, environment

    def run(
        self, command: list[str], environment: dict[str, str]
    ) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                env=environment,
                cwd=self.directory,
                capture_output=True,
                text=True,
                timeout=TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 1, "", f"took over {TIME_LIMIT} s")

    def _time_process(self, command: list[str], environment: dict[str, str]) -> float:
        """With no arguments, the program prints its usage and exits with 2."""
        start = time.perf_counter_ns()
        done = subprocess.run(
            command, env=environment, cwd=self.directory, stderr=subprocess.DEVNULL
        )
        return time.perf_counter_ns() - start if done.returncode == 2 else math.inf

    def _measure_once(self, workload: Workload, unwinder: str) -> float:
        command, environment = self.invocation(workload, unwinder)
        if workload is START_UP:
            return min(self._time_process(command, environment) for _ in range(20))
        done = self.run(command, environment)
        if done.returncode == 0:
            return float(done.stdout)
        if unwinder == OURS:
            print(f"{workload.name}: status {done.returncode}: {done.stderr}", file=sys.stderr)
        return math.inf

    def measure(self, workload: Workload, rounds: int) -> Result:
        """Takes the unwinders in turn, and drops a peer that is ten times slower than the best."""
        best = {name: self._measure_once(workload, name) for name in self.libraries}
        cutoff = 10 * min(figure for name, figure in best.items() if name != OURS)
        contenders = [name for name in best if name == OURS or best[name] < cutoff]
        for _ in range(rounds - 1):
            for name in contenders:
                figure = self._measure_once(workload, name)
                # One wrong result is a failure, however many rounds went well.
                failed = math.isinf(figure) or math.isinf(best[name])
                best[name] = math.inf if failed else min(best[name], figure)
        return Result(workload, best)
