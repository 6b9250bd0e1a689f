"""Writes a C program that calls each arithmetic routine in the `nm -Dj` listing on standard input.

A routine's name gives its types: __fixunsdfti converts a double (df) to an unsigned __int128 (ti).
"""

import re
import sys

REAL = {"hf": "_Float16", "sf": "float", "df": "double", "xf": "long double", "tf": "_Float128"}
TYPES = REAL | {"si": "int", "di": "long", "ti": "__int128"}
MODE = "|".join(TYPES)

# Name, result and parameters; A and B stand for the name's first and second type.
SIGNATURES = [
    (rf"(?:extend|trunc|fix|fixuns|float|floatun)({MODE})({MODE})2?", "B", "A"),
    (rf"(?:ashl|ashr|lshr|powi)({MODE})[23]", "A", "A, int"),
    (rf"(?:u?cmp|eq|ne|ge|gt|le|lt|unord)({MODE})2", "int", "A, A"),
    (rf"(?:clrsb|clz|ctz|ffs|parity|popcount)({MODE})2", "int", "A"),
    (rf"(?:absv|negv?|bswap)({MODE})2", "A", "A"),
    (rf"(?:addv?|subv?|mulv?|u?div|u?mod)({MODE})3", "A", "A, A"),
    (rf"u?divmod({MODE})4", "A", "A, A, A *"),
    (r"(?:mul|div)([hsdxt])c3", "_Complex A", "A, A, A, A"),
]
OPERANDS = [["1234.5", "7", "2.25", "-3"], ["-96.25", "3", "-1", "0.5"], ["5", "5", "5", "5"]]

PREAMBLE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
static void show(const char *symbol, _Float128 real, _Float128 imaginary) {
  printf("%s %.20Lg %.20Lg\\n", symbol, (long double)real, (long double)imaginary);
}
int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  __int128 remainder;
  _Complex _Float128 result;
"""


def calls(symbol: str) -> list[str]:
    name, _, version = symbol.replace("@@", "@").partition("@")
    for pattern, result, parameters in SIGNATURES:
        if match := re.fullmatch("__" + pattern, name):
            first, last = (TYPES.get(mode) or REAL[mode + "f"] for mode in ends(match.groups()))
            pointer = f"{result} (*)({parameters})".replace("A", first).replace("B", last)
            function = f'(({pointer})dlvsym(library, "{name}", "{version}"))'
            return [
                f"result = {function}({arguments(parameters, operands)});"
                f' show("{symbol}", __real__ result, __imag__ result);'
                for operands in OPERANDS
            ]
    return []


def ends(modes: tuple[str, ...]) -> tuple[str, str]:
    return modes[0], modes[-1]


def arguments(parameters: str, operands: list[str]) -> str:
    pairs = zip(parameters.split(", "), operands)
    return ", ".join("&remainder" if "*" in kind else operand for kind, operand in pairs)


print(PREAMBLE, *(call for symbol in sys.stdin.read().split() for call in calls(symbol)), sep="\n")
print("}")
