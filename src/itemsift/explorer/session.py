"""The searches of one explorer: one at a time, with progress, and open to being cancelled."""

import threading
from collections.abc import Mapping
from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.explorer.answers import Answers, labels_by_name
from itemsift.miners.selfsufficient.content import content
from itemsift.miners.selfsufficient.mine import mine
from itemsift.report.page import Json
from itemsift.runtime.budget import Budget, active_budget
from itemsift.runtime.progress import Progress

_NAME_LISTS = "given", "including", "excluding"
_SETTINGS = "k", "measure", "max_size", *_NAME_LISTS


class Session:
    """Starts with a search by `options`, of which the page may later change the `_SETTINGS`."""

    def __init__(self, data: Dataset, options: Mapping[str, Any]) -> None:
        self._data, self._options = data, options
        self._searching = threading.Lock()
        self._monitor = _Monitor()
        self.answers = Answers(mine(data, **options))

    def result(self) -> Json:
        found = self.answers.found
        shown = content(found, found.rejected, found.explain_all)
        shown["settings"] = {name: found.run.options[name] for name in _SETTINGS} | {
            name: list(map(str, getattr(found.config.options, name) or ())) for name in _NAME_LISTS
        }
        return shown

    def search(self, settings: Json) -> Json:
        """Mine again, after ending any search that is under way."""
        options = {**self._options, **{name: settings[name] for name in _SETTINGS}}
        labels = labels_by_name(self._data)
        for name in "including", "excluding":
            options[name] = [labels.get(text, text) for text in options[name]] or None
        if settings["measure"] not in ("leverage", "lift"):  # the name of the user's own function
            options["measure"] = self._options.get("measure", settings["measure"])
        self.cancel()
        monitor = options["progress"] = self._monitor = _Monitor()
        with self._searching:
            self.answers = Answers(mine(self._data, **options))
            monitor.progress = {"finished": True}
            return self.result()

    def progress(self) -> Json:
        return self._monitor.progress

    def cancel(self) -> None:
        self._monitor.cancel()

    def close(self) -> None:
        """End any search, and wait until it has let go of its threads."""
        self.cancel()
        with self._searching:
            pass

    def suggest(self, kind: str, text: str) -> list[str]:
        """Names that hold the text, for a picker of items, of constraints or of `given`."""
        if kind == "given":
            names = ["size", *self._data.record_column_names]
        elif kind == "constraints" and self._data.columns:
            names = [*self._data.columns.names, *labels_by_name(self._data)]
        else:
            names = list(self.answers.labels)
        return _closest(names, text)


class _Monitor:
    """Follows one search, and can end it from another thread, even before it has begun."""

    def __init__(self) -> None:
        self.progress: Json = {}
        self._cancelled = False
        self._budget: Budget | None = None

    def __call__(self, progress: Progress) -> None:
        self.progress, self._budget = progress._asdict(), active_budget.get() or self._budget
        if self._cancelled:
            self.cancel()

    def cancel(self) -> None:
        self._cancelled = True
        if self._budget:
            self._budget.stop("cancel")


def _closest(names: list[str], text: str, n: int = 30) -> list[str]:
    """The names that hold every word, in their order, but with an exact match first."""
    wanted = text.casefold()
    words = wanted.split()
    matches = [name for name in names if all(word in name.casefold() for word in words)]
    return sorted(matches, key=lambda name: (name != text, name.casefold() != wanted))[:n]
