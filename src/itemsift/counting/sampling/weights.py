"""The records in the order of their weights, within each stratum."""

from collections.abc import Iterator

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ints
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.counting.sampling.weight_sums import ByWeight, weigh_covers, weigh_last_against_rest
from itemsift.counting.subset_counts import BitmapLayout
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR


def by_bit(values: Floats, width: int) -> Int64s:
    """Whole numbers, with one for each bit of a bitmap."""
    padded = aligned_words(64 * width).view(np.int64)
    padded[: len(values)], padded[len(values) :] = values, 0
    return padded


class WeightIndex:
    def __init__(self, covers: CSR, strata: Ints | None, weights: Floats) -> None:
        n, order = len(weights), np.argsort(weights).astype(np.int32)
        if strata is not None:
            order = CSR.from_pairs(strata[order] + 1, order, int(strata.max()) + 2).indices
        positions = np.empty(n, np.int64)
        positions[order] = np.arange(n)
        self.bitmaps = BitmapCache(n, covers, strata, positions)
        self._n_covers = covers.n_rows
        self._weights = by_bit(weights[order], self.bitmaps.width)
        by_word = self._weights.reshape(-1, 64)
        self._least, self._most = by_word.min(1), by_word.max(1)
        self._units: dict[float, ByWeight] = {}

    def units(self, tolerance: float = 0) -> ByWeight:
        """Each record counts as its weight, or as no less than that over `1 + tolerance`."""
        if tolerance not in self._units:
            uneven = self._most > self._least * (1 + tolerance)
            floors = np.where(uneven, 0, self._least)
            self._units[tolerance] = ByWeight(self._weights, floors, -uneven.astype(np.int64))
        return self._units[tolerance]

    def covers(self, itemsets: Codes, tolerance: float) -> Counts:
        sums, rest = np.empty(len(itemsets), np.int64), aligned_words(self.bitmaps.width)
        for rows, layout in self._batches(itemsets):
            weigh_covers(layout, self.units(tolerance), itemsets[rows], rest, sums[rows])
        return sums

    def last_against_rest(self, itemsets: Codes, unknown: Int64s, tolerance: float) -> Floats:
        """`unknown` is as for the kernel."""
        bitmaps, units = self.bitmaps, self.units(tolerance)
        tables = np.empty((len(itemsets), 4, len(bitmaps.boundaries) - 1))
        masks = aligned_words(3 * bitmaps.width)
        masks[2 * bitmaps.width :] = 0
        for rows, layout in self._batches(itemsets, unknown):
            scratch = masks, np.full(len(unknown), -1)
            weigh_last_against_rest(layout, units, itemsets[rows], unknown, *scratch, tables[rows])
        return tables

    def _batches(
        self, itemsets: Codes, unknown: Int64s | None = None
    ) -> Iterator[tuple[slice, BitmapLayout]]:
        """As many rows at a time as the cache has bitmaps for."""
        bitmaps, (n, size) = self.bitmaps, itemsets.shape
        fits = self._n_covers <= bitmaps.capacity
        step = max(n if fits else bitmaps.capacity // (2 * size), 1)
        for rows in (slice(start, start + step) for start in range(0, n, step)):
            used = np.flatnonzero(np.bincount(itemsets[rows].ravel()))
            used = used if unknown is None else np.append(used, unknown[used])
            held = bitmaps.holding(used[used >= 0])
            yield rows, BitmapLayout(*held, bitmaps.width, bitmaps.boundaries)
