"""The records in the order of their weights, within each stratum."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int64s, Ints, UInt32s
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.counting.margins import Rest, mark_items
from itemsift.counting.sampling.brackets import brackets, rounded_up
from itemsift.counting.sampling.weight_sums import ByWeight, weigh_covers, weigh_last_against_rest
from itemsift.counting.subset_counts import BitmapLayout
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR

_ROUGHNESS = 0.15  # the most that the bracket of all the records may span, as a share of them
_STRIPE = 512  # words, whose weights stay in the cache


class WeightIndex:
    def __init__(self, bitmaps: BitmapCache, strata: Ints | None, weights: Floats) -> None:
        n, order = len(weights), np.argsort(weights).astype(np.int32)
        if strata is not None:
            order = CSR.from_pairs(strata[order] + 1, order, int(strata.max()) + 2).indices
        positions = np.empty(n, np.int64)
        positions[order] = np.arange(n)
        self.bitmaps, self._total = bitmaps.reordered(strata, positions), weights.sum()
        self._weights = _aligned(np.pad(weights[order], (0, 64 * bitmaps.width - n), "edge"))
        by_word = self._weights.reshape(-1, 64)
        self._least, self._most = by_word.min(1), by_word.max(1)

    @cached_property
    def exact(self) -> ByWeight:
        return _units(self._weights, self._least, self._most > self._least)

    @cached_property
    def rough(self) -> ByWeight:
        """In brackets. A record gets that of its whole word, except in the widest words."""
        widths = np.sort(self._most - self._least)
        n_even = widths.cumsum(dtype=float).searchsorted(_ROUGHNESS * self._total / 64, "right")
        uneven = self._most - self._least >= (widths[n_even] if n_even < len(widths) else np.inf)
        each = _aligned(brackets(self._weights, self._weights)) if uneven.any() else self._weights
        return _units(each, brackets(self._least, self._most), uneven)

    @cached_property
    def rounded_up(self) -> UInt32s:
        return rounded_up(self._weights).astype(np.uint32)

    def covers(self, itemsets: Codes, rough: bool) -> Counts:
        def weigh(layout: BitmapLayout, units: ByWeight, part: Codes, sums: Counts) -> None:
            weigh_covers(layout, units, part, aligned_words(layout.width), sums)

        return self._summed(weigh, itemsets, np.empty(0, np.int64), rough, ())

    def last_against_rest(self, itemsets: Codes, unknown: Int64s, rough: bool) -> Counts:
        """`unknown` is as for the kernel."""
        n_strata = len(self.bitmaps.boundaries) - 1

        def weigh(layout: BitmapLayout, units: ByWeight, part: Codes, tables: Counts) -> None:
            rest = Rest.with_room(layout.width, n_strata)
            latest, of_item = np.full((2, self.bitmaps.n_rows + 1), -1)
            weigh_last_against_rest(layout, units, part, unknown, rest, latest, of_item, tables)

        return self._summed(weigh, itemsets, unknown, rough, (4, n_strata))

    def _summed(
        self,
        weigh: Callable[[BitmapLayout, ByWeight, Codes, Counts], None],
        itemsets: Codes,
        unknown: Int64s,
        rough: bool,
        shape: tuple[int, ...],
    ) -> Counts:
        """Over stripes of the records, for as many rows at a time as the cache has bitmaps for."""
        bitmaps, (n, size) = self.bitmaps, itemsets.shape
        sums = np.empty((n, *shape), np.int64)
        step = max(n if bitmaps.n_rows <= bitmaps.capacity else bitmaps.capacity // (2 * size), 1)
        for start in range(0, n, step):
            part, own = itemsets[start : start + step], sums[start : start + step]
            mark_items(part, is_used := np.zeros(bitmaps.n_rows, bool))
            used = is_used.nonzero()[0]
            used = np.append(used, unknown[used]) if len(unknown) else used
            units, held = self.rough if rough else self.exact, bitmaps.holding(used[used >= 0])
            layout = BitmapLayout(*held, bitmaps.width, bitmaps.boundaries)
            # Stripes pay where long bitmaps or exact weights are read again and again.
            is_striped = bitmaps.width > 2 * _STRIPE and len(part) >= (256 if rough else 16)
            stripes = _stripes(layout, units) if is_striped else iter([(layout, units)])
            weigh(*next(stripes), part, own)
            for stripe in stripes:
                weigh(*stripe, part, more := np.empty_like(own))
                own += more
        return sums


def _stripes(layout: BitmapLayout, units: ByWeight) -> Iterator[tuple[BitmapLayout, ByWeight]]:
    step = _STRIPE * (1 + len(layout.boundaries) // 16)  # each stripe visits every stratum
    for start in range(0, layout.width, step):
        width = min(step, layout.width - start)
        boundaries = np.minimum(np.maximum(layout.boundaries - 64 * start, 0), 64 * width)
        own = ByWeight(units.weights[64 * start :], units.shared[start:], units.uneven[start:])
        yield BitmapLayout(layout.words[start:], layout.offsets, width, boundaries), own


def _aligned(values: Floats | Int64s) -> Int64s:
    (whole := aligned_words(len(values)).view(np.int64))[:] = values
    return whole


def _units(weights: Int64s, shared: Int64s, uneven: Flags) -> ByWeight:
    masks = _aligned(-uneven.astype(np.int64))[: len(uneven) * uneven.any()]
    return ByWeight(weights, _aligned(np.where(uneven, 0, shared)), masks)
