"""MTV's branch and bound (Mampaey, Tatti and Vreeken 2011) for the worst predicted itemset.

The search runs once for each itemset of a summary, and keeps its counts for the next run.
"""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Floats, Int32s, Int64s, Out, Ranks, Words
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import LANES, fill, load, popcount, store, total
from itemsift.miners.summaries.kernels.maxent import TINY, Chains, chance_of, toggle

UNCOUNTED = -1
NO_SCORE = -1e30
BARRED = -math.inf  # the bound of a node whose group would be too large, now and for ever
DEPTH, N_NODES, COVERED, BEST_SIZE = range(4)  # the registers of a SearchPath
_LEAST_SURPRISE = 0.01  # nats; below this the model already knows the itemset


class MtvParams(NamedTuple):
    n_records: int
    min_count: int
    max_size: int
    max_joined: int  # how many of the model's itemsets may share a group with the new one
    item_cost: float  # nats


class CountTree(NamedTuple):
    """Counted itemsets. Children are by rising count, and extend with their later siblings."""

    bitmaps: Words  # by item
    width: int
    kept: int  # nodes from here on are dropped as soon as they have been searched
    item: Ranks
    counts: Int32s
    first_child: Int32s
    n_children: Int32s
    bound: Floats  # no itemset below the node scores more


class SearchPath(NamedTuple):
    """Where the search is, by depth."""

    registers: Int64s
    node: Int64s
    child: Int64s  # the last that was visited
    chance: Floats  # of the node's itemset
    joined: Int64s  # itemsets in the groups that it touches
    n_in_group: Int64s  # by group, how many of its items are on the path
    old_chances: Floats  # by item, its group's chance before it was given
    covers: Words  # valid up to the depth in the register COVERED
    words: Int64s  # scratch: where a sparse cover is not zero
    best_score: Floats  # one value
    best_items: Int64s


def new_path(tree: CountTree, n_nodes: int, max_size: int, n_items: int) -> SearchPath:
    registers = np.zeros(4, np.int64)
    registers[N_NODES] = n_nodes
    covers = aligned_words(max_size * tree.width)
    covers[: tree.width] = ~np.uint64(0)
    return SearchPath(
        registers=registers,
        node=np.zeros(max_size, np.int64),
        child=np.full(max_size, UNCOUNTED),
        chance=np.ones(max_size),
        joined=np.zeros(max_size, np.int64),
        n_in_group=np.zeros(n_items, np.int64),
        old_chances=np.empty(n_items),
        covers=covers,
        words=np.empty(tree.width, np.int64),
        best_score=np.array([NO_SCORE]),
        best_items=np.empty(max_size, np.int64),
    )


@kernel
def search(
    params: MtvParams, model: Out[Chains], tree: Out[CountTree], path: Out[SearchPath], work: int
) -> None:
    """Go on for about so much work. The search is over once the depth is negative."""
    depth = path.registers[DEPTH]
    while depth >= 0 and work > 0:
        node = path.node[depth]
        if path.child[depth] == UNCOUNTED:
            if tree.first_child[node] == UNCOUNTED:
                work -= _count_children(params, tree, path, depth)
            _score_children(params, model, tree, path, depth)
            _bound_children(params, model, tree, path, depth)
            path.child[depth] = tree.first_child[node] + tree.n_children[node]
            work -= 64 * (1 + tree.n_children[node])
        child = path.child[depth] = path.child[depth] - 1
        if child < tree.first_child[node]:
            if depth:
                _leave(model, tree, path, depth)
            depth -= 1
        elif tree.bound[child] > path.best_score[0]:
            depth += 1
            _enter(model, tree, path, depth, child)
    path.registers[DEPTH] = depth


@routine
def _enter(
    model: Out[Chains], tree: CountTree, path: Out[SearchPath], depth: int, node: int
) -> None:
    item = tree.item[node]
    path.node[depth], path.child[depth] = node, UNCOUNTED
    path.chance[depth] = path.chance[depth - 1] * _give(model, path, item)
    path.joined[depth] = path.joined[depth - 1] + _newly_joined(model, path, item)
    path.registers[COVERED] = min(path.registers[COVERED], depth - 1)
    path.n_in_group[model.group_of[item]] += 1


@routine
def _leave(model: Out[Chains], tree: Out[CountTree], path: Out[SearchPath], depth: int) -> None:
    node = path.node[depth]
    item = tree.item[node]
    toggle(model, item, path.old_chances[item])
    path.n_in_group[model.group_of[item]] -= 1
    if tree.first_child[node] >= tree.kept:
        path.registers[N_NODES], tree.first_child[node] = tree.first_child[node], UNCOUNTED


