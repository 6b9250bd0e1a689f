"""What is measured. Each description goes into --list and RESULTS.md."""

import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

import profilers
from model import HERE, Kind, Profiler, Program, Ratio, Workload
from needs import clang_version
from peers import SYSTEM_LIBRARIES, system_libgcc

NO_PEERS, LIBGCC, SYSTEM_LIBGCC = "", "libgcc-*", system_libgcc()[0]
CLANGS_OWN = f"llvm-{clang_version()}"


def _built(name: str, *needs: str) -> Program:
    return Program((f"./{name}",), (name,), needs)


def _plugin(suffix: str) -> Program:
    copies, plugin = f"hop{suffix}-copies", f"plugin{suffix}.so"
    return Program(("./host", copies, f"./{plugin}"), ("host", copies, plugin))


def _relinked(name: str, *needs: str) -> Program:
    return Program((f"./{name}",), (name, f"{name}-uncoil"), needs, linked=f"./{name}-uncoil")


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
    _plain("request", "a throw past 8 frames, 4 destructors and 5 wrong clauses", Kind.REQUEST),
    _plain("request-multiple", "the same, where the error has two bases", Kind.REQUEST),
    _plain("request-virtual", "the same, with a diamond of virtual bases", Kind.REQUEST),
    _plain("request-rethrow", "the same, caught and rethrown by two layers", Kind.REQUEST),
    _plain("request-future", "the same, stored in an exception_ptr and rethrown", Kind.REQUEST),
    replace(_plain("request-evicted", "the same, after 10 MiB of other work", Kind.COLD), repeats=False),
    _plain("throw-1", "an int thrown through 1 frame", Kind.REPEATED),
    _plain("throw-10", "through 10 frames", Kind.REPEATED),
    _plain("throw-10-dtors", "through 10 frames with destructors", Kind.REPEATED),
    _plain("throw-100-dtors", "through 100 frames with destructors", Kind.REPEATED),
    _plain("throw-threads", "10 destructors on every core; the slowest thread", Kind.REPEATED),
    _plain("throw-app", "along a new path of 12 among 2,048 functions", Kind.VARIED),
    replace(_plain("throw-cold", "the same, through functions that are new", Kind.COLD), repeats=False),
]

THROWS = [
    *CORE,
    _plain("rethrow", "std::rethrow_exception, 10 destructors", Kind.REPEATED),
    _plain("fibers-in-turn", "10 destructors, on each of 64 fibers in turn", Kind.REPEATED),
    _plain("throw-plugins", "10 destructors, each in its own plugin", Kind.REPEATED, _plugin("")),
    _plain("forced", "a forced unwind through 10 destructors", Kind.REPEATED),
    Workload("lua", "a LuaJIT error, caught by pcall", Kind.RUNTIME, LUA),
    Workload("rust", "a Rust panic, 10 drops", Kind.RUNTIME, _built("panic", "rustc")),
    _reference("error-value", "request, returning its error: the limit for any unwinder"),
]


def _request(name: str, about: str, program: Program, peers: str = "*") -> Workload:
    return Workload(f"request-{name}", about, Kind.REQUEST, program, "request", peers=peers)


def _panic(name: str, about: str, program: Program) -> Workload:
    return Workload(f"rust-{name}", about, Kind.RUNTIME, program, peers=SYSTEM_LIBGCC)


WHEEL = Program(("./host", "none", "./wheel.so"), ("host", "wheel.so"))
GCC_STATIC = _relinked("gcc-static", "libgcc_eh.a")
LLVM_STATIC = _relinked("llvm-static", "libc++", "compiler-rt", "libunwind.a")
LINKING = [
    _request("gcc-static", "-static, on GCC's libgcc_eh.a or uncoil's", GCC_STATIC, SYSTEM_LIBGCC),
    _request("llvm-static", "on LLVM's libunwind.a or uncoil's", LLVM_STATIC, CLANGS_OWN),
    _panic("linked", "rust, linked with -luncoil", _relinked("panic", "rustc")),
    _panic("static", "rust with +crt-static", _relinked("panic-static", "rustc", "libgcc_eh.a")),
    _request("own-runtime", "preloaded, with a private libstdc++", _built("own-runtime")),
    _request("own-libcxx", "preloaded, with a private libc++abi", _built("own-libcxx", "libc++")),
    _request("wheel", "preloaded, in a plugin with a private libstdc++", WHEEL),
]

