"""Listing the itemsets whose deficits fit in a budget, one at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from itemsift.miners.ranges.band import Band


class Listed(NamedTuple):
    """An itemset whose items were taken band by band, the rarest first."""

    codes: tuple[int, ...]
    place: int  # of its last item, among all the items
    left: int  # of the budget
    left_if_split: int  # if its part of the last band were split into single items
    left_before: int  # that part
    node: int | None  # of that part, if it was verified


class Lister:
    def __init__(self, bands: Sequence[Band], n_records: int) -> None:
        self._n_records = n_records
        self._codes = np.concatenate([band.codes for band in bands]).tolist()
        self._counts = np.concatenate([band.counts for band in bands]).tolist()
        self._homes: list[tuple[Band, range]] = []  # by place, the band and its places
        for band in bands:
            places = range(len(self._homes), len(self._homes) + len(band.codes))
            self._homes += [(band, places)] * len(places)

    def within(self, budget: int) -> Iterator[tuple[int, ...]]:
        """Deficits only grow as items are added, so a search in depth finds every itemset."""
        stack = [self._extensions(Listed((), -1, budget, budget, budget, None))]
        while stack:
            for itemset in stack[-1]:
                yield itemset.codes
                stack.append(self._extensions(itemset))
                break
            else:
                stack.pop()

    def _extensions(self, itemset: Listed) -> Iterator[Listed]:
        codes, last, left, left_if_split, left_before, node = itemset
        n, counts = self._n_records, self._counts
        stop = self._homes[last][1].stop if codes else 0
        for place in reversed(range(bisect_left(counts, n - left, stop), len(counts))):
            band, places = self._homes[place]
            rest, root = left - n + counts[place], place - places.start if band.family else None
            yield Listed((*codes, self._codes[place]), place, rest, rest, left, root)
        if last + 1 >= stop:
            return
        band, places = self._homes[last]
        children = {} if node is None or band.family is None else band.family.children(node)
        unverified = range(bisect_left(counts, n - left_if_split, last + 1, stop), stop)
        for place in sorted({*unverified, *(places[item] for item in children)}, reverse=True):
            split, child = left_if_split - n + counts[place], children.get(place - places.start)
            rest = split
            if child is not None and band.family is not None:
                rest = left_before - n + int(band.family.tree.trie.counts[child])
            if rest >= 0:
                yield Listed((*codes, self._codes[place]), place, rest, split, left_before, child)
