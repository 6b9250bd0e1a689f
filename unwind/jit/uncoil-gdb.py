"""Unwinds and names uncoil's generated code in GDB: live, after attaching, or in a core file.

    (gdb) source uncoil-gdb.py

It reads the program's memory, so the program needs no preparation. GDB cannot call into a program
while it unwinds, so a provider that has callbacks needs a twin in Python: a second script gives it
one with `uncoil_gdb.provide`. README.md has an example.

It is one file so that it can be copied to wherever GDB runs.
"""

import copy
import operator
import re
import struct
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import gdb
from gdb.FrameDecorator import FrameDecorator  # type: ignore[import]  # It has no stubs.
from gdb.unwinder import register_unwinder

Registers = Callable[[str], int]  # A frame's register, by GDB's name for it.
Step = Callable[[Registers], Mapping[str, int] | None]
Name = Callable[[Registers], str | None]

# In the order of their DWARF numbers.
REGISTERS = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip".split()
CALLEE_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15", "fs_base")
SIGNAL_RETURN = bytes.fromhex("48c7c00f0000000f05")  # mov $SYS_rt_sigreturn, %rax; syscall
WORDS = 2**64
MAX_NAME_BYTES = 4096
MAX_STEPS = 1 << 16  # Of an expression, or along a chain.

# From uncoil_note.h, code_index.h, record.h and chain.h, which assert these layouts.
NOTE_CODE_INDEX = 5
NOTE = struct.Struct("<8xI8xi")  # type, offset
NODE = struct.Struct("<8x4Q")  # start, end, both children
RANGE = struct.Struct("<5Q4xI")  # rank, start, end, data, owner, readable_after
LINK_IS_RANGE = 1
KIND_MASK = 3
CODE_BUILT, CODE_PROVIDER = 1, 2
CHAIN_OFFSET = 40
CHAIN = struct.Struct("<QII I3i I3i iiI 17i")
ROOT_THREAD_LOCAL, ROOT_REGISTER = 2, 3


@dataclass(frozen=True)
class Range:
    kind: int
    start: int
    name: str
    record: int
    name_at: int  # After the rest of the record, but for what GDB is shown.
    is_shown: bool


@dataclass(frozen=True)
class Twin:
    step: Step
    name: Name | None


twins: dict[str, Twin] = {}


def provide(range_name: str, step: Step, name: Name | None = None) -> None:
    """Serves every provider's range that has this name.

    `step` returns the caller's rip, rsp and whatever else differs, or None to end the backtrace.
    `name` returns the frame's name, or None for that of the range.
    """
    twins[range_name] = Twin(step, name)
    gdb.invalidate_cached_frames()


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address % WORDS, size))


def load(address: int, size: int = 8) -> int:
    return int.from_bytes(read(address, size), "little")


def printable(text: bytes) -> str:
    decoded = text.decode(errors="backslashreplace")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in decoded)


def string_at(address: int) -> bytes:
    text = b""
    while len(text) < MAX_NAME_BYTES and (byte := read(address + len(text), 1)) != b"\0":
        text += byte
    return text


class Chain:
    """A provider's saved contexts. chain.h follows them in the same way."""

    def __init__(self, address: int) -> None:
        fields = CHAIN.unpack(read(address, CHAIN.size))
        self.root, self.root_kind, self.key_register = fields[:3]
        self.to_newest, self.to_name = fields[4:7][: fields[3]], fields[8:11][: fields[7]]
        self.previous, self.key, saved = fields[11:14]
        self.saved = {REGISTERS[i]: at for i, at in enumerate(fields[14:]) if saved >> i & 1}

    @staticmethod
    def follow(pointer: int, path: tuple[int, ...]) -> int:
        for offset in path:
            pointer = pointer and load(pointer + offset)
        return pointer

    def context_of(self, registers: Registers) -> int:
        if self.root_kind == ROOT_REGISTER:
            root = registers(REGISTERS[self.root])
        else:
            thread = registers("fs_base") if self.root_kind == ROOT_THREAD_LOCAL else 0
            root = load(thread + self.root)
        context, key = self.follow(root, self.to_newest), registers(REGISTERS[self.key_register])
        seen = {0}
        while context not in seen and len(seen) < MAX_STEPS:
            if load(context + self.key) == key:
                return context
            seen.add(context)
            context = load(context + self.previous)
        raise LookupError("the frame has no context on the chain")

    def step(self, registers: Registers) -> Mapping[str, int] | None:
        context = self.context_of(registers)
        caller = {name: load(context + offset) for name, offset in self.saved.items()}
        if "rip" not in caller:
            caller["rip"] = load(caller["rsp"] - 8)
        return caller if caller["rip"] else None

    def name(self, registers: Registers) -> str | None:
        try:
            text = self.follow(self.context_of(registers), self.to_name) if self.to_name else 0
            return printable(string_at(text)) if text else None
        except (LookupError, gdb.error):
            return None


