"""What is measured. README.md says what each workload does."""

import sys
import sysconfig
from dataclasses import replace

from model import HERE, Kind, Profiler, Program, Ratio, Workload
from profilers import GPERFTOOLS_CPU, GPERFTOOLS_HEAP, HEAPTRACK

NO_PEERS, LIBGCC = "", "libgcc-*"


def _built(name: str, *needs: str) -> Program:
    return Program((f"./{name}",), (name,), needs)


def _plugin(suffix: str) -> Program:
    copies, plugin = f"hop{suffix}-copies", f"plugin{suffix}.so"
    return Program(("./host", copies, f"./{plugin}"), ("host", copies, plugin))


PLAIN, SITES = _built("workloads"), _built("sites")
LINKED = Program(("./workloads",), ("workloads", "linked"), linked="./linked")
STATIC = Program(("./static-peer",), ("static-peer", "static-uncoil"), linked="./static-uncoil")
LUA = Program(("luajit", f"{HERE}/workloads/pcall.lua"), needs=("luajit",))
NEOVIM = Program(
    ("nvim", "--clean", "--headless", "-n", "-S", f"{HERE}/software/neovim.lua", "--"),
    needs=("nvim",),
)
PYBIND11 = Program(
    (sys.executable, f"{HERE}/software/key_error.py"),
    (f"prices{sysconfig.get_config_var('EXT_SUFFIX')}",),
    ("pybind11",),
)


def _plain(name: str, about: str, kind: Kind, program: Program = PLAIN) -> Workload:
    return Workload(name, about, kind, program, name)


def _sized(name: str, size: int, about: str, kind: Kind) -> Workload:
    return Workload(f"{name}/{size}", about, kind, PLAIN, f"{name} --size={size}")


def _driver(name: str, about: str, *needs: str) -> Workload:
    return _plain(name, about, Kind.SOFTWARE, _built(name, *needs))


def _reference(name: str, about: str) -> Workload:
    return replace(_plain(name, about, Kind.REFERENCE), peers=NO_PEERS, unwinds=False)


SOFTWARE = [
    _driver("stoi", "std::stoi, not a number"),
    _driver("json", "nlohmann-json, a syntax error", "nlohmann-json"),
    _driver("asio", "Asio, through three C++20 coroutines", "Asio"),
    _driver("coroutine2", "Boost.Coroutine2, dropping a generator", "Boost.Coroutine2"),
    Workload("pybind11", "pybind11, a KeyError in Python", Kind.SOFTWARE, PYBIND11),
    _driver("duckdb", "DuckDB, a row that fails in TRY()", "DuckDB"),
    Workload("neovim", "Neovim, an API error under pcall", Kind.SOFTWARE, NEOVIM),
]

# These are run again in every setting.
CORE = [
    _plain("request", "8 frames, 4 destructors, 5 wrong clauses", Kind.REQUEST),
    _plain("request-multiple", "the error has two bases", Kind.REQUEST),
    _plain("request-virtual", "the error has virtual bases", Kind.REQUEST),
    _plain("request-rethrow", "two layers catch and rethrow", Kind.REQUEST),
    _plain("request-future", "by way of an exception_ptr", Kind.REQUEST),
    replace(_plain("request-evicted", "after 10 MiB of other work", Kind.COLD), repeats=False),
    _plain("throw-1", "a throw through 1 frame", Kind.REPEATED),
    _plain("throw-10", "through 10 frames", Kind.REPEATED),
    _plain("throw-10-dtors", "10 frames with destructors", Kind.REPEATED),
    _plain("throw-100-dtors", "100 frames with destructors", Kind.REPEATED),
    _plain("throw-threads", "10 destructors, on every core", Kind.REPEATED),
    _plain("throw-app", "new paths in 2,048 functions", Kind.VARIED),
    replace(_plain("throw-cold", "frames never seen before", Kind.COLD), repeats=False),
]

THROWS = [
    *CORE,
    _plain("rethrow", "std::rethrow_exception, 10 destructors", Kind.REPEATED),
    _plain("fibers-in-turn", "on each of 64 fibers in turn", Kind.REPEATED),
    _plain("across-libraries", "each frame in another plugin", Kind.REPEATED, _plugin("")),
    Workload("lua", "a LuaJIT error", Kind.RUNTIME, LUA),
    Workload("rust", "a Rust panic, 10 drops", Kind.RUNTIME, _built("panic", "rustc")),
    _reference("error-value", "the request, returning its error"),
]

