"""The margins of contingency tables, by stratum, with the prefix caching of Eclat.

Neighbouring itemsets mostly share all but their last item, so the rest is intersected only once.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Int32s, Int64s, Ints, Out, UInt32s, Words
from itemsift.counting.subset_counts import BitmapLayout, within
from itemsift.kernels.bitmaps import aligned_words, clear, set_bit
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    BLOCK_BITS,
    LANES,
    fill,
    load,
    nonzero_lanes,
    popcount,
    store,
    total,
    trailing_zeros,
)

_LOW_HALF = (1 << 32) - 1


class StratumCounts(NamedTuple):
    """A CSR matrix of counts by [itemset, stratum], with the strata of a row in any order."""

    indptr: Int64s
    strata: Int32s
    counts: UInt32s

    @classmethod
    def with_room(cls, n_rows: int, n_entries: int) -> StratumCounts:
        entries = np.empty(n_entries, np.int32), np.empty(n_entries, np.uint32)
        return cls(np.zeros(n_rows + 1, np.int64), *entries)

    def take(self, rows: Ints) -> StratumCounts:
        strata, counts = (
            CSR(self.indptr, entries.view(np.int32)).take(rows) for entries in self[1:]
        )
        return StratumCounts(*strata, counts.indices.view(np.uint32))

    def trimmed(self) -> StratumCounts:
        end = self.indptr[-1]
        return StratumCounts(self.indptr, self.strata[:end].copy(), self.counts[:end].copy())


@routine
def shared_prefix(itemsets: Codes, row: int) -> int:
    """How many items, short of the last, are those of the row before."""
    same = 0
    while row and same < itemsets.shape[1] - 1 and itemsets[row, same] == itemsets[row - 1, same]:
        same += 1
    return same


@routine
def _has_bit(words: Words, start: int, position: int) -> bool:
    return bool(words[unsigned(start + (position >> 6))] >> unsigned(position & 63) & unsigned(1))


@routine
def _tally(
    stratum_at: Int32s,
    amounts: UInt32s,
    position: int,
    tallies: Out[Counts],
    found: Out[StratumCounts],
    end: int,
) -> int:
    t, amount = stratum_at[unsigned(position)], amounts[unsigned(position)] if len(amounts) else 1
    found.strata[unsigned(end)], before = t, tallies[unsigned32(t)]
    tallies[unsigned32(t)] = before + amount
    return int(end + (before == 0))


@kernel
def count_by_stratum(
    layout: BitmapLayout,
    covers: CSR,  # of positions
    stratum_at: Int32s,  # by position; one past the last for a record in no stratum
    amounts: UInt32s,  # by position, what a record counts as; empty for 1
    packed: Flags,  # by code, whether to use its bitmap or else its cover
    itemsets: Codes,  # [itemset, position]
    most: Counts,  # by itemset, at least its count
    masks: Out[Words],  # a bitmap for each prefix, from the empty one
    tallies: Out[Counts],  # zero for each stratum, and then a 1
    found: Out[StratumCounts],  # with one entry to spare
) -> None:
    words, width, n_strata = layout.words, layout.width, len(layout.boundaries) - 1
    last, end = itemsets.shape[1] - 1, wide(0)
    for word in range(0, width, LANES):
        store(masks, word, fill(-1))
    for row in range(len(itemsets)):
        for depth in range(shared_prefix(itemsets, row), last):
            item, outer = unsigned32(itemsets[row, depth]), depth * width
            if packed[item]:
                at = layout.offsets[item]
                for word in range(0, width, LANES):
                    store(
                        masks,
                        outer + width + word,
                        load(masks, outer + word) & load(words, at + word),
                    )
            else:
                clear(masks, outer + width, width)
                for i in range(covers.indptr[item], covers.indptr[item + 1]):
                    position = covers.indices[unsigned(i)]
                    if _has_bit(masks, outer, position):
                        set_bit(masks, outer + width, position)
        item, rest, start = unsigned32(itemsets[row, last]), last * width, end
        if not packed[item]:
            for i in range(covers.indptr[item], covers.indptr[item + 1]):
                position = covers.indices[unsigned(i)]
                if not last or _has_bit(masks, rest, position):
                    end = _tally(stratum_at, amounts, position, tallies, found, end)
        elif most[row] < 2 * n_strata or len(amounts):
            at = layout.offsets[item]
            for word in range(0, width, LANES):
                lanes = nonzero_lanes(load(masks, rest + word) & load(words, at + word))
                while lanes:
                    lane, lanes = word + trailing_zeros(lanes), lanes & (lanes - 1)
                    bits = masks[unsigned(rest + lane)] & words[unsigned(at + lane)]
                    while bits:
                        position = 64 * lane + trailing_zeros(bits)
                        end = _tally(stratum_at, amounts, position, tallies, found, end)
                        bits &= bits - unsigned(1)
        else:
            at = layout.offsets[item]
            for t in range(n_strata):
                low, high, ones = layout.boundaries[t], layout.boundaries[t + 1], fill(0)
                for bit in range(low - low % BLOCK_BITS, high, BLOCK_BITS):
                    both = load(masks, rest + (bit >> 6)) & load(words, at + (bit >> 6))
                    ones += popcount(both & within(bit, low, high))
                found.strata[unsigned(end)], tallies[t] = t, total(ones)
                end += tallies[t] > 0
        for i in range(start, end):
            t = unsigned32(found.strata[unsigned(i)])
            found.counts[unsigned(i)], tallies[t] = tallies[t], 0
        found.indptr[row + 1] = end


class Rest(NamedTuple):
    """The bitmaps of all but an itemset's last item, cut into pieces that lie in one stratum."""

    blocks: Words  # two a piece: the domain, and the records that hold the rest
    words: Int64s  # by piece, where its block starts in a bitmap
    firsts: Int64s  # stratum t has the pieces firsts[t]:firsts[t + 1]

    @classmethod
    def with_room(cls, width: int, n_strata: int) -> Rest:
        n_pieces = width // LANES + n_strata
        places = np.empty(n_pieces, np.int64), np.zeros(n_strata + 1, np.int64)
        return cls(aligned_words(2 * LANES * n_pieces), *places)


