"""Prints the stacks in a gperftools CPU or heap profile, each address as a file and an offset."""

import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER_WORDS = 5
MAPPING = re.compile(rb"([0-9a-f]+)-([0-9a-f]+) r.x. ([0-9a-f]+) .* (/\S+)\n")


def cpu_stacks(profile: bytes) -> Iterator[list[int]]:
    """Each record is a count, a depth and the addresses. A count of 0 ends them."""
    words = (word for (word,) in struct.iter_unpack("Q", profile[: len(profile) // 8 * 8]))
    for _ in range(HEADER_WORDS):
        next(words)
    while next(words) != 0:
        yield [next(words) for _ in range(next(words))]


def heap_stacks(profile: bytes) -> Iterator[list[int]]:
    for addresses in re.findall(rb"@((?: 0x[0-9a-f]+)+)", profile):
        yield [int(address, 16) for address in addresses.split()]


def place_of(address: int, mappings: list[tuple[bytes, ...]]) -> str:
    for start, end, offset, path in mappings:
        if int(start, 16) <= address < int(end, 16):
            return f"{Path(path.decode()).name}+{address - int(start, 16) + int(offset, 16):x}"
    return "?"


def main(path: str) -> None:
    profile = Path(path).read_bytes()
    mappings = MAPPING.findall(profile)
    stacks = heap_stacks(profile) if profile.startswith(b"heap") else cpu_stacks(profile)
    for line in sorted({" ".join(place_of(at, mappings) for at in stack) for stack in stacks}):
        print(line)


if __name__ == "__main__":
    main(sys.argv[1])
