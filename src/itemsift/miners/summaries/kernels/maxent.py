"""The chance of an itemset under a maximum entropy model, by the forward algorithm.

The model is made of independent groups of items, each a Markov chain (see `summaries.maxent`).
"""

from typing import NamedTuple

from itemsift.arrays import Flags, Floats, Int64s, Out
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import routine

TINY = 1e-300


class Chains(NamedTuple):
    group_of: Int64s  # by item
    members: CSR  # by group, its items in the order of its chain
    n_itemsets: Int64s  # by group; it has 2 ** n_itemsets states
    spared: Int64s  # by item, the bits of the state that its absence leaves
    chances: Floats  # [item, state]
    item_keys: Int64s  # random, so that their exclusive or names a set of items

    given: Flags  # by item, whether the itemset holds it
    keys: Int64s  # by group, of its given items
    group_chances: Floats  # by group, of its given items
    known_keys: Int64s  # a cache, whose length is a power of two
    known_chances: Floats
    states: Floats  # scratch


@routine
def chance_of(model: Out[Chains], item: int) -> float:
    """The chance of one more item, in records that hold the given ones."""
    group = unsigned(model.group_of[item])
    if model.n_itemsets[group] == 0:
        return float(model.chances[item, 0])
    key = model.keys[group] ^ model.item_keys[item]
    place = unsigned(key & (len(model.known_keys) - 1))
    if model.known_keys[place] != key:
        model.known_keys[place], model.known_chances[place] = key, _run_chain(model, group, item)
    return float(model.known_chances[place] / max(model.group_chances[group], TINY))


@routine
def toggle(model: Out[Chains], item: int, group_chance: float) -> None:
    """Add the item to the given ones, or take it away, which leaves its group with that chance."""
    group = unsigned(model.group_of[item])
    model.given[item] = not model.given[item]
    model.keys[group] ^= model.item_keys[item]
    model.group_chances[group] = group_chance


@routine
def _run_chain(model: Out[Chains], group: int, extra: int) -> float:
    states, n_states = model.states, 1 << model.n_itemsets[group]
    for state in range(n_states):
        states[state] = state == n_states - 1
    for member in range(model.members.indptr[group], model.members.indptr[wide(group) + 1]):
        item = model.members.indices[member]
        chances, spared = model.chances[item], model.spared[item]
        if model.given[item] or item == extra:
            for state in range(n_states):
                states[state] *= chances[state]
        else:
            for state in range(n_states):  # absence leads to a state that has had its turn
                absent = states[state] * (1 - chances[state])
                states[state] *= chances[state]
                states[unsigned(state & spared)] += absent
    chance = 0.0
    for state in range(n_states):
        chance += states[state]
    return chance
