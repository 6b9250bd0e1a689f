"""usage: running.py PROGRAM [ARGUMENT...] -- SHELL_COMMAND

Starts the program, waits until it has printed a line and all its threads sleep, and runs the command
with the program's id in $PID. Exits as the command does, and fails if the program did not survive.
"""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PR_SET_PTRACER = 0x59616D61


def thread_files(pid: int, name: str) -> list[str]:
    """A file of /proc for each thread that is still there."""
    texts = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        try:
            texts.append((thread / name).read_text(errors="replace"))
        except (FileNotFoundError, ProcessLookupError):
            pass
    return texts


def states(pid: int) -> set[str]:
    return {stat.rpartition(")")[2].split()[0] for stat in thread_files(pid, "stat")}


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the program did not reach the expected state")
        time.sleep(0.002)


def wait_until_asleep(pid: int) -> None:
    """Two looks that agree, since a thread may wake another between the reading of their states."""

    def is_asleep() -> bool:
        before = thread_files(pid, "status")
        return states(pid) <= set("SDZ") and thread_files(pid, "status") == before

    wait_until(is_asleep)


@contextmanager
def started(command: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a program, which our other children may trace, from its first line of output on."""
    parent = ctypes.c_ulong(os.getpid())
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PTRACER, parent, 0, 0, 0),
    ) as process:
        try:
            assert process.stdout is not None
            if not process.stdout.readline():
                raise RuntimeError(f"{command[0]} ended before it was ready")
            yield process
        finally:
            process.kill()


def main() -> int:
    split = sys.argv.index("--")
    with started(sys.argv[1:split]) as process:
        wait_until_asleep(process.pid)
        environment = os.environ | {"PID": str(process.pid)}
        status = subprocess.call(["sh", "-c", *sys.argv[split + 1 :]], env=environment)
        wait_until_asleep(process.pid)
        if process.poll() is not None:
            raise RuntimeError(f"the program ended with status {process.returncode}")
    return status


if __name__ == "__main__":
    sys.exit(main())
