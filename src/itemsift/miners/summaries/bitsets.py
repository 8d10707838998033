"""The items that a summary can use."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Int64s, Ints, Words
from itemsift.data.labels import by_label
from itemsift.data.transactions import Transactions
from itemsift.kernels.bitmaps import aligned_words, pack
from itemsift.kernels.simd import BLOCK_BITS, LANES
from itemsift.runtime.budget import Budget


class ItemBitsets(NamedTuple):
    """Items numbered in the order of their labels, so that ties never depend on row order."""

    codes: Ints
    width: int  # words in a bitmap
    bitmaps: Words

    @classmethod
    def of(cls, data: Transactions, codes: Ints, budget: Budget) -> ItemBitsets:
        codes = by_label(codes, data.labels).astype(np.int64)
        width = -(-data.n_records // BLOCK_BITS) * LANES
        budget.check(8 * width * len(codes))
        bitmaps = aligned_words(width * len(codes))
        pack(data.covers, codes, _alike_together(data, codes), bitmaps, width)
        return cls(codes, width, bitmaps)


def _alike_together(data: Transactions, codes: Ints) -> Int64s:
    """Positions for the records, sorted by the items nearest to half support.

    That packs an itemset's records into fewer words.
    """
    keys = np.zeros(data.n_records, np.uint64)
    splitting = codes[np.argsort(np.abs(2 * data.counts[codes] - data.n_records))[:64]]
    for rank, code in enumerate(splitting):
        keys[data.covers.row(code)] |= np.uint64(1 << 63 - rank)
    positions = np.empty(data.n_records, np.int64)
    positions[np.argsort(keys)] = np.arange(data.n_records)
    return positions
