"""Baskets in the manner of IBM's Quest generator (Agrawal and Srikant 1994)."""

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.csr import CSR
from itemsift.synthetic.generated import Generated, Truth
from itemsift.synthetic.kernels import fill_baskets
from itemsift.synthetic.options import check_fits, count, number, seeded

_CORRUPTION_SPREAD = 0.1
_MOST_CORRUPTION = 0.95


def quest(
    n_records: int,
    *,
    n_items: int = 1000,
    mean_length: float = 10,
    n_itemsets: int = 2000,
    mean_size: float = 4,
    correlation: float = 0.5,
    corruption: float = 0.5,
    seed: int = 0,
) -> Generated:
    """Baskets filled from a stock of weighted itemsets. 100,000 records are of the kind T10I4D100K.

    On average an itemset takes a share `correlation` of its items from the one before it. On its
    way into a basket it loses one item after another, each time with a chance near `corruption`.
    The truth gives each itemset's chance of being the next one picked.
    """
    random = seeded(seed)
    n_records, n_items = count("n_records", n_records), count("n_items", n_items)
    n_itemsets = count("n_itemsets", n_itemsets)
    mean_length = number("mean_length", mean_length, 1, n_items)
    mean_size = number("mean_size", mean_size, 1, n_items)
    correlation, corruption = number("correlation", correlation), number("corruption", corruption)
    check_fits(n_records, n_items + n_itemsets, mean_length + mean_size)

    pattern_sizes = np.minimum(1 + random.poisson(mean_size - 1, n_itemsets), n_items)
    patterns = _draw_patterns(random, n_items, pattern_sizes, correlation)
    weights = random.exponential(size=n_itemsets)
    weights /= weights.sum()
    losses = corruption + random.normal(0, min(corruption, _CORRUPTION_SPREAD), n_itemsets)
    itemsets: dict[tuple[int, ...], float] = {}
    for pattern, weight in zip(patterns, weights.tolist(), strict=True):
        itemset = tuple(code + 1 for code in pattern)
        itemsets[itemset] = itemsets.get(itemset, 0) + weight

    sizes = 1 + random.poisson(mean_length - 1, n_records)
    room = sizes.sum() + n_records * pattern_sizes.max()
    baskets = CSR(np.zeros(n_records + 1, np.int64), np.empty(room, np.int32))
    stock, losses = CSR.from_lists(patterns), losses.clip(0, _MOST_CORRUPTION)
    fill_baskets(random, stock, weights.cumsum(), losses, sizes, baskets)
    return Generated.from_covers(n_records, baskets.transposed(n_items), Truth(itemsets))


def _draw_patterns(
    random: np.random.Generator, n_items: int, sizes: Ints, correlation: float
) -> list[list[int]]:
    patterns: list[list[int]] = [[]]
    for size in sizes.tolist():
        n_shared = min(size, round(size * random.exponential(correlation)))
        shared = random.permutation(patterns[-1])[:n_shared].tolist()
        fresh = random.choice(n_items, size, replace=False).tolist()
        patterns.append(sorted(list(dict.fromkeys(shared + fresh))[:size]))
    return patterns[1:]
