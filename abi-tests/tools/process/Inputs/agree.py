"""usage: agree.py [--through FUNCTION] UNCOIL (eu-stack | gdb) (PID | CORE PROGRAM)

Fails unless uncoil and the peer find the same frames in every thread, or in those that have a
function with that text in its name.
"""

import json
import re
import subprocess
import sys

from running import wait_until_asleep

Stacks = dict[int, list[int]]

# Without debug files, for speed. Frames that are not on the stack are left out.
GDB = ["gdb", "-batch", "-nx", "-iex", "set debug-file-directory", "-iex", "set debuginfod enabled off"]
GDB_SCRIPT = """python
gdb.execute("set backtrace past-main on")
for thread in gdb.selected_inferior().threads():
    thread.switch()
    print("TID %d:" % thread.ptid[1])
    frame = gdb.newest_frame()
    while frame is not None:
        if frame.type() not in (gdb.INLINE_FRAME, gdb.TAILCALL_FRAME):
            print("#0 %#x" % frame.pc())
        frame = frame.older()
"""


def settle(subject: list[str]) -> None:
    """A thread that a tracer has let go is two bytes back, until it has made its system call anew."""
    if len(subject) == 1:
        wait_until_asleep(int(subject[0]))


def output_of(command: list[str], through: str | None) -> str:
    """Threads that are left out need not be whole."""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=through is None).stdout


def ours(uncoil: str, subject: list[str], through: str | None = None) -> Stacks:
    settle(subject)
    arguments = subject if len(subject) == 1 else ["--core", subject[0]]
    report = json.loads(output_of([uncoil, "stack", "--json", *arguments], through))
    return {
        thread["id"]: [int(frame["address"], 16) for frame in thread["frames"]]
        for thread in report["threads"]
        if through is None or any(through in (frame["function"] or "") for frame in thread["frames"])
    }


def theirs(peer: str, subject: list[str], through: str | None = None) -> Stacks:
    settle(subject)
    if len(subject) == 1:
        arguments = ["-p", subject[0]]
    else:
        arguments = ["--core", subject[0], "--se" if peer == "gdb" else "-e", subject[1]]
    command = GDB + ["-ex", GDB_SCRIPT] if peer == "gdb" else [peer, "-q", "-n", "0"]
    stacks: Stacks = {}
    frames: list[int] = []
    for line in output_of(command + arguments, through).splitlines():
        if heading := re.match(r"TID (\d+):", line):
            frames = stacks[int(heading[1])] = []
        elif frame := re.match(r"#\d+ +(0x[0-9a-f]+)", line):
            frames.append(int(frame[1], 16))
    return stacks


def main() -> int:
    through = sys.argv[2] if sys.argv[1] == "--through" else None
    uncoil, peer, *subject = sys.argv[1 if through is None else 3 :]
    found, expected = ours(uncoil, subject, through), theirs(peer, subject, through)
    for thread in found.keys() | (expected.keys() if through is None else set()):
        if found.get(thread) != expected.get(thread):
            for name, stacks in [("uncoil", found), (peer, expected)]:
                print(f"{name}, thread {thread}:", *map(hex, stacks.get(thread, [])), file=sys.stderr)
            return 1
    print(f"{peer} agrees on {len(found)} threads and {sum(map(len, found.values()))} frames")
    return 0


if __name__ == "__main__":
    sys.exit(main())
