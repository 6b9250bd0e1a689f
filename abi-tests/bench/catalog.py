"""What is measured, and the figure that each measurement is to reach."""

from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "workloads"


@dataclass(frozen=True)
class Program:
    """A command that runs in the directory where programs.mk has built `needs`."""

    command: tuple[str, ...]
    needs: tuple[str, ...]
    tool: str = "g++"
    # A program that is linked with uncoil, to run in place of preloading it.
    linked: str | None = None


def _built(name: str, tool: str = "g++") -> Program:
    return Program((f"./{name}",), (name,), tool)


def _plugin(host: str, suffix: str = "") -> Program:
    copies, plugin = f"hop{suffix}-copies", f"plugin{suffix}.so"
    return Program((f"./{host}", copies, f"./{plugin}"), (host, copies, plugin))


PLAIN = _built("workloads")
SITES = _built("sites")
LIBCXX = _built("libcxx", "libc++")
RUST = _built("panic", "rustc")
LUA = Program(("luajit", str(SOURCES / "pcall.lua")), (), "luajit")
PLUGIN = _plugin("host")
PLUGIN_NO_ID = _plugin("host", "-no-id")
STATIC = Program(("./static-peer",), ("static-peer", "static-uncoil"), linked="./static-uncoil")


@dataclass(frozen=True)
class Workload:
    name: str
    about: str
    program: Program
    arguments: str
    # The best peer's time over uncoil's must be at least this.
    target: float | None = None
    unit: str = "ns"
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Bound:
    """uncoil's own figure for `workload`, over that for `baseline` if any, is at most `limit`."""

    about: str
    workload: str
    baseline: str | None
    limit: float | None


def _plain(name: str, about: str, target: float) -> Workload:
    return Workload(name, about, PLAIN, name, target)


THROWS = [
    _plain("throw-1", "a throw through 1 frame", 8),
    _plain("throw-10", "through 10 frames", 15),
    _plain("throw-10-dtors", "10 frames with destructors", 20),
    _plain("throw-100-dtors", "100 frames with destructors", 15),
    _plain("throw-app", "new paths in 2,048 functions", 7.5),
    _plain("throw-threads", "10 destructors, on every core", 18),
    _plain("throw-cold", "frames never seen before", 1.25),
]
START_UP = Workload("start-up", "a process that never throws", PLAIN, "", 0.97)
BASIC = [
    *THROWS,
    Workload("lua", "a LuaJIT error", LUA, "", 9),
    _plain("trace-callback", "_Unwind_Backtrace, 30 frames", 12),
    _plain("trace-array", "the same into an array", 1.4),
    _plain("trace-app", "an array, on new paths", 1.2),
    _plain("jit-churn", "register, throw, deregister", 4),
    START_UP,
]

# The share of a lead that must remain in a plugin, on a fiber or with a static C++ runtime.
SHARE = 0.7


def _throws_again(setting: str, about: str, program: Program, option: str = "") -> list[Workload]:
    return [
        Workload(
            f"{setting}/{base.name}",
            about,
            program,
            f"{base.name} {option}",
            base.target and round(SHARE * base.target, 3),
        )
        for base in THROWS
    ]


SETTINGS = [
    *_throws_again("plugin", "in a plugin, after 300 others", PLUGIN),
    Workload("plugin/across-libraries", "each frame in another plugin", PLUGIN, "across-libraries"),
    Workload("plugin/c-host", "libstdc++ is a plugin too", _plugin("c-host"), "throw-10-dtors", 14),
    *_throws_again("no-id", "in a plugin with no build id", PLUGIN_NO_ID),
    *_throws_again("fiber", "on a makecontext fiber", PLAIN, "--fibers"),
    Workload("fiber/in-turn", "on each of 64 fibers in turn", PLAIN, "fibers-in-turn"),
    *_throws_again("static", "-static-libstdc++ -luncoil", STATIC),
]


def _depth(kind: str, depth: int) -> Workload:
    arguments, target = f"{kind} --size={depth}", 3 if depth == 10000 else None
    return Workload(f"{kind}/{depth}", f"{depth:,} frames", PLAIN, arguments, target, "ns/frame")


def _threads(kind: str, count: int) -> Workload:
    return Workload(f"{kind}/{count}", f"{count} throwing", PLAIN, f"{kind} --size={count}")


SCALE = [
    Workload("many-sites", "100,000 call sites", SITES, "many-sites", 1),
    Workload("many-sites-memory", "memory for them", SITES, "many-sites-memory", unit="KiB"),
    Workload("wide-cleanup", "5,000 cleanups in a function", SITES, "wide-cleanup", 3),
    Workload("wide-catch", "5,000 handlers in a function", SITES, "wide-catch", 3),
    *(_depth(kind, depth) for kind in ("depth", "depth-dtors") for depth in (100, 1000, 10000)),
    *(_threads(kind, count) for kind in ("threads", "threads-registering") for count in (1, 2, 8)),
]

RUNTIMES = [
    Workload("rethrow", "std::rethrow_exception", PLAIN, "rethrow", 3),
    Workload("rust", "a Rust panic, 10 drops", RUST, "", 3),
    Workload("libc++/throw-1", "with libc++abi", LIBCXX, "throw-1", 3),
    Workload("libc++/throw-10-dtors", "with libc++abi", LIBCXX, "throw-10-dtors", 3),
    Workload("stats-on", "counting", PLAIN, "throw-10-dtors", environment={"UNCOIL_STATS": "1"}),
]

# These are the headline, and on a shared host a few rounds may all meet a busy neighbour.
BASIC_ROUNDS_FACTOR = 5

GROUPS = {"basic": BASIC, "settings": SETTINGS, "scale": SCALE, "runtimes": RUNTIMES}

# A quadratic walk would give 100, and a shared lock at least 2.
BOUNDS = [
    Bound("Memory after 100,000 call sites", "many-sites-memory", None, 2048),
    Bound("Time per frame, depth 10,000 over 100", "depth/10000", "depth/100", 1.5),
    Bound("The same with destructors", "depth-dtors/10000", "depth-dtors/100", 1.5),
    Bound("Time per throw, 2 threads over 1", "threads/2", "threads/1", 1.25),
    Bound("8 threads over 1", "threads/8", "threads/1", 1.25),
    Bound("1 thread while another registers code", "threads-registering/1", "threads/1", 1.25),
    Bound("8 threads while another registers code", "threads-registering/8", "threads/1", 1.25),
    Bound("UNCOIL_STATS=1 over unset", "stats-on", "throw-10-dtors", None),
]
