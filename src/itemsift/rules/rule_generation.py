"""Rule generation (Agrawal and Srikant 1994), with the counts of subsets in a Zobrist hash table.

An itemset's key is the sum of its items' random keys, so a subset's key is one subtraction away.
A slot holds the upper half of a key above a count. Filling fails if a look-up could stop at
another itemset's slot, so for itemsets that are in the table the counts are exact.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Int32s, Int64s, Out, UInt32s
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import prefetch, trailing_zeros

_COUNT_BITS = (1 << 32) - 1
_AHEAD = 16


class CountIndex(NamedTuple):
    item_keys: Int64s  # by code
    slots: Int64s  # a power of two of them, with 0 in the empty ones


class Wanted(NamedTuple):
    """Which rules to keep."""

    min_confidence: float
    max_consequent: int
    consequent: Flags  # by code; a consequent holds only these
    antecedent: Flags  # an antecedent holds at least one of these


class Splits(NamedTuple):
    """Each rule as a row of the itemsets and a bit mask of the positions in its consequent."""

    rows: Int32s
    masks: Int64s
    counts: UInt32s
    antecedent_counts: UInt32s
    consequent_counts: UInt32s

    @classmethod
    def with_room(cls, n: int) -> Splits:
        return cls(np.empty(n, np.int32), np.empty(n, np.int64), *np.empty((3, n), np.uint32))


@routine
def _slot(slots: Int64s, key: int) -> int:
    """The slot that holds the key, or else the empty one where it belongs."""
    last = len(slots) - 1
    slot = key & last
    while (slots[unsigned(slot)] ^ key) >> 32 and slots[unsigned(slot)]:
        slot = (slot + 1) & last
    return unsigned(slot)


@routine
def _count(slots: Int64s, key: int) -> int:
    return int(slots[_slot(slots, key)] & _COUNT_BITS)


@kernel
def sum_keys(itemsets: CSR, item_keys: Int64s, keys: Out[Int64s]) -> None:
    for row in range(len(keys)):
        key = 0
        for i in range(itemsets.indptr[row], itemsets.indptr[row + 1]):
            key += item_keys[unsigned32(itemsets.indices[unsigned(i)])]
        keys[row] = key


@kernel
def fill_slots(keys: Int64s, counts: Counts, slots: Out[Int64s]) -> bool:
    """Returns False if two keys clash."""
    for row in range(len(keys)):
        prefetch(slots, keys[min(row + _AHEAD, len(keys) - 1)] & (len(slots) - 1))
        slot = _slot(slots, keys[row])
        if slots[slot]:
            return False
        slots[slot] = keys[row] & ~_COUNT_BITS | counts[row]
    return True


@kernel
def split(
    itemsets: CSR,
    rows: Int32s,
    index: CountIndex,
    wanted: Wanted,
    scratch: Out[Int64s],
    splits: Out[Splits],
) -> int:
    """Fill `splits` with the wanted rules of these rows, and return their number.

    A consequent grows depth first, and only while its rule is wanted: confidence can only fall.
    `scratch` is [2, position].
    """
    keys, path, n_rules = scratch[0], scratch[1], 0
    for row in rows:
        start = itemsets.indptr[row]
        size, whole, movable, needed = itemsets.indptr[row + 1] - start, 0, 0, 0
        for i in range(size):
            item = unsigned32(itemsets.indices[unsigned(start + i)])
            keys[i] = index.item_keys[item]
            whole += keys[i]
            movable |= 1 << i if wanted.consequent[item] else 0
            needed |= 1 << i if wanted.antecedent[item] else 0
        for i in range(size):
            prefetch(index.slots, (whole - keys[i]) & (len(index.slots) - 1))
        count = _count(index.slots, whole)
        depth = position = mask = moved = 0
        while position < size or depth:
            if position == size:
                depth -= 1
                position = path[depth]
                mask, moved = mask - (1 << position), moved - keys[position]
            elif movable >> position & 1 and needed & ~(mask | 1 << position):
                key = moved + keys[unsigned(position)]
                antecedent_count = _count(index.slots, whole - key)
                if count / antecedent_count >= wanted.min_confidence:
                    at = unsigned(n_rules)
                    splits.rows[at], splits.masks[at] = row, mask | 1 << position
                    splits.counts[at], splits.antecedent_counts[at] = count, antecedent_count
                    splits.consequent_counts[at] = _count(index.slots, key)
                    n_rules += 1
                    if depth + 1 < wanted.max_consequent:
                        path[depth], mask, moved = position, mask | 1 << position, key
                        depth += 1
            position += 1
    return n_rules


@kernel
def total_length(itemsets: CSR, rows: Int32s) -> int:
    length = 0
    for row in rows:
        length += itemsets.indptr[unsigned32(row + 1)] - itemsets.indptr[unsigned32(row)]
    return length


@kernel
def copy_side(itemsets: CSR, rows: Int32s, masks: Int64s, inside: bool, side: Out[CSR]) -> None:
    """Fill `side` with the items of each row that are inside its mask, or else outside it."""
    end = side.indptr[0] = 0
    for rule in range(len(rows)):
        row = unsigned32(rows[rule])
        start = itemsets.indptr[row]
        mask = masks[rule] if inside else (1 << itemsets.indptr[row + 1] - start) - 1 - masks[rule]
        while mask:
            side.indices[unsigned(end)] = itemsets.indices[unsigned(start + trailing_zeros(mask))]
            end, mask = end + 1, mask & (mask - 1)
        side.indptr[rule + 1] = end
