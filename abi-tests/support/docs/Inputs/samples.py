"""Compares a manual's sample of output with what the commands really printed."""

import re

GAP = "..."
HEXADECIMAL = r"0x[0-9a-f]+"
DECIMAL = r"(?<![\w.])\d+(?:[.,]\d+)*(?: (?:[nmu]?s)\b)?"  # With its unit, if it is a time.


def lines_of(text: str) -> list[str]:
    """Without blank lines, or the spaces that only line columns up."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def line_pattern(line: str, numbers_vary: bool) -> re.Pattern[str]:
    free = [re.escape(GAP), HEXADECIMAL, *([DECIMAL] if numbers_vary else [])]
    pattern = ""
    for index, part in enumerate(re.split(f"({'|'.join(free)})", line)):
        if index % 2 == 0:
            pattern += re.escape(part)
        else:
            pattern += ".*" if part == GAP else HEXADECIMAL if part.startswith("0x") else DECIMAL
    return re.compile(pattern)


def mismatch(sample: str, output: str, numbers_vary: bool) -> str | None:
    printed = lines_of(output)
    reached = {0}  # How many printed lines the sample so far can account for.
    for line in lines_of(sample):
        if line == GAP:
            reached = set(range(min(reached), len(printed) + 1))
            continue
        matches = line_pattern(line, numbers_vary).fullmatch
        reached = {at + 1 for at in reached if at < len(printed) and matches(printed[at])}
        if not reached:
            return f"`{line}` is not in the output at that place:\n{output}"
    if len(printed) not in reached:
        return f"the output goes on after the sample ends, with no `{GAP}`:\n{output}"
    return None
