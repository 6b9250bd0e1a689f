"""Runs one test process to its end, whatever the unwinder does.

A hang is judged by CPU time used, or by every thread being asleep, so a busy machine causes none.
"""

import ctypes
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from .cases import SuiteError

_POLL_SECONDS = 0.05
_POLLS_ASLEEP = 8
_WALL_SECONDS = 45
_OUTPUT_BYTES = 1 << 16
_HARNESS_FAILURE = 99
_ADDR_NO_RANDOMIZE = 0x40000

MISSING = "missing symbol "  # What a stand-in prints, before its function's name.


@dataclass(frozen=True)
class Transcript:
    lines: list[str]
    accident: str | None  # Why the process did not end normally.


def _state_and_ticks(stat: Path) -> tuple[str, int]:
    try:
        fields = stat.read_text().rpartition(")")[2].split()
        return fields[0], int(fields[11]) + int(fields[12])
    except (OSError, IndexError):
        return "gone", 0


class _Watchdog(threading.Thread):
    def __init__(self, process: "subprocess.Popen[bytes]", cpu_seconds: float) -> None:
        super().__init__()
        self.process = process
        self.tick_limit = cpu_seconds * os.sysconf("SC_CLK_TCK")
        self.finished = threading.Event()
        self.verdict: str | None = None

    def run(self) -> None:
        folder = Path(f"/proc/{self.process.pid}")
        deadline = time.monotonic() + _WALL_SECONDS
        asleep = 0
        while not self.finished.wait(_POLL_SECONDS):
            try:
                states = {_state_and_ticks(stat)[0] for stat in folder.glob("task/*/stat")}
            except OSError:
                continue
            asleep = asleep + 1 if states and states <= set("STt") else 0
            if _state_and_ticks(folder / "stat")[1] > self.tick_limit:
                self.verdict = "a hang (busy)"
            elif asleep >= _POLLS_ASLEEP or time.monotonic() > deadline:
                self.verdict = "a hang (blocked)"
            if self.verdict:
                self.process.kill()
                return


def _describe_end(status: int, errors: list[str]) -> str | None:
    if status == 0:
        return None
    if status == _HARNESS_FAILURE and errors:
        raise SuiteError(errors[-1])
    if errors and errors[-1].startswith(MISSING):
        return errors[-1]
    if status > 0:
        end = f"exit status {status}"
    else:
        names = {number.value: number.name for number in signal.Signals}
        end = f"a crash ({names.get(-status, f'signal {-status}')})"
    return f"{end} after printing `{errors[-1][:120]}`" if errors else end


def _lines_in(descriptor: int) -> list[str]:
    """Control characters are escaped, since the lines go to terminals and into XML."""
    text = os.pread(descriptor, _OUTPUT_BYTES, 0).decode(errors="replace").strip()
    return [
        "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in line)
        for line in text.splitlines()
    ]


def run(program: Path, test: str, environment: dict[str, str], cpu_seconds: float) -> Transcript:
    ctypes.CDLL(None).personality(_ADDR_NO_RANDOMIZE)  # Children get the same addresses each time.
    inherited = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [program, test],
            cwd=program.parent,
            env={**inherited, **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        watchdog = _Watchdog(process, cpu_seconds)
        watchdog.start()
        status = process.wait()
        watchdog.finished.set()
        watchdog.join()
        said, complaints = _lines_in(output.fileno()), _lines_in(errors.fileno())
    accident = watchdog.verdict or _describe_end(status, complaints)
    if accident and said and said[-1].startswith("# ") and not accident.startswith(MISSING):
        accident += f" {said[-1][2:]}"
    return Transcript([line for line in said if not line.startswith("# ")], accident)
