"""Sums of weights over bitmaps whose records are sorted by weight, with Eclat's prefix caching.

The 64 records of a word then weigh about the same, so that most words take only a bit count and a
product. Only the words that are too uneven for that are summed record by record.
"""

from typing import Any, NamedTuple

from itemsift.arrays import Codes, Counts, Floats, Int64s, Out, Words
from itemsift.counting.margins import shared_prefix
from itemsift.counting.subset_counts import BitmapLayout, within
from itemsift.kernels.casts import unsigned32, wide
from itemsift.kernels.jit import kernel, method, routine
from itemsift.kernels.masked import masked_sum, product
from itemsift.kernels.simd import BLOCK_BITS, LANES, fill, load, popcount, store, total


class ByWeight(NamedTuple):
    """Implements `Units`."""

    weights: Int64s  # by bit
    floors: Int64s  # by word, its least weight; 0 if it is uneven
    uneven: Int64s  # by word, all ones or none

    @method
    def amount(self, bits: Any, start: int) -> Any:
        even = product(popcount(bits), load(self.floors, start >> 6))
        return even + masked_sum(bits & load(self.uneven, start >> 6), self.weights, start)


@routine
def _weigh(
    layout: BitmapLayout,
    units: ByWeight,
    first: Words,
    second: Words,
    flip: int,  # -1 for the records that are not in `second`
    sums: Out[Floats],  # by stratum
) -> None:
    for t in range(len(sums)):
        low, high, found = layout.boundaries[t], layout.boundaries[t + 1], fill(0)
        for bit in range(low - low % BLOCK_BITS, high, BLOCK_BITS):
            both = load(first, bit >> 6) & (load(second, bit >> 6) ^ fill(flip))
            if bit < low or bit + BLOCK_BITS > high:
                both &= within(bit, low, high)
            found += units.amount(both, bit)
        sums[t] = total(found)


@routine
def _intersect_rest(layout: BitmapLayout, itemsets: Codes, row: int, rest: Out[Words]) -> None:
    for word in range(0, layout.width, LANES):
        held = fill(-1)
        for depth in range(itemsets.shape[1] - 1):
            held &= load(layout.words, layout.offsets[unsigned32(itemsets[row, depth])] + word)
        store(rest, word, held)


@kernel
def weigh_covers(
    layout: BitmapLayout, units: ByWeight, itemsets: Codes, rest: Out[Words], sums: Out[Counts]
) -> None:
    """The weight of each itemset's records, in any stratum or none. `rest` is a bitmap."""
    last = itemsets.shape[1] - 1
    for row in range(len(itemsets)):
        if not row or shared_prefix(itemsets, row) < last:
            _intersect_rest(layout, itemsets, row, rest)
        at, found = layout.offsets[unsigned32(itemsets[row, last])], fill(0)
        for word in range(0, layout.width, LANES):
            found += units.amount(load(rest, word) & load(layout.words, at + word), 64 * word)
        sums[row] = total(found)


@kernel
def weigh_last_against_rest(
    layout: BitmapLayout,
    units: ByWeight,
    itemsets: Codes,  # [itemset, position]
    unknown: Int64s,  # by code, the row of the records where it is unknown, or -1
    masks: Out[Words],  # three bitmaps, of which the last is empty
    of_item: Out[Int64s],  # by code, -1
    tables: Out[Floats],  # [itemset, (domain, rest, last item, itemset), stratum]
) -> None:
    """Where one part is always known, the other's margins are those of an earlier row."""
    words, offsets, width, last = layout.words, layout.offsets, layout.width, itemsets.shape[1] - 1
    domain, rest, nothing = masks[:width], masks[width : 2 * width], masks[2 * width :]
    of_rest, rest_is_known = wide(-1), True
    for row in range(len(itemsets)):
        if not row or shared_prefix(itemsets, row) < last:
            of_rest, rest_is_known = wide(-1), True
            _intersect_rest(layout, itemsets, row, rest)
            for word in range(0, width, LANES):
                store(domain, word, fill(-1))
            for depth in range(last):
                blanks = unknown[unsigned32(itemsets[row, depth])]
                for word in range(0, width if blanks >= 0 else 0, LANES):
                    known = load(words, offsets[blanks] + word) ^ fill(-1)
                    store(domain, word, load(domain, word) & known)
                rest_is_known &= blanks < 0
        item = unsigned32(itemsets[row, last])
        held, is_known = words[offsets[item] :], unknown[item] < 0
        blank = nothing if is_known else words[offsets[unknown[item]] :]
        by_rest, by_item = of_rest if is_known else -1, of_item[item] if rest_is_known else -1
        for cell in range(4):
            has_rest, has_item = cell & 1, cell >> 1
            source = max(-1 if has_item else by_rest, -1 if has_rest else by_item)
            if source < 0:
                first, second = rest if has_rest else domain, held if has_item else blank
                _weigh(layout, units, first, second, has_item - 1, tables[row, cell])
            for t in range(tables.shape[2] if source >= 0 else 0):
                tables[row, cell, t] = tables[source, cell, t]
        of_rest = row if is_known else of_rest
        of_item[item] = row if rest_is_known else of_item[item]
