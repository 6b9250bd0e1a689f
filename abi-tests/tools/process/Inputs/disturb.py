"""usage: disturb.py UNCOIL RESTLESS SERVER

Whatever a process is doing, and however `uncoil stack` ends, the process goes on as it was.
"""

import json
import signal
import subprocess
import sys
import time

from running import started, states, thread_files, wait_until, wait_until_asleep

uncoil, restless, server = sys.argv[1:]


def stack(pid: int) -> "subprocess.CompletedProcess[str]":
    command = [uncoil, "stack", "--json", str(pid)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def is_traced(pid: int) -> bool:
    return any("TracerPid:\t0\n" not in status for status in thread_files(pid, "status"))


def interrupt_stack(pid: int, number: int, delay: float) -> None:
    with subprocess.Popen([uncoil, "stack", str(pid)], stdout=subprocess.DEVNULL) as command:
        time.sleep(delay)
        command.send_signal(number)


def stopped_process_stays_stopped() -> None:
    with started([restless, "plain"]) as process:
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: states(process.pid) == {"T"})
        assert '"main"' in stack(process.pid).stdout
        wait_until(lambda: states(process.pid) == {"T"})
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: states(process.pid) == {"S"})


def no_signal_is_lost() -> None:
    with started([restless, "signals"]) as process:
        for attempt in range(60):
            assert len(json.loads(stack(process.pid).stdout)["threads"]) == 2
            interrupt_stack(process.pid, signal.SIGKILL, attempt / 20000)
        assert process.stdin is not None and process.stdout is not None
        process.stdin.close()
        assert process.stdout.readline() == b"lost 0\n"


def killing_the_command_lets_go() -> None:
    """A thread that cannot stop keeps the command waiting, so that it is caught in the act."""
    with started([restless, "vfork"]) as process:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(
                [uncoil, "stack", str(process.pid)],
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as command:
                wait_until(lambda: is_traced(process.pid) or command.poll() is not None)
                command.send_signal(number)
            assert not is_traced(process.pid)
        assert process.stdin is not None and process.stdout is not None
        process.stdin.close()
        assert process.stdout.readline() == b"ready\n"


def blocked_output_holds_nothing() -> None:
    with started([server, "200"]) as process:
        wait_until_asleep(process.pid)
        command = [uncoil, "stack", "--json", str(process.pid)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as blocked:
            assert blocked.stdout is not None and blocked.stdout.read(1) == b"{"
            assert blocked.poll() is None and not is_traced(process.pid)
        wait_until_asleep(process.pid)
        assert process.poll() is None


def threads_may_come_and_go() -> None:
    with started([restless, "churn"]) as process:
        for _ in range(40):
            result = stack(process.pid)
            assert "no unwind table" not in result.stderr  # As in the middle of clone.
            main, *others = json.loads(result.stdout)["threads"]
            assert main["frames"][-1]["function"] == "_start"
            for thread in others:
                message = f"thread {thread['id']}: the thread has exited"
                assert message in result.stderr if thread["exited"] else thread["frames"]
        assert process.poll() is None


def exec_does_not_deadlock() -> None:
    with started([restless, "exec"]) as process:
        for _ in range(40):
            result = stack(process.pid)
            assert result.returncode == 0 or result.returncode > 0 and result.stderr
            assert "permission" not in result.stderr and "traced" not in result.stderr
        assert process.poll() is None and not is_traced(process.pid)


for check in (
    stopped_process_stays_stopped,
    no_signal_is_lost,
    killing_the_command_lets_go,
    blocked_output_holds_nothing,
    threads_may_come_and_go,
    exec_does_not_deadlock,
):
    check()
    print("passed:", check.__name__, flush=True)
