"""What the benchmark scripts share: timing, peak memory, data files and tables."""

import gzip
import multiprocessing
import os
import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
BENCHMARK_SETS = ["chess", "connect", "mushroom", "retail", "T10I4D100K", "nips"]


def best_time(work, *, runs=5, patience=2.0, before=lambda: None, clock=time.perf_counter):
    """The shortest of several runs, in seconds. Stops repeating after `patience` seconds."""
    times = []
    while len(times) < runs and sum(times) < patience:
        before()
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


@contextmanager
def one_core():
    """For this thread, and the threads and processes that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def in_new_process(work, *arguments):
    """What `work(*arguments)` returns in a process of its own, and that process's peak GiB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, work, arguments).result()


def _with_peak(work, arguments):
    return work(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def unpacked(name, folder):
    """A benchmark set as a plain text file in `folder`."""
    path = Path(folder, f"{name}.dat")
    with gzip.open(SHARED / "data/benchmark" / f"{name}.dat.gz") as packed, path.open("wb") as file:
        shutil.copyfileobj(packed, file)
    return path


def print_header(*names):
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells):
    print("| " + " | ".join(map(_cell, cells)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
