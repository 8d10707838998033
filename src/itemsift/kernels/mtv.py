"""Branch and bound for the frequent itemset that a maximum entropy model predicts worst.

The search runs once for each itemset of a summary, and keeps its counts for the next run.
"""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Floats, Ints, Words
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import LANES, fill, load, popcount, store, total

UNCOUNTED = -1
DEPTH, N_NODES, COVERED, BEST_SIZE = range(4)  # the registers of a Path
_LEAST_SURPRISE = 0.01  # nats; below this the model already knows the itemset
_TINY = 1e-300


class Goal(NamedTuple):
    n_records: int
    min_count: int
    max_size: int
    max_joined: int  # how many of the model's itemsets may share a group with the new one
    item_cost: float  # nats


class Mixtures(NamedTuple):
    """The model: independent groups of items, each a signed mixture of independent items."""

    group_of: Ints  # by item
    chances: Floats  # [item, term]
    weights: Floats  # [group, term], given the items of the current path; a row sums to 1
    n_itemsets: Ints  # by group; it has 2 ** n_itemsets terms
    n_on_path: Ints  # by group, how many of its items the current path has
    tail_weights: Floats  # scratch: `weights`, given also the later siblings


class Tree(NamedTuple):
    """Counted itemsets. Children are by rising count, and extend with their later siblings."""

    bitmaps: Words  # by item
    width: int
    kept: int  # nodes from here on are dropped as soon as they have been searched
    item: Ints
    counts: Ints
    first_child: Ints
    n_children: Ints
    promise: Floats  # no itemset below the node scores more; -inf if it can never be allowed


class Path(NamedTuple):
    """Where the search is, by depth."""

    registers: Ints
    node: Ints
    child: Ints  # the last that was visited
    chance: Floats  # of the node's itemset
    joined: Ints  # itemsets in the groups that it touches
    old_weights: Floats  # of the group of the node's item
    covers: Words  # valid up to the depth in the register COVERED
    best_score: Floats  # one value
    best_items: Ints


@kernel
def search(goal: Goal, model: Mixtures, tree: Tree, path: Path, work: int) -> None:
    """Go on for about so much work. The search is over once the depth is negative."""
    depth = path.registers[DEPTH]
    while depth >= 0 and work > 0:
        node = path.node[depth]
        if path.child[depth] == UNCOUNTED:
            if tree.first_child[node] == UNCOUNTED:
                work -= _count_children(goal, tree, path, depth)
            _score_children(goal, model, tree, path, depth)
            path.child[depth] = tree.first_child[node] + tree.n_children[node]
            work -= 32 * (1 + tree.n_children[node])
        child = path.child[depth] = path.child[depth] - 1
        if child < tree.first_child[node]:
            if depth:
                _leave(model, tree, path, depth)
            depth -= 1
        elif tree.promise[child] > path.best_score[0]:
            depth += 1
            _enter(model, tree, path, depth, child)
    path.registers[DEPTH] = depth


@routine
def _enter(model: Mixtures, tree: Tree, path: Path, depth: int, node: int) -> None:
    item = tree.item[node]
    group = model.group_of[item]
    for term in range(1 << model.n_itemsets[group]):
        path.old_weights[depth, term] = model.weights[group, term]
    path.node[depth], path.child[depth] = node, UNCOUNTED
    path.chance[depth] = path.chance[depth - 1] * _condition(model, model.weights, item)
    path.joined[depth] = path.joined[depth - 1] + _newly_joined(model, group)
    path.registers[COVERED] = min(path.registers[COVERED], depth - 1)
    model.n_on_path[group] += 1


@routine
def _leave(model: Mixtures, tree: Tree, path: Path, depth: int) -> None:
    node = path.node[depth]
    group = model.group_of[tree.item[node]]
    for term in range(1 << model.n_itemsets[group]):
        model.weights[group, term] = path.old_weights[depth, term]
    model.n_on_path[group] -= 1
    if tree.first_child[node] >= tree.kept:
        path.registers[N_NODES], tree.first_child[node] = tree.first_child[node], UNCOUNTED


