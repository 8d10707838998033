"""Finding the supersets of itemsets among other itemsets."""

import numpy as np

from itemsift.arrays import Flags, Ints, Words
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel


def signatures(itemsets: CSR) -> Words:
    """A word for each non-empty itemset, which has every bit that its subsets' words have."""
    bits = np.uint64(1) << (itemsets.indices & 63).astype(np.uint64)
    return np.bitwise_or.reduceat(bits, itemsets.indptr[:-1])


@kernel
def find_extras(
    itemsets: CSR,
    holders: CSR,
    words: Words,
    holder_words: Words,
    eligible: Flags,
    rows: Ints,
    marks: Ints,
    starts: Ints,
    extras: CSR,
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