@routine
def cut_rest(
    layout: BitmapLayout, itemset: Codes, n_within: int, unknown: Int64s, rest: Out[Rest]
) -> None:
    words, offsets, last, piece = layout.words, layout.offsets, len(itemset) - 1, 0
    for t in range(len(layout.boundaries) - 1):
        low, high = layout.boundaries[t], layout.boundaries[t + 1]
        for bit in range(low - low % BLOCK_BITS, high, BLOCK_BITS):
            rest.words[unsigned(piece)] = word = bit >> 6
            domain = held = within(bit, low, high)
            for depth in range(last):
                item = unsigned32(itemset[depth])
                held &= load(words, offsets[item] + word)
                if depth >= last - n_within:
                    domain &= load(words, offsets[item] + word)
                elif unknown[item] >= 0:
                    domain &= load(words, offsets[unsigned(unknown[item])] + word) ^ fill(-1)
            store(rest.blocks, 2 * LANES * piece, domain)
            store(rest.blocks, 2 * LANES * piece + LANES, held)
            piece += 1
        rest.firsts[t + 1] = piece


@routine
def _count_within(rest: Rest, t: int, words: Words, start: int, flip: int) -> tuple[int, int]:
    """A bitmap's records, or with `flip` the others, in the domain and in the rest."""
    in_domain, in_rest, piece = fill(0), fill(0), rest.firsts[unsigned(t)]
    while piece < rest.firsts[unsigned(t + 1)]:
        bits = load(words, start + rest.words[unsigned(piece)]) ^ fill(flip)
        in_domain += popcount(bits & load(rest.blocks, 2 * LANES * piece))
        in_rest += popcount(bits & load(rest.blocks, 2 * LANES * piece + LANES))
        piece += 1
    both = total(in_domain + (in_rest << 32))
    return both & _LOW_HALF, both >> 32


@kernel
def count_last_against_rest(
    layout: BitmapLayout,
    itemsets: Codes,  # [itemset, position]
    n_within: int,  # the items before the last that are no part of the rest, but narrow the domain
    unknown: Int64s,  # by code, the row of the records where it is unknown, or -1
    rest: Out[Rest],
    latest: Out[Int64s],  # by that row plus one, the last itemset to end in such an item; -1
    tables: Out[Counts],  # [itemset, (domain, rest, last item, itemset), stratum]
) -> None:
    """Neighbours whose last items are unknown together share their first two counts."""
    words, offsets, last, first_row = layout.words, layout.offsets, itemsets.shape[1] - 1, 0
    for row in range(len(itemsets)):
        if shared_prefix(itemsets, row) < last:
            cut_rest(layout, itemsets[row], n_within, unknown, rest)
            first_row = row
        item, table = unsigned32(itemsets[row, last]), tables[row]
        blank = unknown[item]
        alike, latest[unsigned(blank + 1)] = latest[unsigned(blank + 1)], row
        for t in range(tables.shape[2]):
            table[2, t], table[3, t] = _count_within(rest, t, words, offsets[item], 0)
            if alike >= first_row:
                for cell in range(2):
                    table[cell, t] = tables[unsigned(alike), cell, t]
            elif blank >= 0:
                table[0, t], table[1, t] = _count_within(rest, t, words, offsets[blank], -1)
            else:
                in_domain, in_rest = _count_within(rest, t, words, offsets[item], -1)
                table[0, t], table[1, t] = table[2, t] + in_domain, table[3, t] + in_rest


@kernel
def mark_items(itemsets: Codes, used: Out[Flags]) -> None:
    for item in itemsets.flat:
        used[unsigned32(item)] = True
