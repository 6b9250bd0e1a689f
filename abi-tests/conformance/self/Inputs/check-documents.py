"""Checks the conformance suite's documents against its tests."""

import re

from driver.cases import GROUPS, SUITE, cases_in  # type: ignore

clauses = re.findall(r"^\| (\d+) \|.*\|(.*)\|$", (SUITE / "CLAUSES.md").read_text(), re.MULTILINE)
assert [int(number) for number, _ in clauses] == list(range(1, 47))
for number, tests in clauses:
    assert " `" in tests, f"clause {number} has only readings"
listed = {name for _, tests in clauses for name in tests.split()}
real = {f"*`{c.function}`*" if c.is_reading else f"`{c.function}`" for c in cases_in("psabi")}
assert listed == real, f"CLAUSES.md and psabi/ differ in {listed ^ real}"

counts = [sum(not case.is_reading for case in cases_in(group)) for group in GROUPS]
row = "| uncoil linked | " + " | ".join(f"{count} of {count}" for count in counts) + " |"
assert row in (SUITE / "README.md").read_text(), "run report.py --fetch --update-readme"
