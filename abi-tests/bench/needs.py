"""Finds out which of the optional programs and libraries this machine has."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from features import LIBRARIES, has_libraries
from peers import download
from profilers import CPU_PROFILER, HEAPTRACK_LIBRARY, JEMALLOC, TCMALLOC

PYTHON_INCLUDE = sysconfig.get_path("include")
HEADERS = {
    "nlohmann-json": ["nlohmann/json.hpp"],
    "Asio": ["asio/co_spawn.hpp"],
    "Boost.Coroutine2": ["boost/coroutine2/all.hpp"],
    "pybind11": ["pybind11/pybind11.h", f"{PYTHON_INCLUDE}/Python.h"],
}
CLANG_LIBRARIES = {
    "libc++": LIBRARIES["libcxx"],
    "compiler-rt": ("clang", ["clang_rt.crtbegin-x86_64.o"]),
}


def clang_version() -> str:
    """The major version, or nothing if there is no clang."""
    if not shutil.which("clang++"):
        return ""
    return subprocess.check_output(["clang++", "-dumpversion"], text=True).split(".")[0]


def duckdb_prefix(build: Path) -> Path:
    return build / "software/duckdb"


def our_libunwind(build: Path) -> Path:
    return build / "libunwind/libunwind.so.8"


def fetch_duckdb(build: Path) -> None:
    if not is_installed("DuckDB", build):
        command = "micromamba create -qy -p ./duckdb -c conda-forge 'libduckdb=1.5'"
        download("DuckDB", command, duckdb_prefix(build).parent)


def _has_headers(headers: list[str]) -> bool:
    source = "".join(f"#if !__has_include(<{name}>)\n#error\n#endif\n" for name in headers)
    done = subprocess.run(["g++", "-E", "-xc++", "-"], input=source.encode(), capture_output=True)
    return done.returncode == 0


def is_installed(need: str, build: Path) -> bool:
    """A name that is not known here is a program's."""
    files = {
        "DuckDB": [duckdb_prefix(build) / "lib/libduckdb.so"],
        "heaptrack": [HEAPTRACK_LIBRARY],
        "gperftools": [TCMALLOC, CPU_PROFILER],
        "jemalloc": [JEMALLOC],
        "libgcc_eh.a": [build / "static/libgcc_eh.a"],
        "libunwind.a": [build / "llvm/libunwind.a"],
        "libunwind.so.8": [our_libunwind(build)],
    }
    if need in files:
        return all(path.exists() for path in files[need])
    if need in HEADERS:
        return _has_headers(HEADERS[need])
    if need in CLANG_LIBRARIES:
        return has_libraries(*CLANG_LIBRARIES[need], os.environ["PATH"])
    return shutil.which(need) is not None
