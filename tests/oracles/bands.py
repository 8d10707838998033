"""Support bands and their inference rules, straight from the definitions."""

from fractions import Fraction

from oracles.frequent import all_counts


class Model:
    def __init__(self, records, edges, mine_below):
        self.n, self.counts = len(records), all_counts(records)
        self.edges = [Fraction(str(edge)) for edge in edges]
        self.mine_below = Fraction(str(mine_below))

    def edge(self, item):
        """The lower edge of the item's band."""
        count = self.counts[frozenset([item])]
        return max((edge for edge in self.edges if count >= edge * self.n), default=None)

    def mined_edge(self, x):
        """The lower edge of a mined band that holds all the items, if there is one."""
        edge, *others = set(map(self.edge, x))
        return edge if not others and edge is not None and edge < self.mine_below else None

    def is_verified(self, x):
        edge = self.mined_edge(x)
        return len(x) == 1 or (edge is not None and self.counts[x] >= edge * self.n)

    def bounds(self, x):
        parts = {frozenset(j for j in x if self.edge(j) == self.edge(i)) for i in x}
        pieces = [part for part in parts if self.is_verified(part)]
        pieces += [frozenset([i]) for part in parts if not self.is_verified(part) for i in part]
        low = self.n - sum(self.n - self.counts[piece] for piece in pieces)
        high = min(
            count for y, count in self.counts.items() if y and y <= x and self.is_verified(y)
        )
        for part in parts:
            while not self.is_verified(part) and high >= (self.mined_edge(part) or 2) * self.n:
                high -= 1
        return max(low, 0), high

    def certainly_frequent(self, support):
        least = Fraction(str(support)) * self.n
        return {x for x in self.counts if x and self.bounds(x)[0] >= least}
