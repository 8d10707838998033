"""Counts by stratum, and an item against the rest, against naive counting."""

import numpy as np
import pytest
from counting.matrices import covers_of, random_cells

from itemsift.counting.local import LocalBackend

STRATA = {  # by record
    "few": lambda rng, n: rng.integers(3, size=n),
    "many": lambda rng, n: rng.permutation(n) // 3,
    "uneven, and some in none": lambda rng, n: rng.permutation(n) ** 2 // (n * n // 40) - 1,
}


def sorted_itemsets(rng, n_items, size):
    """Neighbours share prefixes, as in a search."""
    return np.unique([rng.permutation(n_items)[:size] for _ in range(150)], axis=0).astype(np.int32)


def by_stratum(held, strata):
    return np.bincount(strata[held & (strata >= 0)], minlength=strata.max() + 1).tolist()


@pytest.mark.parametrize("strata", STRATA)
@pytest.mark.parametrize("n_records", [512, 5000])
def test_counts_by_stratum(strata, n_records):
    rng = np.random.default_rng(0)
    cells = random_cells(0, n_records, [0.002, 0.003, 0.05, 0.5, 0.9, 1])
    cells[:, :2] = True
    strata = STRATA[strata](rng, n_records)
    backend = LocalBackend(n_records, covers_of(cells), strata)
    for size in 1, 2, 4:
        itemsets = sorted_itemsets(rng, len(cells), size)
        held = cells[itemsets].all(1)
        indptr, used, counts = backend.stratum_counts(itemsets, held.sum(1))
        for records, start, stop in zip(held, indptr[:-1], indptr[1:], strict=True):
            found = np.zeros(backend.n_strata, int)
            np.add.at(found, used[start:stop], counts[start:stop])
            assert found.tolist() == by_stratum(records, strata)
            assert np.count_nonzero(found) == stop - start


@pytest.mark.parametrize("strata", [None, *STRATA])
def test_the_last_item_against_the_rest(strata):
    rng, n_records = np.random.default_rng(1), 1500
    blank, column_of = rng.random((3, n_records)) < [[0], [0.1], [0.6]], np.array([0, 1, 1, 2, -1])
    unknown = np.vstack([blank, np.zeros(n_records, bool)])[column_of]
    cells = random_cells(1, n_records, [0.3, 0.9, 0.5, 0.7, 0.8]) & ~unknown
    numbers = strata and STRATA[strata](rng, n_records)
    backend = LocalBackend(n_records, covers_of(cells), numbers, covers_of(blank), column_of)
    numbers = numbers if strata else np.zeros(n_records, int)
    for size in 2, 4:
        itemsets = sorted_itemsets(rng, len(cells), size)
        for itemset, table in zip(itemsets, backend.last_against_rest(itemsets), strict=True):
            domain = ~unknown[itemset].any(0)
            parts = itemset[:0], itemset[:-1], itemset[-1:], itemset
            assert table.tolist() == [by_stratum(domain & cells[x].all(0), numbers) for x in parts]
