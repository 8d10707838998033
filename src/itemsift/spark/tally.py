"""Sparse counts, and their sum across a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints

if TYPE_CHECKING:
    from pyspark import RDD

_SUMMED_AT_ONCE = 1 << 23


class Tally(NamedTuple):
    """64-bit counts by key. The keys ascend, and one that is left out counts 0."""

    keys: Ints
    counts: Ints

    @classmethod
    def of(cls, counts: Ints) -> Tally:
        """From an array, with positions for keys."""
        keys = np.flatnonzero(counts)
        return cls(keys, counts.ravel()[keys].astype(np.int64, copy=False))

    @classmethod
    def join(cls, parts: Iterable[Tally]) -> Tally:
        nothing = np.empty(0, np.int64)
        return cls(*map(np.concatenate, zip((nothing, nothing), *parts, strict=True)))

    @classmethod
    def sum(cls, parts: Iterable[Tally]) -> Tally:
        """Adds the parts as they come, so that only a few are held at once."""
        held: list[Tally] = []
        for part in parts:
            held.append(part)
            if sum(len(waiting.keys) for waiting in held[1:]) > _SUMMED_AT_ONCE:
                held = [cls.join(held)._merged()]
        return held[0] if len(held) == 1 else cls.join(held)._merged()

    def _merged(self) -> Tally:
        keys, counts = self.take(np.argsort(self.keys, kind="stable"))  # quick on sorted runs
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        return Tally(keys[firsts], np.add.reduceat(counts, firsts))

    def take(self, rows: Ints | Flags | slice) -> Tally:
        return Tally(self.keys[rows], self.counts[rows])

    def dense(self, length: int) -> Ints:
        counts = np.zeros(length, np.int64)
        counts[self.keys] = self.counts
        return counts


def summed_by_executors(
    tallies: RDD[Tally], n_keys: int, finish: Callable[[Tally], Tally]
) -> RDD[Tally]:
    """The sum, as one ascending range of keys for each partition, with `finish` applied to each."""
    n_ranges = tallies.getNumPartitions()
    edges = np.arange(1, n_ranges) * (n_keys // n_ranges)

    def cut(tally: Tally) -> Iterator[tuple[int, Tally]]:
        stops = [0, *tally.keys.searchsorted(edges), len(tally.keys)]
        return enumerate(tally.take(slice(*ends)) for ends in pairwise(stops))

    ranges = tallies.flatMap(cut).partitionBy(n_ranges, int)
    return ranges.mapPartitions(lambda parts: [finish(Tally.sum(part for _, part in parts))])
