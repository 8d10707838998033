"""The maximum entropy distribution that has given supports for items and itemsets.

A record's chance is proportional to `exp` of the summed parameters of the items and itemsets that
it holds. That is a Markov chain over the items, whose *state* has a bit for each itemset that has
missed no item so far. Nothing is subtracted in it, so it stays precise where inclusion and
exclusion would not: where items imply each other, and parameters go to infinity.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Floats, Ints

Supports = Mapping[tuple[int, ...], float]

_TOLERANCE = 1e-10  # in support
_MOST_STEPS = 2000
_LEAST_DAMPING = 1e-13


class Group(NamedTuple):
    """Itemsets that are joined by shared items, with the distribution of those items."""

    itemsets: Supports
    items: Ints  # ascending
    spared: Ints  # by item, the bits of the state that its absence leaves
    chances: Floats  # [item, state], that the item is present
    entropy_saved: float  # nats a record, against independent items

    def probability(self, items: Collection[int]) -> float:
        """The chance that a record holds those of the items that are in this group."""
        states = _first_states(1, self.chances.shape[1])
        for item, spared, chances in zip(self.items, self.spared, self.chances, strict=True):
            states = states * chances if item in items else _advance(states, spared, chances)
        return float(states.sum())


def fit_group(itemsets: Supports, item_supports: Floats) -> Group:
    """Damped Newton steps on the likelihood. Iterative scaling would crawl towards infinity."""
    items = np.array(sorted(set().union(*itemsets)))
    members = np.array([np.isin(items, itemset) for itemset in itemsets])
    bits = 1 << np.arange(len(itemsets))
    spared = bits @ ~members
    holds = (np.arange(1 << len(bits))[:, None] & bits > 0).astype(float)  # [state, itemset]
    alone = item_supports[items]
    targets = np.concatenate([alone, list(itemsets.values())])
    baseline = _item_entropy(alone)

    def group_for(parameters: Floats) -> Group:
        chances = np.empty((len(items), len(holds)))
        ahead = holds @ parameters[len(items) :]  # by state, the log weight of all ways to finish
        for i in reversed(range(len(items))):
            present = ahead + parameters[i]
            ahead = np.logaddexp(present, ahead[np.arange(len(holds)) & spared[i]])
            chances[i] = np.exp(present - ahead)
        saved = baseline - float(ahead[-1] - parameters @ targets)
        return Group(itemsets, items, spared, chances, saved)

    # The most unlikely itemset starts at its lift, which can be hundreds of steps away.
    log_lifts = np.log(targets[len(items) :]) - members @ np.log(alone)
    parameters = np.concatenate([np.log(alone / (1 - alone)), np.zeros(len(bits))])
    parameters[len(items) + log_lifts.argmax()] = max(log_lifts.max(), 0)
    group, damping = group_for(parameters), 0.01
    together = _joint_supports(group, holds)
    for _ in range(_MOST_STEPS):
        supports = together.diagonal()
        if np.abs(targets - supports).max() < _TOLERANCE:
            break
        curvature = together - np.outer(supports, supports) + damping * np.eye(len(targets))
        step = np.linalg.solve(curvature, targets - supports)
        trial = group_for(parameters + step)
        rounding = 1e-14 * (1 + np.abs(parameters).sum())
        if trial.entropy_saved - group.entropy_saved > 0.1 * step @ (targets - supports) - rounding:
            group, parameters, together = trial, parameters + step, _joint_supports(trial, holds)
            damping = max(damping / 5, _LEAST_DAMPING)
        else:
            damping *= 8
    return group


def _joint_supports(group: Group, holds: Floats) -> Floats:
    """For the items and then the itemsets, the chance of each two together."""
    n_items = len(group.items)
    together = np.zeros((n_items + holds.shape[1],) * 2)
    states = _first_states(1 + n_items, len(holds))  # row 1 + i: in the records that hold item i
    for i, (spared, chances) in enumerate(zip(group.spared, group.chances, strict=True)):
        states[1 + i] = states[0] * chances
        together[i, :i], together[i, i] = states[1 : 1 + i] @ chances, states[1 + i].sum()
        states[: 1 + i] = _advance(states[: 1 + i], spared, chances)
    together[n_items:] = holds.T @ np.hstack([states[1:].T, states[0, :, None] * holds])
    return np.maximum(together, together.T)


def _first_states(n_rows: int, n_states: int) -> Floats:
    states = np.zeros((n_rows, n_states))
    states[:, -1] = 1
    return states


def _advance(states: Floats, spared: int, chances: Floats) -> Floats:
    """The chances of the states, by row, after one more item that may be present or absent."""
    if_absent = np.arange(states.size) & (spared | -len(chances))
    absent = np.bincount(if_absent, (states * (1 - chances)).ravel(), states.size)
    return states * chances + absent.reshape(states.shape)


class MaxEntModel(NamedTuple):
    """Independent groups. An item that is in none keeps its own support."""

    item_supports: Floats
    groups: tuple[Group, ...] = ()

    def with_itemset(self, itemset: tuple[int, ...], support: float) -> MaxEntModel:
        itemsets: dict[tuple[int, ...], float] = {}
        apart = []
        for group in self.groups:
            if not set(itemset).isdisjoint(group.items.tolist()):
                itemsets.update(group.itemsets)
            else:
                apart.append(group)
        joined = fit_group({**itemsets, itemset: support}, self.item_supports)
        return MaxEntModel(self.item_supports, (*apart, joined))

    def probability(self, items: Iterable[int]) -> float:
        loose, chance = set(items), 1.0
        for group in self.groups:
            if not loose.isdisjoint(members := group.items.tolist()):
                chance *= group.probability(loose)
                loose.difference_update(members)
        return chance * float(self.item_supports[list(loose)].prod())

    @property
    def baseline_entropy(self) -> float:
        """Nats a record, if all items were independent."""
        return _item_entropy(self.item_supports)

    @property
    def entropy_saved(self) -> float:
        """Nats a record, against independent items."""
        return sum(group.entropy_saved for group in self.groups)


def _item_entropy(supports: Floats) -> float:
    chances = np.concatenate([supports, 1 - supports])
    return float(-chances[chances > 0] @ np.log(chances[chances > 0]))
