"""Running kernels on several cores. Threads live for one call, which keeps forking safe."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

from itemsift.errors import whole_number

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def thread_count(threads: int | None) -> int:
    """The number asked for, or else one for each core that this process may use."""
    if threads is not None:
        return min(whole_number("threads", threads), 256)
    return len(_own_cores()) or os.cpu_count() or 1


def map_in_threads(
    function: Callable[[Task], Outcome], items: Iterable[Task], threads: int | None = None
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    run_in_order(iter(items), function, outcomes.append, thread_count(threads))
    return outcomes


def run_in_order(
    tasks: Iterator[Task],
    work: Callable[[Task], Outcome],
    commit: Callable[[Outcome], None],
    threads: int,
) -> None:
    """Do the tasks on up to `threads` threads, this one included, and commit outcomes in order.

    Only `work` runs concurrently. The first exception stops all the threads and is raised here.
    """
    first = list(islice(tasks, min(threads, 2)))
    numbered = enumerate(chain(first, tasks))
    lock = threading.Lock()
    waiting: dict[int, Outcome] = {}
    failures: list[BaseException] = []
    committed = 0

    def serve() -> None:
        nonlocal committed
        try:
            while not failures:
                with lock:
                    taken = next(numbered, None)
                if taken is None:
                    return
                outcome = work(taken[1])
                with lock:
                    waiting[taken[0]] = outcome
                    while committed in waiting:
                        commit(waiting.pop(committed))
                        committed += 1
        except BaseException as failure:
            failures.append(failure)

    _run_together(serve, threads if len(first) > 1 else 1)
    if failures:
        raise failures[0]


def _run_together(job: Callable[[], None], threads: int) -> None:
    """Run the job on this thread and on others, each on its own share of the cores.

    Left alone, Linux often keeps threads that hand each other the GIL on one core.
    """
    cores = _own_cores()
    confining = 1 < threads <= len(cores)

    def run_on(share: list[int]) -> None:
        if confining:
            _confine_to(share)
        job()

    others = [
        threading.Thread(target=copy_context().run, args=[run_on, cores[i::threads]])
        for i in range(1, threads)
    ]
    try:
        for thread in others:
            thread.start()
        run_on(cores[::threads])
    finally:
        if confining:
            _confine_to(cores)
    for thread in others:
        thread.join()


def _own_cores() -> list[int]:
    """The cores that this thread may use; empty where the system does not say."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def _confine_to(cores: list[int]) -> None:
    with contextlib.suppress(OSError):  # a sandbox may forbid it
        os.sched_setaffinity(0, cores)
