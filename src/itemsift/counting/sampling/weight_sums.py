"""Sums of weights over bitmaps whose records are sorted by weight, with Eclat's prefix caching.

The 64 records of a word then weigh about the same, so that most words take only a bit count and a
product. Only the words that are too uneven for that are summed record by record.
"""

from typing import Any, NamedTuple

from itemsift.arrays import Codes, Counts, Int64s, Out, Words
from itemsift.counting.margins import Rest, cut_rest, shared_prefix
from itemsift.counting.subset_counts import BitmapLayout
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.jit import kernel, method, routine
from itemsift.kernels.masked import masked_sum, product
from itemsift.kernels.simd import LANES, fill, load, popcount, store, total


class ByWeight(NamedTuple):
    """Implements `Units`, in weights or in `brackets` of them."""

    weights: Int64s  # by bit
    shared: Int64s  # by word, what each of its records counts as; 0 if it is uneven
    uneven: Int64s  # by word, all ones or none; empty if no word is

    @method
    def amount(self, bits: Any, start: int) -> Any:
        found = product(popcount(bits), load(self.shared, start >> 6))
        if len(self.uneven):
            found += masked_sum(bits & load(self.uneven, start >> 6), self.weights, start)
        return found


@kernel
def weigh_covers(
    layout: BitmapLayout, units: ByWeight, itemsets: Codes, rest: Out[Words], sums: Out[Counts]
) -> None:
    """The weight of each itemset's records, in any stratum or none. `rest` is a bitmap."""
    words, offsets, last = layout.words, layout.offsets, itemsets.shape[1] - 1
    for row in range(len(itemsets)):
        if not row or shared_prefix(itemsets, row) < last:
            for word in range(0, layout.width, LANES):
                held = fill(-1)
                for depth in range(last):
                    held &= load(words, offsets[unsigned32(itemsets[row, depth])] + word)
                store(rest, word, held)
        at, found, word = offsets[unsigned32(itemsets[row, last])], fill(0), 0
        while word < layout.width:
            found += units.amount(load(rest, word) & load(words, at + word), 64 * word)
            word += LANES
        sums[row] = total(found)


@routine
def _weigh(
    units: ByWeight,
    rest: Rest,
    words: Words,
    start: int,  # of a bitmap, or -1 for one that is empty
    flip: int,  # -1 for the records that are not in it
    wanted: tuple[bool, bool],
    sums: Out[Counts],  # by [(in the domain, in the rest), stratum]
) -> None:
    piece = wide(0)
    for t in range(sums.shape[1]):
        in_domain = in_rest = fill(0)
        while piece < rest.firsts[unsigned(t + 1)]:
            word = rest.words[unsigned(piece)]
            bits = (load(words, start + word) if start >= 0 else fill(0)) ^ fill(flip)
            if wanted[0]:
                in_domain += units.amount(bits & load(rest.blocks, 2 * LANES * piece), 64 * word)
            if wanted[1]:
                held = load(rest.blocks, 2 * LANES * piece + LANES)
                in_rest += units.amount(bits & held, 64 * word)
            piece += 1
        sums[0, t], sums[1, t] = total(in_domain), total(in_rest)


@routine
def _copy(tables: Out[Counts], source: int, source_cell: int, row: int, cell: int) -> None:
    for t in range(tables.shape[2] if source >= 0 else 0):
        tables[row, cell, t] = tables[unsigned(source), source_cell, t]


@kernel
def weigh_last_against_rest(
    layout: BitmapLayout,
    units: ByWeight,
    itemsets: Codes,  # [itemset, position]
    unknown: Int64s,  # by code, the row of the records where it is unknown, or -1
    rest: Out[Rest],
    latest: Out[Int64s],  # by that row plus one, the last itemset to end in such an item; -1
    of_item: Out[Int64s],  # by code, an itemset that ends in it and has a known rest; -1
    tables: Out[Counts],  # [itemset, (domain, rest, last item, itemset), stratum]
) -> None:
    """As `count_last_against_rest`. Margins are dear, so any that an earlier row has are copied."""
    words, offsets, last = layout.words, layout.offsets, itemsets.shape[1] - 1
    first_row, whole, is_known = 0, wide(-1), True
    for row in range(len(itemsets)):
        if not row or shared_prefix(itemsets, row) < last:
            cut_rest(layout, itemsets[row], 0, unknown, rest)
            first_row, is_known = row, True
            for depth in range(last):
                is_known &= unknown[unsigned32(itemsets[row, depth])] < 0
        item = unsigned32(itemsets[row, last])
        blank, by_item = unknown[item], of_item[item] if is_known else -1
        if by_item < 0:
            _weigh(units, rest, words, offsets[item], 0, (True, True), tables[row, 2:])
        else:
            _weigh(units, rest, words, offsets[item], 0, (False, True), tables[row, 2:])
            _copy(tables, by_item, 2, row, 2)
        by_rest, latest[unsigned(blank + 1)] = latest[unsigned(blank + 1)], row
        if by_rest >= first_row:
            _copy(tables, by_rest, 0, row, 0)
            _copy(tables, by_rest, 1, row, 1)
        elif is_known and blank < 0 and whole >= 0:
            first = of_item[unsigned32(itemsets[row, 0])] if last == 1 else -1
            if first < 0:
                _weigh(units, rest, words, -1, -1, (False, True), tables[row, :2])
            _copy(tables, first, 2, row, 1)
            _copy(tables, whole, 0, row, 0)
        else:
            start = offsets[unsigned(blank)] if blank >= 0 else -1
            _weigh(units, rest, words, start, -1, (True, True), tables[row, :2])
        if is_known:
            of_item[item], whole = row, row if blank < 0 else whole
