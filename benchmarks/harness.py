"""What the benchmark scripts share: timing, peak memory, data files and tables."""

import gzip
import multiprocessing
import os
import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
BENCHMARK_SETS = ["chess", "connect", "mushroom", "retail", "T10I4D100K", "nips"]


def least_in_turns(*timers, runs=5, patience=2.0):
    """The fewest seconds that each returns. They take turns, so that a slow spell favours none.

    Stops after `patience` seconds, which leave out the first turn, as that may compile.
    """
    turns = []
    while len(turns) < runs and sum(map(sum, turns[1:])) < patience:
        turns.append([timer() for timer in timers])
    return list(map(min, zip(*turns, strict=True)))


def best_times(*works, before=lambda: None, clock=time.perf_counter, **limits):
    """The shortest of several runs of each, in seconds."""

    def seconds(work):
        before()
        started = clock()
        work()
        return clock() - started

    return least_in_turns(*(partial(seconds, work) for work in works), **limits)


def best_time(work, **options):
    return best_times(work, **options)[0]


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
