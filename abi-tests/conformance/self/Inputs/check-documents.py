"""usage: check-documents.py PROJECT_README

Checks the conformance suite's documents against its tests, and the project's README against those.
"""

import re
import sys
from pathlib import Path

from driver.cases import GROUPS, SUITE, cases_in  # type: ignore
from driver.clauses import all_clauses  # type: ignore

REGENERATE = "run report.py --fetch --update"
# What a heading of the project's README begins with, and its name in the generated table.
README_ROWS = {"psABI": "psabi", "DWARF": "dwarf", "Bad inputs": "robustness"}
README_COLUMNS = {
    "uncoil": "uncoil linked",
    "libgcc_s ": "libgcc-{}",
    "LLVM libunwind ": "llvm-{}",
    "nongnu": "nongnu",
}

Scores = dict[str, dict[str, list[int]]]  # By unwinder and group: how many met, and of how many.


def numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def table_with(word: str, page: Path) -> list[list[str]]:
    """The rows of the first table whose heading has `word`, that heading first."""
    table = re.search(rf"^\|.*{word}.*\n(\|.*\n)+", page.read_text(), re.MULTILINE)
    assert table, f"{page} has no table with `{word}` in its heading"
    heading, _, *rows = table[0].splitlines()
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in [heading, *rows]]


def check_clauses() -> None:
    clauses = all_clauses()
    assert [clause.number for clause in clauses] == list(range(1, 47))
    assert [clause.number for clause in clauses if not clause.tests] == [28]
    listed = {(name, False) for clause in clauses for name in clause.tests}
    listed |= {(name, True) for clause in clauses for name in clause.readings}
    real = {(case.function, case.is_reading) for case in cases_in("psabi")}
    assert listed == real, f"CLAUSES.md and psabi/ differ in {listed ^ real}"

    for failed in re.findall(r"`psabi/(\w+)`", (SUITE / "RESULTS.md").read_text()):
        charged = [clause.number for clause in clauses if failed in clause.tests]
        assert len(charged) == 1, f"failing {failed} should cost one clause, not {charged}"


def generated_scores() -> Scores:
    _, *rows = table_with("Frame registration", SUITE / "RESULTS.md")
    scores = {name: dict(zip(GROUPS, map(numbers, cells))) for name, *cells in rows}
    counts = {group: sum(not case.is_reading for case in cases_in(group)) for group in GROUPS}
    counts["psabi"] = sum(bool(clause.tests) for clause in all_clauses())
    # What linked-shared.test and drop-in.test find by running the suite.
    full = {group: [count, count] for group, count in counts.items()}
    assert scores["uncoil linked"] == full, REGENERATE
    but_one = {**full, "psabi": [counts["psabi"] - 1, counts["psabi"]]}
    assert scores["uncoil preloaded"] == but_one, REGENERATE
    return scores


def check_readme(readme: Path, scores: Scores) -> None:
    (_, *titles), *rows = table_with("nongnu", readme)
    names = [
        next(name for start, name in README_COLUMNS.items() if title.startswith(start)).format(
            *numbers(title)
        )
        for title in titles
    ]
    for start, group in README_ROWS.items():
        label, *cells = next(row for row in rows if row[0].startswith(start))
        total = scores["uncoil linked"][group][1]
        assert numbers(label) == [total], f"the README's {group} scores should be of {total}"
        for name, cell in zip(names, cells, strict=True):
            wanted = [scores[name][group][0]]
            if name == "uncoil linked" and scores["uncoil preloaded"][group] != scores[name][group]:
                wanted.append(scores["uncoil preloaded"][group][0])
            said = " and ".join(map(str, wanted))
            assert numbers(cell) == wanted, f"the README's {group} score for {name} should be {said}"


check_clauses()
check_readme(Path(sys.argv[1]), generated_scores())
