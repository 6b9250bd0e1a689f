"""The profilers that are timed, and how to see that each really recorded the stacks."""

import re
import subprocess
from array import array
from pathlib import Path

from model import Profiler
from peers import SYSTEM_LIBRARIES


def _deepest_in_heaptrack(profile: bytes) -> int:
    """Each `t` line is a node of the call tree: an address, and its parent's number."""
    depths = [0]
    for parent in re.findall(rb"^t \w+ (\w+)$", profile, re.MULTILINE):
        depths.append(depths[int(parent, 16)] + 1)
    return max(depths)


def _deepest_in_compressed_heaptrack(profile: bytes) -> int:
    return _deepest_in_heaptrack(subprocess.check_output(["zstd", "-dc"], input=profile))


def _deepest_in_heap_profile(profile: bytes) -> int:
    return max((line.count(b" 0x") for line in profile.splitlines()), default=0)


def _deepest_in_cpu_profile(profile: bytes) -> int:
    """After five words of header, a record is a count, a depth and that many addresses."""
    words = array("Q", profile[: len(profile) // 8 * 8])
    at, deepest = 5, 0
    while at + 1 < len(words) and words[at]:
        deepest = max(deepest, words[at + 1])
        at += 2 + words[at + 1]
    return deepest


HEAPTRACK_LIBRARY = Path("/usr/lib/heaptrack/libheaptrack_preload.so")
TCMALLOC = SYSTEM_LIBRARIES / "libtcmalloc.so.4"
CPU_PROFILER = SYSTEM_LIBRARIES / "libprofiler.so.0"
JEMALLOC = SYSTEM_LIBRARIES / "libjemalloc.so.2"

_OUTPUT = "{scratch}/profile"
HEAPTRACK = Profiler(_deepest_in_compressed_heaptrack, command=("heaptrack", "-o", _OUTPUT))
HEAPTRACK_RAW = Profiler(_deepest_in_heaptrack, {"DUMP_HEAPTRACK_OUTPUT": _OUTPUT})
GPERFTOOLS_HEAP = Profiler(_deepest_in_heap_profile, {"HEAPPROFILE": _OUTPUT})
GPERFTOOLS_CPU = Profiler(_deepest_in_cpu_profile, {"CPUPROFILE": _OUTPUT})


def jemalloc(log2_of_sample_bytes: int) -> Profiler:
    """prof_accum keeps the stacks of freed blocks, so that there are some to check at exit."""
    settings = f"prof:true,prof_final:true,prof_accum:true,prof_prefix:{_OUTPUT}"
    settings += f",lg_prof_sample:{log2_of_sample_bytes}"
    return Profiler(_deepest_in_heap_profile, {"MALLOC_CONF": settings})
