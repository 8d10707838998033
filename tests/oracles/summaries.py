"""KRIMP and MTV's model, done the slow and obvious way. Records are sets of sortable items."""

from collections import Counter
from itertools import combinations, product
from math import log, log2

import numpy as np


def count(records, itemset):
    return sum(record.issuperset(itemset) for record in records)


def itemsets(records, min_count, closed=False):
    items = sorted(set().union(*records))
    for size in range(2, max(map(len, records)) + 1):
        for itemset in combinations(items, size):
            holders = [record for record in records if record.issuperset(itemset)]
            if len(holders) >= min_count and not (
                closed and set.intersection(*holders) != set(itemset)
            ):
                yield itemset


def usage(records, table):
    ordered = sorted(table, key=lambda x: (-len(x), -count(records, x), x))
    used = Counter()
    for record in records:
        left = set(record)
        for itemset in ordered:
            if left.issuperset(itemset):
                used[itemset] += 1
                left -= set(itemset)
        used.update((item,) for item in left)
    return used


def encoded_bits(records, table):
    standard, used = usage(records, []), usage(records, table)
    bits = 0
    for itemset, times in used.items():
        code = log2(used.total() / times)
        bits += times * code  # in the data
        bits += code + sum(log2(standard.total() / standard[item,]) for item in itemset)
    return bits


def krimp(records, candidates):
    table = set()
    for candidate in sorted(candidates, key=lambda x: (-count(records, x), -len(x), x)):
        if encoded_bits(records, table | {candidate}) < encoded_bits(records, table) - 1e-6:
            table = _pruned(records, table, table | {candidate})
    return table


def _pruned(records, before, table):
    def losers(old, new):
        old_usage, new_usage = usage(records, old), usage(records, new)
        return {itemset for itemset in new if new_usage[itemset] < old_usage[itemset]}

    doubtful = losers(before, table)
    while doubtful:
        used = usage(records, table)
        weakest = min(doubtful, key=lambda x: (used[x], x))
        doubtful.remove(weakest)
        if encoded_bits(records, table - {weakest}) < encoded_bits(records, table) + 1e-6:
            doubtful |= losers(table, table - {weakest})
            table = table - {weakest}
    return table


class MaxEnt:
    """Iterative scaling over every possible record."""

    def __init__(self, records, summary, rounds=3000):
        self.items = sorted(set().union(*records))
        self.space = np.array(list(product([False, True], repeat=len(self.items))))
        self.chances = np.full(len(self.space), 1 / len(self.space))
        known = [(item,) for item in self.items] + list(summary)
        targets = [(self._holding(x), count(records, x) / len(records)) for x in known]
        for _ in range(rounds):
            before = self.chances.copy()
            for holding, target in targets:
                self.chances[holding] *= target / self.chances[holding].sum()
                if target < 1:
                    self.chances[~holding] *= (1 - target) / self.chances[~holding].sum()
                else:
                    self.chances[~holding] = 0
            if np.abs(before - self.chances).max() < 1e-13:
                break

    def _holding(self, itemset):
        return self.space[:, [self.items.index(item) for item in itemset]].all(axis=1)

    def probability(self, itemset):
        return self.chances[self._holding(itemset)].sum()

    def bits_per_record(self):
        return -sum(chance * log2(chance) for chance in self.chances if chance > 0)


def surprise(records, itemset, chance):
    """In nats."""
    n, held = len(records), count(records, itemset)
    return sum(c * log(c / n / p) for c, p in [(held, chance), (n - held, 1 - chance)] if c)


def group_size(summary, itemset):
    """How many itemsets, this one included, are joined to it through shared items."""
    items, joined = set(itemset), []
    for _ in summary:
        joined = [other for other in summary if items.intersection(other)]
        items = items.union(*joined)
    return 1 + len(joined)
