"""A data set held in this process."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.data.columns import RecordColumn
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Derivation
from itemsift.data.recipe import Recipe
from itemsift.kernels.csr import CSR
from itemsift.runtime.threads import map_in_threads, thread_count

if TYPE_CHECKING:
    from itemsift.counting.local import LocalBackend

_PART = 300_000  # occurrences that are worth another thread


@dataclass(kw_only=True, eq=False, repr=False)
class Transactions(Dataset):
    """Records and their items, stored by item. `itemsift.read` makes one."""

    covers: CSR  # by item, the records that hold it, ascending
    unknown: CSR | None = None  # by column of `columns`, the records where it is unknown
    ids: Callable[[Ints], list[Any]] | None = None  # the ids of the given records
    record_columns: Mapping[str, Callable[[], RecordColumn]] = field(
        default_factory=dict
    )  # by name
    strata: Ints | None = None  # by record, numbered from 0

    def __post_init__(self) -> None:
        self.counts = self.covers.lengths

    @classmethod
    def from_rows(
        cls, rows: CSR, labels: Sequence[Hashable], threads: int | None = 1, **details: Any
    ) -> Self:
        """From each record's item codes. Repeats count once, and unused labels are dropped."""
        n_parts = min(thread_count(threads), len(rows.indices) // (_PART + 8 * len(labels)) + 1)
        covers = rows.transposed(len(labels), n_parts=n_parts, each=map_in_threads)
        data = cls(n_records=rows.n_rows, labels=labels, covers=covers, **details)
        return data.keeping(data.counts > 0)

    def keeping(self, wanted: Flags) -> Self:
        if wanted.all():
            return self
        codes = np.flatnonzero(wanted)
        columns = self.columns and self.columns._replace(of_item=self.columns.of_item[codes])
        return replace(
            self, labels=self.decode(codes), covers=self.covers.take(codes), columns=columns
        )

    @cached_property
    def backend(self) -> LocalBackend:
        from itemsift.counting.local import LocalBackend

        column_of = self.columns.of_item if self.columns and self.has_unknowns else None
        return LocalBackend(self.n_records, self.covers, self.strata, self.unknown, column_of)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "backend"}

    def cover(self, codes: Ints) -> Ints:
        """The records that hold every one of these items."""
        covers = sorted(map(self.covers.row, codes), key=len) or [np.arange(self.n_records)]
        common = covers[0]
        for other in covers[1:]:
            common = common[np.isin(common, other, assume_unique=True)]
        return common

    def count(self, items: Iterable[Hashable]) -> int:
        return len(self.cover(self.encode(items)))

    def records(self, items: Iterable[Hashable]) -> list[Any]:
        cover = self.cover(self.encode(items))
        return self.ids(cover) if self.ids else list(cover.tolist())

    def derived(self, recipe: Recipe, derivation: Derivation | None) -> Self:
        return replace(
            self,
            labels=recipe.labels,
            columns=self.columns and self.columns._replace(of_item=recipe.column_of),
            derivation=derivation,
            covers=recipe.apply(self.covers, self.unknown, self.n_records),
        )

    def stratified(self, given: Sequence[str]) -> Self:
        columns = self.given_columns(given, self.record_columns)
        data = self.keeping(~self.in_columns(columns))
        values = [self.record_columns[name]().codes.astype(np.int64) for name in columns]
        if len(columns) < len(given):
            values.append(np.bincount(data.covers.indices, minlength=self.n_records))
        strata = np.zeros(self.n_records, np.int64)
        for value in values:
            dense = np.unique(value, return_inverse=True)[1]
            strata = np.unique(strata * self.n_records + dense, return_inverse=True)[1]
        return replace(data, strata=strata)
