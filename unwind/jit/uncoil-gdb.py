"""Unwinds and names the frames of uncoil's frame providers in GDB.

    (gdb) source uncoil-gdb.py
    (gdb) source my-vm-gdb.py

The ranges are read from the program's memory. GDB cannot call into a program while it unwinds, so
the second script gives each provider a twin in Python, with `uncoil_gdb.provide`. README.md has an
example.
"""

import re
import struct
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import gdb
from gdb.FrameDecorator import FrameDecorator  # type: ignore[import]  # It has no stubs.
from gdb.unwinder import register_unwinder

Registers = Callable[[str], int]  # A frame's register, by GDB's name for it.
Step = Callable[[Registers], Mapping[str, int] | None]
Name = Callable[[Registers], str | None]

CALLEE_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")
SIGNAL_RETURN = bytes.fromhex("48c7c00f0000000f05")  # mov $SYS_rt_sigreturn, %rax; syscall

# From unwind/core/modules/uncoil_note.h, code_index.h and registry.h.
NOTE_CODE_INDEX = 1
NOTE = struct.Struct("<8xI8xi")  # type, offset
NODE = struct.Struct("<4Q")  # split, low_reach, both children
ENTRY = struct.Struct("<5Q4xI")  # stamp, start, end, data, owner, readable_after
LINK_IS_ENTRY = 1
KIND_MASK = 3
CODE_PROVIDER = 2


@dataclass(frozen=True)
class Range:
    start: int
    name: str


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
    return bytes(gdb.selected_inferior().read_memory(address, size))


class Registry:
    """Finds providers through uncoil's ELF note, which a stripped library still has."""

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

    def provider_at(self, address: int) -> Range | None:
        process = gdb.selected_inferior().pid
        if process not in self.indexes:
            self.indexes[process] = list(self.find_indexes())
        links = [int.from_bytes(read(index, 8), "little") for index in self.indexes[process]]
        seen = {0}  # A core's index may be damaged into a circle.
        while links:
            link = links.pop()
            if link in seen:
                continue
            seen.add(link)
            if link & LINK_IS_ENTRY:
                entry = read(link - LINK_IS_ENTRY, ENTRY.size)
                stamp, start, end, data, owner, size = ENTRY.unpack(entry)
                if stamp & KIND_MASK == CODE_PROVIDER and start <= address < end:
                    name = read(owner, data + size - owner).partition(b"\0")[0]
                    return Range(start, name.decode(errors="replace"))
            else:
                split, low_reach, low, high = NODE.unpack(read(link, NODE.size))
                links += [low if address < low_reach else 0, high if address >= split // 2 else 0]
        return None

    def provider_of(self, pc: int, callee_pc: int | None) -> Range | None:
        """A return address may lie just beyond its range, so its call's last byte stands for it."""
        try:
            interrupted = callee_pc is None or read(callee_pc, len(SIGNAL_RETURN)) == SIGNAL_RETURN
        except gdb.MemoryError:
            interrupted = False
        try:
            return self.provider_at(pc if interrupted else pc - 1)
        except gdb.MemoryError:
            return None


registry = Registry()


def registers_of(frame: gdb.Frame | gdb.PendingFrame) -> Registers:
    return lambda name: int(frame.read_register(name)) % 2**64


@dataclass(frozen=True)
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


def word(value: int) -> gdb.Value:
    return gdb.Value(value).cast(gdb.lookup_type("unsigned long"))


class ProviderUnwinder:
    """Takes every frame in a provider's range, so that GDB never guesses there."""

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
        claimed = registry.provider_of(pc, callee_pc)
        if claimed is None:
            return None

        caller = self.caller_of(claimed, registers)
        cfa = caller["rsp"] if caller else registers("rsp") + 8
        identity = FrameId(word(cfa), word(claimed.start))
        if caller is None:
            # Python cannot call a frame the last. But GDB drops a repeated frame, and stops.
            self.last_frame = identity
            caller = {"rip": pc, "rsp": registers("rsp")}
        info = frame.create_unwind_info(identity)
        for name in CALLEE_SAVED:
            if not frame.read_register(name).is_optimized_out:
                info.add_saved_register(name, frame.read_register(name))
        for name, value in caller.items():
            info.add_saved_register(name, word(value))
        return info

    @staticmethod
    def caller_of(claimed: Range, registers: Registers) -> Mapping[str, int] | None:
        """None if the backtrace ends here."""
        twin = twins.get(claimed.name)
        try:
            if twin is None:
                raise LookupError("no script provides it")
            caller = twin.step(registers)
            if caller is not None and not {"rip", "rsp"} <= caller.keys():
                raise LookupError("its step gave no rip or no rsp")
            return caller
        except Exception as error:  # To raise would hand the frame back to GDB's guesses.
            gdb.write(f"uncoil: cannot unwind '{claimed.name}': {error}\n", gdb.STDERR)
            return None


class ProviderFrame(FrameDecorator):  # type: ignore[misc]
    def __init__(self, base: FrameDecorator, claimed: Range) -> None:
        super().__init__(base)
        self.claimed = claimed

    def function(self) -> str:
        twin = twins.get(self.claimed.name)
        name = twin.name(registers_of(self.inferior_frame())) if twin and twin.name else None
        return name or self.claimed.name


class ProviderFilter:
    """Renames frames, and neither adds nor hides any."""

    name = "uncoil"
    priority = 100
    enabled = True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        for decorator in frames:
            frame = decorator.inferior_frame()
            callee = frame.newer()
            claimed = registry.provider_of(frame.pc(), callee.pc() if callee else None)
            yield decorator if claimed is None else ProviderFrame(decorator, claimed)


def install() -> None:
    """`source` gives a script no module of its own, so this makes the one that others import."""
    module = types.ModuleType("uncoil_gdb")
    vars(module).update(provide=provide)
    sys.modules[module.__name__] = module
    register_unwinder(None, ProviderUnwinder(), replace=True)  # type: ignore[arg-type]
    vars(gdb)["frame_filters"][ProviderFilter.name] = ProviderFilter()


install()
