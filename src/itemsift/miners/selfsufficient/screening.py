"""A first look at counted itemsets, from the counts that the trie has at hand."""

import math
from typing import NamedTuple

from itemsift.arrays import Flags, Floats, Ints
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned32, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.search.trie import PRUNED, UNTRACKED, Trie, link_subsets
from itemsift.stats.bounds import SLACK, Goal, ItemFacts, min_count
from itemsift.stats.fisher import is_weak, log_probability
from itemsift.stats.scoring import LIFT, Demands


class Screened(NamedTuple):
    keep: Flags  # whether a superset could still be wanted
    promise: Floats  # at least the itemset's value; minus infinity if it is surely not wanted


class Screen(NamedTuple):
    demands: Demands  # on an itemset itself
    ahead: Goal  # for its supersets
    drop_redundant: bool
    plain: bool  # if not, the trie's counts are not those of the test, and promises are infinite


@routine
def weak_limit(demands: Demands, n: int) -> float:
    """A chi-square that any significant partition exceeds."""
    limit = -demands.log_p - math.log(n)
    return limit if limit > 0 else -math.inf


@routine
def partition_value(count: int, y: int, z: int, n: int, demands: Demands) -> float:
    return count * n / (y * z) if demands.measure == LIFT else (count * n - y * z) / (n * n)


@routine
def _promise(
    trie: Trie, count: int, subsets: Ints, alone: Ints, n: int, demands: Demands, weak_below: float
) -> float:
    """Judge an itemset on its partitions into one item and the rest."""
    y = z = 0
    for j in range(len(subsets)):
        rest = wide(trie.counts[unsigned32(subsets[j])])
        if is_weak(count, rest, alone[j], n, weak_below):
            return -math.inf
        if rest * alone[j] > y * z:
            y, z = rest, alone[j]
    value = partition_value(count, y, z, n, demands)
    if value < demands.value or log_probability(count, y, z, n) > demands.log_p + SLACK:
        return -math.inf
    return float(value)


@kernel
def screen(
    trie: Trie,
    facts: ItemFacts,
    parents: Ints,
    parent_nodes: Ints,
    counted: Counted,
    rules: Screen,
    links: Ints,
    scratch: Ints,
    screened: Screened,
) -> None:
    """Fill `screened`. `scratch` is two rows as long as the itemsets."""
    n, demands, branch, least = rules.ahead.n_records, rules.demands, -1, 0
    subsets, alone, last = scratch[0], scratch[1], parents.shape[1]
    weak_below = weak_limit(demands, n)
    for c in range(len(counted.items)):
        parent, item, count = unsigned32(counted.parents[c]), counted.items[c], counted.counts[c]
        if parents[parent, 0] != branch:
            branch = parents[parent, 0]
            least = min_count(facts, rules.ahead, branch)
        node, alone[last] = parent_nodes[parent], facts.counts[unsigned32(item)]
        hopeless = rules.plain and is_weak(
            count, wide(trie.counts[node]), alone[last], n, weak_below
        )
        screened.keep[c], screened.promise[c] = False, -math.inf
        if hopeless and count < least:
            continue
        link_subsets(trie, parents, parent, node, item, links, subsets)
        alive = free = True
        for subset in subsets:
            alive &= subset != PRUNED
            free &= (subset == UNTRACKED) | (trie.counts[unsigned32(max(subset, 0))] > count)
        # A subset of a non-redundant itemset loses count with each of its items.
        screened.keep[c] = alive & (free | (not rules.drop_redundant)) & (count >= least)
        if alive and not rules.plain:
            screened.promise[c] = math.inf
        elif alive and not hopeless:
            for j in range(last):
                alone[j] = facts.counts[unsigned32(parents[parent, j])]
            screened.promise[c] = _promise(trie, count, subsets, alone, n, demands, weak_below)
