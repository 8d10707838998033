"""The three models of Webb and Vreeken's section 8.1. The defaults are the paper's."""

from collections.abc import Callable, Iterable

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.synthetic.generated import Generated, Node, Truth
from itemsift.synthetic.options import check_fits, count, number, seeded, span

_MOST_PARENTS = 16


def independent(
    n_records: int,
    *,
    n_items: int = 100,
    supports: tuple[float, float] = (0.05, 0.25),
    seed: int = 0,
) -> Generated:
    """Items that have nothing to do with each other, with frequencies drawn from `supports`."""
    random = seeded(seed)
    n_records, n_items = count("n_records", n_records), count("n_items", n_items)
    supports = span("supports", supports, number)
    check_fits(n_records, n_items, n_items * sum(supports) / 2)
    frequencies = random.uniform(*supports, n_items)
    covers = _covers(random.random(n_records) < frequency for frequency in frequencies)
    return Generated.from_covers(n_records, covers, Truth(frequencies=frequencies))


def planted(
    n_records: int,
    *,
    n_items: int = 100,
    n_itemsets: int = 15,
    sizes: tuple[int, int] = (3, 7),
    supports: tuple[float, float] = (0.01, 0.2),
    pool: int | None = None,
    noise: float = 0.02,
    seed: int = 0,
) -> Generated:
    """Itemsets put into records independently of each other, then a share `noise` of cells flipped.

    The itemsets are drawn from the items 1 to `pool`, by default the first half.
    """
    random = seeded(seed)
    n_records, n_items = count("n_records", n_records), count("n_items", n_items)
    sizes, supports = span("sizes", sizes, count), span("supports", supports, number)
    noise, n_itemsets = number("noise", noise), count("n_itemsets", n_itemsets, least=0)
    pool = (n_items + 1) // 2 if pool is None else count("pool", pool)
    if not sizes[1] <= pool <= n_items:
        raise InputError(
            f"pool must be from the largest size ({sizes[1]}) to n_items ({n_items}), not {pool}."
        )
    mean_length = n_items * noise + n_itemsets * sum(sizes) * sum(supports) / 4
    check_fits(n_records, n_items, mean_length)

    drawn = distinct_itemsets(
        n_itemsets, lambda: random.choice(pool, random.integers(*sizes, endpoint=True), False)
    )
    itemsets = {itemset: random.uniform(*supports) for itemset in drawn}
    homes: dict[int, list[Ints]] = {}
    for itemset, chance in itemsets.items():
        records = np.flatnonzero(random.random(n_records) < chance)
        for item in itemset:
            homes.setdefault(item, []).append(records)

    def column(item: int) -> Flags:
        held = np.zeros(n_records, bool)
        for records in homes.get(item, []):
            held[records] = True
        return held ^ (random.random(n_records) < noise)

    covers = _covers(map(column, range(1, n_items + 1)))
    return Generated.from_covers(n_records, covers, Truth(itemsets))


def bayes_net(
    n_records: int,
    *,
    n_items: int = 100,
    n_edges: int = 250,
    max_parents: int = 5,
    chances: tuple[float, float] = (0.05, 0.5),
    seed: int = 0,
) -> Generated:
    """A random Bayes net. Each item has a chance, drawn from `chances`, per state of its parents.

    Edges lead from lower to higher numbers.
    """
    random = seeded(seed)
    n_records, n_items = count("n_records", n_records), count("n_items", n_items)
    n_edges, max_parents = count("n_edges", n_edges, 0), count("max_parents", max_parents, 0)
    chances = span("chances", chances, number)
    if max_parents > _MOST_PARENTS:
        raise InputError(f"max_parents can be at most {_MOST_PARENTS}, not {max_parents}.")
    check_fits(n_records, n_items, n_items * (sum(chances) / 2 + 0.125))
    network = {
        item: Node(parents, tuple(random.uniform(*chances, 1 << len(parents)).tolist()))
        for item, parents in enumerate(_draw_parents(random, n_items, n_edges, max_parents), 1)
    }
    columns: dict[int, Flags] = {}
    for item, node in network.items():
        state = np.zeros(n_records, np.uint16)
        for bit, parent in enumerate(node.parents):
            state |= columns[parent] * np.uint16(1 << bit)
        columns[item] = random.random(n_records) < np.take(node.chances, state)
    return Generated.from_covers(n_records, _covers(columns.values()), Truth(network=network))


def distinct_itemsets(n_itemsets: int, draw_codes: Callable[[], Ints]) -> list[tuple[int, ...]]:
    """Draw until there are that many different itemsets."""
    itemsets: dict[tuple[int, ...], None] = {}
    repeats = 0
    while len(itemsets) < n_itemsets:
        itemset = tuple(sorted((draw_codes() + 1).tolist()))
        repeats = repeats + 1 if itemset in itemsets else 0
        if repeats > 1000:
            raise InputError(f"There are too few items for {n_itemsets:,} itemsets of these sizes.")
        itemsets[itemset] = None
    return list(itemsets)


def _draw_parents(
    random: np.random.Generator, n_items: int, n_edges: int, max_parents: int
) -> list[tuple[int, ...]]:
    room = np.minimum(np.arange(n_items), max_parents)
    if n_edges > room.sum():
        raise InputError(
            f"{n_items:,} items with at most {max_parents} parents each can have "
            f"{room.sum():,} edges, not {n_edges:,}."
        )
    n_parents = random.multivariate_hypergeometric(room, n_edges)
    return [
        tuple(sorted((random.choice(code, n, replace=False) + 1).tolist()))
        for code, n in enumerate(n_parents)
    ]


def _covers(columns: Iterable[Flags]) -> CSR:
    return CSR.from_arrays([np.flatnonzero(column).astype(np.int32) for column in columns])
