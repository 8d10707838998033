"""KRIMP's cover and encoded size (Vreeken, van Leeuwen and Siebes 2011), one change at a time.

An *entry* is a single item, below `n_items`, or else a longer itemset in a *slot*. Only records
that use the itemset on trial can change, so only their words are covered again, a block at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Floats, Int64s, Out, Ranks, Words
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import LANES, fill, load, popcount, store, total

LEAST_SAVING = 1e-6  # bits; anything less is rounding
# NumPy's scalars, because Numba would compile `saving` once more for Python's literals.
ADD, REMOVE, TRY, COMMIT = wide(1), wide(-1), np.False_, np.True_


class TableEntries(NamedTuple):
    n_items: int
    width: int  # words in a bitmap
    bitmaps: Words  # by item
    holders: Words  # by word and then slot, the records that hold the slot's itemset
    users: Words  # by slot and then word, with a spare block: the records whose cover uses it
    items: Ranks  # [slot, position]
    sizes: Int64s  # by slot
    usage: Counts  # by entry, the number of its users
    spelling: Floats  # by entry, the bits that name its items
    other_usage: int  # of the items that are too rare for any itemset
    n_others: int


class Trial(NamedTuple):
    """Scratch space, and the outcome of the last trial in `change`."""

    change: Counts  # by entry, of its usage
    marks: Flags  # by item, whether the itemset on trial has it
    users: Words  # the records that use the itemset on trial while it is in the table
    words: Int64s  # those of `users` that are not zero
    reached: Words  # by slot, not zero if a record of the current block holds it
    slots: Int64s  # the reached slots, in cover order
    blocks: Words  # their holders within the current block, and then their users
    uncovered: Words  # by item, a block without the itemset on trial and a block with it


@kernel
def first_saving(
    entries: Out[TableEntries],
    trial: Out[Trial],
    order: Int64s,
    slot: int,
    candidates: CSR,
    first: int,
    stop: int,
) -> int:
    """The first of these candidates that shortens the encoding, or `stop`. It is left in `slot`."""
    for candidate in range(first, stop):
        start = candidates.indptr[candidate]
        size = entries.sizes[slot] = candidates.indptr[candidate + 1] - start
        spelling = 0.0
        for i in range(size):
            entries.items[slot, i] = candidates.indices[start + i]
            spelling += entries.spelling[entries.items[slot, i]]
        entries.spelling[entries.n_items + slot] = spelling
        # Candidates come by falling support, so each goes after all entries of its size.
        place = 0
        while place < len(order) and entries.sizes[order[place]] >= size:
            place += 1
        if saving(entries, trial, order, slot, place, ADD, TRY) > LEAST_SAVING:
            return candidate
    return stop


@kernel
def saving(
    entries: Out[TableEntries],
    trial: Out[Trial],
    order: Int64s,
    slot: int,
    place: int,
    sign: int,
    commit: np.bool_,
) -> float:
    """The bits saved by a slot's coming to `place` in `order` (ADD), or leaving it (REMOVE).

    With COMMIT, the holders and users in `entries` follow.
    """
    _find_holders(entries, trial, slot)
    if commit:
        for word in range(entries.width):
            entries.holders[word * len(entries.sizes) + slot] = trial.users[word]
    n_words = _narrow_to_users(entries, trial, order, slot, place)
    for entry in range(len(trial.change)):
        trial.change[entry] = 0
    for first in range(0, n_words, LANES):
        n_reached = _reach(entries, trial, order, slot, place, first)
        _cover_both_ways(entries, trial, n_reached, slot, sign)
        if commit:
            _keep_users(entries, trial, n_reached, first)
    if n_words == 0:
        return 0.0
    for other in range(len(entries.sizes)):
        if trial.change[entries.n_items + other]:
            for i in range(entries.sizes[other]):
                trial.change[entries.items[other, i]] -= trial.change[entries.n_items + other]
    return _bits_saved(entries, trial.change)


@routine
def _find_holders(entries: TableEntries, trial: Out[Trial], slot: int) -> None:
    for word in range(0, entries.width, LANES):
        block = fill(-1)
        for i in range(entries.sizes[slot]):
            block &= load(entries.bitmaps, entries.items[slot, i] * entries.width + word)
        store(trial.users, word, block)


@routine
def _narrow_to_users(
    entries: TableEntries, trial: Out[Trial], order: Int64s, slot: int, place: int
) -> int:
    """Leave out holders where an earlier itemset takes an item. Returns how many words are left."""
    for i in range(entries.sizes[slot]):
        trial.marks[entries.items[slot, i]] = True
    for position in range(place):
        earlier, overlaps = order[position], False
        for i in range(entries.sizes[earlier]):
            overlaps |= trial.marks[unsigned32(entries.items[earlier, i])]
        for word in range(0, entries.width if overlaps else 0, LANES):
            taken = load(entries.users, earlier * len(trial.users) + word)
            store(trial.users, word, load(trial.users, word) & (taken ^ fill(-1)))
    for i in range(entries.sizes[slot]):
        trial.marks[entries.items[slot, i]] = False
    n_words = 0
    for word in range(entries.width):
        trial.words[unsigned(n_words)] = word
        n_words += trial.users[word] != 0
    for lane in range(LANES):
        trial.words[n_words + lane] = entries.width  # a spare word, which is always zero
    return n_words


@routine
def _reach(
    entries: TableEntries, trial: Out[Trial], order: Int64s, slot: int, place: int, first: int
) -> int:
    """Make a block of the words from `first`, and list the slots that its records hold."""
    n_slots = len(entries.sizes)
    for other in range(0, n_slots, LANES):
        reached = fill(0)
        for lane in range(LANES):
            word = trial.words[unsigned(first + lane)]
            holders = load(entries.holders, word * n_slots + other)
            reached = reached | holders & fill(trial.users[unsigned(word)])
        store(trial.reached, other, reached)
    trial.reached[slot] = 1
    n_reached = 0
    for i in range(len(order) + 1):
        other = slot if i == place else order[unsigned(i - (i > place))]
        trial.slots[unsigned(n_reached)] = other
        n_reached += trial.reached[unsigned(other)] != 0
    for i in range(n_reached):
        other = trial.slots[i]
        for lane in range(LANES):
            word = trial.words[unsigned(first + lane)]
            bits = trial.users[unsigned(word)]
            if other != slot:
                bits &= entries.holders[unsigned(word * n_slots + other)]
            trial.blocks[unsigned(i * LANES + lane)] = bits
        for j in range(entries.sizes[other]):
            store(trial.uncovered, 2 * LANES * entries.items[other, j], fill(-1))
            store(trial.uncovered, 2 * LANES * entries.items[other, j] + LANES, fill(-1))
    return n_reached


@routine
def _cover_both_ways(
    entries: TableEntries, trial: Out[Trial], n_reached: int, slot: int, sign: int
) -> None:
    """Cover the block without and with `slot`, and add the difference in usage to `change`."""
    uncovered = trial.uncovered
    for i in range(n_reached):
        other = unsigned(trial.slots[i])
        used_with = load(trial.blocks, i * LANES)
        used_without = fill(0) if trial.slots[i] == slot else used_with
        for j in range(entries.sizes[other]):
            item = 2 * LANES * entries.items[other, j]
            used_without &= load(uncovered, item)
            used_with &= load(uncovered, item + LANES)
        difference = total(popcount(used_with)) - total(popcount(used_without))
        store(trial.blocks, i * LANES, used_with if sign > 0 else used_without)
        trial.change[entries.n_items + trial.slots[i]] += sign * difference
        for j in range(entries.sizes[other]):
            item = 2 * LANES * entries.items[other, j]
            store(uncovered, item, load(uncovered, item) ^ used_without)
            store(uncovered, item + LANES, load(uncovered, item + LANES) ^ used_with)


@routine
def _keep_users(entries: Out[TableEntries], trial: Trial, n_reached: int, first: int) -> None:
    for i in range(n_reached):
        for lane in range(LANES):
            word = trial.words[first + lane]
            at = trial.slots[i] * len(trial.users) + word
            kept = entries.users[at] & ~trial.users[word]
            entries.users[at] = kept | trial.blocks[i * LANES + lane]


@routine
def _bits_saved(entries: TableEntries, change: Counts) -> float:
    """A code of `log2(total / usage)` bits is written `usage + 1` times, and spelled out once."""
    usage, n_codes = entries.other_usage, entries.n_others
    more_usage, more_codes, saved = 0, 0, 0.0
    for entry in range(len(change)):
        old = entries.usage[entry]
        usage, n_codes = usage + old, n_codes + (old > 0)
        if change[entry]:
            new = old + change[entry]
            appeared = (new > 0) - (old > 0)
            more_usage, more_codes = more_usage + change[entry], more_codes + appeared
            saved += (new + 1) * math.log2(max(new, 1)) - (old + 1) * math.log2(max(old, 1))
            saved -= appeared * entries.spelling[entry]
    saved -= (usage + n_codes) * math.log1p(more_usage / usage) / math.log(2)
    return saved - (more_usage + more_codes) * math.log2(usage + more_usage)
