"""usage: time_run.py UNCOIL PROGRAM [ARGUMENT...]

Prints the least time that the program takes under `uncoil run`, and under `env` with the same preload.
"""

import subprocess
import sys
import time
from pathlib import Path

RUNS = 201


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    uncoil, *program = sys.argv[1:]
    drop_in = Path(uncoil).resolve().with_name("libgcc_s.so.1")
    checked, bare = [uncoil, "run", *program], ["env", f"LD_PRELOAD={drop_in}", *program]
    times = [(milliseconds(checked), milliseconds(bare)) for _ in range(RUNS)]
    print("uncoil run {:.2f} ms, env {:.2f} ms".format(*map(min, zip(*times))))


if __name__ == "__main__":
    main()
