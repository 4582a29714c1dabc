"""Controlling the interpreter: threads, for code that releases the GIL, and the garbage collector."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
# Capped because each thread needs its own scratch memory.
_MAX_THREADS = 16


def thread_count() -> int:
    """Return OMP_NUM_THREADS, which torch and NumPy also obey, or else the number of usable cores."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(given))
    import psutil

    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores


def in_threads(work: Callable[[Job], object], jobs: Sequence[Job]) -> None:
    """Call `work` on each job in a thread pool, and wait. Results are discarded; errors are raised."""
    if len(jobs) < 2 or (count := thread_count()) == 1:
        for job in jobs:
            work(job)
        return
    with ThreadPoolExecutor(min(count, _MAX_THREADS)) as pool:
        list(pool.map(work, jobs))


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause the cyclic garbage collector within the block.

    Speed trick: loading makes millions of lists and no cycles, and scanning them would double its time.
    """
    # Only the thread that will switch it on again may switch it off.
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
