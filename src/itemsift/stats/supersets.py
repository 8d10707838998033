"""Finding supersets among itemsets, by inverted lists and superimposed signatures."""

from collections.abc import Callable, Iterator

import numpy as np

from itemsift.arrays import Flags, Int64s, Ints, Out, Words
from itemsift.counting.backend import ExclusiveDomain
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel

_LOOKS_AT_ONCE = 1 << 24


class SupersetIndex:
    def __init__(self, itemsets: CSR) -> None:
        n_items = int(itemsets.indices.max()) + 1
        self._itemsets = itemsets
        self._holders = itemsets.transposed(n_items)
        bits = np.uint64(1) << (itemsets.indices & 63).astype(np.uint64)
        self._signatures = np.bitwise_or.reduceat(bits, itemsets.indptr[:-1])
        self._holder_signatures = self._signatures[self._holders.indices]
        self._marks = np.full(n_items, -1)

    def exclusive_domains(
        self, rows: Int64s, eligible: Flags, check: Callable[[], None]
    ) -> Iterator[tuple[Ints, ExclusiveDomain]]:
        """In batches, the rows that have eligible supersets, and what those add to them."""
        room = len(self._itemsets.indices) + (1 << 16)  # enough for any one row
        step = max(_LOOKS_AT_ONCE // int(self._holders.lengths.max()), 1)
        while len(rows):
            check()
            starts = np.empty(min(len(rows), step) + 1, np.int64)
            extras = CSR(np.empty(room + 1, np.int64), np.empty(room, np.int32))
            known = self._itemsets, self._holders, self._signatures, self._holder_signatures
            done = _find_extras(*known, eligible, rows[:step], self._marks, starts, extras)
            found = (starts[1 : done + 1] > starts[:done]).nonzero()[0]
            if len(found):
                yield rows[found], ExclusiveDomain(np.append(starts[found], starts[done]), extras)
            rows = rows[done:]


@kernel
def _find_extras(
    itemsets: CSR,
    holders: CSR,
    words: Words,
    holder_words: Words,
    eligible: Flags,
    rows: Int64s,
    marks: Out[Int64s],  # by code
    starts: Out[Int64s],
    extras: Out[CSR],
) -> int:
    """List what each eligible superset adds to each of the rows, which are not eligible.

    `holders` lists the itemsets by item, and both kinds of words are their signatures. The
    extras of `rows[r]` are `starts[r]:starts[r + 1]`. Returns how many rows had room.
    """
    n = end = starts[0] = extras.indptr[0] = 0
    for r in range(len(rows)):
        row, start, stop = rows[r], 0, len(holders.indices) + 1
        for i in range(itemsets.indptr[row], itemsets.indptr[row + 1]):
            item = itemsets.indices[i]
            marks[item] = row
            if holders.indptr[item + 1] - holders.indptr[item] < stop - start:
                start, stop = holders.indptr[item], holders.indptr[item + 1]
        size, word = itemsets.indptr[row + 1] - itemsets.indptr[row], words[row]
        for holder in range(start, stop):
            if holder_words[unsigned(holder)] & word != word:
                continue
            other = holders.indices[holder]
            if not eligible[other]:
                continue
            length = itemsets.indptr[other + 1] - itemsets.indptr[other]
            if end + length > len(extras.indices):
                return r
            added = 0
            for i in range(itemsets.indptr[other], itemsets.indptr[other + 1]):
                extras.indices[end + added] = itemsets.indices[i]
                added += marks[itemsets.indices[i]] != row
            if length - added == size:
                n, end = n + 1, end + added
                extras.indptr[n] = end
        starts[r + 1] = n
    return len(rows)
