"""The words in which catalog.py says what is measured."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

HERE = Path(__file__).resolve().parent
OURS = "uncoil"


class Kind(Enum):
    """Every workload has one, and the chart shows every kind, so it can leave no workload out."""

    SOFTWARE = "Real software"
    PROFILED = "Real programs under a profiler"
    REQUEST = "A failed request"
    VARIED = "Throws along varied paths"
    REPEATED = "Throws along one path"
    RUNTIME = "LuaJIT errors and Rust panics"
    EXTREME = "Deep stacks, wide functions, threads"
    WATCHED = "Throws that are counted or recorded"
    TRACE = "Backtraces"
    PROFILER = "One event in a profiler"
    JIT = "Registering generated code"
    COLD = "Throws that miss the caches"
    FIRST = "Start-up and first throws"
    REFERENCE = "Figures that are not compared with a peer's time"


@dataclass(frozen=True)
class Program:
    """A command that runs in the directory where programs.mk has built `targets`.

    Here and in a profiler, {scratch} stands for a folder that is new for each run.
    """

    command: tuple[str, ...]
    targets: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # Names in needs.py.
    linked: str | None = None  # Is linked with uncoil, and runs in place of preloading it.


@dataclass(frozen=True)
class Profiler:
    """Writes {scratch}/profile*, given these variables or when this command runs the program."""

    deepest_stack: Callable[[bytes], int]
    environment: dict[str, str] = field(default_factory=dict)
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Workload:
    name: str
    about: str
    kind: Kind
    program: Program
    arguments: str = ""
    unit: str = "ns"
    peers: str = "*"  # A pattern for those that it runs under.
    environment: dict[str, str] = field(default_factory=dict)
    preloaded: tuple[Path, ...] = ()  # Ahead of the unwinder.
    processes: int = 1  # In a round. More steady a figure that a process gives only once.
    whole_process: bool = False  # The figure is the process's lifetime, not what it prints.
    unwinds: bool = True
    repeats: bool = True  # --operations=N runs one warm operation N times.
    uses_libunwind: bool = False  # On uncoil, it gets our libunwind.so.8 too.
    subcommand: str | None = None  # On uncoil, it runs under `uncoil SUBCOMMAND`.
    profiler: Profiler | None = None


@dataclass(frozen=True)
class Ratio:
    """uncoil's figure for `workload` over its figure for `baseline`, in the same group."""

    about: str
    workload: str
    baseline: str
    # For a workload that can be no faster than its baseline, and should be little slower.
    limit: float | None = None
