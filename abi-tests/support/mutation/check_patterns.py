"""usage: check_patterns.py [ROOT]

Checks, with no build, that every listed mutation finds its code under ROOT and names a real test.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path[:1] = [str(TESTS / "support"), str(TESTS / "conformance")]
from driver.cases import all_cases  # type: ignore
from driver.faults import FAULTS  # type: ignore
from mutation.harness import ROOT, Mutation, MutationError
from mutation.lists import FAST_PATHS, GUARDS, Entry, read_list


def all_entries() -> Iterator[tuple[str, Entry, bool]]:
    """Each with the name of its list, and whether its test exists."""
    for path in (GUARDS, FAST_PATHS):
        for entry in read_list(path):
            yield path.name, entry, (path.parent / entry.test).is_file()
    cases = {case.name for case in all_cases()}
    for fault in FAULTS:
        mutation = Mutation(fault.file, fault.anchor, fault.replacement)
        yield "faults.py", Entry(fault.test, mutation), fault.test in cases


def main(root: Path = ROOT) -> int:
    entries = list(all_entries())
    stale = 0
    for listed_in, (test, mutation), test_exists in entries:
        try:
            mutation.apply(root)
            if not test_exists:
                raise MutationError(f"there is no test {test}")
        except MutationError as error:
            stale += 1
            print(f"{listed_in}: {error}")
    print(f"{len(entries)} mutations, {stale} stale")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
