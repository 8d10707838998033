"""Eclat's intersection, on bitmaps: one parent's records, ANDed with each of its tails."""

from typing import Any, NamedTuple

from itemsift.arrays import Int64s, Out, UInt32s, Words
from itemsift.counting.candidates import Candidates, Counted, emit
from itemsift.kernels.bitmaps import Mask
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.jit import routine
from itemsift.kernels.simd import at_least, fill, fold, load, popcount, store, total, trailing_zeros


class Frame(NamedTuple):
    """Bitmaps of items, all over the same records."""

    words: Words
    offsets: Int64s  # by rank


@routine
def _count_two(parent: Mask, frame: Frame, first: int, second: int) -> Any:
    """The counts with two items, lane by lane, in the low and high halves of each word."""
    at_first, at_second = frame.offsets[unsigned32(first)], frame.offsets[unsigned32(second)]
    with_first, with_second, block = fill(0), fill(0), 0
    while block < parent.n_live:
        word = parent.live[unsigned(block)]
        bits = load(parent.words, parent.start + word)
        with_first += popcount(bits & load(frame.words, at_first + word))
        with_second += popcount(bits & load(frame.words, at_second + word))
        block += 1
    return with_first + (with_second << 32)


@routine
def count_tails(
    parent: Mask,
    frame: Frame,
    candidates: Candidates,
    row: int,
    sums: Out[UInt32s],
    counted: Out[Counted],
    n: int,
) -> int:
    """Append to `counted`, which holds `n`. `sums` is one block. Returns the new length."""
    tails, least = candidates.tails, candidates.min_counts[row]
    tail, stop = candidates.starts[row], candidates.stops[row]
    while tail + 8 <= stop:
        eight = tails[unsigned(tail) :]
        a, b = (
            _count_two(parent, frame, eight[0], eight[1]),
            _count_two(parent, frame, eight[2], eight[3]),
        )
        c, d = (
            _count_two(parent, frame, eight[4], eight[5]),
            _count_two(parent, frame, eight[6], eight[7]),
        )
        halves = fold(fold(a, b), fold(c, d))
        store(sums, 0, fold(halves, halves))
        hits = at_least(sums, 0, least) & 0xFF
        while hits:
            lane = unsigned(trailing_zeros(hits))
            n = emit(counted, n, row, eight[lane], wide(sums[lane]), least)
            hits &= hits - 1
        tail += 8
    while tail < stop:
        first, second = tails[unsigned(tail)], tails[unsigned(min(tail + 1, stop - 1))]
        both = total(_count_two(parent, frame, first, second))
        n = emit(counted, n, row, first, both & 0xFFFFFFFF, least)
        n = emit(counted, n, row, second, both >> 32 & 0xFFFFFFFF if first != second else -1, least)
        tail += 2
    return n
