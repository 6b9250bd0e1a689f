"""usage: random_frames.py c|c++ SEED COUNT

Prints a module of random functions for random_chains.cc to call in random order.
"""

import random
import sys
from collections.abc import Callable

TYPES = ["int", "const Base &", "const Derived &", "Other", "..."]

# Each makes the compiler lay out, and describe, the frame in another way.
SHAPES = [
    "char space[8];",
    "char space[200];",
    "char space[5000];",
    "char space[70000];",
    "char space[64] __attribute__((aligned(64)));",
    "char space[1 + seed % 300];",
    "char *space = (char *)__builtin_alloca(1 + seed % 300);",
    "char fixed[32] __attribute__((aligned(128))), space[1 + seed % 50]; ESCAPE(fixed);",
]


class Writer:
    def __init__(self, is_cxx: bool, seed: int) -> None:
        self.is_cxx = is_cxx
        self.random = random.Random(seed)
        self.last_id = seed * 100000
        self.live: list[str] = []

    def _id(self) -> int:
        self.last_id += 1
        return self.last_id

    def _values(self) -> str:
        """An expression that is right only if every live register is."""
        return " + ".join(["seed", *(f"{name} * {2 * i + 3}" for i, name in enumerate(self.live))])

    def _call(self, _depth: int) -> str:
        if self.random.random() < 0.25:  # With arguments on the stack, which a landing must drop.
            return f"seed += call_with_many(seed, 1, 2, 3, 4, 5, {self._values()}, 7, 8);"
        return f"seed += next_function()({self._values()});"

    def _cleanup(self, depth: int) -> str:
        number = self._id()
        kind = self.random.choice(["GUARD", "GUARD", "GUARD", "NESTING_GUARD"])
        return f"{{ {kind}(guard{number}, {number}, {self._values()}); {self._block(depth)} }}"

    def _handler(self, caught: str, depth: int) -> str:
        action = self.random.choice(["", "", "throw;", "throw_something();", self._block(depth)])
        note = f"if (note_catch({self._id()}, {self._values()})) throw;"
        return f"catch ({caught}) {{ {note} {action} }}"

    def _try(self, depth: int) -> str:
        types = self.random.sample(TYPES, self.random.randint(1, 2))
        types.sort(key=["const Derived &", *TYPES].index)
        return f"try {{ {self._block(depth)} }} " + " ".join(self._handler(t, 0) for t in types)

    def _block(self, depth: int) -> str:
        kinds: list[Callable[[int], str]] = [self._call]
        if depth > 0:
            kinds += [self._cleanup, self._cleanup, *([self._try] if self.is_cxx else [])]
        count = self.random.choice([1, 1, 2])
        return "\n  ".join(self.random.choice(kinds)(depth - 1) for _ in range(count))

    def function(self, name: str) -> str:
        self.live = [f"live{i}" for i in range(self.random.randint(0, 7))]
        lines = [f"static uint64_t {name}(uint64_t seed) {{"]
        if self.random.random() < 0.6:
            lines.append(f"{self.random.choice(SHAPES)} ESCAPE(space);")
        lines += [f"uint64_t {live} = seed * {self._id()}; OPAQUE({live});" for live in self.live]
        lines.append(self._block(self.random.randint(0, 3)))
        lines.append(f"return note_return({self._id()}, {self._values()});")
        return "\n  ".join(lines) + "\n}"


def main() -> None:
    language, seed, count = sys.argv[1:]
    writer = Writer(language == "c++", int(seed))
    names = [f"function{i}" for i in range(int(count))]
    print('#include "random_chains.h"', *map(writer.function, names), sep="\n")
    print(f"const Function MODULE[] = {{{', '.join(names)}, 0}};")


if __name__ == "__main__":
    main()
