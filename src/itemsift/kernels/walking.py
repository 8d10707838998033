"""Counting by walking the records of a branch's first item, which wins on sparse data."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints, Words
from itemsift.kernels.bitmaps import clear, set_bit
from itemsift.kernels.candidates import Candidates, Counted, ItemList, emit
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged


class Records(NamedTuple):
    """The records as lists of items, cut down to the items ranked from `lowest`."""

    rows: Ragged  # ascending ranks, less `lowest`
    lowest: int
    covers: Ragged  # by code
    order: Ints  # the code of each rank


@routine
def _cover(records: Records, item: int) -> tuple[int, int]:
    code = records.order[item]
    return records.covers.starts[code], records.covers.starts[code + 1]


@routine
def _row_end(records: Records, in_cover: int) -> int:
    """The last entry of a record. Going back from there, the branch's own item stops a walk."""
    return int(records.rows.starts[np.uint32(records.covers.values[np.uint64(in_cover)] + 1)] - 1)


@routine
def _item_at(records: Records, entry: int) -> int:
    return int(records.rows.values[np.uint64(entry)] + records.lowest)


@routine
def project(
    records: Records, first: int, found: ItemList, n_items: int, words: Words, at: int, width: int
) -> None:
    """Write bitmaps of the listed items over the records of `first`, after a spare one at `at`."""
    clear(words, at, (n_items + 1) * width)
    for i in range(n_items):
        found.listed[found.items[i]] = i + 1
    start, stop = _cover(records, first)
    for position in range(stop - start):
        entry = _row_end(records, start + position)
        while _item_at(records, entry) > first:
            item = _item_at(records, entry)
            set_bit(words, at + found.listed[np.uint64(item)] * width, position)
            entry -= 1
    for i in range(n_items):
        found.listed[found.items[i]] = 0


@routine
def _sort(values: Ints, length: int) -> None:
    """Shell sort."""
    gap = length
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, length):
            value = values[i]
            while i >= gap and values[i - gap] > value:
                values[i] = values[i - gap]
                i -= gap
            values[i] = value


@kernel
def count_pairs(
    records: Records, candidates: Candidates, first: int, found: ItemList, counted: Counted
) -> tuple[int, int]:
    """Count from parent `first` while there is room. Returns the next parent and the length."""
    tallies, n = found.listed, 0
    for parent in range(first, len(candidates.parents)):
        n_tails = candidates.stops[parent] - candidates.starts[parent]
        if n + n_tails >= len(counted.items):
            return parent, n
        low, least = candidates.tails[candidates.starts[parent]], candidates.min_counts[parent]
        beyond = low + n_tails  # items past the tails share this tally
        start, stop = _cover(records, candidates.parents[parent, 0])
        walked = 0
        for in_cover in range(start, stop):
            last = entry = _row_end(records, in_cover)
            while _item_at(records, entry) >= low:
                item = _item_at(records, entry)
                tallies[np.uint64(min(item, beyond))] += 1
                entry -= 1
            walked += last - entry + 4
        if n_tails < 3 * walked:
            for item in range(low, beyond):
                if tallies[np.uint64(item)] >= least:
                    n = emit(counted, n, parent, item, tallies[item], least)
                tallies[np.uint64(item)] = 0
        else:  # few tails occur: walk again to collect them
            n_found = 0
            for in_cover in range(start, stop):
                entry = _row_end(records, in_cover)
                while _item_at(records, entry) >= low:
                    item = _item_at(records, entry)
                    tally = tallies[np.uint64(item)]
                    if tally >= least and item < beyond:
                        found.items[n_found], tallies[item] = item, -tally  # negative: collected
                        n_found += 1
                    else:
                        tallies[np.uint64(item)] = min(tally, 0)
                    entry -= 1
            _sort(found.items, n_found)
            for item in found.items[:n_found]:
                n = emit(counted, n, parent, item, -tallies[item], least)
                tallies[item] = 0
        tallies[beyond] = 0
    return len(candidates.parents), n