@dataclass
class Cursor:
    data: bytes
    at: int = 0

    def take(self, size: int) -> bytes:
        self.at += size
        if not size <= self.at <= len(self.data):
            raise LookupError("its table is malformed")
        return self.data[self.at - size : self.at]

    def number(self, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def leb128(self, signed: bool = False) -> int:
        value = shift = 0
        while True:
            byte = self.number(1)
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value - (1 << shift) if signed and byte & 0x40 else value


def as_signed(value: int) -> int:
    return value - WORDS if value >= WORDS // 2 else value


def on_unsigned(function: Callable[[int, int], int]) -> Callable[[int, int], int]:
    return lambda left, right: function(left % WORDS, right % WORDS)


def divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


# DWARF 5, section 7.7.1. Operands are signed.
BINARY: dict[int, Callable[[int, int], int]] = {
    0x1A: operator.and_,
    0x1B: divide,
    0x1C: operator.sub,
    0x1D: on_unsigned(operator.mod),
    0x1E: operator.mul,
    0x21: operator.or_,
    0x22: operator.add,
    0x24: on_unsigned(lambda value, count: value << min(count, 64)),
    0x25: on_unsigned(operator.rshift),
    0x26: lambda value, count: value >> count % WORDS,
    0x27: operator.xor,
    0x29: operator.eq,
    0x2A: operator.ge,
    0x2B: operator.gt,
    0x2C: operator.le,
    0x2D: operator.lt,
    0x2E: operator.ne,
}
UNARY: dict[int, Callable[[int], int]] = {
    0x06: load,
    0x19: abs,
    0x1F: operator.neg,
    0x20: operator.invert,
}


def operate(opcode: int, code: Cursor, stack: list[int], registers: Registers) -> int | None:
    """Returns what the operation pushes."""
    if opcode in BINARY:
        right = stack.pop()
        return BINARY[opcode](stack.pop(), right)
    match opcode:
        case _ if opcode in UNARY:
            return UNARY[opcode](stack.pop())
        case 0x03:  # addr
            return code.number(8)
        case _ if 0x08 <= opcode <= 0x0F:  # const1u to const8s
            return code.number(1 << (opcode - 0x08) // 2, signed=opcode % 2 == 1)
        case 0x10 | 0x11:  # constu, consts
            return code.leb128(signed=opcode == 0x11)
        case 0x12 | 0x14 | 0x15:  # dup, over, pick
            return stack[-1 - (code.number(1) if opcode == 0x15 else (opcode - 0x12) // 2)]
        case 0x13:  # drop
            stack.pop()
        case 0x16:  # swap
            return stack.pop(-2)
        case 0x17:  # rot
            stack.insert(-2, stack.pop())
        case 0x23:  # plus_uconst
            return stack.pop() + code.leb128()
        case 0x28 | 0x2F:  # bra, skip
            distance = code.number(2, signed=True)
            code.at += distance if opcode == 0x2F or stack.pop() else 0
        case _ if 0x30 <= opcode < 0x50:  # lit0 to lit31
            return opcode - 0x30
        case _ if 0x50 <= opcode < 0x70 or opcode == 0x90:  # reg0 to reg31, regx
            return registers(REGISTERS[code.leb128() if opcode == 0x90 else opcode - 0x50])
        case _ if 0x70 <= opcode < 0x90 or opcode == 0x92:  # breg0 to breg31, bregx
            base = registers(REGISTERS[code.leb128() if opcode == 0x92 else opcode - 0x70])
            return base + code.leb128(signed=True)
        case 0x94:  # deref_size
            return load(stack.pop(), code.number(1))
        case _ if opcode != 0x96:  # nop
            raise LookupError(f"its expression has the operation {opcode:#x}")
    return None


def evaluate(expression: bytes, registers: Registers) -> int:
    code = Cursor(expression)
    stack: list[int] = []
    for _ in range(MAX_STEPS):
        if code.at == len(expression):
            return stack[-1] % WORDS
        if (result := operate(code.number(1), code, stack, registers)) is not None:
            stack.append(as_signed(result % WORDS))
    raise LookupError("its expression does not end")


@dataclass
class Layout:
    """A built function's frame at one address. Only what frame_changes.c writes is understood."""

    register: int = REGISTERS.index("rsp")
    offset: int = 8
    expression: bytes = b""
    slots: dict[str, int] = field(default_factory=lambda: {"rip": -8})

    def change(self, opcode: int, code: Cursor) -> None:
        match opcode:
            case _ if opcode >> 6 == 2:  # offset
                self.slots[REGISTERS[opcode % 64]] = -8 * code.leb128()
            case _ if opcode >> 6 == 3:  # restore
                self.slots.pop(REGISTERS[opcode % 64], None)
            case 0x11:  # offset_extended_sf
                name = REGISTERS[code.leb128()]
                self.slots[name] = -8 * code.leb128(signed=True)
            case 0x0C:  # def_cfa
                self.register, self.offset, self.expression = code.leb128(), code.leb128(), b""
            case 0x12:  # def_cfa_sf
                self.register, self.expression = code.leb128(), b""
                self.offset = -8 * code.leb128(signed=True)
            case 0x0D:  # def_cfa_register
                self.register = code.leb128()
            case 0x0E:  # def_cfa_offset
                self.offset = code.leb128()
            case 0x0F:  # def_cfa_expression
                self.expression = code.take(code.leb128())
            case _:
                raise LookupError(f"its table has the instruction {opcode:#x}")

    def step(self, registers: Registers) -> Mapping[str, int]:
        if self.expression:
            cfa = evaluate(self.expression, registers)
        else:
            cfa = registers(REGISTERS[self.register]) + self.offset
        return {"rsp": cfa % WORDS} | {name: load(cfa + at) for name, at in self.slots.items()}


def layout_at(function: Range, address: int) -> Layout:
    fde = Cursor(read(function.record + 4, load(function.record, 4)))
    cie = function.record + 4 - fde.number(4)
    has_absolute_range = load(cie + 4 + load(cie, 4) - 6, 1) == 0  # As put_cie ends.
    fde.take(16 if has_absolute_range else 8)
    fde.take(fde.leb128())
    layout, remembered, location = Layout(), Layout(), function.start
    while fde.at < len(fde.data) and location <= address:
        opcode = fde.number(1)
        if opcode >> 6 == 1:  # advance_loc
            location += opcode % 64
        elif 2 <= opcode <= 4:  # advance_loc1 to advance_loc4
            location += fde.number(1 << opcode - 2)
        elif opcode == 0x0A:  # remember_state; epilogues do not nest.
            remembered = copy.deepcopy(layout)
        elif opcode == 0x0B:  # restore_state
            layout = remembered
        else:
            layout.change(opcode, fde)
    return layout


class Registry:
    """Finds built functions and providers through uncoil's ELF note, which a stripped library still has."""

    def __init__(self) -> None:
        self.indexes: dict[int, list[int]] = {}  # By process: loading moves them.
        gdb.events.new_objfile.connect(lambda _: self.indexes.clear())

    @staticmethod
    def find_indexes() -> Iterator[int]:
        files = gdb.execute("info files", to_string=True) or ""
        for start, end in set(re.findall(r"(0x\w+) - (0x\w+) is \.note\.uncoil\b", files)):
            for note in range(int(start, 16), int(end, 16), NOTE.size):
                kind, offset = NOTE.unpack(read(note, NOTE.size))
                if kind == NOTE_CODE_INDEX:
                    yield note + NOTE.size - 4 + offset

    def range_at(self, address: int) -> Range | None:
        """A provider outranks a built function."""
        process = gdb.selected_inferior().pid
        if process not in self.indexes:
            self.indexes[process] = list(self.find_indexes())
        links = [load(index) for index in self.indexes[process]]
        seen = {0}  # A core's index may be damaged into a circle.
        found = None
        while links:
            link = links.pop()
            if link in seen:
                continue
            seen.add(link)
            if link & LINK_IS_RANGE:
                fields = read(link - LINK_IS_RANGE, RANGE.size)
                rank, start, end, data, owner, size = RANGE.unpack(fields)
                kind = rank & KIND_MASK
                is_better = kind == CODE_PROVIDER or (kind == CODE_BUILT and found is None)
                if is_better and start <= address < end:
                    name = string_at(owner)
                    is_shown = owner + len(name) + 1 < data + size
                    found = Range(kind, start, printable(name), data, owner, is_shown)
            else:
                start, end, low, high = NODE.unpack(read(link, NODE.size))
                links += [low, high] if start <= address < end else []
        return found

    def range_of(self, address: int) -> Range | None:
        """Leaves to GDB the functions that it has been shown."""
        try:
            found = self.range_at(address)
        except gdb.MemoryError:
            return None
        if found is not None and found.kind == CODE_BUILT and found.is_shown:
            symbol = gdb.execute(f"info symbol {found.start}", to_string=True) or ""
            return None if " in section .text" in symbol else found
        return found


def lookup_address(pc: int, callee_pc: int | None) -> int:
    """A return address may lie just beyond its range, so its call's last byte stands for it."""
    try:
        interrupted = callee_pc is None or read(callee_pc, len(SIGNAL_RETURN)) == SIGNAL_RETURN
    except gdb.MemoryError:
        interrupted = False
    return pc if interrupted else pc - 1


def twin_of(claimed: Range, address: int) -> Twin | None:
    if claimed.kind == CODE_BUILT:
        return Twin(lambda registers: layout_at(claimed, address).step(registers), None)
    if claimed.name not in twins and claimed.name_at - claimed.record == CHAIN_OFFSET + CHAIN.size:
        chain = Chain(claimed.record + CHAIN_OFFSET)
        return Twin(chain.step, chain.name)
    return twins.get(claimed.name)


registry = Registry()


def registers_of(frame: gdb.Frame | gdb.PendingFrame) -> Registers:
    return lambda name: int(frame.read_register(name)) % WORDS


@dataclass(frozen=True)
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


def word(value: int) -> gdb.Value:
    return gdb.Value(value).cast(gdb.lookup_type("unsigned long"))


class RangeUnwinder:
    """Takes every frame in a range, so that GDB never guesses there."""

    name = "uncoil"
    enabled = True

    def __init__(self) -> None:
        # GDB offers frames in order, innermost first. These two are about the one before.
        self.callee_pc: int | None = None
        self.last_frame: FrameId | None = None

    def __call__(self, frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        last_frame, self.last_frame = self.last_frame, None
        registers = registers_of(frame)
        try:
            pc = registers("rip")
        except gdb.error:
            return None
        callee_pc, self.callee_pc = self.callee_pc if frame.level() > 0 else None, pc
        if last_frame is not None and pc == callee_pc:
            return frame.create_unwind_info(last_frame)
        address = lookup_address(pc, callee_pc)
        claimed = registry.range_of(address)
        if claimed is None:
            return None

        caller = self.caller_of(claimed, address, registers)
        cfa = caller["rsp"] if caller else registers("rsp") + 8
        identity = FrameId(word(cfa), word(claimed.start))
        if caller is None:
            # Python cannot call a frame the last. But GDB drops a repeated frame, and stops.
            self.last_frame = identity
            caller = {"rip": pc, "rsp": registers("rsp")}
        info = frame.create_unwind_info(identity)
        for name in CALLEE_SAVED:
            if name not in caller and not frame.read_register(name).is_optimized_out:
                info.add_saved_register(name, frame.read_register(name))
        for name, value in caller.items():
            info.add_saved_register(name, word(value))
        return info

    @staticmethod
    def caller_of(claimed: Range, address: int, registers: Registers) -> Mapping[str, int] | None:
        """None if the backtrace ends here."""
        try:
            twin = twin_of(claimed, address)
            if twin is None:
                raise LookupError("no script provides it")
            caller = twin.step(registers)
            if caller is not None and not {"rip", "rsp"} <= caller.keys():
                raise LookupError("its step gave no rip or no rsp")
            return caller
        except Exception as error:  # To raise would hand the frame back to GDB's guesses.
            gdb.write(f"uncoil: cannot unwind '{claimed.name}': {error}\n", gdb.STDERR)
            return None


class NamedFrame(FrameDecorator):  # type: ignore[misc]
    def __init__(self, base: FrameDecorator, claimed: Range) -> None:
        super().__init__(base)
        self.claimed = claimed

    def function(self) -> str:
        twin = twin_of(self.claimed, self.claimed.start)
        name = twin.name(registers_of(self.inferior_frame())) if twin and twin.name else None
        return name or self.claimed.name


class RangeFilter:
    """Renames frames, and neither adds nor hides any."""

    name = "uncoil"
    priority = 100
    enabled = True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        for decorator in frames:
            frame = decorator.inferior_frame()
            callee = frame.newer()
            claimed = registry.range_of(lookup_address(frame.pc(), callee.pc() if callee else None))
            yield decorator if claimed is None else NamedFrame(decorator, claimed)


def install() -> None:
    """`source` gives a script no module of its own, so this makes the one that others import."""
    module = types.ModuleType("uncoil_gdb")
    vars(module).update(provide=provide)
    sys.modules[module.__name__] = module
    register_unwinder(None, RangeUnwinder(), replace=True)  # type: ignore[arg-type]
    vars(gdb)["frame_filters"][RangeFilter.name] = RangeFilter()


install()
