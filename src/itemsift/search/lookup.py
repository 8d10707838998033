"""Reading whole tables of subset counts from the trie."""

from typing import NamedTuple

from itemsift.arrays import Ints
from itemsift.kernels.casts import wide
from itemsift.kernels.jit import kernel, routine
from itemsift.miners.selfsufficient.screening import partition_value, weak_limit
from itemsift.search.trie import PRUNED, Trie, child
from itemsift.stats.fisher import is_weak
from itemsift.stats.scoring import Demands


class Room(NamedTuple):
    nodes: Ints  # of the subsets without the last item
    sides: Ints  # by item, 0 or 1: where it stood in the last partition that failed


@routine
def _fails(count: int, y: int, z: int, n: int, demands: Demands, weak_below: float) -> bool:
    too_low = partition_value(count, y, z, n, demands) < demands.value
    return too_low or is_weak(count, y, z, n, weak_below)


@routine
def _count_of_side(trie: Trie, itemset: Ints, sides: Ints, side: int) -> int:
    """The count of the items on one side; 0 if that is none or all of them."""
    node, length = wide(PRUNED), 0
    for item in itemset:
        if sides[item] == side:
            length += 1
            if length < len(itemset):
                node = child(trie, node, item) if length > 1 else wide(trie.roots[item])
    return wide(trie.counts[node]) if 0 < length < len(itemset) else 0


@kernel
def look_up_tables(
    trie: Trie,
    itemsets: Ints,
    counts: Ints,
    n: int,
    demands: Demands,
    room: Room,
    tables: Ints,
    rows: Ints,
) -> int:
    """Fill one-stratum tables for itemsets whose proper subsets are all in the trie.

    It gives up on an itemset at the first partition that plainly fails, and tries that one first
    on the next itemset. Returns how many are left, whose places are in `rows`.
    """
    size, last, n_left, previous = itemsets.shape[1], tables.shape[1] - 1, 0, -1
    weak_below, nodes, half = weak_limit(demands, n), room.nodes, last // 2 + 1
    for row in range(len(itemsets)):
        itemset, count, table = itemsets[row], counts[row], tables[n_left]
        y = _count_of_side(trie, itemset, room.sides, wide(1))
        z = _count_of_side(trie, itemset, room.sides, wide(0)) if y else 0
        if z and _fails(count, y, z, n, demands, weak_below):
            continue
        same = 0
        while previous >= 0 and same < size - 1 and itemset[same] == itemsets[previous, same]:
            same += 1
        for position in range(same, size - 1):
            item, bit = itemset[position], 1 << position
            nodes[bit] = trie.roots[item]
            for mask in range(1, bit):
                nodes[bit + mask] = child(trie, nodes[mask], item)
        item, previous = itemset[size - 1], row
        for mask in range(half - 1):
            node = child(trie, nodes[mask], item) if mask else wide(trie.roots[item])
            table[half + mask, 0] = y = wide(trie.counts[node])
            table[half - 1 - mask, 0] = z = wide(trie.counts[nodes[half - 1 - mask]])
            if _fails(count, y, z, n, demands, weak_below):
                for position in range(size):
                    room.sides[itemset[position]] = (half + mask) >> position & 1
                break
        else:
            table[0, 0], table[last, 0], rows[n_left] = n, count, row
            n_left += 1
    return n_left
