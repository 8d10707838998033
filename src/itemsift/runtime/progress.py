"""Showing how far a search has come."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

lazy from tqdm import tqdm


class Progress(NamedTuple):
    size: int  # of the itemsets being searched
    share: float  # of that size that is done
    status: str  # such as the current k-th value


ProgressOption = bool | Callable[[Progress], None] | None


@cache
def _bar_class() -> Any:
    """tqdm's own lock would start a helper process, and fix the user's way of starting others."""
    bar: Any = type("Bar", (tqdm,), {})
    bar.set_lock(threading.RLock())
    return bar


class ProgressBar:
    """A bar on standard error, or in the notebook."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, progress: Progress) -> None:
        if sys.stderr is not None:
            with suppress(OSError):  # that nobody is watching is no reason to stop
                self._show(progress)

    def _show(self, progress: Progress) -> None:
        if self._bar is None:
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
            self._bar = _bar_class()(total=1, bar_format=layout, leave=False, dynamic_ncols=True)
        self._bar.n = progress.share
        self._bar.set_description_str(f"size {progress.size}", refresh=False)
        self._bar.set_postfix_str(progress.status)

    def close(self) -> None:
        if self._bar is not None:
            with suppress(OSError):
                self._bar.close()


def someone_is_watching() -> bool:
    """True in a terminal or a notebook; false in a pipe or a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
