"""The profilers that are timed, and how to see that each really recorded the stacks."""

import re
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


HEAPTRACK = Profiler(
    Path("/usr/lib/heaptrack/libheaptrack_preload.so"),
    "DUMP_HEAPTRACK_OUTPUT",
    _deepest_in_heaptrack,
)
GPERFTOOLS_HEAP = Profiler(
    SYSTEM_LIBRARIES / "libtcmalloc.so.4", "HEAPPROFILE", _deepest_in_heap_profile
)
GPERFTOOLS_CPU = Profiler(
    SYSTEM_LIBRARIES / "libprofiler.so.0", "CPUPROFILE", _deepest_in_cpu_profile
)

# workloads/profiled.cc works below this many frames.
LEAST_DEPTH = 30
