"""Counting candidates on records in this process."""

import threading

import numpy as np

from itemsift.arrays import Code, Codes, Rank, Words
from itemsift.counting.bitmap_cache import BitmapCache
from itemsift.counting.candidates import Candidates, Counted, ItemList
from itemsift.counting.cost_model import BatchCost, estimate_cost, list_all_items
from itemsift.counting.eclat import LEVEL_COLUMNS, Workspace, count_extensions
from itemsift.counting.occurrence_deliver import GATHERED_AT_ONCE, Gathered, Records, count_pairs
from itemsift.counting.window import Window
from itemsift.kernels.bitmaps import COMPRESS_STEPS, aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import LANES, SCAN_WIDTH
from itemsift.runtime.budget import check_limits

_PAIR_BYTES = 96  # until a miner is done with it
_NARROWING_WORDS = 1 << 20
_CACHED_WORDS, _LEAST_STRIPE = 1 << 17, 64 * LANES


class LocalSupportCounter:
    """Counts each batch by bitmaps or by occurrence deliver, whichever should be quicker."""

    def __init__(self, n_records: int, covers: CSR, bitmaps: BitmapCache, order: Codes) -> None:
        self._n_records = max(n_records, 1)
        self._bitmaps = bitmaps
        self._order = order.astype(Code, copy=False)
        self._occurrences = np.append(0, covers.lengths[order].cumsum())
        self._covers = covers
        self._window = Window(1, covers, self._order, range(0), 0)
        self._lock = threading.Lock()
        self._idle: list[Workspace] = []

    @property
    def nbytes(self) -> int:
        return self._bitmaps.nbytes + self._window.nbytes

    def __call__(self, candidates: Candidates) -> Counted:
        n_parents, size = candidates.parents.shape
        if not n_parents:
            return Counted.empty(0)
        batch = BatchCost(*estimate_cost(candidates, self._occurrences, self._n_records))
        bitmaps_fit = min(batch.stop - batch.lowest, batch.n_candidates) <= self._bitmaps.capacity
        delivering = not bitmaps_fit or batch.delivery_cost < batch.bitmap_cost
        if delivering and 8 * batch.projection_words > self._bitmaps.budget and n_parents > 1:
            middle = n_parents // 2
            front, back = self(candidates.part(0, middle)), self(candidates.part(middle, n_parents))
            return Counted.join([front, back._replace(parents=back.parents + middle)])

        space = self._workspace(size, batch.projection_words if delivering else 0)
        if delivering and size == 1:
            counted = self._deliver_pairs(candidates, batch, space)
        elif delivering:
            counted = _count(space.words, 0, self._records_for(batch), candidates, batch, space)
        else:
            counted = self._count_bitmaps(candidates, batch, space)
        self._idle.append(space)
        return counted

    def _count_bitmaps(self, candidates: Candidates, batch: BatchCost, space: Workspace) -> Counted:
        ranks = space.found.items[: list_all_items(candidates, space.found)]
        codes, width, unused = self._order[ranks], self._bitmaps.width, self._window.unfilled
        words, offsets = self._bitmaps.holding(codes)
        space.offsets[0, ranks] = offsets[codes]
        stripe = max(_CACHED_WORDS // len(ranks) // LANES * LANES, _LEAST_STRIPE)
        if width < 2 * stripe or batch.n_candidates < 4 * len(ranks):
            return _count(words, width, unused, candidates, batch, space)

        # Long bitmaps are counted in stripes, so that they are read from memory only once.
        every = candidates._replace(min_counts=np.zeros_like(candidates.min_counts))
        counted = _count(words, stripe, unused, every, batch, space)
        for start in range(stripe, width, stripe):
            part = _count(words[start:], min(stripe, width - start), unused, every, batch, space)
            np.add(counted.counts, part.counts, out=counted.counts)
        return counted.take(
            np.flatnonzero(counted.counts >= candidates.min_counts[counted.parents])
        )

    def _deliver_pairs(self, candidates: Candidates, batch: BatchCost, space: Workspace) -> Counted:
        records, parent, parts, n_pairs = self._records_for(batch), 0, [], 0
        while parent < len(candidates.parents):
            counted = Counted.empty(min(batch.n_candidates, batch.stop - batch.lowest + 100_000))
            parent, n = count_pairs(
                records, candidates, parent, space.found, space.gathered, counted
            )
            parts.append(counted.take(slice(n)))
            n_pairs += n  # a few long records give far more than the batch was reckoned for
            check_limits(_PAIR_BYTES * n_pairs)
        return Counted.join(parts)

    def _records_for(self, batch: BatchCost) -> Records:
        """The records with the batch's items. The window at least triples whenever it grows."""
        with self._lock:
            ranks, occurrences = self._window.ranks, self._occurrences
            if batch.lowest not in ranks or batch.stop - 1 not in ranks:
                lowest, stop = batch.lowest, batch.stop
                if ranks:
                    held = occurrences[ranks.stop] - occurrences[ranks.start]
                    wider = occurrences[ranks.start] - 2 * held, occurrences[ranks.stop] + 2 * held
                    below, above = occurrences[:-1].searchsorted(wider).tolist()
                    lowest = ranks.start if lowest >= ranks.start else min(lowest, below)
                    stop = ranks.stop if stop <= ranks.stop else max(stop, above)
                length = int(occurrences[stop] - occurrences[lowest])
                self._window = Window(
                    self._n_records, self._covers, self._order, range(lowest, stop), length
                )
            window = self._window
        return window.filled()

    def _workspace(self, size: int, projection_words: int) -> Workspace:
        """An idle workspace, enlarged as needed. Reusing them saves page faults."""
        width, n_items = self._bitmaps.width, len(self._order) + 2 * SCAN_WIDTH
        with self._lock:
            space = self._idle.pop() if self._idle else None
        if space is None or len(space.levels) <= size:
            depth, room = size + 4, n_items + GATHERED_AT_ONCE
            space = Workspace(
                words=aligned_words(0) if space is None else space.words,
                moves=aligned_words(COMPRESS_STEPS * width),
                offsets=np.empty((depth, n_items), np.int64),
                levels=np.empty((depth, len(LEVEL_COLUMNS)), np.int64),
                live=np.empty((depth, width // LANES), np.int64),
                found=ItemList(np.empty(room, Rank), np.zeros(n_items, np.int32)),
                gathered=Gathered(np.empty(room, np.int32), np.empty(room, np.int32)),
                sums=np.empty(SCAN_WIDTH, np.uint32),
            )
        needed = projection_words + (len(space.levels) + 1) * width
        narrowing = min(max(_NARROWING_WORDS, 256 * width), n_items * width)
        if len(space.words) < needed + narrowing:
            space = space._replace(words=aligned_words(2 * needed + narrowing))
        return space


def _count(
    words: Words,
    width: int,
    records: Records,
    candidates: Candidates,
    batch: BatchCost,
    space: Workspace,
) -> Counted:
    counted = Counted.empty(batch.n_candidates)
    return counted.take(slice(count_extensions(words, width, records, candidates, space, counted)))
