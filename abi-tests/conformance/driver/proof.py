"""Proves that the named library is the one that answers the tests."""

import os
import re
from pathlib import Path

from . import process
from .cases import SUITE
from .programs import Builder
from .tools import BuildError, log_of
from .unwinder import Refusal, Unwinder

_PROBES = {"bindings": "", "direct_raise": " in a raise", "cxx_throw": " in a C++ throw"}


def _is_same(name: str, file: Path) -> bool:
    return os.path.exists(name) and file.samefile(name)


def _check_link(unwinder: Unwinder, program: Path) -> None:
    definition = r"([^\s(]+)(?:\(.*\))?: definition of _Unwind_RaiseException"
    first = re.search(definition, log_of(program).read_text())
    if first is None or not _is_same(first[1], unwinder.provider):
        source = first[1] if first else "elsewhere"
        raise Refusal(f"{unwinder.path} is not answering: the linker took its work from {source}")


def prove(builder: Builder) -> None:
    """Raises Refusal on any sign of another unwinder. A crash in a throw is left to the tests."""
    unwinder = builder.unwinder
    try:
        program = builder.program(SUITE / "harness/probe.cc")
    except BuildError as error:
        raise Refusal(f"no program can be built with {unwinder.path}:\n{error}") from error
    if unwinder.is_static:
        _check_link(unwinder, program)

    owner = program if unwinder.is_static else unwinder.provider
    for probe, occasion in _PROBES.items():
        transcript = process.run(program, probe, builder.environment, cpu_seconds=1)
        if probe == "bindings" and transcript.accident:
            raise Refusal(f"no program starts with {unwinder.path}: {transcript.accident}")
        for what, _, file in (line.partition("\t") for line in transcript.lines):
            if file and what not in unwinder.missing and not _is_same(file, owner):
                raise Refusal(
                    f"{unwinder.path} is not answering: {what}{occasion} comes from {file}"
                )
