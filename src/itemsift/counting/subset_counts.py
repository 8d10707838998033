"""Contingency tables from vertical bitmaps: subset counts by stratum, on part of the records."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from itemsift.arrays import Codes, Counts, Int32s, Int64s, Out, Words
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, method, routine
from itemsift.kernels.simd import BLOCK_BITS, LANES, fill, load, popcount, store, total

# Block b has its first b bits set.
_LEADING = np.packbits(np.tri(BLOCK_BITS + 1, BLOCK_BITS, -1, bool), bitorder="little").view("u8")


class BitmapLayout(NamedTuple):
    """Where things are among the bitmaps."""

    words: Words
    offsets: Int64s  # by row of the covers
    width: int
    boundaries: Int64s  # stratum t is the bits boundaries[t]:boundaries[t + 1]


class SubsetPlan(NamedTuple):
    """Subset c is subset `sources[c]` and the item at `positions[c]`. Subset 0 is the domain."""

    sources: Int64s
    positions: Int64s


class Units(Protocol):
    """What records are counted in."""

    def amount(self, bits: Any, start: int) -> Any:
        """A block whose lanes add up to that of these records, from bit `start` on."""


class ByRecord(NamedTuple):
    """Implements `Units`."""

    nothing: int = 0

    @method
    def amount(self, bits: Any, start: int) -> Any:
        return popcount(bits)


@routine
def within(bit: int, low: int, high: int) -> Any:
    """Of the block that starts at `bit`, the bits from `low` up to `high`."""
    before = load(_LEADING, max(low - bit, 0) * LANES)
    return before ^ load(_LEADING, min(high - bit, BLOCK_BITS) * LANES)


@routine
def _remove(layout: BitmapLayout, rows: Int32s, start: int, stop: int, domain: Out[Words]) -> None:
    """Take from the domain the records that are in all of `rows[start:stop]`."""
    for word in range(0, layout.width, LANES):
        held = remaining = load(domain, word)
        for i in range(start, stop):
            held &= load(layout.words, layout.offsets[unsigned32(rows[unsigned(i)])] + word)
        store(domain, word, remaining ^ held)


@kernel
def count_subsets(
    layout: BitmapLayout,
    units: Units,
    itemsets: Codes,  # [itemset, position]
    plan: SubsetPlan,
    unknowns: Int32s,  # [itemset, any]
    exclusion_starts: Int64s,
    exclusions: CSR,
    scratch: Out[Words],
    tables: Out[Counts],  # [itemset, subset, stratum]
) -> None:
    """Fill `tables`, leaving out each itemset's `unknowns` (rows, or -1) and its exclusions."""
    n_subsets, size = len(plan.sources), itemsets.shape[1]
    domain, sums = scratch[: layout.width], layout.width
    subsets = sums + n_subsets * LANES
    items = subsets + n_subsets * LANES
    for row in range(len(itemsets)):
        for word in range(0, layout.width, LANES):
            store(domain, word, fill(-1))
        for i in range(unknowns.shape[1]):
            if unknowns[row, i] >= 0:
                _remove(layout, unknowns[row], i, i + 1, domain)
        for i in range(exclusion_starts[row], exclusion_starts[row + 1]):
            _remove(
                layout, exclusions.indices, exclusions.indptr[i], exclusions.indptr[i + 1], domain
            )
        for stratum in range(len(layout.boundaries) - 1):
            low, high = layout.boundaries[stratum], layout.boundaries[stratum + 1]
            for c in range(n_subsets):
                store(scratch, sums + c * LANES, fill(0))
            for bit in range(low - low % BLOCK_BITS, high, BLOCK_BITS):
                word = bit >> 6
                inside = within(bit, low, high) & load(domain, word)
                store(scratch, subsets, inside)
                store(scratch, sums, load(scratch, sums) + units.amount(inside, bit))
                for i in range(size):
                    at = layout.offsets[unsigned32(itemsets[row, i])]
                    store(scratch, items + i * LANES, load(layout.words, at + word))
                for c in range(1, n_subsets):
                    bits = load(scratch, subsets + plan.sources[unsigned(c)] * LANES)
                    bits &= load(scratch, items + plan.positions[unsigned(c)] * LANES)
                    store(scratch, subsets + c * LANES, bits)
                    so_far = load(scratch, sums + c * LANES)
                    store(scratch, sums + c * LANES, so_far + units.amount(bits, bit))
            for c in range(n_subsets):
                tables[row, c, stratum] = total(load(scratch, sums + c * LANES))
