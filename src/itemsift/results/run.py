"""How a result was made, and whether its search finished."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from itemsift.errors import PartialResultWarning

_CAUSES = {
    "time_limit": "the time limit",
    "memory_limit": "the memory limit",
    "interrupt": "Ctrl-C",
    "cancel": "the Cancel button",
    "close": "closing the explorer",
}


@dataclass(frozen=True)
class Run:
    method: str  # a sentence
    options: Mapping[str, Any]
    notes: tuple[str, ...] = ()  # sentences, such as why there are fewer than k
    stopped_by: str | None = None  # a key of `_CAUSES`
    exact_up_to: int | None = None  # once stopped, the last size that was finished
    stopped_step: str = "the search"
    procedure: tuple[str, ...] = ()  # sentences for a paper, if there is more to say than `method`

    def cut_short(self, step: str, by: str, exact_up_to: int | None, note: str) -> Run:
        """This run, followed by a step that was stopped."""
        if self.stopped_by == by:
            step = f"{self.stopped_step} and {step}"
        elif self.stopped_by:
            note = f"Before that, {_CAUSES[self.stopped_by]} stopped {self.stopped_step}. {note}"
        notes = *self.notes, note
        return replace(self, notes=notes, stopped_by=by, exact_up_to=exact_up_to, stopped_step=step)

    @property
    def complete(self) -> bool:
        return self.stopped_by is None

    @property
    def partial_mark(self) -> str:
        """The sentence that marks a stopped search. Empty for one that finished."""
        if self.stopped_by is None:
            return ""
        mark = f"Partial result: {_CAUSES[self.stopped_by]} stopped {self.stopped_step}."
        if self.exact_up_to is None:
            return mark
        return f"{mark} It is exact for itemsets up to size {self.exact_up_to}."

    def warn_if_partial(self, advice: str = "") -> None:
        """Issue a `PartialResultWarning` for a stopped search, at the user's own line."""
        if self.complete:
            return
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("itemsift."):
            level, frame = level + 1, frame.f_back
        message = f"{self.partial_mark} {advice}".rstrip()
        warnings.warn(message, PartialResultWarning, stacklevel=level)


class Outcome:
    """Anything that a search returns."""

    run: Run

    @property
    def complete(self) -> bool:
        """False if a limit or Ctrl-C ended the search."""
        return self.run.complete

    @property
    def exact_up_to(self) -> int | None:
        """For a partial result, the size of itemset up to which it is exact."""
        return self.run.exact_up_to
