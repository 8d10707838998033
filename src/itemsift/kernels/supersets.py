"""Finding the supersets of itemsets among other itemsets."""

import numpy as np

from itemsift.arrays import Flags, Ints, Words
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel
from itemsift.kernels.ragged import Ragged


def signatures(itemsets: Ragged) -> Words:
    """A word for each non-empty itemset, which has every bit that its subsets' words have."""
    bits = np.uint64(1) << (itemsets.values & 63).astype(np.uint64)
    return np.bitwise_or.reduceat(bits, itemsets.starts[:-1])


@kernel
def find_extras(
    itemsets: Ragged,
    holders: Ragged,
    words: Words,
    holder_words: Words,
    eligible: Flags,
    rows: Ints,
    marks: Ints,
    starts: Ints,
    extras: Ragged,
) -> int:
    """List what each eligible superset adds to each of the rows, which are not eligible.

    `holders` lists the itemsets by item, and both kinds of words are their signatures. The
    extras of `rows[r]` are `starts[r]:starts[r + 1]`. Returns how many rows had room.
    """
    n = end = starts[0] = extras.starts[0] = 0
    for r in range(len(rows)):
        row, start, stop = rows[r], 0, len(holders.values) + 1
        for i in range(itemsets.starts[row], itemsets.starts[row + 1]):
            item = itemsets.values[i]
            marks[item] = row
            if holders.starts[item + 1] - holders.starts[item] < stop - start:
                start, stop = holders.starts[item], holders.starts[item + 1]
        size, word = itemsets.starts[row + 1] - itemsets.starts[row], words[row]
        for holder in range(start, stop):
            if holder_words[unsigned(holder)] & word != word:
                continue
            other = holders.values[holder]
            if not eligible[other]:
                continue
            length = itemsets.starts[other + 1] - itemsets.starts[other]
            if end + length > len(extras.values):
                return r
            added = 0
            for i in range(itemsets.starts[other], itemsets.starts[other + 1]):
                extras.values[end + added] = itemsets.values[i]
                added += marks[itemsets.values[i]] != row
            if length - added == size:
                n, end = n + 1, end + added
                extras.starts[n] = end
        starts[r + 1] = n
    return len(rows)
