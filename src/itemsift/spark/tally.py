"""Sparse counts, and their sum across a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Ints

if TYPE_CHECKING:
    from pyspark import RDD

KEYS_A_TASK = 1 << 22


class Tally(NamedTuple):
    """64-bit counts by key. The keys ascend, and one that is left out counts 0."""

    keys: Ints
    counts: Counts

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
            if sum(len(waiting.keys) for waiting in held[1:]) > len(held[0].keys):
                held = [cls.join(held)._merged()]
        return held[0] if len(held) == 1 else cls.join(held)._merged()

    def _merged(self) -> Tally:
        low, high = (self.keys.min(), self.keys.max()) if len(self.keys) else (0, 0)
        if high - low <= 4 * len(self.keys):
            dense = np.zeros(high - low + 1, np.int64)
            np.add.at(dense, self.keys - low, self.counts)
            keys, counts = Tally.of(dense)
            return Tally(keys + low, counts)
        keys, counts = self.take(np.argsort(self.keys, kind="stable"))  # quick on sorted runs
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        return Tally(keys[firsts], np.add.reduceat(counts, firsts))

    def take(self, rows: Ints | Flags | slice) -> Tally:
        return Tally(self.keys[rows], self.counts[rows])

    def dense(self, length: int) -> Counts:
        counts = np.zeros(length, np.int64)
        counts[self.keys] = self.counts
        return counts


def subtotals(tallies: Iterable[Tally]) -> Iterator[Tally]:
    """Their sum or, where that would take much memory, several parts of it."""
    held: list[Tally] = []
    for tally in tallies:
        held = [Tally.sum([*held, tally])]
        if len(held[0].keys) > KEYS_A_TASK:
            yield held.pop()
    yield from held


def summed_by_executors(
    tallies: RDD[Tally], n_keys: int, n_ranges: int, finish: Callable[[Tally], Tally]
) -> RDD[Tally]:
    """The sum, as ascending ranges of keys, with `finish` applied to each."""
    edges = np.arange(1, n_ranges) * (n_keys // n_ranges)

    def cut(tally: Tally) -> Iterator[tuple[int, Tally]]:
        stops = [0, *tally.keys.searchsorted(edges), len(tally.keys)]
        return enumerate(tally.take(slice(*ends)) for ends in pairwise(stops))

    ranges = tallies.flatMap(cut).partitionBy(n_ranges, int)
    return ranges.mapPartitions(lambda parts: [finish(Tally.sum(part for _, part in parts))])
