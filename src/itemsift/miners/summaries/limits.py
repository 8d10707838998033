"""One set of limits for the several searches that make a summary."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from itemsift.errors import PartialResultWarning
from itemsift.miners.itemsets import Itemsets
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count

_MINERS_SHARE = 0.6  # of the time that is left


class Limits:
    """`stopped_by` says why one of the searches was stopped, if any was."""

    def __init__(
        self,
        time_limit: float | None,
        memory_limit: int | str | None,
        threads: int | None,
        progress: ProgressOption,
    ) -> None:
        self.whole = Budget(time_limit, memory_limit, progress)
        self.memory_limit = self.whole.memory_limit
        self.threads = thread_count(threads)
        self.stopped_by: str | None = None
        self._progress = progress

    @contextmanager
    def budget(self) -> Iterator[Budget]:
        """Budget a block, which a limit or Ctrl-C leaves quietly."""
        with Budget(self.whole.time_left(), self.memory_limit, self._progress) as budget:
            if self.stopped_by == "interrupt":
                budget.stop("interrupt")
            yield budget
        self.stop(budget.stopped_by)

    def call[Result: Itemsets](
        self, miner: Callable[..., Result], data: Any, room: int | None = None, **options: Any
    ) -> Result:
        """Run a miner on a part of the time and memory, and leave the rest for using its result.

        If it only outgrows `room` bytes, that does not count as a stop.
        """
        memory, seconds = self.memory_limit // 4 + 1, self.whole.time_left()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PartialResultWarning)
            result = miner(
                data,
                time_limit=seconds and seconds * _MINERS_SHARE,
                memory_limit=min(room or memory, memory),
                threads=self.threads,
                progress=self._progress,
                **options,
            )
        if not (result.run.stopped_by == "memory_limit" and room and room <= memory):
            self.stop(result.run.stopped_by)
        return result

    def stop(self, reason: str | None) -> None:
        self.stopped_by = reason if reason == "interrupt" else self.stopped_by or reason
