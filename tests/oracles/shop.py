"""Groups and money, by brute force."""

from fractions import Fraction

from oracles.opus import Oracle


class RetailOracle(Oracle):
    """`groups` maps some items to groups; `money` has, for each record, each item's amount."""

    def __init__(self, records, *, groups=None, money=None, **options):
        super().__init__(records, **options)
        self.groups, self.money = groups or {}, money

    def revenue(self, items):
        return sum(self.money[row].get(item, 0) for row in self.cover(items) for item in items)

    def excess_revenue(self, score):
        return self.revenue(score.items) * (1 - Fraction(1) / score.lift)

    def top(self, k=100, measure="leverage", **options):
        scores = super().top(None, "leverage" if measure == "value" else measure, **options)
        if measure == "value":
            scores.sort(key=lambda x: (-self.excess_revenue(x), len(x.items), x.items))
        return [x for x in scores if len({self.groups.get(i, (i,)) for i in x.items}) > 1][:k]
