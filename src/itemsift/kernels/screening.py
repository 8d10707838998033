"""A first look at counted itemsets, from the counts that the trie has at hand."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Floats, Ints
from itemsift.kernels.bounds import SLACK, Goal, ItemFacts, min_count
from itemsift.kernels.candidates import Counted
from itemsift.kernels.fisher import is_weak, log_probability
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.scoring import LIFT, Demands
from itemsift.kernels.trie import PRUNED, UNTRACKED, Trie


class Screened(NamedTuple):
    keep: Flags  # whether a superset could still be wanted
    promise: Floats  # at least the itemset's value; minus infinity if it is surely not wanted


@routine
def _promise(
    trie: Trie,
    counts: Ints,
    parents: Ints,
    counted: Counted,
    subsets: Ints,
    c: int,
    n: int,
    demands: Demands,
    weak_below: float,
) -> float:
    """Judge itemset `c` on its partitions into one item and the rest."""
    count, last, y, z = counted.counts[c], parents.shape[1], 0, 0
    for j in range(last + 1):
        rest = np.int64(trie.counts[np.uint32(subsets[c, j])])
        alone = counts[np.uint32(parents[counted.parents[c], j] if j < last else counted.items[c])]
        if is_weak(count, rest, alone, n, weak_below):
            return -math.inf
        if rest * alone > y * z:
            y, z = rest, alone
    value = count * n / (y * z) if demands.measure == LIFT else (count * n - y * z) / (n * n)
    if value < demands.value or log_probability(count, y, z, n) > demands.log_p + SLACK:
        return -math.inf
    return float(value)


@kernel
def screen(
    trie: Trie,
    facts: ItemFacts,
    parents: Ints,
    counted: Counted,
    subsets: Ints,
    demands: Demands,
    ahead: Goal,
    drop_redundant: bool,
    plain: bool,
    screened: Screened,
) -> None:
    """Unless `plain`, the trie's counts are not those of the test, and promises are infinite."""
    n, branch, least = ahead.n_records, -1, 0
    weak_below = -demands.log_p - math.log(n)
    weak_below = weak_below if weak_below > 0 else -math.inf
    for c in range(len(counted.items)):
        count, first = counted.counts[c], parents[counted.parents[c], 0]
        if first != branch:
            branch, least = first, min_count(facts, ahead, first)
        alive = free = True
        for j in range(subsets.shape[1]):
            node = subsets[c, j]
            alive &= node != PRUNED
            free &= (node == UNTRACKED) | (trie.counts[np.uint32(max(node, 0))] > count)
        # A subset of a non-redundant itemset loses count with each of its items.
        screened.keep[c] = alive & (free | (not drop_redundant)) & (count >= least)
        if alive and plain:
            screened.promise[c] = _promise(
                trie, facts.counts, parents, counted, subsets, c, n, demands, weak_below
            )
        else:
            screened.promise[c] = math.inf if alive else -math.inf
