"""The maximum entropy distribution that has given supports for items and itemsets.

A record's chance is proportional to `exp` of the summed parameters of the items and itemsets that
it holds. Multiplying out the itemsets' factors, by inclusion and exclusion, gives a signed mixture
of `2 ** k` distributions in which items are independent.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Floats, Ints

Supports = Mapping[tuple[int, ...], float]

_TOLERANCE = 1e-10  # in support
_MOST_STEPS = 200
_LONGEST_STEP = 4.0
_MOST_CANCELLATION = 1e9  # beyond this, too few digits are left of a signed sum


class Group(NamedTuple):
    """Itemsets that are joined by shared items, with the distribution of those items."""

    itemsets: Supports
    items: Ints  # ascending
    weights: Floats  # by term; they sum to 1
    chances: Floats  # [item, term]
    entropy: float  # nats a record

    def probability(self, items: Iterable[int]) -> float:
        """The chance that a record holds those of the items that are in this group."""
        return float(self.chances[np.isin(self.items, list(items))].prod(axis=0) @ self.weights)


def fit_group(itemsets: Supports, item_supports: Floats) -> Group:
    """Newton's method on the likelihood.

    Unlike iterative scaling, it stays quick where one item implies another, which puts the answer
    at infinity.
    """
    items = np.array(sorted(set().union(*itemsets)))
    members = np.array([np.isin(items, itemset) for itemset in itemsets], float)
    features = np.vstack([np.eye(len(items)), members])
    pairs = np.maximum(features[:, None], features)
    alone = item_supports[items]
    targets = np.concatenate([alone, list(itemsets.values())])
    terms = (np.arange(1 << len(members))[:, None] >> np.arange(len(members)) & 1).astype(bool)
    open_items = (terms @ members == 0).T  # [item, term]: not forced by the term's itemsets

    def mixture(parameters: Floats) -> tuple[Floats, Floats, float]:
        """The terms' weights, the logs of their items' chances, and the cross-entropy."""
        log_chances = -np.logaddexp(0, -parameters[: len(items)])
        factors = np.where(terms, np.expm1(parameters[len(items) :]), 1).prod(axis=1)
        weights = factors * np.exp(log_chances @ ~open_items)
        total = weights.sum()
        if not total * _MOST_CANCELLATION > np.abs(weights).sum():
            return weights, log_chances, np.inf
        log_scale = np.log(total) + np.logaddexp(0, parameters[: len(items)]).sum()
        return weights / total, log_chances[:, None] * open_items, log_scale - parameters @ targets

    # Start each itemset at its lift: a long one is so unlikely at first that Newton would crawl.
    log_lifts = np.log(targets[len(items) :]) - members @ np.log(alone)
    parameters = np.concatenate([np.log(alone / (1 - alone)), np.zeros(len(members))])
    parameters[len(items) + log_lifts.argmax()] = max(log_lifts.max(), 0)
    weights, log_chances, entropy = mixture(parameters)
    for _ in range(_MOST_STEPS):
        together = np.exp(pairs @ log_chances) @ weights
        supports = together.diagonal()
        if np.abs(targets - supports).max() < _TOLERANCE:
            break
        covariance = together - np.outer(supports, supports)
        step = np.linalg.solve(covariance + 1e-13 * np.eye(len(targets)), targets - supports)
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        for share in 0.5 ** np.arange(20):
            trial = mixture(parameters + share * step)
            if trial[2] < entropy + 1e-13:
                break
        else:
            break
        parameters += share * step
        weights, log_chances, entropy = trial
    return Group(itemsets, items, weights, np.exp(log_chances), float(entropy))


class Model(NamedTuple):
    """Independent groups. An item that is in none keeps its own support."""

    item_supports: Floats
    groups: tuple[Group, ...] = ()

    def with_itemset(self, itemset: tuple[int, ...], support: float) -> Model:
        itemsets, apart = {}, []
        for group in self.groups:
            if np.isin(itemset, group.items).any():
                itemsets.update(group.itemsets)
            else:
                apart.append(group)
        joined = fit_group({**itemsets, itemset: support}, self.item_supports)
        return Model(self.item_supports, (*apart, joined))

    def probability(self, items: Iterable[int]) -> float:
        loose, chance = set(items), 1.0
        for group in self.groups:
            if not loose.isdisjoint(members := group.items.tolist()):
                chance *= group.probability(loose)
                loose.difference_update(members)
        return min(max(chance * float(self.item_supports[list(loose)].prod()), 0.0), 1.0)

    @property
    def entropy_saved(self) -> float:
        """Nats a record, against independent items."""
        return sum(item_entropy(self.item_supports[g.items]) - g.entropy for g in self.groups)


def item_entropy(supports: Floats) -> float:
    """Of independent items, in nats a record."""
    chances = np.concatenate([supports, 1 - supports])
    return float(-chances[chances > 0] @ np.log(chances[chances > 0]))
