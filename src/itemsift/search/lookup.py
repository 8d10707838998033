"""Finding every subset of an itemset in the trie, partition by partition."""

import math
from typing import NamedTuple, Protocol

from itemsift.arrays import Counts, Int32s, Int64s, Out, Ranks
from itemsift.kernels.casts import wide
from itemsift.kernels.jit import kernel, method, routine
from itemsift.search.trie import PRUNED, Trie, child


class Margins(Protocol):
    """What a test can tell of a partition from the nodes of its two parts, inside a kernel."""

    @property
    def is_cheap(self) -> bool:
        """Whether asking costs less than finding a node."""

    def expected_or_fail(self, count: int, y: int, z: int) -> float:
        """At most the expected count; infinite if the partition plainly fails."""

    def optimistic_estimate(self, count: int, y: int, z: int) -> tuple[float, float]:
        """A closer look: at least the leverage and the lift; minus infinity if it fails."""


class NoMargins(NamedTuple):
    """Implements `Margins`, and rules nothing out."""

    is_cheap: bool = True

    @method
    def expected_or_fail(self, count: int, y: int, z: int) -> float:
        return 0.0

    @method
    def optimistic_estimate(self, count: int, y: int, z: int) -> tuple[float, float]:
        return math.inf, math.inf


@routine
def _node_of_side(trie: Trie, itemset: Ranks, sides: Int32s, side: int) -> int:
    """The node of the items on one side; negative if that is none or all of them."""
    node, length = wide(PRUNED), 0
    for item in itemset:
        if sides[item] == side:
            length += 1
            if length < len(itemset):
                node = child(trie, node, item) if length > 1 else wide(trie.roots[item])
    return node if length < len(itemset) else PRUNED


@kernel
def look_up_subsets(
    trie: Trie,
    itemsets: Ranks,  # [itemset, position]; all their proper subsets are in the trie
    counts: Counts,
    margins: Margins,
    sides: Out[Int32s],  # by rank, 0 or 1: where it stood in the last partition that failed
    nodes: Out[Int32s],  # [itemset that is left, subset]
    rows: Out[Int64s],  # of those that are left
) -> int:
    """Give up on an itemset at the first partition that plainly fails, and try that one first on
    the next. Returns how many are left. The last row of `nodes` is scratch.
    """
    size, half, n_left, previous = itemsets.shape[1], nodes.shape[1] // 2, 0, -1
    of_parent = nodes[-1]
    for row in range(len(itemsets)):
        itemset, count, found = itemsets[row], counts[row], nodes[n_left]
        last_side = wide(sides[itemset[size - 1]])
        y = _node_of_side(trie, itemset, sides, 1 - last_side)
        z = _node_of_side(trie, itemset, sides, last_side) if y >= 0 else y
        if y >= 0 and margins.expected_or_fail(count, y, z) == math.inf:
            continue
        same = 0
        while previous >= 0 and same < size - 1 and itemset[same] == itemsets[previous, same]:
            same += 1
        for position in range(same, size - 1):
            item, bit = itemset[position], 1 << position
            of_parent[bit] = trie.roots[item]
            for mask in range(1, bit):
                of_parent[bit + mask] = child(trie, of_parent[mask], item)
        item, previous = itemset[size - 1], row
        for mask in range(half - 1):
            found[half - 1 - mask] = y = wide(of_parent[half - 1 - mask])
            found[half + mask] = z = (
                child(trie, of_parent[mask], item) if mask else wide(trie.roots[item])
            )
            if margins.expected_or_fail(count, y, z) == math.inf:
                for position in range(size):
                    sides[itemset[position]] = (half + mask) >> position & 1
                break
        else:
            found[0] = found[-1] = 0
            rows[n_left], n_left = row, n_left + 1
    return n_left
