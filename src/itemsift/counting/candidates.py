"""A batch of itemsets to count, as Eclat's prefix classes, and its answer."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Int32s, Int64s, Ints, Out, Rank, Ranks
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.jit import routine


class Candidates(NamedTuple):
    """Row `p` of `parents` is to be extended by each item of `tails[starts[p]:stops[p]]`.

    Items ascend within a parent and on through its tails. Parents with a common
    prefix are neighbours. Each has a tail, and the tails of a single item are consecutive ranks.
    """

    parents: Ranks  # [parent, position]
    starts: Int64s
    stops: Int64s
    min_counts: Counts  # at least 1
    tails: Ranks

    def part(self, start: int, stop: int) -> Candidates:
        rows = slice(start, stop)
        return Candidates(
            self.parents[rows],
            self.starts[rows],
            self.stops[rows],
            self.min_counts[rows],
            self.tails,
        )


class Counted(NamedTuple):
    """The candidates that reached their minimum count."""

    parents: Int32s  # rows of Candidates.parents
    items: Ranks
    counts: Counts

    @classmethod
    def empty(cls, length: int) -> Counted:
        return cls(np.empty(length, np.int32), np.empty(length, Rank), np.empty(length, np.int64))

    @classmethod
    def join(cls, parts: list[Counted]) -> Counted:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints | slice) -> Counted:
        return Counted(self.parents[rows], self.items[rows], self.counts[rows])


class ItemList(NamedTuple):
    """Room to list distinct items. `listed` is by item, and is all zero between uses."""

    items: Ranks
    listed: Int32s


@routine
def run_end(candidates: Candidates, first: int, stop: int, depth: int) -> tuple[int, int]:
    """Where the parents that share the item at `depth` end, and how many itemsets they need."""
    parents, end, work = candidates.parents, first, 0
    while end < stop and parents[end, depth] == parents[first, depth]:
        work += candidates.stops[end] - candidates.starts[end] + 1
        end += 1
    return end, work


@routine
def list_items(
    candidates: Candidates, first: int, stop: int, depth: int, found: Out[ItemList]
) -> int:
    """List the items that these parents use from `depth` on, tails included. Returns how many."""
    n = seen_start = seen_stop = 0
    for parent in range(first, stop):
        for position in range(depth, candidates.parents.shape[1]):
            item = unsigned32(candidates.parents[parent, position])
            found.items[unsigned(n)] = item
            n += 1 - found.listed[item]
            found.listed[item] = 1
        if candidates.starts[parent] < seen_start or candidates.stops[parent] > seen_stop:
            seen_start, seen_stop = candidates.starts[parent], candidates.stops[parent]
            for tail in range(seen_start, seen_stop):
                item = unsigned32(candidates.tails[unsigned(tail)])
                found.items[unsigned(n)] = item
                n += 1 - found.listed[item]
                found.listed[item] = 1
    for i in range(n):
        found.listed[found.items[i]] = 0
    return n


@routine
def emit(counted: Out[Counted], n: int, parent: int, item: int, count: int, least: int) -> int:
    """Append a candidate if it reaches `least`, without branching. Returns the new length."""
    at = unsigned(n)
    counted.parents[at], counted.items[at], counted.counts[at] = parent, item, count
    return n + (count >= least)
