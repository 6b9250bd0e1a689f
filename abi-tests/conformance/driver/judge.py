"""Runs one case and gives its result, with FileCheck as the judge."""

import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass

from . import process
from .cases import Case, SuiteError, directives
from .programs import Builder, LinkError
from .tools import is_available, llvm_tool

# Bad input can make an unwinder read whatever is near, and so survive by luck. Where addresses
# cannot be fixed, as in Docker's sandbox, that luck would have to hold this many times.
_RUNS_ON_BAD_INPUT = 20


@dataclass(frozen=True)
class Result:
    status: str  # "met", "failed", "reading", "skipped" or "not exported".
    came: str = ""  # What went wrong, the reading, or what is not installed.
    expected: str = ""

    def __str__(self) -> str:
        return f"expected {self.expected}; came {self.came}" if self.expected else self.came


def _filecheck_accepts(case: Case, lines: list[str]) -> bool:
    """The CHECK lines must be the whole transcript."""
    with tempfile.NamedTemporaryFile("w") as checks:
        checks.writelines(f"CHECK: {check}\n" for check in case.checks)
        checks.flush()
        options = ["--match-full-lines", "--implicit-check-not={{.}}", "--allow-empty"]
        done = subprocess.run(
            [llvm_tool("FileCheck"), *options, checks.name],
            input="".join(f"{line}\n" for line in lines),
            capture_output=True,
            text=True,
        )
    if done.returncode not in (0, 1):
        raise SuiteError(f"FileCheck failed on {case.name}: {done.stderr}")
    return done.returncode == 0


def _matches(check: str, line: str) -> bool:
    parts = re.split(r"\{\{(.*?)\}\}", check)
    pattern = "".join(f"(?:{part})" if i % 2 else re.escape(part) for i, part in enumerate(parts))
    return re.fullmatch(pattern, line) is not None


def _first_difference(case: Case, transcript: process.Transcript) -> Result:
    ending = transcript.accident or "nothing more"
    for check, line in itertools.zip_longest(case.checks, transcript.lines):
        if check is None or line is None or not _matches(check, line):
            expected = "nothing more" if check is None else f"`{check}`"
            return Result("failed", ending if line is None else f"`{line}`", expected)
    return Result("failed", ending, "a normal exit")


def _transcript(case: Case, builder: Builder) -> process.Transcript:
    """That of the first run, unless a later one differs."""
    try:
        program = builder.program(case.file)
    except LinkError as error:
        return process.Transcript([], f"a link error: {' '.join(str(error).split())[:300]}")
    first = process.run(program, case.function, builder.environment, case.cpu_seconds)
    if case.group == "robustness" and first.accident is None:
        for _ in range(_RUNS_ON_BAD_INPUT - 1):
            later = process.run(program, case.function, builder.environment, case.cpu_seconds)
            if later != first:
                return process.Transcript(later.lines, later.accident or "another outcome")
    return first


def judge(case: Case, builder: Builder) -> Result:
    needs = directives(case.file.read_text(), "REQUIRES")
    if absent := [feature for feature in needs if not is_available(feature)]:
        return Result("skipped", f"needs {' and '.join(absent)}")
    transcript = _transcript(case, builder)
    if case.is_reading:
        said = transcript.lines + ([transcript.accident] if transcript.accident else [])
        return Result("reading", "; ".join(said[:4]) or "no answer")
    if transcript.accident is None and _filecheck_accepts(case, transcript.lines):
        return Result("met")
    failure = _first_difference(case, transcript)
    # The psABI requires its own functions. All others are optional.
    if case.group != "psabi" and failure.came.startswith(process.MISSING):
        return Result("not exported", failure.came)
    return failure