@routine
def _count_children(
    params: MtvParams, tree: Out[CountTree], path: Out[SearchPath], depth: int
) -> int:
    """Give the node its frequent children. Returns the work done."""
    width, node, parent = tree.width, path.node[depth], path.node[depth - 1]
    for level in range(path.registers[COVERED] + 1, depth + 1):
        bitmap = tree.item[path.node[level]] * width
        for word in range(0, width, LANES):
            above = load(path.covers, (level - 1) * width + word)
            store(path.covers, level * width + word, above & load(tree.bitmaps, bitmap + word))
    path.registers[COVERED] = depth
    n_words = 0
    for word in range(width if tree.counts[node] < width // LANES else 0):
        path.words[n_words] = word
        n_words += path.covers[depth * width + word] != 0
    first = stop = path.registers[N_NODES]
    last_sibling = tree.first_child[parent] + tree.n_children[parent]
    for sibling in range(node + 1, last_sibling):
        if tree.bound[sibling] == BARRED:
            continue
        item = tree.item[sibling]
        count = _count_in_both(tree, path, depth * width, item * width, n_words)
        if count >= params.min_count:
            place = stop
            while place > first and tree.counts[place - 1] > count:
                tree.item[place], tree.counts[place] = tree.item[place - 1], tree.counts[place - 1]
                place -= 1
            tree.item[place], tree.counts[place] = item, count
            tree.first_child[stop] = UNCOUNTED
            stop += 1
    tree.first_child[node], tree.n_children[node] = first, stop - first
    path.registers[N_NODES] = stop
    return int((last_sibling - node) * width // 4)


@routine
def _count_in_both(tree: CountTree, path: SearchPath, cover: int, bitmap: int, n_words: int) -> int:
    """Look at the `n_words` listed words of the cover or, if none are listed, at all."""
    count, counts = 0, fill(0)
    for i in range(n_words):
        word = path.words[i]
        count += popcount(path.covers[cover + word] & tree.bitmaps[bitmap + word])
    for word in range(0, 0 if n_words else tree.width, LANES):
        counts += popcount(load(path.covers, cover + word) & load(tree.bitmaps, bitmap + word))
    return int(count + total(counts))


@routine
def _score_children(
    params: MtvParams, model: Out[Chains], tree: Out[CountTree], path: Out[SearchPath], depth: int
) -> None:
    """Try each child as the best itemset, and leave its chance in `bound`."""
    node = path.node[depth]
    cost = params.item_cost * (depth + 1)
    for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
        item = tree.item[child]
        if path.joined[depth] + _newly_joined(model, path, item) > params.max_joined:
            tree.bound[child] = BARRED
            continue
        chance = tree.bound[child] = path.chance[depth] * chance_of(model, item)
        needed = max(path.best_score[0] + cost, _LEAST_SURPRISE)
        surprise = _surprise(params, tree.counts[child], chance, needed)
        if depth and surprise > needed:
            path.best_score[0], path.registers[BEST_SIZE] = surprise - cost, depth + 1
            for level in range(depth):
                path.best_items[level] = tree.item[path.node[level + 1]]
            path.best_items[depth] = item


@routine
def _bound_children(
    params: MtvParams, model: Out[Chains], tree: Out[CountTree], path: Out[SearchPath], depth: int
) -> None:
    """Turn each child's chance into its bound.

    Below a child, counts and chances lie between its own and those with all later siblings added.
    Surprise is convex, so it is greatest where one of the two is highest and the other lowest.
    """
    node = path.node[depth]
    first, stop = tree.first_child[node], tree.first_child[node] + tree.n_children[node]
    cost = params.item_cost * (depth + 2)
    needed = max(path.best_score[0] + cost, _LEAST_SURPRISE)
    least_chance, least_count, can_grow = path.chance[depth], int(tree.counts[node]), False
    for child in range(stop - 1, first - 1, -1):
        count, chance, most = tree.counts[child], tree.bound[child], 0.0
        if chance == BARRED:
            continue
        least_chance *= _give(model, path, tree.item[child])
        least_count = max(params.min_count, least_count - (tree.counts[node] - count))
        if can_grow and count > least_chance * params.n_records:
            most = _surprise(params, count, least_chance, needed)
        if can_grow and least_count < chance * params.n_records:
            most = max(most, _surprise(params, least_count, chance, needed))
        tree.bound[child] = most - cost if most > needed else NO_SCORE
        can_grow = depth + 2 <= params.max_size
    for child in range(first, stop):
        if tree.bound[child] != BARRED:
            toggle(model, tree.item[child], path.old_chances[tree.item[child]])


@routine
def _give(model: Out[Chains], path: Out[SearchPath], item: int) -> float:
    """The item's chance, after which it is taken as given."""
    chance = chance_of(model, item)
    path.old_chances[item] = model.group_chances[model.group_of[item]]
    toggle(model, item, path.old_chances[item] * chance)
    return chance


@routine
def _newly_joined(model: Chains, path: SearchPath, item: int) -> int:
    group = model.group_of[item]
    return 0 if path.n_in_group[group] else int(model.n_itemsets[group])


@routine
def _surprise(params: MtvParams, count: int, chance: float, needed: float) -> float:
    """`n` times the divergence of a support from a chance; at most `needed`, just a bound on it."""
    support, chance = count / params.n_records, min(max(chance, TINY), 1 - 1e-15)
    bound = params.n_records * (support - chance) ** 2 / (chance * (1 - chance))
    if bound <= needed:
        return bound
    absent = (params.n_records - count) * math.log(max(1 - support, TINY) / (1 - chance))
    return count * math.log(support / chance) + absent
