"""Ending a search on time, within memory, or on Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from functools import cached_property
from numbers import Real
from typing import Any, Self, TypeVar

from itemsift.errors import InputError
from itemsift.runtime.memory import SURELY_FITS, available_memory, parse_size
from itemsift.runtime.progress import Progress, ProgressBar, ProgressOption, someone_is_watching

_SAFE_SHARE = 0.6  # of the available memory; the rest is for batches in flight and for the result
_LAST_RESERVE = 100 << 20  # stop when other programs leave less than this
_LOOK_EVERY = 0.1  # seconds
_BAR_DELAY = 1.0

Outcome = TypeVar("Outcome")


class Stopped(Exception):
    """Unwinds a search. `Budget.stopped_by` has the reason."""


class Budget:
    """The limits on one search. The clock starts when it is made.

    Search inside `with budget:`, calling `check` often, from any thread. A limit or Ctrl-C leaves
    the block quietly and sets `stopped_by`. A second Ctrl-C interrupts as usual.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        memory_limit: int | str | None = None,
        progress: ProgressOption = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise InputError(f"time_limit must be a number of seconds above 0, not {time_limit!r}.")
        if not (callable(progress) or progress in (True, False, None)):
            raise InputError(f"progress must be True, False or a function, not {progress!r}.")
        self.stopped_by: str | None = None
        self.cleanups: set[Callable[[], None]] = set()  # called if the search does not finish
        started = time.monotonic()
        self._deadline = started + (time_limit or math.inf)
        self.asked_memory = None if memory_limit is None else parse_size(memory_limit)
        self._next_look = started + _LOOK_EVERY
        self._next_report = started + (0 if callable(progress) else _BAR_DELAY)
        if progress is None:
            progress = someone_is_watching()
        self._listener = progress if callable(progress) else ProgressBar() if progress else None
        self._owns_sigint = False

    @cached_property
    def memory_limit(self) -> int:
        """The bytes that the search may hold: never more than the machine can give."""
        if self.asked_memory is None:
            return int(_SAFE_SHARE * available_memory())
        return min(self.asked_memory, int(0.9 * available_memory()))

    def check(self, held_bytes: int = 0) -> None:
        """Raise `Stopped` if the search, which holds or is about to hold so much, must end."""
        now = time.monotonic()
        if now > self._deadline:
            self.stop("time_limit")
        small = held_bytes <= min(SURELY_FITS, self.asked_memory or SURELY_FITS)
        if not small and held_bytes > self.memory_limit:
            self.stop("memory_limit")
        if now > self._next_look:
            self._next_look = now + _LOOK_EVERY
            if available_memory() < min(_LAST_RESERVE, self.memory_limit // 4):
                self.stop("memory_limit")
        if self.stopped_by:
            raise Stopped

    def wait_for(self, step: Callable[[], Outcome]) -> Outcome:
        """Do a long step that cannot check, such as a sort, on a thread that a stop abandons."""
        outcome: Future[Outcome] = Future()

        def run() -> None:
            try:
                outcome.set_result(step())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([outcome], _LOOK_EVERY).done:
            self.check()
        return outcome.result()

    def stop(self, reason: str) -> None:
        """Make the next `check` raise. The first reason stands."""
        self.stopped_by = self.stopped_by or reason

    def report(self, size: int, share: float, status: str = "") -> None:
        """Pass progress on. A listener can end the search by raising KeyboardInterrupt."""
        if self._listener and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _LOOK_EVERY
            self._listener(Progress(size, share, status))

    def __enter__(self) -> Self:
        self._activation = active_budget.set(self)
        self._owns_sigint = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._owns_sigint:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if self._owns_sigint:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if isinstance(self._listener, ProgressBar):
            self._listener.close()
        active_budget.reset(self._activation)
        cleanups, self.cleanups = self.cleanups, set()
        for cleanup in cleanups if error else ():
            cleanup()
        if error is None:
            self.stopped_by = None  # the search finished before it saw any request to stop
        elif isinstance(error, MemoryError):
            self.stop("memory_limit")
        elif isinstance(error, KeyboardInterrupt) and not self.stopped_by:
            self.stop("interrupt")
        else:
            return isinstance(error, Stopped)
        return True

    def _interrupt(self, *_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.stop("interrupt")


# For counters, whose work between two batches can be long.
active_budget: ContextVar[Budget | None] = ContextVar("active_budget", default=None)
