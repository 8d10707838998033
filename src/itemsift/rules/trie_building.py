"""Building the trie that recommendations are looked up in."""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Int32s, Ints
from itemsift.kernels.csr import CSR
from itemsift.rules.rule_trie import SHARED_BIT, RuleTrie


class _Level(NamedTuple):
    """The nodes of one depth, by parent and then by their best rule."""

    parents: Ints
    items: Ints
    best_rules: Ints


def rule_trie(antecedents: CSR, consequents: CSR, groups: Int32s) -> tuple[RuleTrie, Ints]:
    """The trie of rules that come best first, and each offer's rule. `groups` is by item."""
    n_items = len(groups)
    nodes, levels = _antecedent_nodes(antecedents, n_items)
    parents, items, best_rules = map(np.concatenate, zip(*levels, strict=True))

    # Only the first rule that gives an item from an antecedent can ever be the best.
    rules = np.repeat(np.arange(consequents.n_rows), consequents.lengths)
    kept = np.sort(np.unique(nodes[rules] * n_items + consequents.indices, return_index=True)[1])
    kept = kept[groups[consequents.indices[kept]] >= 0]
    rules, offered = rules[kept], consequents.indices[kept]

    bits, group_bits = np.full(n_items, SHARED_BIT), np.zeros(n_items, np.int64)
    commonest = np.argsort(-np.bincount(offered, minlength=n_items))[:63]
    bits[commonest] = 1 << np.arange(len(commonest))
    np.bitwise_or.at(group_bits, groups[groups >= 0], bits[groups >= 0])
    bits_below, stop = np.zeros(len(items), np.int64), len(items)
    np.bitwise_or.at(bits_below, nodes[rules], bits[offered])
    for level in levels[:0:-1]:
        start = stop - len(level.items)
        np.bitwise_or.at(bits_below, level.parents, bits_below[start:stop].copy())
        stop = start

    trie = RuleTrie(
        items=items.astype(np.int32),
        best=rules.searchsorted(best_rules).astype(np.int32),
        bits_below=bits_below,
        firsts=parents.searchsorted(np.arange(len(items) + 1)),
        offers=CSR.from_matrix(nodes[rules, None]).transposed(len(items)),
        offered=offered,
        groups=groups,
        bits=bits,
        group_bits=group_bits,
    )
    return trie, rules


def _antecedent_nodes(antecedents: CSR, n_items: int) -> tuple[Ints, list[_Level]]:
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
