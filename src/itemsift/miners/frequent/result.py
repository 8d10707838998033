"""The result of `frequent`."""

from __future__ import annotations

import copy
import math
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import ItemsetFamily, Level
from itemsift.miners.itemsets import Itemsets
from itemsift.results.columnar import Column, LazyColumns, Lookup, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.results.vocabulary import Vocabulary
from itemsift.runtime.memory import SURELY_FITS, available_memory

if TYPE_CHECKING:
    import pandas as pd

_BYTES_TO_MAKE = {"items": 80, "count": 24, "support": 32}  # about, for a row of each column
_ROWS_FOR_A_COUNT = 4  # from which it pays to spell every possible count


class Frequent(Itemsets):
    """Frequent itemsets with their `count` and `support`, smallest first."""

    @staticmethod
    def counted(data: Dataset, codes: CSR, counts: Ints, run: Run) -> Frequent:
        return Frequent(data, codes, {"count": counts, "support": counts / data.n_records}, run)

    def lookup(self) -> Lookup | None:
        most = self._most_count()
        if _ROWS_FOR_A_COUNT * most >= len(self):
            return None
        counts = np.arange(most + 1)
        return Lookup("count", {"count": counts, "support": counts / self.data.n_records})

    def _most_count(self) -> int:
        return int(self["count"].max(initial=0))

    def to_mlxtend(self) -> pd.DataFrame:
        """The frame that mlxtend's miners give: `support`, and `itemsets` as frozensets."""
        frame = Table[Row](self.data, {"support": self.columns["support"]}, self.run).to_pandas()
        starts, codes = self.codes
        labels = list(map(self.data.labels.__getitem__, codes.tolist()))
        sets = [frozenset(labels[start:stop]) for start, stop in pairwise(starts.tolist())]
        frame.insert(1, "itemsets", np.fromiter(sets, object, len(sets)))
        return frame


class FrequentFamily(Frequent):
    """A result that holds the subsets of its itemsets, in 12 bytes each until a column is read."""

    def __init__(self, data: Dataset, family: ItemsetFamily, run: Run) -> None:
        self.data, self.run, self._family = data, run, family
        self._select(range(len(family)))
        self._whole = self.columns

    def _select(self, rows: range | Ints) -> None:
        make = partial(_make_column, self._family, rows, self.data.n_records)
        self._rows, self.columns = rows, LazyColumns(list(_BYTES_TO_MAKE), make)

    def __len__(self) -> int:
        return len(self._rows)

    def _most_count(self) -> int:
        return int(self.data.counts[self._family.order].max(initial=0))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.data.labels, [CSR.from_matrix(self._family.order[None])])

    def places(self, name: str) -> CSR:
        places = self._family.places(self._rows, self.vocabulary.place)
        return super().places(name) if places is None else places

    def _with_rows(self, rows: range | Ints) -> Self:
        part, own = copy.copy(self), self._rows
        if isinstance(rows, range) and isinstance(own, range) and rows.step == own.step == 1:
            rows = own[rows.start : rows.stop]
        elif isinstance(own, range):
            rows = own.start + own.step * np.asarray(rows, np.int64)
        else:
            rows = own[np.asarray(rows, np.int64)]
        part._select(rows)
        return part

    @property
    def levels(self) -> list[Level]:
        """By size, the candidates, whose subsets were all found, and those found in turn."""
        return self._family.levels

    def family(self, most: float = math.inf) -> tuple[CSR, Ints] | None:
        """Every subset of the rows, with its count, unless the rows are too few to be worth it."""
        if len(self) < len(self._family) // 100 or len(self._family) > most:
            return None
        return cast(CSR, self._whole["items"]), cast(Ints, self._whole["count"])

    def up_to_size_within(self, n_rows: float) -> tuple[Self, int | None]:
        tree = self._family.tree
        size = max(int(tree.levels.searchsorted(n_rows, "right")) - 1, 1)
        if len(self) <= n_rows or size >= self._family.depth:
            return self, None
        family = replace(self._family, tree=tree._replace(levels=tree.levels[: size + 1]))
        part, rows = type(self)(self.data, family, self.run), self._rows
        if not (isinstance(rows, range) and rows == range(len(self._family))):
            rows = np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows
            part._select(rows[rows < len(family)])
        return part, size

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


def _make_column(family: ItemsetFamily, rows: range | Ints, n_records: int, name: str) -> Column:
    needed = len(rows) * _BYTES_TO_MAKE[name]
    if needed > SURELY_FITS and needed > available_memory():
        raise InputError(
            f"The {name} of {len(rows):,} itemsets would not fit in memory. Take a slice "
            "of the result, go through it row by row, or save it to a file."
        )
    nodes = family.nodes(rows)
    if name == "items":
        return family.codes(nodes, family.per_row(rows, np.arange(1, family.depth + 1)))
    return family.counts(nodes) if name == "count" else family.counts(nodes) / n_records
