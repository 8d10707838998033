"""Running kernels on several cores. Threads live for one call, which keeps forking safe."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import copy_context
from itertools import chain, islice

from itemsift.errors import whole_number


def thread_count(threads: int | None) -> int:
    """The number asked for, or else one for each core that this process may use."""
    if threads is not None:
        return min(whole_number("threads", threads), 256)
    return os.process_cpu_count() or 1


def map_in_threads[Task, Outcome](
    function: Callable[[Task], Outcome], items: Iterable[Task], threads: int | None = None
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    run_in_order(iter(items), function, outcomes.append, thread_count(threads))
    return outcomes


def run_in_order[Task, Outcome](
    tasks: Iterator[Task],
    work: Callable[[Task], Outcome],
    commit: Callable[[Outcome], None],
    threads: int,
) -> None:
    """Do the tasks on up to `threads` threads, this one included, and commit outcomes in order.

    `tasks` and `commit` are each used by one thread at a time.
    The first exception stops all the threads and is raised here.
    """
    first = list(islice(tasks, min(threads, 2)))
    numbered = enumerate(chain(first, tasks))
    taking, committing = threading.Lock(), threading.Lock()
    waiting: dict[int, Outcome] = {}
    failures: list[BaseException] = []
    committed = 0

    def serve() -> None:
        nonlocal committed
        try:
            while not failures:
                with taking:
                    taken = next(numbered, None)
                if taken is None:
                    return
                outcome = work(taken[1])
                with committing:
                    waiting[taken[0]] = outcome
                    while committed in waiting:
                        commit(waiting.pop(committed))
                        committed += 1
        except BaseException as failure:
            failures.append(failure)

    n_others = threads - 1 if len(first) > 1 else 0
    others = [threading.Thread(target=copy_context().run, args=[serve]) for _ in range(n_others)]
    try:
        for thread in others:
            with suppress(RuntimeError):  # the system has no more to give
                thread.start()
        serve()
        for thread in filter(threading.Thread.is_alive, others):
            thread.join()
    except BaseException as signalled:
        failures.append(signalled)
        raise
    if failures:
        raise failures[0]
