"""The best suggestions for baskets, from a trie of the rules' antecedents.

An *offer* is one item of one rule's consequent. Offers are numbered from the best to the worst.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged

NO_OFFER = 2**31 - 1


class RuleTrie(NamedTuple):
    """Node `i` is item `i` alone. The children of a node are neighbours, by their best offer."""

    items: Ints  # int32, by node
    best: Ints  # the first offer at or below the node
    firsts: Ints  # the children of node v are firsts[v]:firsts[v + 1]
    offers: Ragged  # by node, ascending
    offered: Ints  # by offer, its item
    groups: Ints  # by item; a basket gets no offer from a group in which it has an item


@routine
def _consider(offer: int, offered: Ints, top: Ints) -> None:
    """Put the offer in its place in `top`, at the cost of the same item's or the last offer."""
    place = 0
    while place < len(top) - 1 and top[place] != NO_OFFER and offered[top[place]] != offered[offer]:
        place += 1
    if offer < top[place]:
        while place and top[place - 1] > offer:
            top[place] = top[place - 1]
            place -= 1
        top[place] = offer


@kernel
def suggest(
    trie: RuleTrie, baskets: Ragged, first: int, marks: Ints, stack: Ints, tops: Ints
) -> None:
    """Fill `tops` with the best offers to the baskets from `first` on. `marks` start below 0."""
    has_item, has_group = marks[0], marks[1]
    for row in range(len(tops)):
        top, height = tops[row], 0
        for i in range(baskets.starts[first + row], baskets.starts[first + row + 1]):
            item = baskets.values[i]
            has_item[item] = row
            if trie.groups[item] >= 0:
                has_group[trie.groups[item]] = row
            stack[height] = item
            height += 1
        while height:
            height -= 1
            node = stack[height]
            for i in range(trie.offers.starts[node], trie.offers.starts[node + 1]):
                offer = trie.offers.values[np.uint64(i)]
                if offer > top[-1]:
                    break
                if has_group[np.uint32(trie.groups[np.uint32(trie.offered[offer])])] != row:
                    _consider(offer, trie.offered, top)
            bar = top[-1]
            for child in range(trie.firsts[node], trie.firsts[node + 1]):
                if trie.best[np.uint64(child)] > bar:
                    break
                if has_item[np.uint32(trie.items[np.uint64(child)])] == row:
                    stack[height] = child
                    height += 1
