"""usage: plant_faults.py LIST BUILD SCRATCH

Builds one drop-in with every fault of the list, and has each-toolchain try each program's faults.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

INPUTS = Path(__file__).resolve().parent
sys.path.append(str(INPUTS.parents[2] / "support"))
from mutation.harness import Copy, MutationError
from mutation.lists import read_list

DROP_IN = "libgcc_s.so.1"


def is_reached(program: Path, faults: list[str], drop_in: Path, output: Path) -> bool:
    plugins = re.findall(r"%each_toolchain %S/(\S+)", program.read_text())
    command = [INPUTS / "each-toolchain", drop_in, program, output]
    command += [program.parent / name for name in plugins]
    environment = {**os.environ, "FAULTS": " ".join(faults)}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    builds = done.stdout.splitlines()
    if done.returncode == 0:
        print(f"{len(builds)} builds of {program.name} die at: {' '.join(faults)}")
    else:
        print(f"FAILED: {program.name}, built by {' '.join(builds[-1:])}")
    return done.returncode == 0


def main(listing: Path, build: Path, scratch: Path) -> int:
    entries = read_list(listing)
    faults: dict[str, list[str]] = {}
    for program, mutation in entries:
        faults.setdefault(program, []).extend(re.findall(r"FAULT\((.*?)\)", mutation.replacement))

    copy = Copy(scratch, build, [DROP_IN])
    prelude = f'#include "{INPUTS / "planted_fault.h"}"\n'
    with copy.mutated(*(entry.mutation for entry in entries), prelude=prelude):
        reached = [
            is_reached(INPUTS.parent / program, names, copy.build / DROP_IN, scratch / "program")
            for program, names in faults.items()
        ]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*(Path(name).resolve() for name in sys.argv[1:])))
    except MutationError as error:
        sys.exit(f"plant_faults.py: {error}")
