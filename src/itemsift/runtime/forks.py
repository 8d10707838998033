"""Polars waits for ever in a process that was forked after its threads started."""

import os
import re
import sys
from contextlib import suppress

from itemsift.errors import InputError

_WORKER = re.compile(rb"polars-\d|tokio-|async-executor")  # importing it starts only others
_ran_before_fork = False
_lost_its_threads = False


def require_polars() -> None:
    """Call this before any work in Polars."""
    if _lost_its_threads:
        raise InputError(
            "This step uses Polars, which hangs in a process that was forked after Polars ran. "
            "Start processes with spawn, as in multiprocessing.get_context('spawn').Pool(), "
            "or use threads."
        )


def watch_forks() -> None:
    global _lost_its_threads
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
    # A worker may be the first to import this package.
    workers = sys.modules.get("multiprocessing")
    if workers and workers.parent_process() and workers.get_start_method(True) == "fork":
        _lost_its_threads = _polars_runs_in(os.getppid()) and not _polars_runs_in(os.getpid())


def _before_fork() -> None:
    global _ran_before_fork
    _ran_before_fork = _polars_runs_in(os.getpid())


def _after_fork() -> None:
    global _lost_its_threads
    _lost_its_threads |= _ran_before_fork


def _polars_runs_in(process: int) -> bool:
    if "polars" not in sys.modules:
        return False
    if not os.path.isdir(threads := f"/proc/{process}/task"):
        return True  # there is no telling
    for thread in os.listdir(threads):
        with suppress(OSError), open(f"{threads}/{thread}/comm", "rb") as name:
            if _WORKER.match(name.read()):
                return True
    return False