@routine
def _count_children(goal: Goal, tree: Tree, path: Path, depth: int) -> int:
    """Give the node its frequent children. Returns the work done."""
    width, node, parent = tree.width, path.node[depth], path.node[depth - 1]
    for level in range(path.registers[COVERED] + 1, depth + 1):
        bitmap = tree.item[path.node[level]] * width
        for word in range(0, width, LANES):
            above = load(path.covers, (level - 1) * width + word)
            store(path.covers, level * width + word, above & load(tree.bitmaps, bitmap + word))
    path.registers[COVERED] = depth
    first = stop = path.registers[N_NODES]
    last_sibling = tree.first_child[parent] + tree.n_children[parent]
    for sibling in range(node + 1, last_sibling):
        if tree.promise[sibling] == -math.inf:
            continue
        item, counts = tree.item[sibling], fill(0)
        for word in range(0, width, LANES):
            cover = load(path.covers, depth * width + word)
            counts += popcount(cover & load(tree.bitmaps, item * width + word))
        count = total(counts)
        if count >= goal.min_count:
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
def _score_children(goal: Goal, model: Mixtures, tree: Tree, path: Path, depth: int) -> None:
    """Try each child as the best itemset, and bound what lies below it.

    Below a child, counts and chances lie between its own and those with all later siblings added.
    Surprise is convex, so it is greatest where one of the two is highest and the other lowest.
    """
    node = path.node[depth]
    first, cost = tree.first_child[node], goal.item_cost * (depth + 1)
    children = range(first + tree.n_children[node] - 1, first - 1, -1)
    least_chance, least_count, n_later = path.chance[depth], np.int64(tree.counts[node]), 0
    for child in children:
        group = model.group_of[tree.item[child]]
        for term in range(1 << model.n_itemsets[group]):
            model.tail_weights[group, term] = model.weights[group, term]
    for child in children:
        item, count = tree.item[child], tree.counts[child]
        group = model.group_of[item]
        if path.joined[depth] + _newly_joined(model, group) > goal.max_joined:
            tree.promise[child] = -math.inf  # groups only grow
            continue
        chance = 0.0
        for term in range(1 << model.n_itemsets[group]):
            chance += model.weights[group, term] * model.chances[item, term]
        chance *= path.chance[depth]
        least_chance *= _condition(model, model.tail_weights, item)
        least_count = max(goal.min_count, least_count - (tree.counts[node] - count))

        needed = max(path.best_score[0] + cost, _LEAST_SURPRISE)
        surprise = _surprise(goal, count, chance, needed)
        if depth and surprise > needed:
            path.best_score[0], path.registers[BEST_SIZE] = surprise - cost, depth + 1
            for level in range(depth):
                path.best_items[level] = tree.item[path.node[level + 1]]
            path.best_items[depth] = item
        tree.promise[child] = -1e30
        if n_later and depth + 1 < goal.max_size:
            most = 0.0
            if count > least_chance * goal.n_records:
                most = _surprise(goal, count, least_chance, needed)
            if least_count < chance * goal.n_records:
                most = max(most, _surprise(goal, least_count, chance, needed))
            if most > _LEAST_SURPRISE:
                tree.promise[child] = most - cost - goal.item_cost
        n_later += 1


@routine
def _newly_joined(model: Mixtures, group: int) -> int:
    return 0 if model.n_on_path[group] else int(model.n_itemsets[group])


@routine
def _condition(model: Mixtures, weights: Floats, item: int) -> float:
    """The item's chance under the weights, which then take it as given."""
    group, chance = np.uint64(model.group_of[item]), 0.0
    for term in range(1 << model.n_itemsets[group]):
        weights[group, term] *= model.chances[np.uint64(item), term]
        chance += weights[group, term]
    scale = 1 / max(chance, _TINY)
    for term in range(1 << model.n_itemsets[group]):
        weights[group, term] *= scale
    return chance


@routine
def _surprise(goal: Goal, count: int, chance: float, needed: float) -> float:
    """`n` times the divergence of a support from a chance; at most `needed`, just a bound on it."""
    support, chance = count / goal.n_records, min(max(chance, _TINY), 1 - 1e-15)
    bound = goal.n_records * (support - chance) ** 2 / (chance * (1 - chance))
    if bound <= needed:
        return bound
    absent = (goal.n_records - count) * math.log(max(1 - support, _TINY) / (1 - chance))
    return count * math.log(support / chance) + absent
