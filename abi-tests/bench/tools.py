"""Measurements that have a script of their own, whose output goes on the page as it is."""

import shutil
import subprocess
import sys

from model import HERE
from runner import Runner


def measure(runner: Runner) -> dict[str, str]:
    """Each one's output, by its section of the page."""
    uncoil = str(runner.build / "uncoil")
    commands = {"jit-memory": ["./jit-scale"]}
    if shutil.which("eu-stack"):
        script = HERE.parent / "tools/process/Inputs/time_stack.py"
        commands["stack"] = [sys.executable, str(script), uncoil]
    else:
        print("left out `uncoil stack`, which is compared with eu-stack", file=sys.stderr)
    runner.make(["jit-scale"], small=False)
    return {
        section: subprocess.check_output(command, cwd=runner.directory, text=True).rstrip()
        for section, command in commands.items()
    }
