"""Data with a few very common items and a long tail of rare ones, as in text and click logs."""

from collections.abc import Callable

import numpy as np

from itemsift.arrays import Floats, Ints
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.synthetic.generated import Generated, Truth
from itemsift.synthetic.kernels import draw_covers
from itemsift.synthetic.models import distinct_itemsets
from itemsift.synthetic.options import check_fits, count, number, seeded, span

# An itemset's chance, as a share of the support of its rarest item.
_COMMON_SHARE, _RARE_SHARE = (0.2, 0.6), (0.5, 0.9)
_LEAST_PLANTED_COUNT = 8


def skewed(
    n_records: int,
    *,
    n_items: int = 10_000,
    mean_length: float = 10,
    exponent: float = 1.5,
    top_support: float = 0.8,
    n_itemsets: int = 50,
    n_rare: int = 500,
    sizes: tuple[int, int] = (2, 5),
    seed: int = 0,
) -> Generated:
    """Items whose supports fall from `top_support` by a Zipf-Mandelbrot law, and planted itemsets.

    An itemset joins items of like support: `n_itemsets` common ones, and up to `n_rare` at ranks
    that are log-uniform down to a count of about 8. Apart from those, items are independent.
    Besides its share by the law, each item is put in one record, so that every item occurs.
    """
    random = seeded(seed)
    n_records, n_items = count("n_records", n_records), count("n_items", n_items)
    top_support = number("top_support", top_support, 0.001, 0.999)
    exponent = number("exponent", exponent, 0.1, 10)
    mean_length = number("mean_length", mean_length, top_support, top_support * n_items)
    n_itemsets, sizes = count("n_itemsets", n_itemsets, least=0), span("sizes", sizes, count)
    n_rare = count("n_rare", n_rare, least=0)
    if n_itemsets and sizes[1] > n_items:
        raise InputError(f"The largest size ({sizes[1]}) cannot be above n_items ({n_items}).")
    check_fits(n_records, n_items, mean_length)

    frequencies = top_support * _falling(n_items, exponent, mean_length / top_support)
    itemsets = _draw_itemsets(random, frequencies, n_records, n_itemsets, n_rare, sizes)
    certain = [np.arange(n_items) * n_records + random.integers(n_records, size=n_items)]
    absent = 1 - frequencies
    for itemset, chance in itemsets.items():
        codes = np.subtract(itemset, 1)
        records = random.choice(n_records, random.binomial(n_records, chance), replace=False)
        certain.append(np.add.outer(codes * n_records, records).ravel())
        absent[codes] /= 1 - chance  # so that planting keeps an item's support
    items, records = np.divmod(np.sort(np.concatenate(certain)), n_records)
    given = CSR.from_lengths(np.bincount(items), records)
    del certain, items, records

    expected = n_records * mean_length
    room = int(expected + 20 * expected**0.5) + 100 + len(given.indices)
    covers = CSR(np.zeros(n_items + 1, np.int64), np.empty(room, np.int32))
    draw_covers(random, 1 - absent, n_records, given, covers)
    covers = CSR(covers.indptr, covers.indices[: covers.indptr[-1]])
    return Generated.from_covers(n_records, covers, Truth(itemsets, frequencies))


def _falling(n_items: int, exponent: float, total: float) -> Floats:
    """`(1 + rank / offset) ** -exponent`, with the offset at which the values sum to `total`."""
    # Bisect on ranks that are ever further apart, each standing for those around it.
    edges = np.unique(np.geomspace(1, n_items + 1, 5000).round()) - 1
    middles, widths = (edges[:-1] + edges[1:] - 1) / 2, np.diff(edges)
    low, high = 1e-9, 1e18
    for _ in range(50):
        offset = (low * high) ** 0.5
        too_much = (widths * (1 + middles / offset) ** -exponent).sum() > total
        low, high = (low, offset) if too_much else (offset, high)
    values: Floats = (1 + np.arange(n_items) / offset) ** -exponent
    return values


def _draw_itemsets(
    random: np.random.Generator,
    frequencies: Floats,
    n_records: int,
    n_common: int,
    n_rare: int,
    sizes: tuple[int, int],
) -> dict[tuple[int, ...], float]:
    """Itemsets of items near in rank, each taking a share of the support that they have left."""
    head = min(len(frequencies), 4 * n_common * sizes[1])  # the common items
    window = min(head or len(frequencies), 8 * sizes[1])
    last = np.count_nonzero(frequencies * n_records >= _LEAST_PLANTED_COUNT) - window
    n_rare = min(n_rare, max(int(last) - head, 0) // (2 * sizes[1]))
    left, itemsets = frequencies.copy(), {}

    def plant(n_itemsets: int, draw_rank: Callable[[], int], shares: tuple[float, float]) -> None:
        def draw_codes() -> Ints:
            size = random.integers(*sizes, endpoint=True)
            return draw_rank() + random.choice(window, size, replace=False)

        for itemset in distinct_itemsets(n_itemsets, draw_codes):
            codes = np.subtract(itemset, 1)
            itemsets[itemset] = chance = float(left[codes].min() * random.uniform(*shares))
            left[codes] -= chance

    plant(n_common, lambda: int(random.integers(head - window + 1)), _COMMON_SHARE)
    plant(n_rare, lambda: int((head + 1) * (last / (head + 1)) ** random.random()), _RARE_SHARE)
    return itemsets
