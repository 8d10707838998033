"""The money of each item in each record, and its sums over the covers of itemsets.

A sum intersects the items' sorted covers, from the shortest, by galloping search (Bentley and Yao).
Amounts are whole numbers of a small unit, so no sum depends on the order of the records.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int64s, Ints, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel
from itemsift.runtime.budget import check_limits

MOST_MONEY = 1e15  # in all, without signs
_STEPS_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Money:
    covers: CSR  # by item, the records that hold it, ascending
    units: Int64s  # beside `covers.indices`
    per_one: int  # the units in 1

    @classmethod
    def of_lines(cls, covers: CSR, records: Ints, items: Ints, amounts: Floats) -> Self:
        """The lines of one item in one record add up."""
        room = 1e17 / max(float(np.abs(amounts).sum()), 1)  # categories count an amount again
        per_one = 10 ** min(int(math.log10(room)), 9)
        units = np.rint(amounts * per_one).astype(np.int64)
        return cls(covers, _summed(covers, records, items, units), per_one)

    def keeping(self, codes: Ints, covers: CSR) -> Self:
        """With only these items, whose covers are given."""
        return type(self)(covers, self.units[self._places(codes)], self.per_one)

    def derived(self, members: CSR, negated: Flags, covers: CSR) -> Self:
        """For new items: each has the money of its members, and a negation has none."""
        items = np.arange(members.n_rows).repeat(members.lengths)
        codes, items = members.indices[~negated[items]], items[~negated[items]]
        places, items = self._places(codes), items.repeat(self.covers.lengths[codes])
        units = _summed(covers, self.covers.indices[places], items, self.units[places])
        return type(self)(covers, units, self.per_one)

    def revenues(self, itemsets: CSR) -> Floats:
        """For each row of codes, its items' money in the records that hold them all."""
        sums, done = np.empty(itemsets.n_rows, np.int64), 0
        cursors = np.empty(itemsets.lengths.max(initial=0), np.int64)
        while done < len(sums):
            check_limits()
            done = _sum_revenues(self.covers, self.units, itemsets, done, cursors, sums)
        return sums / self.per_one

    def most_revenues(self, itemsets: Codes, counts: Counts) -> Floats:
        """For a matrix of itemsets with these counts: were they each item's dearest records."""
        starts = self.covers.indptr[itemsets]
        most = self._dearest[starts + counts[:, None]] - self._dearest[starts]
        return np.asarray(most.sum(1) / self.per_one)

    def _places(self, codes: Ints) -> Int64s:
        """Where these items' records are in `covers.indices`."""
        lengths = self.covers.lengths[codes]
        shifts = self.covers.indptr[codes] - (lengths.cumsum() - lengths)
        return np.asarray(np.arange(lengths.sum()) + shifts.repeat(lengths))

    @cached_property
    def _dearest(self) -> Int64s:
        return running_from_largest(self.covers, self.units.clip(0))


def running_from_largest(covers: CSR, values: Int64s | Floats) -> Int64s:
    """From 0, the running sum of values that lie beside the covers, each item's largest first."""
    falling = -values
    for start, stop in pairwise(covers.indptr.tolist()):
        if stop - start > 1:
            falling[start:stop].sort()
    return np.append(0, -falling.cumsum())


def _summed(covers: CSR, records: Ints, items: Ints, units: Int64s) -> Int64s:
    """By place in the covers, the sum of the units that belong there."""
    sums, n_records = np.zeros(len(covers.indices), np.int64), int(records.max(initial=0)) + 1
    by_record = CSR.from_pairs(records, np.arange(len(records)), n_records).indices
    records, items = (array[by_record].astype(np.int64) for array in (records, items))
    _add_lines(covers, records, items, units[by_record], covers.indptr[:-1].copy(), sums)
    return sums


@kernel
def _add_lines(
    covers: CSR,
    records: Int64s,  # ascending
    items: Int64s,
    units: Int64s,
    cursors: Out[Int64s],  # by item
    sums: Out[Int64s],
) -> None:
    for line in range(len(records)):
        place = cursors[items[line]]
        while covers.indices[place] < records[line]:
            place += 1
        cursors[items[line]] = place
        sums[place] += units[line]


@kernel
def _sum_revenues(
    covers: CSR, units: Int64s, itemsets: CSR, row: int, cursors: Out[Int64s], sums: Out[Int64s]
) -> int:
    """From `row` on, for a while. Returns the next row."""
    indptr, records, steps = covers.indptr, covers.indices, 0
    while row < len(sums) and steps < _STEPS_AT_ONCE:
        items, rarest, total = (
            itemsets.indices[itemsets.indptr[row] : itemsets.indptr[row + 1]],
            0,
            0,
        )
        shortest = len(records) + 1
        for j in range(len(items)):
            cursors[j] = indptr[items[j]]
            if indptr[items[j] + 1] - cursors[j] < shortest:
                rarest, shortest = j, indptr[items[j] + 1] - cursors[j]
        for place in range(cursors[rarest], cursors[rarest] + shortest):
            record, together = records[unsigned(place)], units[unsigned(place)]
            for j in range(len(items)):
                if j == rarest:
                    continue
                low, stop, stride = cursors[j], indptr[items[j] + 1], 1
                while low + stride <= stop and records[unsigned(low + stride - 1)] < record:
                    low, stride = low + stride, 2 * stride
                while stride > 1:
                    stride >>= 1
                    if low + stride <= stop and records[unsigned(low + stride - 1)] < record:
                        low += stride
                cursors[j] = low
                if low == stop or records[unsigned(low)] != record:
                    together = 0
                    break
                together += units[unsigned(low)]
            total += together
        sums[row], row, steps = total, row + 1, steps + shortest * len(items) + 1
    return row
