"""A data set whose records stay on the executors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from pyspark import RDD

from itemsift.arrays import Codes, Flags
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Derivation
from itemsift.data.recipe import Recipe
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.spark.backend import SparkBackend
from itemsift.spark.block import CHANGED, Block
from itemsift.spark.cache import CachedBlocks
from itemsift.spark.jobs import run_jobs
from itemsift.spark.tally import Tally

Step = Callable[[Block], Block]


class Origin(NamedTuple):
    """How to read the blocks again, with what is not cached: ids and other columns."""

    read: Callable[[Sequence[str], Callable[[Block], Any]], RDD[Any]]
    record_columns: Sequence[str]
    has_ids: bool
    steps: tuple[Step, ...]  # what has been done to the blocks since

    def again(self, given: Sequence[str], use: Callable[[Block], Any]) -> RDD[Any]:
        steps = self.steps

        def redo(block: Block) -> Any:
            for step in steps:
                block = step(block)
            return use(block)

        return self.read(given, redo)


@dataclass(kw_only=True, eq=False, repr=False)
class SparkTransactions(Dataset):
    """Records on a Spark cluster. `itemsift.read` makes one from a PySpark DataFrame."""

    cached: CachedBlocks
    origin: Origin

    def __post_init__(self) -> None:
        self.counts = self.cached.census.counts

    @cached_property
    def backend(self) -> SparkBackend:
        return SparkBackend(self.cached)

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
        return list(np.concatenate(list(map(np.add, np.cumsum([0, *sizes]), covers))).tolist())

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

    def stratified(self, given: Sequence[str]) -> Self:
        columns = self.given_columns(given, self.origin.record_columns)
        data = self
        if columns:
            blocks = self._run(lambda: self.origin.again(columns, partial(replace, ids=None)))
            data = replace(self, cached=CachedBlocks(blocks, self.cached))
            if data.cached.census.checksum != self.cached.census.checksum:
                raise InputError(CHANGED)
            data = data.keeping(~self.in_columns(columns))
        return data._after(Block.split_by_size) if len(columns) < len(given) else data

    def _after(self, step: Step, **changes: Any) -> Self:
        origin = self.origin._replace(steps=(*self.origin.steps, step))
        return replace(self, cached=self.cached.map(step), origin=origin, **changes)

    def _run(self, action: Callable[[], Any]) -> Any:
        return run_jobs(self.cached.blocks.context, action)


def _count(codes: Codes, block: Block) -> Tally:
    return Tally.of(np.array([len(block.cover(codes))]))
