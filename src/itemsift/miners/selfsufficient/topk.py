"""The best itemsets so far."""

import math
import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Floats, Ints
from itemsift.data.labels import by_label
from itemsift.kernels.csr import CSR
from itemsift.stats.scores import Scores

VALUE = 0  # the first column of `figures`; the others are those of `Scores`
_SPARE = 100_000  # itemsets, beyond twice k, that may gather before the worst are dropped
_BYTES_EACH = 400  # an itemset here, and while it is ranked and filtered


class Entries(NamedTuple):
    """Itemsets of one size."""

    itemsets: Codes
    figures: Floats

    def take(self, rows: Ints) -> Entries:
        return Entries(self.itemsets.take(rows, 0), self.figures.take(rows, 0))


class Ranking(NamedTuple):
    """Itemsets by value, then by fewer items, then by their sorted labels."""

    itemsets: CSR
    figures: Floats


def rank(parts: list[Entries], k: int | None) -> Ranking:
    """The top k of the finished sizes."""
    parts = [Entries(np.empty((0, 2), np.int32), np.empty((0, 1 + len(Scores._fields)))), *parts]
    figures = np.concatenate([part.figures for part in parts])
    rows = np.argsort(-figures[:, VALUE], kind="stable")[:k]
    itemsets = CSR.stack([CSR.from_matrix(part.itemsets) for part in parts])
    return Ranking(itemsets.take(rows), figures[rows])


class TopK:
    """Collects itemsets size by size, from any thread, and knows what value it takes to join."""

    def __init__(self, k: int | None, labels: Sequence[Hashable]) -> None:
        self.k, self._labels = k, labels
        self.kth_value = -math.inf
        self.min_value = -math.inf
        self.finished: list[Entries] = []
        self._open: list[Entries] = []
        self._n_open = 0
        self._best = np.empty(0)
        self._lock = threading.Lock()

    @property
    def next_level_min_value(self) -> float:
        """A larger itemset loses a tie, so it must beat the k-th value."""
        if self.kth_value == -math.inf:
            return self.min_value
        return max(self.min_value, math.nextafter(self.kth_value, math.inf))

    @property
    def nbytes(self) -> int:
        return _BYTES_EACH * (self._n_open + sum(len(part.figures) for part in self.finished))

    def offer(self, entries: Entries) -> None:
        with self._lock:
            self._open.append(entries)
            self._n_open += len(entries.figures)
            if self.k is None:
                return
            self._best = np.concatenate([self._best, entries.figures[:, VALUE]])
            if len(self._best) >= self.k:
                self._best.partition(-self.k)
                self._best = self._best[-self.k :]
                self.kth_value = float(self._best[0])
                self.min_value = max(self.min_value, self.kth_value)
            if self._n_open > 2 * self.k + _SPARE:
                self._open = [self._gather()]
                self._n_open = len(self._open[0].figures)

    def finish_size(self) -> bool:
        """Close the present size. Returns whether it brought anything."""
        self.min_value = self.next_level_min_value
        if not self._open:
            return False
        self.finished = [*map(self._reaching_kth, self.finished), self._gather()]
        self._open, self._n_open = [], 0
        return True

    def _reaching_kth(self, entries: Entries) -> Entries:
        rows = (entries.figures[:, VALUE] >= self.kth_value).nonzero()[0]
        return entries if len(rows) == len(entries.figures) else entries.take(rows)

    def _gather(self) -> Entries:
        """The best k of the present size, in order."""
        joined, *others = self._open
        if others:
            joined = Entries(*map(np.concatenate, zip(*self._open, strict=True)))
        itemsets, figures = self._reaching_kth(joined)
        rows = (-figures[:, VALUE]).argsort()
        values = figures[rows, VALUE]
        equal = np.zeros(len(rows) + 1, bool)
        equal[1:-1] = values[1:] == values[:-1]
        if len(tied := (equal[1:] | equal[:-1]).nonzero()[0]):
            keys = self._label_keys(itemsets[rows[tied]])
            rows[tied] = rows[tied][np.lexsort((*keys[::-1], -values[tied]))]
        return Entries(itemsets, figures).take(rows[: self.k])

    def _label_keys(self, itemsets: Codes) -> list[Ints]:
        """Sort keys, the most significant first, that order rows by their sorted labels."""
        ranks = np.zeros(len(self._labels), np.int64)
        ranks[itemsets] = 1
        used = ranks.nonzero()[0]
        ranks[by_label(used, self._labels)] = np.arange(len(used))
        columns, bits = np.sort(ranks[itemsets], axis=1), len(used).bit_length()
        groups = [columns[:, at : at + 63 // bits] for at in range(0, columns.shape[1], 63 // bits)]
        return [group @ (1 << bits * np.arange(group.shape[1])[::-1]) for group in groups]
