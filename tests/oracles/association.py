"""Rules and recommendations, by counting records one at a time.

A record is a set of items. `known(record, itemset)` says whether it is in the itemset's domain.
"""

from fractions import Fraction
from itertools import combinations


def subsets(items, sizes=None):
    items = sorted(items, key=str)
    for size in sizes or range(1, len(items)):
        yield from map(frozenset, combinations(items, size))


def rules(records, itemsets, min_confidence=0, known=lambda record, itemset: True):
    """By (antecedent, consequent): the counts of both, of each alone, and of neither."""
    found = {}
    for itemset in map(frozenset, itemsets):
        domain = [record for record in records if known(record, itemset)]
        for left in subsets(itemset):
            sides = [(left <= record, itemset - left <= record) for record in domain]
            cells = tuple(sides.count((a, c)) for a in (True, False) for c in (True, False))
            if cells[0] and Fraction(cells[0], cells[0] + cells[1]) >= Fraction(min_confidence):
                found[left, itemset - left] = cells
    return found


def best_scores(records, sides, basket, by="confidence", rules_out=lambda basket, item: False):
    """For each item that the basket lacks, the best score of an antecedent that gives it.

    `sides` are the rules. `rules_out` says whether a basket shows that it cannot have an item.
    """
    best, basket, sides = {}, set(basket), {(frozenset(a), frozenset(c)) for a, c in sides}
    for antecedent, consequent in sides:
        if not antecedent <= basket or any(rules_out(basket, item) for item in consequent):
            continue
        holders = [record for record in records if antecedent <= set(record)]
        for item in consequent - basket:
            confidence = Fraction(sum(item in record for record in holders), len(holders))
            lift = confidence * len(records) / sum(item in record for record in records)
            if lift > 1 or (antecedent, frozenset([item])) in sides:
                score = float(confidence if by == "confidence" else lift)
                best[item] = max(score, best.get(item, score))
    return best
