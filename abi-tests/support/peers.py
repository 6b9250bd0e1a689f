"""Finds the other unwinders that uncoil is compared with. Each is a library for LD_PRELOAD."""

import re
import subprocess
import sys
from pathlib import Path

SYSTEM_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")

# Name: (the library's place in the cache, the command that puts it there).
DOWNLOADS = {
    "libgcc-16": (
        "gcc/lib/libgcc_s.so.1",
        "micromamba create -qy -p ./gcc -c conda-forge 'libgcc=16'",
    ),
    "llvm-19": (
        "llvm/usr/lib/llvm-19/lib/libunwind.so.1",
        "apt-get download libunwind-19 && dpkg-deb -x libunwind-19_*.deb llvm",
    ),
    "nongnu": (
        "nongnu/usr/lib/x86_64-linux-gnu/libunwind.so.8",
        "apt-get download libunwind8 && dpkg-deb -x libunwind8_*.deb nongnu",
    ),
}


def _ask_gcc(option: str) -> str:
    return subprocess.check_output(["gcc", option], text=True).strip()


def system_libgcc() -> tuple[str, Path]:
    """The name and path of the toolchain's own libgcc_s."""
    major = _ask_gcc("-dumpversion").split(".")[0]
    return f"libgcc-{major}", Path(_ask_gcc("-print-file-name=libgcc_s.so.1")).resolve()


def _installed() -> dict[str, Path]:
    found = dict([system_libgcc()])
    for library in Path("/usr/lib").glob("llvm-*/lib/libunwind.so.1"):
        found[library.parts[3]] = library
    found["nongnu"] = SYSTEM_LIBRARIES / "libunwind.so.8"
    return {name: library for name, library in found.items() if library.exists()}


def download(name: str, command: str, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    if subprocess.run(command, shell=True, cwd=cache, capture_output=True).returncode != 0:
        print(f"left out {name}: `{command}` failed (try `apt-get update`)", file=sys.stderr)


def _natural_order(name: str) -> list[str]:
    return [part.zfill(4) for part in re.split(r"(\d+)", name)]


def find_peers(cache: Path, fetch: bool) -> dict[str, Path]:
    """The installed peers and those in `cache`, by name: libgcc-N, llvm-N and nongnu.

    With `fetch`, first downloads the missing ones into `cache`. Nothing is installed, and a failed
    download only leaves that peer out.
    """
    found = _installed()
    for name, (place, command) in DOWNLOADS.items():
        library = cache.resolve() / place
        if fetch and name not in found and not library.exists():
            download(name, command, cache)
        if library.exists():
            found.setdefault(name, library)
    return {name: found[name] for name in sorted(found, key=_natural_order)}
