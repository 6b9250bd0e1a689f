"""The file that lists the tests that an unwinder is known to fail."""

import difflib
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator

from .cases import Case, SuiteError, all_cases
from .grading import Results

# A remark may follow the names, so that a line of grade.py's own output can be pasted in.
_REMARK = re.compile(r"#|\(|(^|\s)//|:(\s|$)|\s--?\s")
_LABEL = re.compile(r"^\s*([-*]\s+)?(x?fail(ed)?\b:?\s*)?(conformance ::)?")


def _words(line: str) -> list[str]:
    names = _REMARK.split(_LABEL.sub("", line.lower()))[0]
    return re.findall(r"[^\s,;`'\"]+", names.replace("\\", "/"))


def _cases_named(word: str, cases: list[Case], place: str) -> list[Case]:
    pattern = word.replace("-", "_") + ("*" if word.endswith("/") else "")
    pattern = pattern if "/" in pattern else f"*/{pattern}"
    found = [case for case in cases if fnmatchcase(case.name.lower(), pattern)]
    scored = [case for case in found if not case.is_reading]
    if not found:
        close = difflib.get_close_matches(word, [case.name for case in cases], 1)
        advice = f"Did you mean {close[0]}?" if close else "Give GROUP/NAME; a remark begins with #."
        raise SuiteError(f"{place}: there is no test {word!r}. {advice}")
    if not scored:
        raise SuiteError(f"{place}: {word!r} is a reading, which is not scored and cannot fail")
    if len(scored) > 1 and "*" not in word and "/" not in word:
        raise SuiteError(f"{place}: {word!r} could be {' or '.join(case.name for case in scored)}")
    return scored


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SuiteError(f"{file}: {error.strerror}") from error
    if "\0" in text:
        raise SuiteError(f"{file} is not UTF-8 text. If it is UTF-16, save it as UTF-8")
    return ((f"{file}:{number}", line) for number, line in enumerate(text.split("\n"), 1))


def read_expected_failures(file: Path) -> set[Case]:
    cases = all_cases()
    return {
        case
        for place, line in _lines(file)
        for word in _words(line)
        for case in _cases_named(word, cases, place)
    }


def as_expected_failures(results: Results) -> str:
    failed = [case for case, result in results.items() if result.status == "failed"]
    return "".join(f"{case.name}  # {case.statement}\n" for case in failed)


def verdicts(results: Results, expected_failures: set[Case]) -> dict[Case, str]:
    """Each result's status, or "expected failure" or "unexpected pass" for a test that is listed."""
    if_listed = {"failed": "expected failure", "met": "unexpected pass"}
    statuses = {case: result.status for case, result in results.items()}
    for case in expected_failures & statuses.keys():
        statuses[case] = if_listed.get(statuses[case], statuses[case])
    return statuses
