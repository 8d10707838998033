"""Thresholds on numeric columns: those that a search tries, and those that a user types."""

import math
import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from itemsift.arrays import Counts, Floats
from itemsift.data.columns import RecordColumn
from itemsift.data.cuts import CutColumn, Threshold
from itemsift.data.dataset import Dataset
from itemsift.data.labels import match_name
from itemsift.errors import InputError
from itemsift.reading.bins import roundest, spelled
from itemsift.reading.refusals import Fences

_TYPED = re.compile(r"(.+?)\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")


class NumericColumns:
    """Those of one data set. Each is read once, which on Spark is a job."""

    def __init__(self, data: Dataset) -> None:
        self._data, self._counted = data, dict[str, tuple[RecordColumn, Counts]]()
        rules = data.reading["like"].rules if "like" in data.reading else ()
        self.encoders: dict[str, Any] = {str(rule.name): rule for rule in rules}

    def binned(self) -> list[str]:
        """The columns that were read into bins, and still have items."""
        if (columns := self._data.columns) is None:
            return []
        names = [columns.names[place] for place in np.unique(columns.of_item) if place >= 0]
        return [name for name in names if name in self.encoders and self.encoders[name].bins]

    def tried(self, name: str) -> list[Threshold]:
        """Both sides of each decile of a binned column, or of the user's own cut points."""
        column, counts = self._numbers(name)
        assert column.numbers is not None
        used = ~np.isnan(column.numbers) & (counts > 0)
        numbers, places = np.unique(column.numbers[used], return_inverse=True)
        if isinstance(column.bins, str) and column.bins == "auto":
            edges = _deciles(numbers, np.bincount(places, counts[used]).astype(np.int64))
        else:  # of those that split the records alike, the last
            edges = self.encoders[name].bins.edges
            by_split = dict(zip(numbers.searchsorted(edges).tolist(), edges, strict=True))
            edges = [edge for split, edge in by_split.items() if 0 < split < len(numbers)]
        return [_threshold(name, sign, edge) for sign in (">=", "<") for edge in _typed(edges)]

    def named(self, text: Hashable) -> Threshold | None:
        """The threshold that text such as "bmi >= 30" stands for, unless it is an item."""
        if not isinstance(text, str) or text in self._data.code_of:
            return None
        if not (match := _TYPED.fullmatch(text)):
            return None
        if (name := match_name(match[1].strip(), self._data.record_column_names)) is None:
            raise InputError(f"The data has no item {text!r}, and no column {match[1]!r}.")
        if name in self._data.design.columns:
            raise InputError(f"{text!r} cannot be used, because the tests allow for {name}.")
        return _threshold(name, match[2], float(match[3]))

    def cuts(self, thresholds: Iterable[Threshold]) -> list[CutColumn]:
        by_column: dict[str, list[Threshold]] = {}
        for one in dict.fromkeys(thresholds):
            by_column.setdefault(one.column, []).append(one)
        cuts = []
        for name, own in by_column.items():
            column, encoder = self._numbers(name)[0], self.encoders.get(name)
            assert column.numbers is not None
            is_unknown = encoder is None or encoder.missing == "unknown"
            cuts.append(CutColumn(name, own, column.values, column.numbers, is_unknown))
        return cuts

    def _numbers(self, name: str) -> tuple[RecordColumn, Counts]:
        if name not in self._counted:
            if name not in self._data.record_column_names:
                raise InputError(f"This data has no column {name!r}.")
            column, counts = self._data.value_counts(name)
            if column.numbers is not None:  # a refusal code is on neither side of a threshold
                encoder = self.encoders.get(name)
                found = Fences.of(column.numbers[counts > 0])
                fences = encoder.fences if encoder and encoder.bins else found
                column = column._replace(numbers=fences.without_codes(column.numbers))
            self._counted[name] = column, counts
        if self._counted[name][0].numbers is None:
            raise InputError(f"The column {name!r} holds no amounts, so it has no thresholds.")
        return self._counted[name]


def _threshold(name: str, sign: str, number: float) -> Threshold:
    edge = number if sign in (">=", "<") else math.nextafter(number, math.inf)
    return Threshold(f"{name}{sign}{spelled(number)}", name, edge, sign[0] == ">")


def _typed(edges: Iterable[float]) -> list[float]:
    return [float(edge) for edge in edges if math.isfinite(edge)]


def _deciles(numbers: Floats, counts: Counts) -> list[float]:
    """For distinct, rising numbers. A decile at the least of them moves up to the next."""
    if len(numbers) < 2:
        return []
    ends = counts.cumsum()
    places = np.unique(ends.searchsorted(np.arange(1, 10) * ends[-1] // 10, "right").clip(1))
    is_whole = bool(np.all(numbers == np.floor(numbers)))
    return [roundest(float(numbers[at - 1]), float(numbers[at]), is_whole) for at in places]
