"""The twin of the provider in trampolines.c. Source uncoil-gdb.py first."""

from collections.abc import Callable

import gdb
import uncoil_gdb  # type: ignore[import]  # uncoil-gdb.py makes it.

Registers = Callable[[str], int]


def context_of(registers: Registers) -> gdb.Value | None:
    symbol = gdb.lookup_static_symbol("newest_context")
    context = symbol.value() if symbol else None
    while context and int(context["trampoline_rsp"]) != registers("rsp"):
        context = context["previous"]
    return context or None


def step(registers: Registers) -> dict[str, int] | None:
    context = context_of(registers)
    return {name: int(context[name]) for name in ("rbx", "rbp", "rsp", "rip")} if context else None


def name(registers: Registers) -> str | None:
    context = context_of(registers)
    return context["method"]["trampoline_name"].string() if context else None


uncoil_gdb.provide("trampolines", step, name)
