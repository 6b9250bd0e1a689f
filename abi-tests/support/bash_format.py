"""The lit test format: lit reads a file's RUN: lines, and bash runs them under a time limit.

lit's own shell has no loops, jobs or command substitution, and from LLVM 23 on it refuses to start
another. Its time limit would need the psutil package.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.BooleanExpression  # type: ignore
import lit.formats  # type: ignore
import lit.Test  # type: ignore
import lit.TestRunner  # type: ignore

DEFAULT_SECONDS = "180"
FULL_SECONDS = "3600"
PLATFORMS = {"x86_64", "aarch64", "glibc", "musl"}
LABELLED = re.compile(r"%dbg\((?P<label>[^)]*)\)\s*(?P<command>.*)", re.DOTALL)


def as_script(lines: list[str]) -> str:
    """Stops at the first line that fails, having named it last on the standard error."""
    script = "set -o pipefail\n"
    for line in lines:
        parts = LABELLED.fullmatch(line)
        assert parts is not None, line
        script += f"echo '{parts['label']}' >&2\n{{ {parts['command']}\n}} || exit\n"
    return script


def requirements(test: Any) -> list[str]:
    text = Path(test.getSourcePath()).read_text(errors="replace")
    lines = re.findall(r"\bREQUIRES:(.*)", text)
    return [term.strip() for line in lines for term in line.split(",")]


def is_for_another_platform(term: str, features: set[str]) -> bool:
    names = set(re.findall(r"[\w.+=-]+", term))
    evaluate = lit.BooleanExpression.BooleanExpression.evaluate
    return bool(names) and names <= PLATFORMS and not evaluate(term, features)


class BashFormat(lit.formats.FileBasedTest):  # type: ignore
    def __init__(self, slow: list[str], full: str | None) -> None:
        """Tests whose paths match one of `slow` start first, until lit has timings of its own.

        A test that requires `full` is run only if its path matches the pattern of that name.
        """
        self.slow = slow
        self.full = full
        self.only: list[str] | None = None  # Paths within the suite.

    def getTestsInDirectory(self, *arguments: Any) -> Iterator[Any]:
        """Leaves out what is not meant for this run, so that "unsupported" means a missing tool."""
        for test in super().getTestsInDirectory(*arguments):
            path, terms = test.getSourcePath(), requirements(test)
            if self.only is not None and "/".join(test.path_in_suite) not in self.only:
                continue
            if "full" in terms and (self.full is None or not re.search(self.full, path)):
                continue
            if any(is_for_another_platform(term, test.config.available_features) for term in terms):
                continue
            if not test.previous_elapsed:
                is_slow = any(re.search(pattern, path) for pattern in self.slow)
                test.previous_elapsed = 60.0 if "full" in terms else 10.0 if is_slow else 0.0
            yield test

    def execute(self, test: Any, lit_config: Any) -> Any:
        if test.config.unsupported:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "Test is unsupported")
        lines = lit.TestRunner.parseIntegratedTestScript(test)
        if isinstance(lines, lit.Test.Result):
            return lines
        if lit_config.noExecute:
            return lit.Test.Result(lit.Test.PASS)

        folder, stem = lit.TestRunner.getTempPaths(test)
        substitutions = lit.TestRunner.getDefaultSubstitutions(test, folder, stem)
        script = as_script(lit.TestRunner.applySubstitutions(lines, substitutions))
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(f"{stem}.script").write_text(script, encoding="utf-8")

        usual = FULL_SECONDS if "full" in test.requires else DEFAULT_SECONDS
        seconds = test.config.environment.get("TEST_TIME_LIMIT", usual)
        done = subprocess.run(
            ["timeout", "--verbose", "--kill-after=5", seconds, "bash", f"{stem}.script"],
            cwd=Path(test.getExecPath()).parent,
            env=test.config.environment,
            input="",
            capture_output=True,
            errors="backslashreplace",
        )
        parts = {"Script": script, "Standard output": done.stdout, "Standard error": done.stderr}
        report = "".join(f"{name}:\n--\n{text}--\n" for name, text in parts.items() if text)
        code = lit.Test.PASS if done.returncode == 0 else lit.Test.FAIL
        return lit.Test.Result(code, f"{report}Exit status: {done.returncode}\n")
