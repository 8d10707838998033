"""The work of a search's next size, reckoned in nanoseconds but never timed.

It is worked out from counts alone, so it is the same on any machine, thread count and engine.
"""

import math

import numpy as np

from itemsift.arrays import Counts, Floats, Int64s, Ints
from itemsift.counting.candidates import Candidates, Counted
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.search.candidate_generation import PER_BLOCK, PER_CANDIDATE, PER_PARENT
from itemsift.search.levelwise import LevelwiseSearch

WORK_BUDGET = 6e9  # for `max_size="auto"`
_SLIGHT = WORK_BUDGET / 20  # a size with less counts as none, so it need not be reckoned
_SAMPLED = 2048  # candidates


def reckoned_records(n_records: int) -> int:
    """Past a million records, more of them do not make a search stop sooner."""
    return min(n_records, 1 << 20)


def is_worth_reckoning(search: LevelwiseSearch, cost: float, work_left: float) -> bool:
    """By a quick bound on `estimated_work`. `cost` is that of evaluating one itemset."""
    if work_left == math.inf:
        return False
    parents = search.store.level(search.size - 1)
    siblings = np.diff(search.store.trie.firsts[parents.start : parents.stop + 1]).astype(float)
    each = cost + _counting_cost(search, np.array([search.n_records]))[0]
    return bool(PER_PARENT * siblings.sum() + each * (siblings @ (siblings - 1)) / 2 >= _SLIGHT)


def estimated_work(search: LevelwiseSearch, nodes: Int64s, least: Counts, cost: float) -> float:
    """From a systematic sample of the candidates that these nodes give. `least` is by rank."""
    trie, parents = search.store.trie, search.parents(nodes, search.size)
    n_tails = parents.searchsorted(parents, "right") - np.arange(len(nodes)) - 1
    ends = n_tails.cumsum()
    if not (n_candidates := int(n_tails.sum())):
        return 0.0
    n_sampled = min(n_candidates, _SAMPLED)
    picked = (2 * np.arange(n_sampled) + 1) * n_candidates // (2 * n_sampled)
    places = ends.searchsorted(picked, "right")
    tails = trie.items[nodes[places + ends[places] - picked]]
    itemsets, rows = search.itemsets(nodes[places]), np.arange(n_sampled)

    # The search itself counts few candidates that have a pruned subset.
    uncounted = Counted(rows.astype(np.int32), tails, rows)
    live = search.batch(itemsets, nodes[places], uncounted).has_subsets
    itemsets, tails, rows = itemsets[live], tails[live], np.arange(live.sum())
    counted = search.extend(Candidates(itemsets, rows, rows + 1, least[itemsets[:, 0]], tails))
    work = _counting_cost(search, trie.counts[trie.roots[itemsets[:, 0]]]).sum()
    work += cost * len(counted.items)
    work = PER_PARENT * len(nodes) + work * n_candidates / n_sampled
    return float(work) if work >= _SLIGHT else 0.0


def _counting_cost(search: LevelwiseSearch, branch_counts: Ints) -> Floats:
    thinning = reckoned_records(search.n_records) / search.n_records
    return 2 * (PER_CANDIDATE + PER_BLOCK * thinning * branch_counts / BLOCK_BITS)


def going_further(size: int) -> str:
    """For the heading of a search that the budget ended."""
    return (
        f"Larger ones would take long to search: max_size={size + 1} (--max-size {size + 1}) "
        "or a time limit goes further."
    )
