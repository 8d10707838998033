"""The best suggestions for baskets, by branch and bound in a set-trie of the rules' antecedents.

An *offer* is an item that an antecedent gives. Offers are numbered from the best to the worst. A
basket gets no offer from a *group* of items in which it has one.
"""

from typing import NamedTuple

from itemsift.arrays import Int32s, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine

NO_OFFER = 2**31 - 1
SHARED_BIT = -(2**63)  # stands for all the items that have no bit of their own


class RuleTrie(NamedTuple):
    """Node `i` is item `i` alone. The children of a node are neighbours, by their best offer."""

    items: Int32s  # by node
    best: Int32s  # no offer at or below the node comes before this one
    bits_below: Int64s  # the bits of the items that are offered at or below the node
    firsts: Int64s  # the children of node v are firsts[v]:firsts[v + 1]
    offers: CSR  # by node, ascending
    offered: Int32s  # by offer, its item
    groups: Int32s  # by item, or -1
    bits: Int64s  # by item
    group_bits: Int64s  # by group, the bits of its items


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
            wanted = SHARED_BIT | ~(barred | _settled_bits(trie, top, trie.best[node]))
            if trie.best[node] > top[-1] or not trie.bits_below[node] & wanted:
                continue
            for i in range(trie.offers.indptr[node], trie.offers.indptr[node + 1]):
                offer = trie.offers.indices[unsigned(i)]
                if offer > top[-1]:
                    break
                if has_group[unsigned32(trie.groups[unsigned32(trie.offered[offer])])] != row:
                    _consider(offer, trie.offered, top)
            stop = trie.firsts[node]
            while stop < trie.firsts[node + 1] and trie.best[unsigned(stop)] <= top[-1]:
                stop += 1
            for child in range(stop - 1, trie.firsts[node] - 1, -1):  # the best ends up on top
                if has_item[unsigned32(trie.items[unsigned(child)])] == row:
                    stack[height] = child
                    height += 1
