"""The closure of an itemset: every item that is in all of its records."""

import numpy as np

from itemsift.arrays import Counts, Ints, Rank
from itemsift.counting.candidates import Candidates
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR

_CANDIDATES_AT_ONCE = 1 << 22


def closures(data: Dataset, itemsets: CSR, counts: Counts) -> CSR:
    """For itemsets of two or more codes: each is extended by every item frequent enough."""
    used, ranks = np.unique(itemsets.indices, return_inverse=True)
    frequent = np.flatnonzero(data.counts >= counts.min(initial=data.n_records))
    frequent = frequent[np.argsort(-data.counts[frequent])]
    order = np.concatenate([used, frequent])  # tails must outrank their parents, so items recur
    extend = data.backend.support_counter(order)
    ranked = CSR(itemsets.indptr, ranks.astype(np.int32))
    tails = np.arange(len(used), len(order), dtype=Rank)
    n_tails = (-data.counts[frequent]).searchsorted(-counts, "right")

    owners: list[Ints] = [np.empty(0, np.int64)]
    members = owners.copy()
    for size in np.unique(itemsets.lengths).tolist():
        rows = np.flatnonzero(itemsets.lengths == size)
        parents = np.sort(ranked.matrix(rows, size), axis=1)
        by_prefix = np.lexsort(parents.T[::-1])
        for part in np.array_split(by_prefix, n_tails[rows].sum() // _CANDIDATES_AT_ONCE + 1):
            chosen = rows[part]
            starts = np.zeros(len(part), np.int64)
            counted = extend(
                Candidates(parents[part], starts, n_tails[chosen], counts[chosen], tails)
            )
            owners.append(chosen[counted.parents])
            members.append(order[counted.items])
    return CSR.from_pairs(np.concatenate(owners), np.concatenate(members), itemsets.n_rows)
