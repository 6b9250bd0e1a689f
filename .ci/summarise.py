"""usage: summarise.py LIT_RESULTS_JSON [FAILED_STEP...]

Prints CI's last line. Any result but a pass counts as a failure, a skip included.
"""

import json
import sys
from pathlib import Path


def main(results: Path, failed_steps: list[str]) -> int:
    tests = json.loads(results.read_text())["tests"] if results.exists() else []
    failures = [f"{test['code']}: {test['name']}" for test in tests if test["code"] != "PASS"]
    passed = len(tests) - len(failures)
    if failures:
        failed_steps = [step for step in failed_steps if step != "test"]
    elif not tests and "test" not in failed_steps:
        failures.append("FAIL: no test ran")
    failures += [f"FAIL: make {step}" for step in failed_steps]
    print(*failures, f"{passed} passed, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
