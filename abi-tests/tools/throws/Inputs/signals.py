"""usage: signals.py UNCOIL

Signals `uncoil throws`, and checks that its program is treated as if it had been signalled.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path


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


# On one CPU, the program acts on a signal to the group before the command has seen it.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

process = start("trap 'exit 3' USR1; echo ready; while :; do sleep 0.05; done")
process.send_signal(signal.SIGUSR1)
assert process.wait() == 3

process = start("echo ready; read line")
process.terminate()
assert process.wait() == -signal.SIGTERM and b"Total: 0 throws" in process.communicate()[1]

process = start("echo ready; exec sleep 1000")
process.kill()
assert process.communicate()[0] == b""  # It returns only if the program has gone too.

process = start("echo ready; echo $$; exec >&-; read line; exit 4")
assert process.stdout is not None
program = int(process.stdout.read())  # It returns only if the command has closed the pipe too.
for send in (os.kill, os.killpg):
    send(process.pid, signal.SIGTSTP)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    send(process.pid, signal.SIGCONT)
    while "stopped" in Path(f"/proc/{program}/status").read_text():
        time.sleep(0.01)
process.communicate(b"\n")
assert process.returncode == 4

# Real-time signals are queued and come in order, so a copy would show before the next one.
ECHO = """
import os, signal, sys
if sys.argv[1] == "apart":
    os.setpgrp()
signal.pthread_sigmask(signal.SIG_BLOCK, (40, 41))
print("ready", flush=True)
while True:
    print(signal.sigwait((40, 41)), flush=True)
"""
for group in ("same", "apart"):
    process = start(f"exec '{sys.executable}' -c '{ECHO}' {group}")
    assert process.stdout is not None
    for send, number in ((os.kill, 41), (os.killpg, 40), (os.kill, 41), (os.kill, 40)):
        send(process.pid, number)
        assert int(process.stdout.readline()) == number, (group, send, number)
    os.killpg(process.pid, signal.SIGSTOP)
    process.terminate()
    process.send_signal(signal.SIGCONT)
    assert process.wait() == -signal.SIGTERM and b"children" not in process.communicate()[1]
