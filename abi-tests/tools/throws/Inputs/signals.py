"""usage: signals.py UNCOIL

Signals `uncoil throws`, and checks that its program is treated as if it had been signalled.
"""

import os
import signal
import subprocess
import sys


def start(script: str) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.argv[1], "throws", "sh", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=os.setpgrp,
    )
    assert process.stdout is not None and process.stdout.readline() == b"ready\n"
    return process


process = start("trap 'exit 3' USR1; echo ready; while :; do sleep 0.05; done")
process.send_signal(signal.SIGUSR1)
assert process.wait() == 3

process = start("echo ready; read line")
process.terminate()
assert process.wait() == -signal.SIGTERM and b"Total: 0 throws" in process.communicate()[1]

process = start("echo ready; exec sleep 1000")
process.kill()
assert process.communicate()[0] == b""  # It returns only if the program has gone too.

process = start("echo ready; exec >&-; read line; exit 4")
assert process.stdout is not None and process.stdout.read() == b""
process.send_signal(signal.SIGTSTP)
assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
process.send_signal(signal.SIGCONT)
process.communicate(b"\n")
assert process.returncode == 4
