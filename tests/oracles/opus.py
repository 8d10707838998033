"""Self-sufficient itemsets by brute force, in exact fractions, straight from the definitions.

    oracle = Oracle([{"a", "b"}, {"a"}, ...], strata=[...], unknown={"a": {3, 7}})
    for score, verdict in oracle.mine(k=10, measure="lift"):
        score.items, score.count, score.leverage, score.lift, score.p

Every itemset that occurs is scored over every partition, so keep to about 10 items.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, permutations
from math import comb, log10


@cache
def ways_to_overlap(n, y, z):
    """For each h from 0: in how many ways `z` of `n` records include h of a fixed `y`."""
    return [comb(y, h) * comb(n - y, z - h) for h in range(min(y, z) + 1)]


@cache
def fisher(count, tables):
    """P(sum of H_t >= count), with one independent hypergeometric for each (n, y, z)."""
    ways = [1]
    for table in tables:
        more = ways_to_overlap(*table)
        merged = [0] * (len(ways) + len(more) - 1)
        for i, a in enumerate(ways):
            for j, b in enumerate(more):
                merged[i + j] += a * b
        ways = merged
    return Fraction(sum(ways[count:]), sum(ways))


def exact_log10(fraction):
    """The logarithm of a fraction that may be far too small for a float."""
    return log10(fraction.numerator) - log10(fraction.denominator)


def critical_value(size, n_items, alpha=0.05):
    alpha = Fraction(str(alpha))
    return min(alpha / (2 ** (i - 1) * comb(n_items, i)) for i in range(1, size + 1))


def partitions(items):
    """Each unordered split into two non-empty parts."""
    first, *rest = items
    for size in range(len(rest)):
        for others in combinations(rest, size):
            yield (first, *others), tuple(item for item in rest if item not in others)


@dataclass(frozen=True)
class Split:
    left: tuple
    right: tuple
    left_count: int
    right_count: int
    expected: Fraction
    p: Fraction


@dataclass(frozen=True)
class Score:
    items: tuple
    count: int
    n_records: int  # all of them
    n_domain: int  # those that the itemset was judged on
    splits: tuple

    @cached_property
    def expected(self):
        return max(split.expected for split in self.splits)

    @property
    def leverage(self):
        return (self.count - self.expected) / self.n_records

    @property
    def lift(self):
        return self.count / self.expected

    @cached_property
    def p(self):
        return max(split.p for split in self.splits)

    def value(self, measure):
        """`measure` is a name, or a function of the supports of the itemset and its two parts."""
        if isinstance(measure, str):
            return getattr(self, measure)
        return min(
            measure(*(Fraction(count, self.n_domain) for count in (self.count, *parts)))
            for split in self.splits
            for parts in permutations((split.left_count, split.right_count))
        )


class Oracle:
    """`strata` has a label for each record, or None to leave it out; `unknown` maps an item to
    the rows where its attribute is blank. `n_items` overrides that of the critical values."""

    def __init__(
        self, records, *, strata=None, unknown=None, alpha=0.05, correction=True, n_items=None
    ):
        self.records = [frozenset(record) for record in records]
        self.rows = frozenset(range(len(self.records)))
        self.items = sorted(frozenset().union(*self.records))
        self.unknown = unknown or {}
        self.alpha, self.correction = alpha, correction
        self.n_items = n_items or len(self.items)
        labels = [0] * len(self.records) if strata is None else list(strata)
        self.strata = [
            frozenset(row for row in self.rows if labels[row] == label)
            for label in dict.fromkeys(labels)
            if label is not None
        ]
        self.cover = cache(self.cover)
        self.score = cache(self.score)
        self.redundant = cache(self.redundant)

    def cover(self, items):
        return frozenset(row for row in self.rows if self.records[row].issuperset(items))

    def domain(self, items):
        unknown = (self.unknown.get(item, ()) for item in items)
        return frozenset().union(*self.strata).difference(*unknown)

    def closure(self, items):
        return tuple(item for item in self.items if self.cover(items) <= self.cover((item,)))

    def critical(self, size):
        if not self.correction:
            return Fraction(str(self.alpha))
        return critical_value(size, self.n_items, self.alpha)

    def score(self, items, removed=frozenset()):
        """Score a sorted tuple of two or more items on its domain, less the `removed` rows."""
        domain = self.domain(items) - removed
        strata = [stratum & domain for stratum in self.strata if stratum & domain]
        count = len(self.cover(items) & domain)
        splits = []
        for left, right in partitions(items):
            ys, zs = self.cover(left) & domain, self.cover(right) & domain
            tables = tuple((len(t), len(t & ys), len(t & zs)) for t in strata)
            expected = sum((Fraction(y * z, n) for n, y, z in tables), Fraction(0))
            splits.append(Split(left, right, len(ys), len(zs), expected, fisher(count, tables)))
        return Score(items, count, len(self.rows), len(domain), tuple(splits))

    def productive(self, items, removed=frozenset()):
        return len(items) >= 2 and self.score(items, removed).p <= self.critical(len(items))

    def redundant(self, items):
        return any(
            self.cover(subset) == self.cover(tuple(i for i in subset if i != item))
            for size in range(1, len(items))
            for subset in combinations(items, size)
            for item in subset
        )

    def top(
        self,
        k=100,
        measure="leverage",
        *,
        redundancy=True,
        max_size=None,
        including=None,
        excluding=None,
    ):
        """The scores of the k best productive, non-redundant itemsets, best first."""
        allowed = [item for item in self.items if item not in (excluding or ())]
        scores = [
            self.score(items)
            for size in range(2, (max_size or len(allowed)) + 1)
            for items in combinations(allowed, size)
            if self.cover(items)
            and (including is None or set(including) & set(items))
            and not (redundancy and self.redundant(items))
            and self.productive(items)
        ]
        scores.sort(key=lambda score: (-score.value(measure), len(score.items), score.items))
        return scores[:k]

    def claimed(self, items, sufficient):
        """The rows that the self-sufficient supersets of `items` account for."""
        rests = [set(other) - set(items) for other in sufficient if set(other) > set(items)]
        return frozenset().union(*(self.cover(tuple(sorted(rest))) for rest in rests))

    def mine(self, k=100, measure="leverage", *, filter=True, **options):
        """The top k as (score, verdict) pairs, best first."""
        top = self.top(k, measure, **options)
        sufficient = set()
        for items in sorted((score.items for score in top), key=len, reverse=True):
            if not filter or self.productive(items, self.claimed(items, sufficient)):
                sufficient.add(items)
        verdicts = {True: "self-sufficient", False: "not-independently-productive"}
        return [(score, verdicts[score.items in sufficient]) for score in top]

    def verdicts(self, items, mined, *, redundancy=True):
        """The verdicts that are true of any itemset, given what `mine` returned.

        There are two when it is both redundant and not productive.
        """
        faults = set()
        if redundancy and self.redundant(items):
            faults.add("redundant")
        if not self.productive(items):
            faults.add("not-productive")
        listed = {verdict for score, verdict in mined if score.items == items}
        return faults or listed or {"outside-top-k"}
