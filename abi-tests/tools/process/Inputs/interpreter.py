"""Leaves python3 asleep in three threads, beneath calls from C to Python and back."""

import threading
import time


def descend(depth: int) -> int:
    if depth == 0:
        arrived.wait()
        if threading.current_thread() is threading.main_thread():
            print("ready", flush=True)
        time.sleep(3600)
    return sorted([depth - 1], key=descend)[0]


arrived = threading.Barrier(3)
for levels in (2, 5):
    threading.Thread(target=descend, args=(levels,), daemon=True).start()
descend(8)
