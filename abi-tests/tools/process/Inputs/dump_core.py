"""usage: dump_core.py CORE FILTER PROGRAM [ARGUMENT...]

Has the kernel write a core of the program, once it sleeps. FILTER is its coredump_filter (core(5)).
"""

import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

from running import started, wait_until_asleep


def main() -> None:
    core = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(dir=core.parent) as directory:
        os.chdir(directory)
        with started(sys.argv[3:]) as process:
            wait_until_asleep(process.pid)
            Path(f"/proc/{process.pid}/coredump_filter").write_text(sys.argv[2])
            resource.prlimit(process.pid, resource.RLIMIT_CORE, (-1, -1))
            process.send_signal(signal.SIGABRT)
            process.wait()
        (written,) = Path(directory).iterdir()
        written.replace(core)


if __name__ == "__main__":
    main()
