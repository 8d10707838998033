"""`CountingBackend.subset_counts` against naive counting."""

import numpy as np
import pytest
from counting.matrices import covers_of, random_cells, spy

from itemsift.counting import bitmap_cache, local
from itemsift.counting.backend import Domain, ExclusiveDomain
from itemsift.kernels.csr import CSR

N_COLUMNS = 4


def check(cells, strata, size, n_itemsets, subsets=None):
    rng, (n_items, n_records) = np.random.default_rng(size), cells.shape
    blank = rng.random((N_COLUMNS, n_records)) < np.array([[0], [0.005], [0.01], [0.2]])
    column_of = rng.integers(-1, N_COLUMNS, n_items).astype(np.int32)
    unknown = np.vstack([blank, np.zeros(n_records, bool)])[column_of]
    cells = cells & ~unknown
    backend = local.LocalBackend(n_records, covers_of(cells), strata, covers_of(blank), column_of)
    strata = np.zeros(n_records, int) if strata is None else strata

    itemsets = np.array([rng.permutation(n_items)[:size] for _ in range(n_itemsets)])
    subsets = np.arange(1 << size) if subsets is None else np.array(subsets)
    left_out = [
        [rng.integers(n_items, size=rng.integers(1, 4)).tolist() for _ in range(rng.integers(4))]
        for _ in itemsets
    ]
    exclusions = ExclusiveDomain(
        np.cumsum([0, *map(len, left_out)]),
        CSR.from_lists([itemset for group in left_out for itemset in group]),
    )
    for domain in Domain:
        for without in None, exclusions:
            tables = backend.subset_counts(itemsets, subsets, domain, without)
            for itemset, others, table in zip(itemsets, left_out, tables, strict=True):
                outside = {Domain.KNOWN: unknown[itemset], Domain.COMPLETE: blank}
                inside = ~outside.get(domain, blank[:0]).any(0)
                for other in others if without else ():
                    inside &= ~cells[other].all(0)
                for mask, counts in zip(subsets, table, strict=True):
                    held = inside & cells[itemset[mask >> np.arange(size) & 1 == 1]].all(0)
                    groups = 0 * strata if domain is Domain.ALL else strata
                    wanted = np.bincount(groups[held & (groups >= 0)], minlength=groups.max() + 1)
                    assert counts.tolist() == wanted.tolist()
    assert backend.n_strata == strata.max() + 1


def test_records_in_no_stratum():
    strata = np.random.default_rng(0).integers(-1, 3, 1500)
    check(random_cells(0, 1500, [0.1, 0.5, 0.9] * 3), strata, 3, 5)


@pytest.mark.parametrize(
    "sizes",
    [[1], [64], [512], [513], [512, 512], [511, 1, 1, 511], [3, 2000, 1, 700], [1] * 600],
    ids=lambda sizes: str(sizes[:4]),
)
def test_domains_exclusions_and_strata(sizes):
    strata = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    cells = random_cells(0, sum(sizes), [0.1, 0.5, 0.9, 1] * 3)
    for size in 1, 2, 5:
        check(cells, strata if len(sizes) > 1 else None, size, 5)


def test_only_some_subsets():
    check(random_cells(0, 900, [0.7] * 9), np.arange(900) % 2, 4, 8, [0, 1, 2, 3, 6, 8, 11, 14])


def test_a_batch_with_more_items_than_the_cache_holds(monkeypatch):
    monkeypatch.setattr(bitmap_cache, "_LEAST_BUDGET", 0)
    calls = spy(monkeypatch, local, "count_subsets")
    cells = random_cells(0, 3000, [0.002] * 500)
    cells[:, :5] = True
    check(cells, np.arange(3000) % 3, 3, 70)
    assert len(calls) > 2 * len(Domain)
