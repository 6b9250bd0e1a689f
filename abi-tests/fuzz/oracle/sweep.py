#!/usr/bin/env python3
"""Checks that, at every row of every unwind table in some ELF files, each of uncoil's routes takes
the step that readelf's reading of the table gives."""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
READELF = ["readelf", "--debug-dump=no-follow-links,frames-interp"]
NOT_SWEPT = "files that could not be swept"


def build_checker(build: Path, folder: Path) -> Path:
    """It is linked with the very objects that are in the libraries."""
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-g", "-D_GNU_SOURCE=", f"-I{ROOT}", f"-I{ROOT}/unwind/include"]
    cpu = subprocess.check_output(["gcc", "-dumpmachine"], text=True).split("-")[0]
    flags += ["-DPLAIN_PRIVATE_NAMES", f'-DSWEPT_CPU="{cpu}.h"', *os.environ.get("LDFLAGS", "").split()]
    inputs = [*sorted(map(str, HERE.glob("*.c"))), f"{build}/obj/runtime.o", "-ldw", "-lelf"]
    if subprocess.run(["gcc", *flags, *inputs, "-o", folder / "sweep_file"]).returncode != 0:
        sys.exit("sweep: the checker did not build. It needs `make`, and Debian's libdw-dev")
    return folder.absolute() / "sweep_file"


def candidates(place: Path) -> Iterator[Path]:
    """Under a folder, links are not followed and other file systems are not entered."""
    if not place.is_dir():
        yield place
        return
    for folder, children, names in os.walk(place):
        children[:] = sorted(name for name in children if not os.path.ismount(f"{folder}/{name}"))
        yield from (path for name in sorted(names) if not (path := Path(folder, name)).is_symlink())


def elf_files(places: list[Path]) -> Iterator[Path]:
    """A file with several names is given once."""
    seen = set()
    for path in (path for place in places for path in candidates(place)):
        if not (os.access(path, os.R_OK) and path.is_file()):
            continue
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            is_elf = file.read(4) == b"\x7fELF"
        if is_elf and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            yield path


def sweep(checker: Path, path: Path, options: list[str]) -> Counter[str]:
    """Prints what differs."""
    path = path.absolute()
    with subprocess.Popen([*READELF, path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as rows:
        done = subprocess.run([checker, path, *options], stdin=rows.stdout, capture_output=True)
    text = (done.stdout + done.stderr).decode(errors="replace")
    counts = Counter({what: int(n) for n, what in re.findall(r"^(\d+) (.*)", text, re.MULTILINE)})
    complaints = [line for line in text.splitlines() if not line[:1].isdigit()]
    if done.returncode not in (0, 1):
        counts = Counter({NOT_SWEPT: 1})
        complaints.append(f"the checker ended with status {done.returncode}")
    for line in complaints:
        print(f"{ascii(str(path))[1:-1]}: {line}", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("places", nargs="*", type=Path, default=[Path("/")], help="files or folders (default: /)")
    add("--build", type=Path, default=ROOT / "build", help="uncoil's build folder")
    add("--output", type=Path, help="where the checker is built (default: BUILD/sweep)")
    add("--every-address", action="store_true", help="not only each row's first and last")
    add("--jobs", type=int, default=os.cpu_count(), help="how many files at once")
    arguments = parser.parse_args()
    for place in arguments.places:
        if not place.exists():
            parser.error(f"there is no {place}")
    checker = build_checker(arguments.build, arguments.output or arguments.build / "sweep")
    options = ["--every-address"] if arguments.every_address else []

    total: Counter[str] = Counter()
    with ThreadPoolExecutor(max(arguments.jobs, 1)) as pool:
        for counts in pool.map(lambda path: sweep(checker, path, options), elf_files(arguments.places)):
            total.update(counts)
    for what in sorted(total, key=lambda what: not what.startswith("files")):
        print(f"{total[what]:15,} {what}")
    if not total["rows"]:
        print("sweep: no unwind table was found", file=sys.stderr)
    return int(bool(total["differences"] or total[NOT_SWEPT] or not total["rows"]))


if __name__ == "__main__":
    sys.exit(main())
