"""usage: random_types.py SHARED_SEED SEED TWIN

Prints a module of random classes, of functions that throw them, and of functions that may catch
them, for random_catches.cc. Modules with one SHARED_SEED have their first classes in common.

Twins have the same code, and so the same addresses. They differ only in their tables: in which
bases are private, and in which types the handlers name.
"""

import random
import sys
from dataclasses import dataclass

SHARED_CLASSES, OWN_CLASSES, FRAMES = 7, 6, 24
ACCESS = ["public"] * 4 + ["private", "protected"]
OTHER_THROWS = [
    "7",
    "GREEN",
    "nullptr",
    "&Fields::second",
    "(int Fields::*)nullptr",
    "&call_next",
    "(void *)&MODULE",
]
OTHER_HANDLERS = [
    ("int caught", "caught_number({}, caught)"),
    ("const Colour &caught", "caught_number({}, caught)"),
    ("decltype(nullptr)", "caught_number({}, 0)"),
    ("const int Fields::*caught", "caught_number({}, caught ? Fields{{1, 2}}.*caught : 0)"),
    ("void (*caught)()", "caught_number({}, caught == &call_next)"),
    ("const void *caught", "caught_pointer({}, caught)"),
]
ACTIONS = [""] * 3 + [
    "throw;",
    "throw;",
    "throw_another();",
    "rethrow_by_pointer();",
    "rethrow_in_thread();",
    "keep_for_later();",
]


@dataclass
class Dice:
    code: random.Random  # For what twins have in common.
    tables: random.Random


class ModuleWriter:
    def __init__(self, seed: int, twin: int) -> None:
        self.dice = Dice(random.Random(seed), random.Random(seed * 1000 + twin))
        self.classes: list[str] = []
        self.renamed: dict[str, str] = {}
        self.last_id = seed * 1000

    def _id(self) -> int:
        self.last_id += 1
        return self.last_id

    def define_class(self, name: str, dice: Dice) -> str:
        count = min(len(self.classes), dice.code.choice([0, 1, 1, 2, 2, 3]))
        bases = []
        for base in dice.code.sample(self.classes, count):
            is_virtual = dice.code.random() < 0.4
            # A single public base has a smaller type_info, which would move the others.
            access = (dice.tables if is_virtual or count > 1 else dice.code).choice(ACCESS)
            bases.append(f"{access} {'virtual ' * is_virtual}{base}")
        members = f"Tag tag{{{len(self.classes)}}}; long pad[{dice.code.randint(1, 3)}] = {{}};"
        if dice.code.random() < 0.5:
            members += f" virtual void method_of_{name}() {{}}"
        self.classes.append(name)
        return f"struct {name}{' : ' * bool(bases)}{', '.join(bases)} {{ {members} }};"

    def throws(self) -> list[str]:
        objects = [f"{name}()" for name in self.classes]
        pointers = [f"&object_{name}" for name in self.classes]
        nulls = [f"({name} *)nullptr" for name in self.classes[-4:]]
        return objects + objects[-OWN_CLASSES:] * 2 + pointers + nulls + OTHER_THROWS

    def _named_types(self, count: int) -> list[str]:
        """Twins rename every other class. Only the rest are caught by value, which takes code."""
        if not self.renamed:
            movable = self.classes[1::2]
            self.renamed = dict(zip(movable, self.dice.tables.sample(movable, len(movable))))
        return [self.renamed.get(name, name) for name in self.dice.code.sample(self.classes, count)]

    def _handlers(self, depth: int) -> str:
        code, count = self.dice.code, self.dice.code.randint(1, 5)
        copied = code.sample(self.classes[::2], count)
        named = self._named_types(count)
        others = code.sample(OTHER_HANDLERS, count)
        handlers = [
            code.choice(
                [
                    *[(f"{named[i]} &caught", "caught_object({}, &caught)")] * 4,
                    (f"{copied[i]} caught", "caught_number({}, caught.tag.serial)"),
                    (f"const {named[i]} *caught", "caught_pointer({}, caught)"),
                    (f"{named[i]} *const &caught", "caught_pointer({}, caught)"),
                    others[i],
                ]
            )
            for i in range(count)
        ]
        if code.random() < 0.1:
            handlers.append(("...", "caught_number({}, 0)"))
        return " ".join(
            f"catch ({caught}) {{ {note.format(self._id())}; {self._action(depth)} }}"
            for caught, note in handlers
        )

    def _action(self, depth: int) -> str:
        if depth > 0 and self.dice.code.random() < 0.1:
            return f"try {{ throw; }} {self._handlers(0)}"
        return self.dice.code.choice(ACTIONS)

    def _block(self, depth: int) -> str:
        if depth == 0:
            return "call_next();"
        inner = self._block(depth - 1)
        kind = self.dice.code.choice(["try"] * 5 + ["Cleanup"] * 3 + ["ThrowingCleanup"])
        if kind == "try":
            return f"try {{ {inner} }}\n  {self._handlers(depth - 1)}"
        return f"{{ {kind} cleanup{{{self._id()}}}; {inner} }}"

    def frame(self) -> str:
        specification = ""
        if self.dice.code.random() < 0.12:
            specification = f"throw(Unexpected, int, {', '.join(self._named_types(3))}) "
        return f"{specification}{{\n  {self._block(self.dice.code.randint(1, 3))}\n}}"


def print_functions(kind: str, bodies: list[str]) -> str:
    """Returns the members of Module that list them."""
    names = [f"{kind}{i}" for i in range(len(bodies))]
    for name, body in zip(names, bodies):
        print(f"void {name}() {body}")
    print(f"void (*const {kind}s[])() = {{{', '.join(names)}}};")
    return f"{kind}s, {len(names)}"


def main() -> None:
    shared_seed, seed, twin = map(int, sys.argv[1:])
    writer = ModuleWriter(seed, twin)
    shared = random.Random(shared_seed)
    print('#include <typeinfo>\n#include "random_types.h"')
    for i in range(SHARED_CLASSES):
        print(writer.define_class(f"Shared{i}", Dice(shared, shared)))
    print("namespace {")
    # No two modules share a name: libstdc++ would take Clang's local types for one another.
    for i in range(OWN_CLASSES):
        print(writer.define_class(f"Own{seed}_{i}", writer.dice))
    print(*(f"{name} object_{name};" for name in writer.classes))
    types = (f"&typeid({name} *), &typeid(const {name} *)" for name in writer.classes)
    print(f"__attribute__((used)) const void *const in_both_twins[] = {{{', '.join(types)}}};")
    throwers = print_functions("thrower", [f"{{ throw {value}; }}" for value in writer.throws()])
    frames = print_functions("frame", [writer.frame() for _ in range(FRAMES)])
    print(f"}}\nconst Module MODULE = {{{frames}, {throwers}, &typeid({writer.classes[-1]})}};")


if __name__ == "__main__":
    main()
