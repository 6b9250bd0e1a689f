"""usage: time_stack.py UNCOIL [THREADS [ROUNDS]]

Times `uncoil stack` against `eu-stack` on server.cc, once both are seen to find the same frames.
Each prints every frame with its demangled name. The two take turns, and the medians are compared.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import agree
from running import started, wait_until_asleep


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def compare(uncoil: str, pid: int, rounds: int) -> None:
    stacks = agree.ours(uncoil, [str(pid)])
    if stacks != agree.theirs("eu-stack", [str(pid)]):
        sys.exit("the two disagree")
    print(f"{len(stacks)} threads, {sum(map(len, stacks.values()))} frames, {rounds} rounds")

    commands = {"uncoil": [uncoil, "stack", str(pid)], "eu-stack": ["eu-stack", "-p", str(pid)]}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            wait_until_asleep(pid)
            times[name].append(milliseconds(command))
    for name, taken in times.items():
        print(f"{name}: {statistics.median(taken):.1f} ms ({min(taken):.1f} to {max(taken):.1f})")
    ratio = statistics.median(times["eu-stack"]) / statistics.median(times["uncoil"])
    print(f"eu-stack takes {ratio:.1f} times as long")


def main() -> None:
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    threads = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 21
    os.environ.pop("DEBUGINFOD_URLS", None)
    with tempfile.TemporaryDirectory() as directory:
        source, server = Path(__file__).with_name("server.cc"), f"{directory}/server"
        subprocess.run(["g++", "-O2", "-pthread", "-DTOLERATE_EINTR", source, "-o", server], check=True)
        with started([server, str(threads - 1)]) as process:
            compare(sys.argv[1], process.pid, rounds)


if __name__ == "__main__":
    main()
