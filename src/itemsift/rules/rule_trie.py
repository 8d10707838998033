"""The best suggestions for baskets, by branch and bound in a set-trie of the rules' antecedents.

An *offer* is an item that an antecedent gives. Offers are numbered from the best to the worst. A
basket gets no offer from a *group* of items in which it has one, and none that *assumes* an item
which the basket rules out.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Int32s, Int64s, Ints, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine

NO_OFFER = 2**31 - 1
_SHARED_BIT = -(2**63)  # stands for all the items that have no bit of their own


class RuleTrie(NamedTuple):
    """Node `i` is item `i` alone. The children of a node are neighbours, by their best offer."""

    items: Int32s  # by node
    best: Int32s  # no offer at or below the node comes before this one
    bits_below: Int64s  # the bits of the items that are offered at or below the node
    firsts: Int64s  # the children of node v are firsts[v]:firsts[v + 1]
    offers: CSR  # by node, ascending
    offered: Int32s  # by offer, its item
    assumed: CSR  # by offer, the other items of the consequent that it is taken from
    groups: Int32s  # by item, or -1
    settled_by: Int32s  # by item, the group whose other items rule it out; -1 if its absence does
    bits: Int64s  # by item
    group_bits: Int64s  # by group, the bits of its items


class _Level(NamedTuple):
    """The nodes of one depth, by parent and then by their best rule."""

    parents: Ints
    items: Ints
    best_rules: Ints


def rule_trie(
    antecedents: CSR, offered: Int32s, assumed: CSR, groups: Int32s, settled_by: Int32s
) -> RuleTrie:
    """The trie of offers that come best first. The last two are by item, as in `RuleTrie`."""
    n_items = len(groups)
    nodes, levels = antecedent_nodes(antecedents, n_items)
    parents, items, best = map(np.concatenate, zip(*levels, strict=True))

    bits, group_bits = np.full(n_items, _SHARED_BIT), np.zeros(n_items, np.int64)
    commonest = np.argsort(-np.bincount(offered, minlength=n_items))[:63]
    bits[commonest] = 1 << np.arange(len(commonest))
    np.bitwise_or.at(group_bits, groups[groups >= 0], bits[groups >= 0])
    bits_below, stop = np.zeros(len(items), np.int64), len(items)
    np.bitwise_or.at(bits_below, nodes, bits[offered])
    for level in levels[:0:-1]:
        start = stop - len(level.items)
        np.bitwise_or.at(bits_below, level.parents, bits_below[start:stop].copy())
        stop = start

    return RuleTrie(
        items=items.astype(np.int32),
        best=best.astype(np.int32),
        bits_below=bits_below,
        firsts=parents.searchsorted(np.arange(len(items) + 1)),
        offers=CSR.from_matrix(nodes[:, None]).transposed(len(items)),
        offered=offered,
        assumed=assumed,
        groups=groups,
        settled_by=settled_by,
        bits=bits,
        group_bits=group_bits,
    )


def antecedent_nodes(antecedents: CSR, n_items: int) -> tuple[Ints, list[_Level]]:
    """Each rule's node, and the nodes, which are numbered level by level."""
    nodes = antecedents.indices[antecedents.indptr[:-1]].astype(np.int64)
    levels = [_Level(np.full(n_items, -1), np.arange(n_items), np.zeros(n_items, np.int64))]
    rules, lengths, n_nodes = np.arange(len(nodes)), antecedents.lengths, n_items
    for depth in range(1, lengths.max(initial=0)):
        rules = rules[lengths[rules] > depth]
        keys = nodes[rules] * n_items + antecedents.indices[antecedents.indptr[rules] + depth]
        keys, first, which = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(keys // n_items * len(rules) + first)
        nodes[rules] = n_nodes + np.argsort(order)[which]
        levels.append(_Level(keys[order] // n_items, keys[order] % n_items, rules[first[order]]))
        n_nodes += len(keys)
    return nodes, levels


@routine
def _consider(offer: int, offered: Int32s, top: Out[Int64s]) -> None:
    """Put the offer in its place in `top`, at the cost of the same item's or the last offer."""
    place = 0
    while place < len(top) - 1 and top[place] != NO_OFFER and offered[top[place]] != offered[offer]:
        place += 1
    if offer < top[place]:
        while place and top[place - 1] > offer:
            top[place] = top[place - 1]
            place -= 1
        top[place] = offer


@routine
def _settled_bits(trie: RuleTrie, top: Int64s, best: int) -> int:
    """The bits of the items that have a better offer than `best`."""
    bits = 0
    for offer in top:
        if offer >= best:
            break
        bits |= trie.bits[trie.offered[offer]]
    return bits


@routine
def _is_contradicted(trie: RuleTrie, offer: int, marks: Int32s, row: int) -> bool:
    for i in range(trie.assumed.indptr[offer], trie.assumed.indptr[offer + 1]):
        item = trie.assumed.indices[i]
        group = trie.settled_by[item]
        if marks[0, item] != row and (group < 0 or marks[1, group] == row):
            return True
    return False


@kernel
def suggest(
    trie: RuleTrie,
    baskets: CSR,
    first: int,
    marks: Out[Int32s],
    stack: Out[Int32s],
    tops: Out[Int64s],
) -> None:
    """Fill `tops`, [basket - first, place], with the best offers. `marks`, [2, item], are -1."""
    has_item, has_group = marks[0], marks[1]
    for row in range(len(tops)):
        top, height, barred = tops[row], 0, 0
        for i in range(baskets.indptr[first + row], baskets.indptr[first + row + 1]):
            stack[height] = item = baskets.indices[i]
            has_item[item], height = row, height + 1
            if trie.groups[item] >= 0:
                has_group[trie.groups[item]] = row
                barred |= trie.group_bits[trie.groups[item]]
        while height:
            height -= 1
            node = stack[height]
            wanted = _SHARED_BIT | ~(barred | _settled_bits(trie, top, trie.best[node]))
            if trie.best[node] > top[-1] or not trie.bits_below[node] & wanted:
                continue
            for i in range(trie.offers.indptr[node], trie.offers.indptr[node + 1]):
                offer = trie.offers.indices[unsigned(i)]
                if offer > top[-1]:
                    break
                group = trie.groups[unsigned32(trie.offered[offer])]
                is_open = has_group[unsigned32(group)] != row
                if is_open and not _is_contradicted(trie, offer, marks, row):
                    _consider(offer, trie.offered, top)
            stop = trie.firsts[node]
            while stop < trie.firsts[node + 1] and trie.best[unsigned(stop)] <= top[-1]:
                stop += 1
            for child in range(stop - 1, trie.firsts[node] - 1, -1):  # the best ends up on top
                if has_item[unsigned32(trie.items[unsigned(child)])] == row:
                    stack[height] = child
                    height += 1
