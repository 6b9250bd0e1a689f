"""usage: same_lines.py UNCOIL PID

Fails unless uncoil and GDB give the same functions, files and lines for the program's own code.
"""

import json
import subprocess
import sys
from pathlib import Path

from agree import GDB
from running import wait_until_asleep

# GDB also infers frames that tail calls have removed.
GDB_SCRIPT = """python
frame = gdb.newest_frame()
while frame is not None:
    place = frame.find_sal()
    if frame.type() != gdb.TAILCALL_FRAME and place.symtab is not None:
        print("@", frame.name(), place.symtab.filename.rpartition("/")[2], place.line)
    frame = frame.older()
"""


def main() -> int:
    uncoil, pid = sys.argv[1:]
    command = [uncoil, "stack", "--json", "--lines", "--debug-dir", "/", pid]
    (thread,) = json.loads(subprocess.check_output(command))["threads"]
    found = [
        f"@ {place['function'].partition('(')[0]} {Path(place['file']).name} {place['line']}"
        for frame in thread["frames"]
        for place in [*frame["inlined"], frame]
        if place["file"] is not None
    ]
    wait_until_asleep(int(pid))
    shown = subprocess.check_output([*GDB, "-p", pid, "-ex", GDB_SCRIPT], text=True)
    expected = [line for line in shown.splitlines() if line.startswith("@")]
    if found != expected:
        print("uncoil:", *found, "gdb:", *expected, sep="\n", file=sys.stderr)
        return 1
    print(f"gdb agrees on {len(found)} places")
    return 0


if __name__ == "__main__":
    sys.exit(main())