# Name: what it means, the program, and an option for it.
SETTINGS = {
    "libc++": ("with libc++abi", _built("libcxx", "libc++"), ""),
    "static": ("-static-libstdc++ -luncoil", STATIC, ""),
    "fiber": ("on a makecontext fiber", PLAIN, " --fibers"),
    "plugin": ("in a plugin, after 300 others", _plugin(""), ""),
    "no-id": ("in a plugin with no build id", _plugin("-no-id"), ""),
}
ELSEWHERE = [
    replace(
        base, name=f"{name}/{base.name}", about=about, program=program, arguments=base.name + option
    )
    for name, (about, program, option) in SETTINGS.items()
    for base in CORE
]


def _costly_cases(scale: int) -> list[Workload]:
    frames, kib, libraries, megabytes = 8 * scale, 32 * scale, 400 * scale, 48 * scale
    functions, section = 200_000 * scale, 2000 * scale
    needy, tableless = _built(f"needs-{libraries}"), _built(f"tableless-{megabytes}")
    compiler_rt = _built(f"compiler-rt-{functions}", "compiler-rt")
    first = Kind.FIRST
    return [
        replace(_plain(f"first-throw/{frames}", "a process's first throw", first), processes=5),
        _plain(f"new-thread/{kib}", "a new thread's throw through large frames", first),
        Workload(f"libraries/{libraries}", "among many libraries", first, needy, "first-throw/8"),
        Workload(
            f"compiler-rt/{functions}",
            "start-up, registering the program's table",
            first,
            compiler_rt,
            processes=5,
            whole_process=True,
            unwinds=False,
        ),
        Workload(f"tableless/{megabytes}", "pthread_exit with no tables", first, tableless),
        _sized("jit-growing", section, "registering a section again", Kind.JIT),
        _sized("jit-growing-throw", section, "the same, and a throw", Kind.JIT),
    ]


START_UP = Workload("start-up", "a process that never throws", Kind.FIRST, PLAIN, "nothing")
COSTS = [
    replace(workload, peers=LIBGCC, repeats=False)
    for workload in [
        replace(START_UP, processes=9, whole_process=True, unwinds=False),
        *(case for pair in zip(_costly_cases(1), _costly_cases(10)) for case in pair),
        _plain("jit-churn", "register, throw, deregister", Kind.JIT),
    ]
]

WITH_LIBUNWIND = replace(PLAIN, needs=("libunwind.so.8",))
TRACES = [
    _plain("trace-array", "the fastest way to fill an array", Kind.TRACE),
    _plain("trace-app", "the same, on new paths", Kind.TRACE),
    _plain("trace-signal", "the same, in a signal handler", Kind.TRACE),
    _plain("trace-signal-stack", "the same, on a signal stack", Kind.TRACE),
    Workload("trace-plugin", "an array, in a plugin", Kind.TRACE, _plugin("-no-id"), "trace-array"),
    _plain("trace-callback", "_Unwind_Backtrace", Kind.TRACE),
    _plain("trace-glibc", "glibc's backtrace(), preloaded", Kind.TRACE),
    Workload("trace-glibc-linked", "the same with -luncoil", Kind.TRACE, LINKED, "trace-glibc"),
    replace(
        _plain("trace-unw", "unw_step", Kind.TRACE, WITH_LIBUNWIND),
        peers="nongnu",
        uses_libunwind=True,
    ),
    replace(_reference("trace-cursor", "uncoil's cursor"), unwinds=True),
    _reference("frame-pointers", "a walk along frame pointers"),
]


def _profiled(name: str, about: str, work: str, profiler: Profiler, need: str) -> list[Workload]:
    program = replace(PLAIN, needs=(need, "libunwind.so.8"))
    bare = Workload(f"{name}/off", "with no profiler", Kind.REFERENCE, program, work)
    profiled = Workload(name, about, Kind.PROFILER, program, work, profiler=profiler)
    return [
        replace(bare, peers=NO_PEERS, unwinds=False),
        replace(profiled, peers="nongnu", uses_libunwind=True),
    ]


PROFILERS = [
    *_profiled("heaptrack", "heaptrack, an allocation", "allocate", HEAPTRACK, "heaptrack"),
    *_profiled("heap", "gperftools, an allocation", "allocate", GPERFTOOLS_HEAP, "gperftools"),
    *_profiled("cpu", "gperftools, a CPU sample", "sample", GPERFTOOLS_CPU, "gperftools"),
]


