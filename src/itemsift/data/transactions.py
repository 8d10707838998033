"""A data set held in this process."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from itemsift.arrays import Counts, Flags, Int64s, Ints
from itemsift.counting.backend import Sampling
from itemsift.data.columns import RecordColumn
from itemsift.data.cuts import CutColumn, columns_with, covers_with, labels_with
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Derivation
from itemsift.data.design import ClusterCount, Design, Strata, stratify
from itemsift.data.recipe import Recipe
from itemsift.kernels.csr import CSR
from itemsift.runtime.threads import map_in_threads, thread_count
lazy from itemsift.counting.local import LocalBackend

_PART = 300_000  # occurrences that are worth another thread
_CACHES = "backend", "designs", "_loaded"


@dataclass(kw_only=True, eq=False, repr=False)
class Transactions(Dataset):
    """Records and their items, stored by item. `itemsift.read` makes one."""

    covers: CSR  # by item, the records that hold it, ascending
    unknown: CSR | None = None  # by column of `columns`, the records where it is unknown
    ids: Callable[[Ints], list[Any]] | None = None  # the ids of the given records
    lines: Callable[[Ints], Ints] | None = None  # their first lines in a text file or sheet, from 1
    record_columns: Mapping[str, Callable[..., RecordColumn]] = field(default_factory=dict)
    item_columns: Mapping[str, Callable[[], Counter[Any]]] = field(default_factory=dict)
    strata: Ints | None = None  # by record, numbered from 0; -1 if it is left out of the tests
    stratum_keys: Int64s | None = None  # as in `Strata`
    sampling: Sampling | None = None

    def __post_init__(self) -> None:
        self.counts = self.covers.lengths
        if self.money and self.money.covers is not self.covers:  # it is that of other records
            self.money = None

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
        labels, covers = self.decode(codes), self.covers.take(codes)
        money = self.money and self.money.keeping(codes, covers)
        kept = replace(self, labels=labels, covers=covers, columns=columns, money=money)
        kept._loaded.update(self._loaded)
        return kept

    @cached_property
    def backend(self) -> LocalBackend:
        column_of = self.columns.of_item if self.columns and self.has_unknowns else None
        return LocalBackend(
            self.n_records, self.covers, self.strata, self.unknown, column_of, self.sampling
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _CACHES}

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
        covers = recipe.apply(self.covers, self.unknown, self.n_records)
        return replace(
            self,
            labels=recipe.labels,
            columns=self.columns and self.columns._replace(of_item=recipe.column_of),
            derivation=derivation,
            covers=covers,
            money=self.money and self.money.derived(recipe.members, recipe.negated, covers),
        )

    def with_thresholds(self, cuts: Sequence[CutColumn]) -> Self:
        if not cuts:
            return self
        read = [cut.of(self.record_column(cut.name)) for cut in cuts]
        numbers, blanks = zip(*read, strict=True)
        earlier = [] if self.unknown is None else [self.unknown]
        unknown = CSR.stack([*earlier, CSR.from_arrays(blanks)])
        return replace(
            self,
            labels=labels_with(self.labels, cuts),
            columns=columns_with(self.columns, self.n_items, cuts, unknown.lengths),
            covers=covers_with(self.covers, cuts, numbers),
            unknown=unknown,
            money=None,
        )

    def among(self, chosen: Flags) -> Self:
        """Only these records, in the same strata. They have no ids, and an item may not occur."""
        numbers = (chosen.cumsum() - 1).astype(np.int32)

        def narrowed(covers: CSR) -> CSR:
            kept = chosen[covers.indices]
            return CSR(np.append(0, kept.cumsum())[covers.indptr], numbers[covers.indices[kept]])

        unknown = self.unknown and narrowed(self.unknown)
        columns, design, sampling = self.columns, self.design, self.sampling
        if weight := design.weight:
            codes = self.record_column(weight.name).codes[chosen]
            counts = np.bincount(codes, minlength=len(weight.counts))
            design = design._replace(weight=replace(weight, counts=counts))
        if sampling:
            parts: Iterable[Any] = sampling
            sampling = Sampling._make(part[chosen] if np.ndim(part) else part for part in parts)
        return replace(
            self,
            n_records=int(chosen.sum()),
            covers=narrowed(self.covers),
            unknown=unknown,
            columns=columns._replace(n_unknown=unknown.lengths) if columns and unknown else columns,
            design=design,
            ids=None,
            lines=None,
            money=None,
            record_columns={
                name: partial(self._column_among, name, chosen) for name in self.record_columns
            },
            strata=None if self.strata is None else self.strata[chosen],
            sampling=sampling,
        )

    def _column_among(self, name: str, chosen: Flags) -> RecordColumn:
        column = self.record_column(name)
        return column._replace(codes=column.codes[chosen])

    @property
    def record_column_names(self) -> Sequence[str]:
        return list(self.record_columns)

    def record_column(self, name: str) -> RecordColumn:
        """It is loaded once."""
        if name not in self._loaded:
            self._loaded[name] = self.record_columns[name]()
        return self._loaded[name]

    @cached_property
    def _loaded(self) -> dict[str, RecordColumn]:
        return {}

    def value_counts(self, name: str) -> tuple[RecordColumn, Counts]:
        column = self.record_column(name)
        return column, np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]

    @property
    def item_column_names(self) -> Sequence[str]:
        return list(self.item_columns)

    def item_values(self, name: str) -> Counter[tuple[Hashable, Hashable]]:
        return self.item_columns[name]()

    def designed(self, design: Design) -> Self:
        wanted = ~self.from_columns(design.columns)
        return self.split(design, wanted).keeping(wanted)

    def split(self, design: Design, counted: Flags) -> Self:
        """In the design's strata and clusters. Only the `counted` items make a basket's size."""
        levels: list[Ints] = [one.of(self.record_column(one.name)) for one in design.covariates]
        if design.size:
            covers = self.covers if counted.all() else self.covers.take(np.flatnonzero(counted))
            levels.append(np.bincount(covers.indices, minlength=self.n_records))
        sampling = self._sampling(design) if design.is_sampled else None
        if sampling and sampling.weights is not None and design.weight and design.weight.n_zero:
            levels[:1] = [np.where(sampling.weights > 0, levels[0] if levels else 0, -1)]
        strata, keys = stratify(levels) if levels else (None, None)
        return replace(self, design=design, strata=strata, stratum_keys=keys, sampling=sampling)

    def _sampling(self, design: Design) -> Sampling:
        weight, strata = design.weight, design.design_strata
        return Sampling(
            self._clusters(design.cluster) if design.cluster else np.full(self.n_records, -1),
            weight.of(self.record_column(weight.name)) if weight else None,
            strata.of(self.record_column(strata.name)) if strata else None,
            len(strata.values) if strata else 1,
        )

    def _clusters(self, name: str) -> Ints:
        return self.record_column(name).codes

    @cached_property
    def strata_found(self) -> Strata:
        if self.strata is None or self.stratum_keys is None:
            return Strata(np.zeros((1, 0), np.int64), np.array([self.n_records]))
        return Strata(self.stratum_keys, np.bincount(self.strata + 1)[1:])

    @cached_property
    def cluster_count(self) -> ClusterCount:
        sizes = np.bincount(self.sampling.clusters + 1) if self.sampling else [self.n_records]
        return ClusterCount(int(np.count_nonzero(sizes[1:])), int(sizes[0]))
