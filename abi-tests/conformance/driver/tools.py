"""Finds the outside programs, and runs a build step only when its inputs have changed."""

import fcntl
import functools
import os
import shutil
import subprocess
from pathlib import Path
from typing import Iterable, Sequence

from .cases import SuiteError

LUAJIT_HEADERS = Path("/usr/include/luajit-2.1")


class BuildError(SuiteError):
    """A compiler or linker failed. The text is what it printed."""


@functools.cache
def llvm_tool(name: str, *other_places: str) -> str:
    """Distributions keep lit and FileCheck off the PATH."""
    chosen = [Path(prefix)] if (prefix := os.environ.get("LLVM_PREFIX")) else []
    for folder in chosen + sorted(Path("/usr/lib").glob("llvm-*")):
        for place in (f"bin/{name}", *other_places):
            if (folder / place).is_file():
                return str(folder / place)
    if found := shutil.which(name):
        return found
    raise SuiteError(f"{name} is not installed. On Debian 12: apt-get install llvm-14-tools")


@functools.cache
def is_available(feature: str) -> bool:
    """For `// REQUIRES:` lines."""
    if feature == "luajit":
        return (LUAJIT_HEADERS / "lua.h").exists()
    return shutil.which(feature) is not None


def output_of(command: Sequence[str | Path]) -> str:
    """Both streams of a command that must succeed."""
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "LC_ALL": "C"},
        errors="replace",
    )
    if done.returncode != 0:
        raise BuildError(done.stdout.strip())
    return done.stdout


def build(target: Path, command: Sequence[str | Path], inputs: Iterable[Path]) -> Path:
    """Runs `command -o target` unless that is done. Safe beside other runs in the same folder."""
    versions = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in inputs]
    recipe = repr((command, versions))
    target.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{target}.recipe", "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if record.read() != recipe or not target.exists():
            record.truncate(0)
            log_of(target).write_text(output_of([*command, "-o", target]))
            record.write(recipe)
    return target


def log_of(target: Path) -> Path:
    """The file with what the command that made `target` printed."""
    return Path(f"{target}.log")