# Name: what it means, the program, and an option for it.
SETTINGS = {
    "libc++": ("built by clang, on libc++ and libc++abi", _built("libcxx", "libc++"), ""),
    "static": ("linked with -static-libstdc++, and for uncoil with -luncoil", STATIC, ""),
    "fiber": ("on a makecontext fiber", PLAIN, " --fibers"),
    "plugin": ("in a plugin that a C program opens after 300 others", _plugin(""), ""),
    "no-id": ("the same, where the plugin has no build id", _plugin("-no-id"), ""),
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
        replace(_plain(f"first-throw/{frames}", "a process's first request, N frames deep", first), processes=5),
        _plain(f"new-thread/{kib}", "a new thread's request, below five frames of N KiB", first),
        Workload(f"libraries/{libraries}", "first-throw/8 among N libraries", first, needy, "first-throw/8"),
        Workload(
            f"compiler-rt/{functions}",
            "a whole process whose start file registers its N functions",
            first,
            compiler_rt,
            processes=5,
            whole_process=True,
            unwinds=False,
        ),
        Workload(f"tableless/{megabytes}", "pthread_exit in N MiB with no tables", first, tableless),
        _sized("jit-growing", section, "a section of N gains a function, and is registered again", Kind.JIT),
        _sized("jit-growing-throw", section, "the same, and a throw", Kind.JIT),
    ]


START_UP = Workload("start-up", "a whole process that never throws", Kind.FIRST, PLAIN, "nothing")
COSTS = [
    replace(workload, peers=LIBGCC, repeats=False)
    for workload in [
        replace(START_UP, processes=9, whole_process=True, unwinds=False),
        *(case for pair in zip(_costly_cases(1), _costly_cases(10)) for case in pair),
        _plain("jit-churn", "one of 20,000 is registered, thrown through and removed", Kind.JIT),
    ]
]

REGISTRATION_STYLES = {
    "register-shuffled": "one of N tables, registered and removed in random order",
    "register-each-fde": "one of a section's N FDEs, registered and removed in turn",
    "register-reused": "one of N tables that are registered for the same address",
}
REGISTRATION_SIZES = (40_000, 400_000)
# Of libgcc_s, only GCC 13's and later can do any in reasonable time, and only the first style.
REGISTRATION = [
    replace(
        _sized(name, size, about, Kind.JIT),
        peers="libgcc-1[3-9]" if name == "register-shuffled" else NO_PEERS,
        repeats=False,
    )
    for name, about in REGISTRATION_STYLES.items()
    for size in REGISTRATION_SIZES
]

WITH_LIBUNWIND = replace(PLAIN, needs=("libunwind.so.8",))
TRACES = [
    _plain("trace-array", "the unwinder's fastest way to put 35 frames in an array", Kind.TRACE),
    _plain("trace-app", "the same, on the paths of throw-app", Kind.TRACE),
    replace(_plain("trace-cold", "the same, through new functions", Kind.TRACE), repeats=False),
    _plain("trace-signal", "trace-array in a signal handler", Kind.TRACE),
    _plain("trace-signal-stack", "the same, on a signal stack", Kind.TRACE),
    Workload("trace-plugin", "an array, in a plugin", Kind.TRACE, _plugin("-no-id"), "trace-array"),
    _plain("trace-callback", "_Unwind_Backtrace, storing each address", Kind.TRACE),
    _plain("trace-glibc", "backtrace(), with the unwinder preloaded", Kind.TRACE),
    Workload("trace-glibc-linked", "the same with -luncoil", Kind.TRACE, LINKED, "trace-glibc"),
    replace(
        _plain("trace-unw", "a loop of unw_step", Kind.TRACE, WITH_LIBUNWIND),
        peers="nongnu",
        uses_libunwind=True,
    ),
    replace(_reference("trace-cursor", "a loop of uncoil_cursor_step"), unwinds=True),
    _reference("frame-pointers", "a walk along frame pointers: the limit for any unwinder"),
]


def _profiled(work: Workload, need: str, profiler: Profiler, *preloaded: Path) -> list[Workload]:
    """`work` with no profiler, and with this one. An allocator stays, so only profiling differs."""
    program = replace(work.program, needs=(*work.program.needs, need, "libunwind.so.8"))
    profiled = replace(work, program=program, preloaded=preloaded)
    bare = replace(
        profiled,
        name=f"{work.name}/off",
        about="",
        kind=Kind.REFERENCE,
        preloaded=tuple({*preloaded} & {profilers.TCMALLOC, profilers.JEMALLOC}),
        peers=NO_PEERS,
        unwinds=False,
    )
    if need == "jemalloc":  # It calls _Unwind_Backtrace.
        return [bare, replace(profiled, profiler=profiler, peers=SYSTEM_LIBGCC)]
    return [bare, replace(profiled, profiler=profiler, peers="nongnu", uses_libunwind=True)]


def _event(name: str, about: str, work: str) -> Workload:
    return Workload(name, f"{about}, below 30 frames", Kind.PROFILER, PLAIN, work)


HEAPTRACK_RAW = ("heaptrack", profilers.HEAPTRACK_RAW, profilers.HEAPTRACK_LIBRARY)
GPERFTOOLS_HEAP = ("gperftools", profilers.GPERFTOOLS_HEAP, profilers.TCMALLOC)
GPERFTOOLS_CPU = ("gperftools", profilers.GPERFTOOLS_CPU, profilers.CPU_PROFILER)
PROFILERS = [
    *_profiled(_event("heaptrack", "heaptrack, an allocation", "allocate"), *HEAPTRACK_RAW),
    *_profiled(_event("heap", "gperftools, an allocation", "allocate"), *GPERFTOOLS_HEAP),
    *_profiled(_event("cpu", "gperftools, a CPU sample", "sample"), *GPERFTOOLS_CPU),
]

