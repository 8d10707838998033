"""A data set whose records stay on the executors."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from operator import add, methodcaller
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from pyspark import RDD

from itemsift.arrays import Codes, Counts, Flags
from itemsift.data.columns import RecordColumn
from itemsift.data.cuts import CutColumn, columns_with, labels_with
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Derivation
from itemsift.data.design import ClusterCount, Design, Strata
from itemsift.data.recipe import Recipe
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.sheet import ValueCounts
from itemsift.spark.backend import SparkBackend
from itemsift.spark.block import CHANGED, Block
from itemsift.spark.cache import CachedBlocks
from itemsift.spark.clusters import count_clusters
from itemsift.spark.jobs import run_jobs
from itemsift.spark.tally import Tally
from itemsift.spark.values import MOST_VALUES, merged_counts

Step = Callable[[Block], Block]


class Origin(NamedTuple):
    """How to read the blocks again, with what is not cached: ids and other columns."""

    read: Callable[[Sequence[str], Callable[[Block], Any]], RDD[Any]]
    record_columns: Sequence[str]
    column: Callable[[str, pl.Series], RecordColumn]  # from a whole column's name and values
    item_columns: Sequence[str]
    has_ids: bool
    steps: tuple[Step, ...]  # what has been done to the blocks since

    def again(self, columns: Sequence[str], use: Callable[[Block], Any]) -> RDD[Any]:
        steps = self.steps

        def redo(block: Block) -> Any:
            for step in steps:
                block = step(block)
            return use(block)

        return self.read(columns, redo)


@dataclass(kw_only=True, eq=False, repr=False)
class SparkTransactions(Dataset):
    """Records on a Spark cluster. `itemsift.read` makes one from a PySpark DataFrame."""

    cached: CachedBlocks
    origin: Origin

    def __post_init__(self) -> None:
        self.counts = self.cached.census.counts

    @cached_property
    def backend(self) -> SparkBackend:
        return SparkBackend(self.cached, self.design)

    def release(self) -> None:
        """Free the executors' memory now. Any later use reads the DataFrame again."""
        self.cached.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def count(self, items: Iterable[Hashable]) -> int:
        codes = self.encode(items)
        if len(codes) < 2:
            return int(self.counts[codes].min(initial=self.n_records))
        return int(self.cached.sum(partial(_count, codes), 1, 1).counts.sum())

    def records(self, items: Iterable[Hashable]) -> list[Any]:
        codes = self.encode(items)

        def holders(block: Block) -> tuple[int, Any]:
            cover = block.cover(codes)
            return block.n_records, block.ids(cover) if block.ids else cover

        if self.origin.has_ids:
            found = self._run(lambda: self.origin.again((), holders).collect())
            return list(chain.from_iterable(ids for _, ids in found))
        sizes, covers = zip(*self._run(self.cached.blocks.map(holders).collect), strict=True)
        starts = np.cumsum([0, *sizes[:-1]])
        return list(np.concatenate(list(map(np.add, starts, covers, strict=True))).tolist())

    def keeping(self, wanted: Flags) -> Self:
        if wanted.all():
            return self
        codes = np.flatnonzero(wanted)
        members, negated = CSR.from_matrix(codes[:, None]), np.zeros(len(codes), bool)
        recipe = Recipe(self.decode(codes), members, negated, self.column_of[codes])
        return self.derived(recipe, self.derivation)

    def derived(self, recipe: Recipe, derivation: Derivation | None) -> Self:
        unlabelled = recipe._replace(labels=range(len(recipe.labels)))
        return self._after(
            partial(Block.derived, recipe=unlabelled, derivation=None),
            labels=recipe.labels,
            columns=self.columns and self.columns._replace(of_item=recipe.column_of),
            derivation=derivation,
        )

    def with_thresholds(self, cuts: Sequence[CutColumn]) -> Self:
        if not cuts:
            return self
        read, names, design = self.origin.read, [cut.name for cut in cuts], self.design
        origin = self.origin._replace(
            read=lambda columns, use: read([*columns, *names], use),
            steps=(*self.origin.steps, partial(Block.with_thresholds, cuts=cuts)),
        )
        labels = labels_with(self.labels, cuts)
        split = partial(Block.split, design=design, counted=np.arange(len(labels)) < self.n_items)
        cached = CachedBlocks(self._run(lambda: origin.again(design.columns, split)), self.cached)
        if not np.array_equal(cached.census.counts[: self.n_items], self.counts):
            raise InputError(CHANGED)
        columns = columns_with(self.columns, self.n_items, cuts, cached.census.n_unknown)
        return replace(self, cached=cached, origin=origin, labels=labels, columns=columns)

    @property
    def record_column_names(self) -> Sequence[str]:
        return self.origin.record_columns

    def value_counts(self, name: str) -> tuple[RecordColumn, Counts]:
        def count(block: Block) -> ValueCounts:
            column, counts = block.value_counts(name)
            return ValueCounts(column.values, counts, 0)

        values, counts, _ = self._run(
            lambda: self.origin.again([name], count).treeReduce(merged_counts)
        )
        if len(values) > MOST_VALUES:
            raise InputError(
                f"The column {name!r} has more than {MOST_VALUES:,} different values. Round them."
            )
        order = values.arg_sort()
        return self.origin.column(name, values.gather(order)), counts[order.to_numpy()]

    @property
    def item_column_names(self) -> Sequence[str]:
        return self.origin.item_columns

    def item_values(self, name: str) -> Counter[tuple[Hashable, Hashable]]:
        count = methodcaller("item_values", name)
        return Counter(self._run(lambda: self.origin.again([name], count).treeReduce(add)))

    def designed(self, design: Design) -> Self:
        wanted = ~self.from_columns(design.columns)
        split = partial(Block.split, design=design, counted=wanted)
        if design.columns:
            cached = CachedBlocks(
                self._run(lambda: self.origin.again(design.columns, split)), self.cached
            )
            if cached.census.checksum != self.cached.census.checksum:
                raise InputError(CHANGED)
        else:
            cached = self.cached.map(split)
        return replace(self, cached=cached, design=design).keeping(wanted)

    @cached_property
    def strata_found(self) -> Strata:
        sizes = self.cached.census.strata
        keys = sorted(sizes)
        return Strata(np.array(keys, np.int64), np.array([sizes[key] for key in keys], np.int64))

    @cached_property
    def cluster_count(self) -> ClusterCount:
        return self._run(lambda: count_clusters(self.cached.blocks))

    def _after(self, step: Step, **changes: Any) -> Self:
        origin = self.origin._replace(steps=(*self.origin.steps, step))
        return replace(self, cached=self.cached.map(step), origin=origin, **changes)

    def _run[Outcome](self, action: Callable[[], Outcome]) -> Outcome:
        return run_jobs(self.cached.blocks.context, action)


def _count(codes: Codes, block: Block) -> Tally:
    return Tally.of(np.array([len(block.cover(codes))]))
