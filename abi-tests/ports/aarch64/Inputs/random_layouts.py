#!/usr/bin/env python3
"""usage: random_layouts.py SEED COUNT

Prints assembly for functions that save registers in the orders of compilers and in others, spoil
them, and call the next function in the list that x0 points at. `layouts` lists them."""

import random
import sys

GENERAL = [f"x{number}" for number in range(19, 29)]
FLOATS = [f"d{number}" for number in range(8, 16)]
SIGNINGS = {"none": None, "a": (25, 29), "b": (27, 31), "expression": (25, 29)}


def some(names: list[str]) -> list[str]:
    if random.random() < 0.7:
        return names[: random.randint(0, len(names))]
    return [name for name in names if random.random() < 0.6]


def save_area() -> list[str | None]:
    """From the lowest address. None is a gap."""
    general, floats = some(GENERAL), some(FLOATS) if random.random() < 0.4 else []
    link = ["x29", "x30"] if random.random() < 0.8 else ["x30"]
    area: list[str | None] = []
    area += random.choice(
        [link + general + floats, general + link + floats, floats[::-1] + link + general[::-1]]
    )
    if random.random() < 0.1:
        random.shuffle(area)
    for _ in range(random.choice([0, 0, 1, 1, 2, 9])):
        area.insert(random.randint(0, len(area)), None)
    return area + [None] * (len(area) % 2)


def move_sp(operation: str, size: int) -> list[str]:
    return [f"ldr x9, ={size}", f"{operation} sp, sp, x9"]


def function(index: int) -> list[str]:
    area = save_area()
    above = random.choice([0, 0, 16, 480, 4096, 65280, 65536, 600000])
    below = random.choice([0, 0, 32, 70000])
    size = above + 8 * len(area)
    saved = [(name, 8 * slot) for slot, name in enumerate(area) if name]
    signing = random.choice(list(SIGNINGS))
    hints = SIGNINGS[signing]
    lines = [f"layout{index}:", ".cfi_startproc"] + [".cfi_b_key_frame"] * (signing == "b")
    lines.append("hint #34")
    if hints:
        by_expression = signing == "expression" and "--expressions" in sys.argv
        lines += [f"hint #{hints[0]}", ".cfi_escape 0x16, 34, 1, 0x31" if by_expression else ".cfi_negate_ra_state"]
    lines += [*move_sp("sub", size), f".cfi_def_cfa_offset {size}"]
    for name, place in saved:
        lines += [f"str {name}, [sp, {place}]", f".cfi_offset {name}, {place - size}"]
    has_frame_pointer = "x29" in area and random.random() < 0.5
    if has_frame_pointer:
        place = 8 * area.index("x29")
        lines += [f"add x29, sp, {place}", f".cfi_def_cfa x29, {size - place}"]
    lines += move_sp("sub", below)
    if not has_frame_pointer:
        lines.append(f".cfi_def_cfa_offset {size + below}")
    for name, place in saved:
        if name != "x29" or not has_frame_pointer:
            move = "fmov" if name in FLOATS else "mov"
            lines += [f"ldr x9, ={index * 1000 + place + 1}", f"{move} {name}, x9"]
    lines += ["ldr x9, [x0], 8", "blr x9", "brk 1", ".cfi_endproc", ".ltorg"]
    return lines


def main() -> None:
    random.seed(int(sys.argv[1]))
    count = int(sys.argv[2])
    print(".text", *(line for index in range(count) for line in function(index)), sep="\n")
    print(".data", ".balign 8", ".globl layouts", "layouts:", sep="\n")
    print(*(f".quad layout{index}" for index in range(count)), ".quad 0", sep="\n")
    print('.section .note.GNU-stack, ""')


main()
