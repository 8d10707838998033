"""Splitting itemsets into rules, with the counts of their subsets in a hash table.

An itemset's key is the sum of its items' random keys, so a subset's key is one subtraction away.
A slot holds the upper half of a key above a count. Filling fails if a look-up could stop at
another itemset's slot, so for itemsets that are in the table the counts are exact.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged

_COUNT_BITS = (1 << 32) - 1


class CountIndex(NamedTuple):
    item_keys: Ints  # int64, by code
    slots: Ints  # int64; a power of two of them, with 0 in the empty ones


class Wanted(NamedTuple):
    """Which rules to keep."""

    min_confidence: float
    max_consequent: int
    consequent: Flags  # by code; a consequent holds only these
    antecedent: Flags  # an antecedent holds at least one of these


class Splits(NamedTuple):
    """Each rule as a row of the itemsets and a bit mask of the positions in its consequent."""

    rows: Ints  # int32
    masks: Ints  # int64
    counts: Ints  # uint32, as are the rest
    antecedent_counts: Ints
    consequent_counts: Ints

    @classmethod
    def with_room(cls, n: int) -> "Splits":
        return cls(np.empty(n, np.int32), np.empty(n, np.int64), *np.empty((3, n), np.uint32))


@routine
def _slot(slots: Ints, key: int) -> np.uint64:
    """The slot that holds the key, or else the empty one where it belongs."""
    last = len(slots) - 1
    slot = key & last
    while (slots[np.uint64(slot)] ^ key) >> 32 and slots[np.uint64(slot)]:
        slot = (slot + 1) & last
    return np.uint64(slot)


@routine
def _count(slots: Ints, key: int) -> int:
    return int(slots[_slot(slots, key)] & _COUNT_BITS)


@kernel
def sum_keys(itemsets: Ragged, item_keys: Ints, keys: Ints) -> None:
    for row in range(len(keys)):
        key = 0
        for i in range(itemsets.starts[row], itemsets.starts[row + 1]):
            key += item_keys[np.uint32(itemsets.values[np.uint64(i)])]
        keys[row] = key


@kernel
def fill_slots(keys: Ints, counts: Ints, slots: Ints) -> bool:
    """Returns False if two keys clash."""
    for row in range(len(keys)):
        slot = _slot(slots, keys[row])
        if slots[slot]:
            return False
        slots[slot] = keys[row] & ~_COUNT_BITS | counts[row]
    return True


@kernel
def split(
    itemsets: Ragged, rows: Ints, index: CountIndex, wanted: Wanted, scratch: Ints, splits: Splits
) -> int:
    """Fill `splits` with the wanted rules of these rows, and return their number.

    A consequent grows depth first, and only while its rule is wanted: confidence can only fall.
    """
    keys, path, n_rules = scratch[0], scratch[1], 0
    for row in rows:
        start = itemsets.starts[row]
        size, whole, movable, needed = itemsets.starts[row + 1] - start, 0, 0, 0
        for i in range(size):
            item = np.uint32(itemsets.values[np.uint64(start + i)])
            keys[i] = index.item_keys[item]
            whole += keys[i]
            movable |= np.int64(wanted.consequent[item]) << i
            needed |= np.int64(wanted.antecedent[item]) << i
        count = _count(index.slots, whole)
        depth = position = mask = moved = 0
        while position < size or depth:
            if position == size:
                depth -= 1
                position = path[depth]
                mask, moved = mask - (1 << position), moved - keys[position]
            elif movable >> position & 1 and needed & ~(mask | 1 << position):
                key = moved + keys[np.uint64(position)]
                antecedent_count = _count(index.slots, whole - key)
                if count / antecedent_count >= wanted.min_confidence:
                    at = np.uint64(n_rules)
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
def copy_masked(itemsets: Ragged, rows: Ints, masks: Ints, values: Ints) -> None:
    """Write the items at each mask's positions in its row, one row after another."""
    end = 0
    for rule in range(len(rows)):
        mask, at = masks[rule], itemsets.starts[rows[rule]]
        while mask:
            values[np.uint64(end)] = itemsets.values[np.uint64(at)]
            end += mask & 1
            mask, at = mask >> 1, at + 1
