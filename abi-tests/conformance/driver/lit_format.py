"""The lit test format: each TEST or READING in a source file is one lit test."""

import dataclasses
from typing import Any, Iterator

import lit.Test  # type: ignore

from .cases import GROUPS, SuiteError, cases_in
from .judge import judge
from .programs import Builder

_CODES = {
    "failed": lit.Test.FAIL,
    "skipped": lit.Test.UNSUPPORTED,
    "not exported": lit.Test.UNSUPPORTED,
}


class CaseFormat:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder

    def getTestsInDirectory(
        self, suite: Any, path: tuple[str, ...], _lit_config: Any, config: Any
    ) -> Iterator[Any]:
        for case in cases_in(path[0]) if len(path) == 1 and path[0] in GROUPS else []:
            test = lit.Test.Test(suite, (*path, case.function), config, file_path=str(case.file))
            test.case = case
            yield test

    def execute(self, test: Any, _lit_config: Any) -> Any:
        try:
            result = judge(test.case, self.builder)
        except SuiteError as error:
            return lit.Test.Result(lit.Test.UNRESOLVED, str(error))
        outcome = lit.Test.Result(_CODES.get(result.status, lit.Test.PASS), str(result))
        outcome.addMetric("result", lit.Test.toMetricValue(dataclasses.asdict(result)))
        return outcome
