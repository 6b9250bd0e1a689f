"""Builds the programs, and runs one of them once."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from model import HERE, OURS, Workload
from needs import PYTHON_INCLUDE, duckdb_prefix, our_libunwind

TIME_LIMIT = 20
# A profile must have a stack this deep. workloads/profiled.cc works below as many frames.
LEAST_DEPTH, LEAST_DEPTH_IN_REAL_PROGRAM = 30, 15
SMALL_SIZES = ["APP_FUNCTIONS=24", "STEPS=1000", "LIBRARIES=10", "SHRINK=100", "OPTIMIZE=-O0"]


@dataclass(frozen=True)
class Outcome:
    figure: float  # Infinity if the workload failed.
    messages: str


@dataclass(frozen=True)
class Runner:
    build: Path
    directory: Path
    libraries: dict[str, Path]

    def make(self, targets: Sequence[str], small: bool) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        if not targets:
            return
        command = ["make", "-s", f"-j{os.cpu_count()}", "-f", str(HERE / "programs.mk")]
        command += [f"UNCOIL={self.build}", f"DUCKDB={duckdb_prefix(self.build)}"]
        command += [f"PYTHON_INCLUDE={PYTHON_INCLUDE}", *(SMALL_SIZES if small else []), *targets]
        # The variables of an outer make are for uncoil's own build.
        environment = {**os.environ, "MAKEFLAGS": ""}
        if subprocess.run(command, cwd=self.directory, env=environment).returncode != 0:
            sys.exit("the benchmarks did not build")

    def invocation(self, workload: Workload, unwinder: str) -> tuple[list[str], dict[str, str]]:
        """The command and its environment."""
        command = [*workload.program.command, *workload.arguments.split()]
        environment = {**os.environ, **workload.environment}
        preloaded = list(workload.preloaded)
        if unwinder == OURS and workload.program.linked:
            command[0] = workload.program.linked
        elif unwinder == OURS and workload.subcommand:
            command[:0] = [str(self.build / "uncoil"), workload.subcommand]
        # A profiler loads nongnu's itself. Preloaded, it would slow the program's throws too.
        elif not (unwinder == "nongnu" and workload.profiler):
            preloaded.append(self.libraries[unwinder])
        if unwinder == OURS and workload.uses_libunwind:
            preloaded.append(our_libunwind(self.build))
        if workload.profiler:
            command[:0] = workload.profiler.command
            environment |= workload.profiler.environment
        return command, {**environment, "LD_PRELOAD": " ".join(map(str, preloaded))}

    def run(self, workload: Workload, unwinder: str) -> Outcome:
        command, environment = self.invocation(workload, unwinder)
        with tempfile.TemporaryDirectory() as scratch:
            outcome = self._execute(
                [word.replace("{scratch}", scratch) for word in command],
                {name: text.replace("{scratch}", scratch) for name, text in environment.items()},
                workload.whole_process,
            )
            profiles = [path.read_bytes() for path in Path(scratch).glob("profile*")]
        if not workload.profiler:
            return outcome
        depth = max(map(workload.profiler.deepest_stack, profiles), default=0)
        if depth < (LEAST_DEPTH_IN_REAL_PROGRAM if workload.whole_process else LEAST_DEPTH):
            return Outcome(math.inf, f"{outcome.messages}the deepest stack has {depth} frames")
        return outcome

    def _execute(self, command: list[str], environment: dict[str, str], whole: bool) -> Outcome:
        start = time.perf_counter_ns()
        try:
            done = subprocess.run(
                command,
                env=environment,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if whole else subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
                # With a limit, Python waits for the exit by sleeping, which would be counted.
                timeout=None if whole else TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            return Outcome(math.inf, f"took over {TIME_LIMIT} s")
        lifetime = time.perf_counter_ns() - start
        if done.returncode != 0:
            return Outcome(math.inf, f"status {done.returncode}: {done.stderr}")
        return Outcome(lifetime if whole else float(done.stdout), done.stderr)
