"""usage: time_run.py UNCOIL PROGRAM...

Prints the median CPU time that `uncoil run` and `env` take to reach each program's exec. They are
given a copy that names no real loader, so the exec fails and the program's own time does not count.
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

RUNS = 51
NOT_FOUND = 127


def milliseconds(*command: str) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawnp(command[0], command, dict[str, str](), file_actions=silence)
    _, status, usage = os.wait4(child, 0)
    if os.waitstatus_to_exitcode(status) != NOT_FOUND:
        sys.exit(f"{command[0]} did not end at the exec")
    return float(usage.ru_utime + usage.ru_stime) * 1000


def summary(times: Sequence[float]) -> str:
    lower, median, upper = statistics.quantiles(times)
    return f"{median:.1f} ms ±{(upper - lower) / 2 / median:.0%}"


def main() -> None:
    uncoil, *programs = sys.argv[1:]
    for program in programs:
        with tempfile.TemporaryDirectory() as directory:
            copy = f"{directory}/program"
            Path(copy).write_bytes(Path(program).read_bytes().replace(b"/ld-linux", b"/no-linux"))
            os.chmod(copy, 0o700)
            commands = [(uncoil, "run", copy), ("env", copy)]
            pairs = [[milliseconds(*command) for command in commands] for _ in range(RUNS)]
        ours, env = (summary(times) for times in zip(*pairs))
        print(f"{Path(program).name}: uncoil run {ours}; env {env}")


if __name__ == "__main__":
    main()
