"""The result of `frequent`."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from itemsift.apriori.family import Family, Level
from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.ragged import Ragged
from itemsift.results.itemsets import Itemsets
from itemsift.results.run import Run
from itemsift.results.table import Column
from itemsift.results.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd


class Frequent(Itemsets):
    """Frequent itemsets with their `count` and `support`, smallest first."""

    @staticmethod
    def counted(data: Dataset, codes: Ragged, counts: Ints, run: Run) -> Frequent:
        return Frequent(data, codes, {"count": counts, "support": counts / data.n_records}, run)

    def to_mlxtend(self) -> pd.DataFrame:
        """The frame that mlxtend's miners give: `support`, and `itemsets` as frozensets."""
        frame = self.to_pandas().drop(columns="count")
        frame.insert(2, "itemsets", frame["items"].map(frozenset))
        return frame.drop(columns="items")


class FrequentFamily(Frequent):
    """A result that stays in its trie, at 12 bytes an itemset, until its columns are read."""

    def __init__(self, data: Dataset, family: Family, run: Run) -> None:
        self.data, self.run, self._family = data, run, family
        self.columns = self._unread = self._whole = _Columns(
            family, range(len(family)), data.n_records
        )

    def __len__(self) -> int:
        return len(self._unread.rows)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.data.labels, [Ragged.from_matrix(self._family.order[None])])

    @property
    def levels(self) -> list[Level]:
        """By size, the candidates, whose subsets were all found, and those found in turn."""
        return self._family.levels

    def family(self) -> tuple[Ragged, Ints] | None:
        """Every subset of the rows, with its count, unless the rows are too few to be worth it."""
        if len(self) < len(self._family) // 100:
            return None
        return cast(Ragged, self._whole["items"]), cast(Ints, self._whole["count"])

    def about(self) -> dict[str, Any]:
        if self.run.options.get("max_support") is None:
            return super().about()
        return super().about() | {"levels": [level._asdict() for level in self.levels]}

    def footnotes(self) -> list[str]:
        levels = [] if self.run.options.get("max_support") is None else self.levels
        return [
            *(f"Size {size}: {found:,} of {tried:,} candidates." for size, tried, found in levels),
            *super().footnotes(),
        ]

    def _with_rows(self, rows: range | Ints) -> Self:
        part, own = copy.copy(self), self._unread.rows
        if isinstance(rows, range) and isinstance(own, range) and rows.step == own.step == 1:
            rows = own[rows.start : rows.stop]
        elif isinstance(own, range):
            rows = own.start + own.step * np.asarray(rows, np.int64)
        else:
            rows = own[np.asarray(rows, np.int64)]
        part.columns = part._unread = _Columns(self._family, rows, self.data.n_records)
        return part


class _Columns(Mapping[str, Column]):
    """Columns for some rows of a family, each made when it is first read."""

    _NAMES = "items", "count", "support"

    def __init__(self, family: Family, rows: range | Ints, n_records: int) -> None:
        self.rows, self._family, self._n_records = rows, family, n_records
        self._made: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def _make(self, name: str) -> Column:
        if name not in self._NAMES:
            raise KeyError(name)
        nodes = self._family.nodes(self.rows)
        if name == "items":
            return self._family.codes(nodes)
        counts = self._family.counts(nodes)
        return counts if name == "count" else counts / self._n_records

    def __contains__(self, name: object) -> bool:
        return name in self._NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(self._NAMES)

    def __len__(self) -> int:
        return len(self._NAMES)
