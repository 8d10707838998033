"""Backtracking in the trie, for generators with some of another's extras in place of an item."""

from typing import NamedTuple

from itemsift.arrays import Int64s, Out, Ranks
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.jit import routine
from itemsift.miners.frequent.kernels.generators import Implications, note
from itemsift.miners.frequent.kernels.paths import LeveledTrie
from itemsift.search.trie import PRUNED, Trie, child

_EMPTY_SET = -3  # in place of a node


class ClosureWorkspace(NamedTuple):
    """The generator in hand, and room to work on it."""

    path: Int64s
    links: Int64s
    itemset: Ranks  # [1, size]
    sources: Int64s  # by item, zero between uses: bit j says that the subset without item j has it
    extras: Int64s
    offers: Int64s  # rows of an extra, and the count with it in place of an item
    stack: Int64s  # rows of a node, the next place in `itemset`, the next offer, and the spare


@routine
def _step(trie: Trie, node: int, item: int) -> int:
    return item if node == _EMPTY_SET else child(trie, node, item)


@routine
def _prefix(scratch: ClosureWorkspace, given_up: int, item: int) -> tuple[int, int]:
    """The node of the itemset's items below this one, less the one given up, and where they end."""
    place = scratch.itemset.shape[1]
    while place and scratch.itemset[0, place - 1] > item:
        place -= 1
    if place - (place > given_up) == 0:
        return _EMPTY_SET, place
    if place > given_up:
        return scratch.links[place - 1, given_up], place
    return scratch.path[place - 1], place


@routine
def exchange_singly(
    trie: Trie,
    given_up: int,
    n_extras: int,
    scratch: Out[ClosureWorkspace],
    implied: Out[Implications],
    n: int,
) -> tuple[int, int]:
    """Put each extra in place of one item. Those that leave the count too high become offers.

    Returns the numbers of implications and of offers.
    """
    items, offers, n_offers = scratch.itemset[0], scratch.offers, 0
    count = trie.counts[scratch.path[len(items) - 1]]
    for item in scratch.extras[:n_extras]:
        if scratch.sources[unsigned(item)] >> given_up & 1:
            continue
        node, place = _prefix(scratch, given_up, item)
        node = _step(trie, node, item)
        while place < len(items) and node != PRUNED:
            node = node if place == given_up else child(trie, node, items[unsigned(place)])
            place += 1
        if node != PRUNED and trie.counts[unsigned(node)] == count:
            n = note(implied, n, node, items[given_up])
        elif node != PRUNED:
            at, n_offers = n_offers, n_offers + 1
            while at and offers[at - 1, 0] > item:
                offers[at, 0], offers[at, 1], at = offers[at - 1, 0], offers[at - 1, 1], at - 1
            offers[at, 0], offers[at, 1] = item, trie.counts[unsigned(node)]
    return n, n_offers


@routine
def exchange_jointly(
    tree: LeveledTrie,
    given_up: int,
    n_offers: int,
    scratch: Out[ClosureWorkspace],
    implied: Out[Implications],
    n: int,
) -> int:
    """Note the generators with the itemset's count that have some offers in place of one item.

    Together, offers remove no more records than the sum of what each removes alone. `spare` is how
    far that sum, for those not yet passed over, exceeds what has to be removed.
    """
    trie, items, offers, stack = tree.trie, scratch.itemset[0], scratch.offers, scratch.stack
    size = len(items)
    count = wide(trie.counts[scratch.path[size - 1]])
    without = wide(trie.counts[scratch.links[size - 1, given_up]]) if size > 1 else tree.n_records
    spare = count - without
    for offer in range(n_offers):
        spare += without - offers[offer, 1]
    node, place = _prefix(scratch, given_up, offers[0, 0])
    offer = height = 0
    while spare >= 0:
        place += place == given_up
        if offer < n_offers and (place == size or offers[offer, 0] < items[place]):
            frame = stack[height]
            frame[0], frame[1], frame[2] = node, place, offer + 1
            frame[3] = spare - (without - offers[offer, 1])
            height += frame[3] >= 0
            node, offer = _step(trie, node, offers[offer, 0]), offer + 1
        elif place < size:
            node, place = _step(trie, node, items[place]), place + 1
        else:
            if trie.counts[node] == count:
                n = note(implied, n, node, items[given_up])
            node = PRUNED
        if node == PRUNED:
            if not height:
                break
            height -= 1
            frame = stack[height]
            node, place, offer, spare = frame[0], frame[1], frame[2], frame[3]
    return n
