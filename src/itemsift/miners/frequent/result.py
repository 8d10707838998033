"""The result of `frequent`."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Protocol, Self, cast

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import Family, Level
from itemsift.results.itemsets import Itemsets
from itemsift.results.run import Run
from itemsift.results.table import Column, Row, Table
from itemsift.results.vocabulary import Vocabulary
from itemsift.runtime.memory import SURELY_FITS, available_memory

if TYPE_CHECKING:
    import pandas as pd

_BYTES_TO_MAKE = {"items": 80, "count": 24, "support": 32}  # about, for a row of each column


class Frequent(Itemsets):
    """Frequent itemsets with their `count` and `support`, smallest first."""

    @staticmethod
    def counted(data: Dataset, codes: CSR, counts: Ints, run: Run) -> Frequent:
        return Frequent(data, codes, {"count": counts, "support": counts / data.n_records}, run)

    def to_mlxtend(self) -> pd.DataFrame:
        """The frame that mlxtend's miners give: `support`, and `itemsets` as frozensets."""
        frame = Table[Row](self.data, {"support": self.columns["support"]}, self.run).to_pandas()
        starts, codes = self.codes
        labels = list(map(self.data.labels.__getitem__, codes.tolist()))
        sets = [frozenset(labels[start:stop]) for start, stop in pairwise(starts.tolist())]
        frame.insert(1, "itemsets", np.fromiter(sets, object, len(sets)))
        return frame


class Source(Protocol):
    """Itemsets in a compact form, each of them standing at a node of a trie."""

    @property
    def order(self) -> Ints:
        """The codes of the items that may occur."""

    def __len__(self) -> int: ...
    def nodes(self, rows: range | Ints) -> Ints: ...
    def codes(self, nodes: Ints) -> CSR: ...
    def counts(self, nodes: Ints) -> Ints: ...


class LazyFrequent(Frequent):
    """A result that stays compact until its columns are read. Exports read a piece at a time."""

    def __init__(self, data: Dataset, source: Source, run: Run) -> None:
        self.data, self.run, self._source = data, run, source
        self.columns = self._lazy = _Columns(source, range(len(source)), data.n_records)

    def __len__(self) -> int:
        return len(self._lazy.rows)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.data.labels, [CSR.from_matrix(self._source.order[None])])

    def _with_rows(self, rows: range | Ints) -> Self:
        part, own = copy.copy(self), self._lazy.rows
        if isinstance(rows, range) and isinstance(own, range) and rows.step == own.step == 1:
            rows = own[rows.start : rows.stop]
        elif isinstance(own, range):
            rows = own.start + own.step * np.asarray(rows, np.int64)
        else:
            rows = own[np.asarray(rows, np.int64)]
        part.columns = part._lazy = _Columns(self._source, rows, self.data.n_records)
        return part


class FrequentFamily(LazyFrequent):
    """A result that holds the subsets of its itemsets, and takes 12 bytes for each."""

    def __init__(self, data: Dataset, family: Family, run: Run) -> None:
        super().__init__(data, family, run)
        self._family, self._whole = family, self._lazy

    @property
    def levels(self) -> list[Level]:
        """By size, the candidates, whose subsets were all found, and those found in turn."""
        return self._family.levels

    def family(self) -> tuple[CSR, Ints] | None:
        """Every subset of the rows, with its count, unless the rows are too few to be worth it."""
        if len(self) < len(self._family) // 100:
            return None
        return cast(CSR, self._whole["items"]), cast(Ints, self._whole["count"])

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


class _Columns(Mapping[str, Column]):
    """Columns for some rows of a source, each made when it is first read."""

    def __init__(self, source: Source, rows: range | Ints, n_records: int) -> None:
        self.rows, self._source, self._n_records = rows, source, n_records
        self._made: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def _make(self, name: str) -> Column:
        needed = len(self.rows) * _BYTES_TO_MAKE[name]
        if needed > SURELY_FITS and needed > available_memory():
            raise InputError(
                f"The {name} of {len(self.rows):,} itemsets would not fit in memory. Take a slice "
                "of the result, go through it row by row, or save it to a file."
            )
        nodes = self._source.nodes(self.rows)
        if name == "items":
            return self._source.codes(nodes)
        counts = self._source.counts(nodes)
        return counts if name == "count" else counts / self._n_records

    def __contains__(self, name: object) -> bool:
        return name in _BYTES_TO_MAKE

    def __iter__(self) -> Iterator[str]:
        return iter(_BYTES_TO_MAKE)

    def __len__(self) -> int:
        return len(_BYTES_TO_MAKE)
