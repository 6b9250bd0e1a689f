"""Finds out which optional tools and libraries this machine has, for REQUIRES: lines."""

import os
import platform
import shutil
import subprocess

PROGRAMS = [
    "cargo",
    "clang",
    "clang-19",
    "eu-stack",
    "gdb",
    "ld.gold",
    "ld.lld",
    "lli",
    "luajit",
    "mold",
    "rustc",
    "spin",
    "strace",
    "valgrind",
]

# Feature: the compiler to ask, and the libraries that it must find.
LIBRARIES = {
    "asan": ("gcc", ["libasan.so"]),
    "tsan": ("gcc", ["libtsan.so"]),
    "ubsan": ("gcc", ["libubsan.so"]),
    "static-libs": ("g++", ["libc.a", "libstdc++.a", "rcrt1.o"]),
    "luajit-dev": ("gcc", ["libluajit-5.1.so", "libluajit-5.1.a"]),
    "libcxx": ("clang++", ["libc++.so", "libc++abi.so"]),
    "clang-sanitizers": ("clang", ["libclang_rt.asan-x86_64.a"]),
    "libfuzzer": ("clang", ["libclang_rt.fuzzer-x86_64.a"]),
}


def has_libraries(compiler: str, libraries: list[str], path: str) -> bool:
    """A compiler prints the bare name of a library that it cannot find."""
    program = shutil.which(compiler, path=path)
    return program is not None and all(
        os.path.isabs(subprocess.check_output([program, f"-print-file-name={library}"]))
        for library in libraries
    )


def probe(path: str) -> set[str]:
    """The features that are available to a test whose PATH is `path`."""
    programs = {name for name in PROGRAMS if shutil.which(name, path=path)}
    libraries = {name for name, needs in LIBRARIES.items() if has_libraries(*needs, path)}
    can_unshare = subprocess.call("unshare -rm true 2>/dev/null", shell=True) == 0
    target = {platform.machine(), platform.libc_ver()[0] or "musl"}  # Such as x86_64 and glibc.
    return target | programs | libraries | ({"namespaces"} if can_unshare else set())
