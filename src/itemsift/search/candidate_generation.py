"""Apriori's candidate generation: from the trie's deepest nodes to those one item longer.

A node is extended by its later siblings. `path` holds a node's ancestors from the root down, and
the node itself last. `min_counts` is by branch, from the root that `path` starts at. Unless it is
empty, `only` flags the nodes to extend; then a subset that is absent need not be rare.
"""

from typing import NamedTuple

from itemsift.arrays import Counts, Flags, Int32s, Int64s, Out, Ranks
from itemsift.counting.candidates import Candidates
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.search.trie import PRUNED, UNTRACKED, Trie, child, relink

# Rough costs, in nanoseconds.
PER_PARENT, PER_CANDIDATE, PER_BLOCK = 40.0, 3.0, 0.3
_LOOK_UP_FROM = 24  # blocks; in longer bitmaps, a count costs more than finding every subset
_INTERSECT_FROM = 12  # tails


class Siblings(NamedTuple):
    """The siblings that are being extended by each other."""

    name: int  # its first node
    min_count: int
    reach: float  # how long, against the tails, a list may be for an intersection to pay
    thorough: bool  # whether to find every subset before counting
    of_item: Int32s  # holds `name` for the siblings that reach the minimum count


@kernel
def settle(trie: Trie, path: Out[Int64s]) -> None:
    """Move the ancestors in `path` on, until they are those of its last node."""
    for depth in range(len(path) - 2, -1, -1):
        while trie.firsts[path[depth] + 1] <= path[depth + 1]:
            path[depth] += 1


@routine
def _move_to(trie: Trie, path: Out[Int64s], node: int) -> None:
    """As `settle`, from a path that was settled."""
    path[-1] = node
    for depth in range(len(path) - 2, -1, -1):
        if trie.firsts[path[depth] + 1] > path[depth + 1]:
            break
        while trie.firsts[path[depth] + 1] <= path[depth + 1]:
            path[depth] += 1


@kernel
def advance(
    trie: Trie,
    path: Out[Int64s],
    stop_node: int,
    min_counts: Counts,
    only: Flags,
    thinning: float,
    most_work: float,
) -> float:
    """Move `path` on by about `most_work` of work, at most to `stop_node`. Returns the work passed.

    `thinning` scales counts to the number of records that the work is estimated for.
    """
    first_root, node, work = path[0], path[-1], 0.0
    while node < stop_node and work < most_work:
        _move_to(trie, path, node)
        least, family_stop = min_counts[path[0] - first_root], trie.firsts[path[-2] + 1]
        each = PER_CANDIDATE + PER_BLOCK * thinning * trie.counts[path[0]] / BLOCK_BITS
        while node < family_stop and work < most_work:
            work += 1
            if trie.counts[node] >= least and (not len(only) or only[node]):
                tails, item = family_stop - node - 1, trie.items[node]
                if item < trie.n_branches:
                    root = trie.roots[item]
                    tails = min(tails, trie.firsts[root + 1] - trie.firsts[root])
                work += PER_PARENT + (tails + 1) * each
            node += 1
    path[-1] = node
    return work


@routine
def _intersect(trie: Trie, link: int, family: Siblings, tails: Out[Ranks], end: int) -> int:
    """Write, from `end`, the link's children that are in the family too. Returns the new end."""
    for node in range(trie.firsts[link], trie.firsts[link + 1]):
        tails[unsigned(end)] = item = trie.items[unsigned(node)]
        shared = family.of_item[unsigned32(item)] == family.name
        end += shared & (trie.counts[unsigned(node)] >= family.min_count)
    return end


@routine
def _sieve(
    trie: Trie, links: Int64s, family: Siblings, tails: Out[Ranks], start: int, stop: int, end: int
) -> tuple[int, int]:
    """A parent's tails, without those that give a subset too rare, as far as that is worth doing.

    `links` are the parent's own subsets. A shorter list of tails is written from `end`.
    """
    best, fewest = UNTRACKED, (stop - start) * family.reach
    for link in links:
        if link == PRUNED:
            return start, start
        if link != UNTRACKED and trie.firsts[link + 1] - trie.firsts[link] <= fewest:
            best, fewest = link, trie.firsts[link + 1] - trie.firsts[link]
    if best != UNTRACKED:
        start, stop = end, _intersect(trie, best, family, tails, end)
    for link in links:
        if family.thorough and link != UNTRACKED and link != best:
            kept = end
            for tail in range(start, stop):
                tails[kept] = tails[tail]
                node = child(trie, link, tails[tail])
                kept += node != PRUNED and trie.counts[node] >= family.min_count
            start, stop = end, kept
    return start, stop


@kernel
def generate(
    trie: Trie,
    path: Out[Int64s],
    stop_node: int,
    min_counts: Counts,
    only: Flags,
    links: Out[Int64s],
    family_of: Out[Int32s],
    candidates: Out[Candidates],
    nodes: Out[Int64s],
) -> tuple[int, int]:
    """Fill in candidates for the nodes from `path` to `stop_node`, and their parents' nodes.

    Returns the number of parents and of tails. Siblings share one list of tails unless sieved.
    `family_of` comes zeroed. The tails need room for every node and twice every item.
    """
    first_root, node, last = path[0], path[-1], len(path) - 1
    parents, tails, n_parents, end = candidates.parents, candidates.tails, 0, 0
    spare = len(tails) - (stop_node - node) - 2 * len(trie.roots)
    if len(only) and last > 1:  # only the pairs are all there to sieve by
        spare = 0
    while node < stop_node:
        _move_to(trie, path, node)
        least, family_stop = min_counts[path[0] - first_root], trie.firsts[path[-2] + 1]
        long = trie.counts[path[0]] >= _LOOK_UP_FROM * BLOCK_BITS
        thorough = trie.counts[path[min(1, last - 1)]] >= _LOOK_UP_FROM * BLOCK_BITS
        family, later = Siblings(node, least, 4.0 if long else 0.5, thorough, family_of), end
        for sibling in range(node, family_stop):
            tails[unsigned(end)] = item = trie.items[unsigned(sibling)]
            enough = trie.counts[unsigned(sibling)] >= least
            family_of[unsigned32(item)] = node if enough else 0
            end += enough
        siblings_stop = end
        for member in range(node, min(family_stop, stop_node)):
            if trie.counts[member] < least:
                continue
            later += 1
            start, stop = later, siblings_stop
            if start == stop:
                break
            if len(only) and not only[member]:
                continue
            for depth in range(last):
                parents[n_parents, depth] = trie.items[path[depth]]
            parents[n_parents, last] = trie.items[member]
            if (long or stop - start >= _INTERSECT_FROM) and stop - start < spare:
                relink(trie, parents, n_parents, links)
                start, stop = _sieve(trie, links[last, :last], family, tails, start, stop, end)
                if start == end:
                    spare, end = spare - (stop - start), stop
            candidates.starts[n_parents], candidates.stops[n_parents] = start, stop
            candidates.min_counts[n_parents], nodes[n_parents] = least, member
            n_parents += start < stop
        node = family_stop
    return n_parents, end
