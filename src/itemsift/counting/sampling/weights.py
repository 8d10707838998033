"""The records in the order of their weights, within each stratum."""

from typing import Any, NamedTuple

import numpy as np

from itemsift.arrays import Floats, Int64s, Ints
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import method
from itemsift.kernels.masked import masked_sum


class ByWeight(NamedTuple):
    """Implements `Units`."""

    weights: Int64s  # by bit

    @method
    def amount(self, bits: Any, start: int) -> Any:
        return masked_sum(bits, self.weights, start)


class WeightIndex:
    def __init__(self, covers: CSR, strata: Ints | None, weights: Floats) -> None:
        n, order = len(weights), np.argsort(weights)
        if strata is not None:
            order = order[np.argsort(strata[order], kind="stable")]
        positions = np.empty(n, np.int64)
        positions[order] = np.arange(n)
        self.bitmaps = BitmapCache(n, covers, strata, positions)
        self.units = ByWeight(aligned_words(64 * self.bitmaps.width).view(np.int64))
        self.units.weights[:n], self.units.weights[n:] = weights[order], 0
