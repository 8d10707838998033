"""Ending a search on time, within memory, or on Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Self

from itemsift.errors import InputError, LimitError, real_number, shown
from itemsift.kernels.clock import is_paused, now
from itemsift.runtime.memory import SURELY_FITS, available_memory, parse_size
from itemsift.runtime.progress import Progress, ProgressBar, ProgressOption, someone_is_watching
from itemsift.runtime.signals import breaking_in, handling

_SAFE_SHARE = 0.6  # of the available memory; the rest is for batches in flight and for the result
_LAST_RESERVE = 100 << 20  # stop when other programs leave less than this
_LOOK_EVERY = 0.1  # seconds
_BAR_DELAY = 1.0
_GRACE = 1.0  # seconds, which each step before or after a search gets at least
_AN_INSTANT = 1e-9


class Stopped(BaseException):
    """Unwinds a search, past any `except Exception`. `Budget.stopped_by` has the reason."""


class Budget:
    """The limits on one search. The clock starts when it is made, and compiling stops it.

    Search inside `with budget:`, calling `check` often, from any thread. A limit or Ctrl-C leaves
    the block quietly and sets `stopped_by`. A second Ctrl-C interrupts as usual.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        memory_limit: int | str | None = None,
        progress: ProgressOption = None,
    ) -> None:
        if time_limit is not None:
            time_limit = real_number("time_limit", time_limit, above=True)
        is_flag = isinstance(progress, Hashable) and progress in (True, False, None)
        if not (callable(progress) or is_flag):
            raise InputError(f"progress must be True, False or a function, not {shown(progress)}.")
        self.stopped_by: str | None = None
        self.cleanups: set[Callable[[], None]] = set()  # called if the search does not finish
        self._seconds = time_limit or math.inf
        self._deadline, started = now() + self._seconds, time.monotonic()
        self._reserved = 0
        self.asked_memory = None if memory_limit is None else parse_size(memory_limit)
        self._next_look = started + _LOOK_EVERY
        self._next_report = started + (0 if callable(progress) else _BAR_DELAY)
        if progress is None:
            progress = someone_is_watching()
        self._listener = progress if callable(progress) else ProgressBar() if progress else None

    @cached_property
    def memory_limit(self) -> int:
        """The bytes that the search may hold: never more than the machine can give."""
        if self.asked_memory is None:
            return int(_SAFE_SHARE * available_memory())
        return min(self.asked_memory, int(0.9 * available_memory()))

    def time_left(self) -> float | None:
        """As the `time_limit` of a further search."""
        return None if self._seconds == math.inf else max(self._deadline - now(), _AN_INSTANT)

    def time_to_finish(self) -> float | None:
        """As `time_left`, for a step that a stopped search still needs, such as its export."""
        left = self.time_left()
        return left and max(left, self._seconds / 4, _GRACE)

    def check(self, held_bytes: int = 0) -> None:
        """Raise `Stopped` if the search, which holds or is about to hold so much, must end."""
        if now() > self._deadline:
            self.stop("time_limit")
        if not self._fits(held_bytes):
            self.stop("memory_limit")
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _LOOK_EVERY
            if available_memory() < min(_LAST_RESERVE, self.memory_limit // 4):
                self.stop("memory_limit")
        if self.stopped_by:
            raise Stopped

    def reserve(self, n_bytes: int) -> bool:
        """Set memory aside for the whole search, if there is so much."""
        if fits := self._fits(n_bytes):
            self._reserved += n_bytes
        return fits

    def _fits(self, n_bytes: int) -> bool:
        n_bytes += self._reserved
        is_small = n_bytes <= min(SURELY_FITS, self.asked_memory or SURELY_FITS)
        return is_small or n_bytes <= self.memory_limit

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Read and derive the data in this block. There is no result yet, so a limit raises."""
        step = Budget(self.time_left() and max(self._deadline - now(), _GRACE), self.asked_memory)
        with step.insisting("the reading of the data, so there is no result"):
            yield
        self._reserved += step._reserved

    @contextmanager
    def insisting(self, what: str) -> Iterator[None]:
        """For work that is of use only whole. A limit raises `LimitError`, and Ctrl-C is as usual.

        The time limit breaks in on the main thread, and elsewhere waits for `check_limits`.
        """
        activation = active_budget.set(self)
        is_timed = self._seconds < math.inf
        try:
            with breaking_in(self._is_late, Stopped) if is_timed else nullcontext():
                yield
        except Stopped:
            self._clean_up()
            limit = "memory" if self.stopped_by == "memory_limit" else "time"
            raise LimitError(f"The {limit} limit stopped {what}.") from None
        finally:
            active_budget.reset(activation)

    def _is_late(self) -> bool:
        return now() > self._deadline and not is_paused()

    def wait_for[Outcome](self, step: Callable[[], Outcome]) -> Outcome:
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
        self._signals = ExitStack()
        self._signals.enter_context(
            handling(signal.SIGINT, self._interrupt, instead_of=signal.default_int_handler)
        )
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        self._signals.close()
        if isinstance(self._listener, ProgressBar):
            self._listener.close()
        active_budget.reset(self._activation)
        if error:
            self._clean_up()
        self.cleanups.clear()
        if error is None:
            self.stopped_by = None  # the search finished before it saw any request to stop
        elif isinstance(error, MemoryError):
            self.stop("memory_limit")
        elif isinstance(error, KeyboardInterrupt) and not self.stopped_by:
            self.stop("interrupt")
        else:
            return isinstance(error, Stopped)
        return True

    def _clean_up(self) -> None:
        while self.cleanups:
            self.cleanups.pop()()

    def _interrupt(self, *_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.stop("interrupt")


# For counters, whose work between two batches can be long.
active_budget: ContextVar[Budget | None] = ContextVar("active_budget", default=None)


def check_limits(held_bytes: int = 0) -> None:
    """For a loop that may or may not run under a budget."""
    if budget := active_budget.get():
        budget.check(held_bytes)
