"""The families of frequent itemsets, straight from their definitions."""

from itertools import combinations


def subsets(items):
    items = list(items)
    return [frozenset(c) for size in range(len(items) + 1) for c in combinations(items, size)]


def all_counts(records):
    """The count of every set of items, the empty one included."""
    records = list(map(frozenset, records))
    return {x: sum(x <= r for r in records) for x in subsets(frozenset().union(*records))}


def is_derivable(x, counts):
    """Whether the deduction rules of Calders and Goethals leave one value for the count."""
    lower, upper = [], []
    for base in subsets(x):
        between = [base | more for more in subsets(x - base) if base | more != x]
        bound = sum((-1) ** (len(x - y) + 1) * counts[y] for y in between)
        (upper if len(x - base) % 2 else lower).append(bound)
    return max(lower) == min(upper)


def frequent(records, min_count, kind="all", max_size=None, items_below=None):
    if items_below is not None:
        common = {i for r in records for i in r if sum(i in s for s in records) >= items_below}
        records = [set(r) - common for r in records]
    counts = all_counts(records)
    items = max(counts, key=len)
    belongs = {
        "all": lambda x: True,
        "closed": lambda x: all(counts[x | {i}] < counts[x] for i in items - x),
        "maximal": lambda x: all(counts[x | {i}] < min_count for i in items - x),
        "generators": lambda x: all(counts[x - {i}] > counts[x] for i in x),
        "nonderivable": lambda x: not is_derivable(x, counts),
    }[kind]
    return {
        x: count
        for x, count in counts.items()
        if x and count >= min_count and len(x) <= (max_size or len(x)) and belongs(x)
    }


def apriori_levels(found):
    """By size: the itemsets whose subsets were all found, and those found."""
    items = frozenset().union(*found)
    candidates = [
        x for x in subsets(items) if x and all(x - {i} in {*found, frozenset()} for i in x)
    ]
    return [
        (size, sum(len(x) == size for x in candidates), sum(len(x) == size for x in found))
        for size in sorted(set(map(len, candidates)))
    ]
