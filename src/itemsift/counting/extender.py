"""Counting candidates on records in this process."""

import threading

import numpy as np

from itemsift.arrays import Ints
from itemsift.counting.bitmaps import Bitmaps
from itemsift.kernels.bitmaps import SQUEEZE_STEPS, aligned_words
from itemsift.kernels.candidates import Candidates, Counted, ItemList
from itemsift.kernels.extension import Workspace, count_extensions
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.simd import SCAN_WIDTH
from itemsift.kernels.survey import Survey, list_all_items, survey
from itemsift.kernels.walking import GATHERED_AT_ONCE, Gathered, Records, count_pairs

_NARROWING_WORDS = 1 << 20


class LocalExtender:
    """Counts each batch by bitmaps or by walking records, whichever should be quicker."""

    def __init__(self, n_records: int, covers: Ragged, bitmaps: Bitmaps, order: Ints) -> None:
        self._n_records = max(n_records, 1)
        self._bitmaps = bitmaps
        self._order = order.astype(np.int64, copy=False)
        self._occurrences = np.append(0, covers.lengths[order].cumsum())
        self._records = Records(Ragged.from_lists([]), 0, covers, self._order)
        self._window = range(0)  # the ranks that the records hold
        self._lock = threading.Lock()
        self._idle: list[Workspace] = []

    @property
    def nbytes(self) -> int:
        return self._bitmaps.nbytes + self._records.rows.values.nbytes

    def __call__(self, candidates: Candidates) -> Counted:
        n_parents, size = candidates.parents.shape
        if not n_parents:
            return Counted.empty(0)
        batch = Survey(*survey(candidates, self._occurrences, self._n_records))
        bitmaps_fit = min(batch.stop - batch.lowest, batch.n_candidates) <= self._bitmaps.capacity
        walking = not bitmaps_fit or batch.walking_cost < batch.bitmap_cost
        if walking and 8 * batch.projection_words > self._bitmaps.budget and n_parents > 1:
            middle = n_parents // 2
            front, back = self(candidates.part(0, middle)), self(candidates.part(middle, n_parents))
            return Counted.join([front, back._replace(parents=back.parents + middle)])

        space = self._workspace(size, batch.projection_words if walking else 0)
        if walking and size == 1:
            counted = self._walk_pairs(candidates, batch, space)
        else:
            if walking:
                words, width, records = space.words, 0, self._records_for(batch)
            else:
                ranks = space.found.items[: list_all_items(candidates, space.found)]
                codes = self._order[ranks]
                words, offsets = self._bitmaps.holding(codes)
                space.offsets[0, ranks] = offsets[codes]
                width, records = self._bitmaps.width, self._records
            counted = Counted.empty(batch.n_candidates)
            n = count_extensions(words, width, records, candidates, space, counted)
            counted = counted.take(slice(n))
        self._idle.append(space)
        return counted

    def _walk_pairs(self, candidates: Candidates, batch: Survey, space: Workspace) -> Counted:
        records, parent, parts = self._records_for(batch), 0, []
        while parent < len(candidates.parents):
            counted = Counted.empty(min(batch.n_candidates, batch.stop - batch.lowest + 100_000))
            parent, n = count_pairs(
                records, candidates, parent, space.found, space.gathered, counted
            )
            parts.append(counted.take(slice(n)))
        return Counted.join(parts)

    def _records_for(self, batch: Survey) -> Records:
        """The records with the batch's items. The window of ranks at least doubles if it grows."""
        with self._lock:
            window, occurrences = self._window, self._occurrences
            if batch.lowest not in window or batch.stop - 1 not in window:
                lowest, stop = batch.lowest, batch.stop
                if window:
                    held = occurrences[window.stop] - occurrences[window.start]
                    wider = occurrences[[window.start, window.stop]] + (-2 * held, 2 * held)
                    below, above = occurrences[:-1].searchsorted(wider).tolist()
                    lowest = window.start if lowest >= window.start else min(lowest, below)
                    stop = window.stop if stop <= window.stop else max(stop, above)
                codes = self._order[lowest:stop][::-1].copy()
                starts, values = self._records.covers.transposed(self._n_records, codes)
                rows = Ragged(starts, np.append(values, np.zeros(SCAN_WIDTH, np.int32)))
                self._records = self._records._replace(rows=rows, last=stop - 1)
                self._window = range(lowest, stop)
            return self._records

    def _workspace(self, size: int, projection_words: int) -> Workspace:
        """An idle workspace, enlarged as needed. Reusing them saves page faults."""
        width, n_items = self._bitmaps.width, len(self._order) + 2 * SCAN_WIDTH
        with self._lock:
            space = self._idle.pop() if self._idle else None
        if space is None or len(space.levels) <= size:
            depth, room = size + 4, n_items + GATHERED_AT_ONCE
            space = Workspace(
                words=aligned_words(0) if space is None else space.words,
                moves=aligned_words(SQUEEZE_STEPS * width),
                offsets=np.empty((depth, n_items), np.int64),
                levels=np.empty((depth, 5), np.int64),
                found=ItemList(np.empty(room, np.int32), np.zeros(n_items, np.int32)),
                gathered=Gathered(np.empty(room, np.int32), np.empty(room, np.int32)),
                sums=np.empty(SCAN_WIDTH, np.uint32),
            )
        needed = projection_words + (len(space.levels) + 1) * width
        narrowing = min(max(_NARROWING_WORDS, 256 * width), n_items * width)
        if len(space.words) < needed + narrowing:
            space = space._replace(words=aligned_words(2 * needed + narrowing))
        return space
