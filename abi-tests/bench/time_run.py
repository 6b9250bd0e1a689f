"""usage: time_run.py UNCOIL PROGRAM...

Prints the median CPU time that `uncoil run` and `env` take to reach each program's exec. They are
given a copy that names no real loader, so the exec fails and the program's own time does not count.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

RUNS = 201
NOT_FOUND = 127


def milliseconds(*command: str) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawnp(command[0], command, dict[str, str](), file_actions=silence)
    _, status, usage = os.wait4(child, 0)
    if os.waitstatus_to_exitcode(status) != NOT_FOUND:
        sys.exit(f"{command[0]} did not end at the exec")
    return float(usage.ru_utime + usage.ru_stime) * 1000


def main() -> None:
    uncoil, *programs = sys.argv[1:]
    for program in programs:
        with tempfile.TemporaryDirectory() as directory:
            copy = f"{directory}/program"
            Path(copy).write_bytes(Path(program).read_bytes().replace(b"/ld-linux", b"/no-linux"))
            os.chmod(copy, 0o700)
            ours = [milliseconds(uncoil, "run", copy) for _ in range(RUNS)]
            env = [milliseconds("env", copy) for _ in range(RUNS)]
        print(f"{program}: {statistics.median(ours):.1f} ms; env {statistics.median(env):.1f} ms")


if __name__ == "__main__":
    main()