REAL_PROGRAMS = {
    "cmake": ("cmake", "-S", f"{HERE}/software/project", "-B", "{scratch}/build"),
    "gdb": ("gdb", "-batch", "-nx", "-ex", "info functions", f"{SYSTEM_LIBRARIES}/libstdc++.so.6"),
    "python3": (sys.executable, "-m", "ast", f"{sysconfig.get_path('stdlib')}/shutil.py"),
}


def _jemalloc(log2_of_sample_bytes: int) -> tuple[str, Profiler, Path]:
    return "jemalloc", profilers.jemalloc(log2_of_sample_bytes), profilers.JEMALLOC


def _real(profiler: str, about: str, name: str) -> Workload:
    return Workload(
        f"{profiler}/{name}",
        about,
        Kind.PROFILED,
        Program(REAL_PROGRAMS[name], needs=(name,)),
        environment={"PYTHONMALLOC": "malloc"},
        whole_process=True,
        repeats=False,
    )


PROFILED = [
    *_profiled(
        _real("heaptrack-whole", "heaptrack, with its reading of symbols", "cmake"),
        "heaptrack",
        profilers.HEAPTRACK,
    ),
    *(
        workload
        for profiler, about, setup in [
            ("heaptrack-raw", "heaptrack, recording only", HEAPTRACK_RAW),
            ("gperftools", "gperftools' heap profiler", GPERFTOOLS_HEAP),
            ("jemalloc", "jemalloc, its usual sample in 512 KiB", _jemalloc(19)),
            ("jemalloc-4k", "jemalloc, a sample in 4 KiB", _jemalloc(12)),
        ]
        for name in REAL_PROGRAMS
        for workload in _profiled(_real(profiler, about, name), *setup)
    ),
]


def _watched(threads: int) -> list[Workload]:
    base = replace(_sized("request-threads", threads, "request on N threads", Kind.REQUEST), peers=LIBGCC)
    watched = replace(base, kind=Kind.WATCHED)
    return [
        base,
        replace(watched, name=f"recorded/{threads}", about="under uncoil throws", subcommand="throws"),
        replace(
            watched,
            name=f"counted/{threads}",
            about="with UNCOIL_STATS=1",
            environment={"UNCOIL_STATS": "1"},
        ),
    ]


WATCHED = [*_watched(1), *_watched(2)]


THREADS_ABOUT = {
    "threads": "throw-10-dtors on N threads: the slowest one's processor time",
    "threads-registering": "the same, while one more thread registers and removes code",
}


def _threads(name: str, count: int) -> list[Workload]:
    together = _sized(name, count, THREADS_ABOUT[name], Kind.EXTREME)
    apart = replace(
        together,
        name=f"{together.name}/apart",
        about="the same in N processes, which share nothing",
        kind=Kind.REFERENCE,
        arguments=f"{together.arguments} --apart",
        peers=NO_PEERS,
    )
    return [together, apart]


THREAD_COUNTS = {"threads": (2, 8), "threads-registering": (1, 8)}
SCALE = [
    _plain("many-sites", "paths of 12 among 100,000 functions, each in its turn", Kind.COLD, SITES),
    _plain("random-sites", "random paths of 12 among 16,384 functions", Kind.COLD, SITES),
    _plain("wide-cleanup", "a throw to one of 5,000 cleanups in a function", Kind.EXTREME, SITES),
    _plain("wide-catch", "a throw to one of 5,000 handlers in a function", Kind.EXTREME, SITES),
    replace(_plain("wide-catch-cold", "each for the first time", Kind.COLD, SITES), repeats=False),
    *(
        replace(_sized(name, depth, "a throw from a recursion N deep", Kind.EXTREME), unit="ns/frame")
        for name in ("depth", "depth-dtors")
        for depth in (1000, 10000)
    ),
    *(w for name, counts in THREAD_COUNTS.items() for n in counts for w in _threads(name, n)),
]

MEMORY = [
    replace(workload, unit="KiB", peers=LIBGCC, repeats=False)
    for workload in [
        _plain("memory/request", "after ten requests", Kind.REFERENCE),
        Workload("memory/many-sites", "after a lap", Kind.REFERENCE, SITES, "many-sites-memory"),
        _plain("memory/thread", "each live thread that has thrown", Kind.REFERENCE),
        _plain("memory/ended-threads", "after 1,000 such threads", Kind.REFERENCE),
    ]
]


def _started(name: str) -> list[Workload]:
    program = Program((name, "--version"), needs=(name,))
    preloaded = replace(
        _reference(f"preload/{name}", f"{name} --version, with LD_PRELOAD"),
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
    "linking": LINKING,
    "costs": COSTS,
    "registration": REGISTRATION,
    "traces": TRACES,
    "profilers": PROFILERS,
    "profiled": PROFILED,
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
    *(
        Ratio(f"{name}, 400,000 over 40,000", f"{name}/400000", f"{name}/40000", 5)
        for name in REGISTRATION_STYLES
    ),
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
