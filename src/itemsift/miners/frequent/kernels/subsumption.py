"""Dropping the itemsets within an earlier one, by GenMax's progressive focusing, on bitmaps.

Rows start with their lowest item and go by it. For the rows of one first item, the
*holders* are the kept rows that have that item, and each other item has a bitmap of them. Each
prefix of the current row lists the words of holders that contain it, so a new row only narrows
the list of the prefix that it shares with the last.
"""

from typing import NamedTuple

from itemsift.arrays import Flags, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine


class Holders(NamedTuple):
    slots: Int64s  # by item, the number of its bitmap; zero between uses, and for unused items
    bitmaps: Int64s
    lengths: Int64s  # by depth, of the prefix's list
    places: Int64s  # by [depth, entry], which word of a bitmap
    words: Int64s  # by [depth, entry], its holders


@routine
def _add_holder(rows: CSR, row: int, holder: int, width: int, holders: Out[Holders]) -> None:
    for entry in range(rows.indptr[row], rows.indptr[row + 1]):
        slot = holders.slots[unsigned32(rows.indices[unsigned(entry)])]
        holders.bitmaps[unsigned(slot * width + (holder >> 6))] |= 1 << (holder & 63)


@routine
def _list_holder(holders: Out[Holders], depth: int, holder: int) -> None:
    n = holders.lengths[depth]
    if not n or holders.places[depth, n - 1] != holder >> 6:
        holders.places[depth, n], holders.words[depth, n], n = holder >> 6, 0, n + 1
        holders.lengths[depth] = n
    holders.words[depth, n - 1] |= 1 << (holder & 63)


@routine
def _narrow(holders: Out[Holders], depth: int, bitmap: int) -> None:
    places, words, n = holders.places, holders.words, unsigned(0)
    for entry in range(holders.lengths[depth - 1]):
        place = places[depth - 1, unsigned(entry)]
        word = words[depth - 1, unsigned(entry)] & holders.bitmaps[unsigned(bitmap + place)]
        places[depth, n], words[depth, n] = place, word
        n += unsigned(word != 0)
    holders.lengths[depth] = n


@kernel
def keep_maximal(
    rows: CSR, start: int, stop: int, rows_with: CSR, holders: Out[Holders], kept: Out[Flags]
) -> int:
    """Flag rows from `start`, one first item at a time until `stop`. Returns the next row.

    `rows_with` lists the rows that have each item.
    """
    values, slots = rows.indices, holders.slots
    while start < stop:
        first = values[rows.indptr[start]]
        others = rows_with.indices[rows_with.indptr[first] : rows_with.indptr[first + 1]]
        end, width, n_slots = others[-1] + 1, len(others) // 64 + 1, 1
        for entry in range(rows.indptr[start], rows.indptr[end]):
            item = unsigned32(values[unsigned(entry)])
            if not slots[item]:
                slots[item], n_slots = n_slots, n_slots + 1
        for word in range(n_slots * width):
            holders.bitmaps[word] = 0
        holders.lengths[0], n_holders, known = 0, 0, 1
        for row in others:
            begin, length = rows.indptr[row], 1
            if row >= start:
                length, same = rows.indptr[row + 1] - begin, 1
                previous = rows.indptr[row - 1]
                while same < min(known, length) and values[begin + same] == values[previous + same]:
                    same += 1
                for depth in range(same, length):
                    _narrow(holders, depth, slots[unsigned32(values[begin + depth])] * width)
                kept[row], known = holders.lengths[length - 1] == 0, length
            if kept[row]:
                _add_holder(rows, row, n_holders, width, holders)
                for depth in range(length):
                    _list_holder(holders, depth, n_holders)
                n_holders += 1
        for entry in range(rows.indptr[start], rows.indptr[end]):
            slots[unsigned32(values[unsigned(entry)])] = 0
        start = end
    return start
