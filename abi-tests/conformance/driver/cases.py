"""Reads the tests out of their source files."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

SUITE = Path(__file__).resolve().parent.parent

# Folder: title. Each is scored on its own.
GROUPS = {
    "psabi": "psABI",
    "dwarf": "DWARF call frame information",
    "gnu": "LSB and GNU extensions",
    "registration": "Frame registration",
    "languages": "Mixed languages",
    "robustness": "Bad tables and stacks",
}

_START = re.compile(r"(TEST|READING)\((\w+)\) \{")
_HEADING = re.compile(r"(?P<source>[^:]+): (?P<statement>.*?[.?])(?: |$)")


class SuiteError(Exception):
    """Grading cannot go on, through no fault of the unwinder's behaviour."""


def require_uncoil(advice: str) -> None:
    """Makes the helpers of uncoil's tests importable. Exits in a copy of the suite alone."""
    support = SUITE.parent / "support"
    if not (support / "peers.py").is_file():
        sys.exit(f"{sys.argv[0]}: this folder is not in uncoil's repository: {advice}")
    sys.path.append(str(support))


@dataclass(frozen=True)
class Case:
    """One TEST or READING."""

    file: Path
    function: str
    is_reading: bool
    source: str  # The document and section that it rests on.
    statement: str
    checks: tuple[str, ...]
    cpu_seconds: float

    @property
    def group(self) -> str:
        return self.file.parent.name

    @property
    def name(self) -> str:
        return f"{self.group}/{self.function}"


def directives(text: str, keyword: str) -> list[str]:
    """What follows each `// KEYWORD:` in `text`."""
    return re.findall(rf"^ *// {keyword}: (.*)$", text, re.MULTILINE)


def _parse(file: Path, paragraph: str, start: re.Match[str]) -> Case:
    comment = re.findall(r"^// (.*)$", paragraph[: start.start()].split("\n\n")[-1], re.MULTILINE)
    heading = _HEADING.match(" ".join(comment))
    checks = directives(paragraph[start.start() :], "CHECK")
    is_reading = start[1] == "READING"
    if heading is None:
        raise SuiteError(f"{file}: {start[2]} needs a comment `// SOURCE: One sentence.`")
    if bool(checks) == is_reading:
        raise SuiteError(f"{file}: {start[2]}: a TEST needs CHECK lines, and a READING has none")
    seconds = directives(paragraph, "CPU-SECONDS") or ["0.4"]
    source, statement = heading["source"], heading["statement"]
    return Case(file, start[2], is_reading, source, statement, tuple(checks), float(seconds[0]))


def cases_in(group: str) -> list[Case]:
    cases = []
    for file in sorted((SUITE / group).glob("*.c*")):
        for paragraph in re.split(r"^\}$", file.read_text(), flags=re.MULTILINE):
            if start := _START.search(paragraph):
                cases.append(_parse(file, paragraph, start))
    if len({case.name for case in cases}) != len(cases):
        raise SuiteError(f"two tests in {group}/ have the same name")
    return cases


def all_cases() -> list[Case]:
    return [case for group in GROUPS for case in cases_in(group)]