def _watched(threads: int) -> list[Workload]:
    base = replace(_sized("request-threads", threads, "unwatched", Kind.REQUEST), peers=LIBGCC)
    watched = replace(base, kind=Kind.WATCHED)
    return [
        base,
        replace(watched, name=f"recorded/{threads}", about="uncoil throws", subcommand="throws"),
        replace(
            watched,
            name=f"counted/{threads}",
            about="UNCOIL_STATS=1",
            environment={"UNCOIL_STATS": "1"},
        ),
    ]


WATCHED = [*_watched(1), *_watched(2)]


def _threads(name: str, count: int) -> list[Workload]:
    together = _sized(name, count, f"{count} throwing", Kind.EXTREME)
    apart = replace(
        together,
        name=f"{together.name}/apart",
        about="the same in separate processes",
        kind=Kind.REFERENCE,
        arguments=f"{together.arguments} --apart",
        peers=NO_PEERS,
    )
    return [together, apart]


THREAD_COUNTS = {"threads": (2, 8), "threads-registering": (1, 8)}
SCALE = [
    _plain("many-sites", "100,000 call sites", Kind.COLD, SITES),
    _plain("wide-cleanup", "5,000 cleanups in a function", Kind.EXTREME, SITES),
    _plain("wide-catch", "5,000 handlers in a function", Kind.EXTREME, SITES),
    replace(_plain("wide-catch-cold", "each for the first time", Kind.COLD, SITES), repeats=False),
    *(
        replace(_sized(name, depth, f"{depth:,} frames", Kind.EXTREME), unit="ns/frame")
        for name in ("depth", "depth-dtors")
        for depth in (1000, 10000)
    ),
    *(w for name, counts in THREAD_COUNTS.items() for n in counts for w in _threads(name, n)),
]

MEMORY = [
    replace(workload, unit="KiB", peers=LIBGCC, repeats=False)
    for workload in [
        _plain("memory/request", "after ten requests", Kind.REFERENCE),
        Workload("memory/many-sites", "100,000 sites", Kind.REFERENCE, SITES, "many-sites-memory"),
        _plain("memory/thread", "each live thread that has thrown", Kind.REFERENCE),
        _plain("memory/ended-threads", "after 1,000 such threads", Kind.REFERENCE),
    ]
]


def _started(name: str) -> list[Workload]:
    program = Program((name, "--version"), needs=(name,))
    preloaded = replace(
        _reference(f"preload/{name}", "with LD_PRELOAD"),
        program=program,
        arguments="",
        processes=3,
        whole_process=True,
        repeats=False,
    )
    return [preloaded, replace(preloaded, name=f"run/{name}", about="uncoil run", subcommand="run")]


GROUPS = {
    "software": SOFTWARE,
    "throws": THROWS,
    "settings": ELSEWHERE,
    "costs": COSTS,
    "traces": TRACES,
    "profilers": PROFILERS,
    "watched": WATCHED,
    "scale": SCALE,
    "memory": MEMORY,
    "command": [*_started("true"), *_started("gdb")],
}

# A quadratic walk would give 10, and a shared lock about 2.
RATIOS = [
    Ratio("A thrown error over a returned one", "request", "error-value"),
    Ratio("A plugin with no build id over one with", "no-id/request", "plugin/request"),
    Ratio("An array over a frame-pointer walk", "trace-array", "frame-pointers"),
    Ratio("The cursor over _Unwind_Backtrace", "trace-cursor", "trace-callback"),
    Ratio("Recording on 2 threads over 1", "recorded/2", "recorded/1"),
    Ratio("Time per frame, depth 10,000 over 1,000", "depth/10000", "depth/1000", 1.5),
    Ratio("The same with destructors", "depth-dtors/10000", "depth-dtors/1000", 1.5),
    Ratio("2 threads over 2 processes", "threads/2", "threads/2/apart", 1.25),
    Ratio("8 threads over 8 processes", "threads/8", "threads/8/apart", 1.25),
    *(
        Ratio(f"{about} while one more registers code", name, f"{name}/apart", 1.25)
        for about, name in [
            ("The same for 1", "threads-registering/1"),
            ("The same for 8", "threads-registering/8"),
        ]
    ),
]
