"""What the machine spent while something ran."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def every_second(sample: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(1):
            sample()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def measured() -> Iterator[dict[str, float]]:
    """Of the whole machine, because the engine does most of the work."""
    memory = [psutil.virtual_memory().used]
    figures: dict[str, float] = {}
    started, before = time.monotonic(), psutil.cpu_times()
    with every_second(lambda: memory.append(psutil.virtual_memory().used)):
        yield figures
    after = psutil.cpu_times()
    figures["seconds"] = time.monotonic() - started
    figures["cpu_seconds"] = sum(getattr(after, kind) - getattr(before, kind) for kind in ("user", "nice", "system"))
    figures["stolen_seconds"] = after.steal - before.steal
    figures["peak_bytes"] = max(memory)
