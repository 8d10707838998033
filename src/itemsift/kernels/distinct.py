"""Writing out closures, each of them once."""

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged

_TAG, _ROW = 0x7FFFFFFF00000000, 0xFFFFFFFF  # a slot holds part of a row's key, and its number


@routine
def _copy(source: Ints, start: int, stop: int, target: Ints, end: int) -> int:
    for entry in range(start, stop):
        target[np.uint64(end + entry - start)] = source[np.uint64(entry)]
    return end + stop - start


@routine
def _same_items(rows: Ragged, other: int, start: int, stop: int, marks: Ints, mark: int) -> bool:
    for entry in range(start, stop):
        marks[np.uint32(rows.values[np.uint64(entry)])] = mark
    same = rows.starts[other + 1] - rows.starts[other] == stop - start
    for entry in range(rows.starts[other], rows.starts[other + 1]):
        same &= marks[np.uint32(rows.values[np.uint64(entry)])] == mark
    return bool(same)


@kernel
def complete(
    rows: Ragged,
    extras: Ragged,
    which: Ints,
    common: Ints,
    keys: Ints,
    slots: Ints,
    marks: Ints,
    kept: Ints,
) -> int:
    """End row r with row `which[r]` of `extras` and with `common`. Close up all but the repeats.

    `keys` are random, by item. `slots`, a power of two of them, and `marks`, by item, come filled
    with -1. Lists the rows that are `kept`, and returns their number.
    """
    n, start, values = 0, 0, rows.values
    for row in range(len(which)):
        first, last = extras.starts[which[row]], extras.starts[which[row] + 1]
        stop, begin = rows.starts[row + 1], rows.starts[n]
        end = _copy(values, start, stop - (last - first) - len(common), values, begin)
        end = _copy(extras.values, first, last, values, end)
        start, end, new = stop, _copy(common, 0, len(common), values, end), True
        if first < last:  # else the generator is its own closure, which then has no other
            key = 0
            for entry in range(begin, end):
                key += keys[np.uint32(values[np.uint64(entry)])]
            slot = key & (len(slots) - 1)
            while new and slots[slot] >= 0:
                alike = slots[slot] & _TAG == key & _TAG
                new = not (alike and _same_items(rows, slots[slot] & _ROW, begin, end, marks, row))
                slot = (slot + 1) & (len(slots) - 1)
            if new:
                slots[slot] = key & _TAG | n
        if new:
            kept[n], n = row, n + 1
            rows.starts[n] = end
    return n
