"""The Mantel-Haenszel odds ratio, which small strata do not pull towards 1."""

import numpy as np

from itemsift.arrays import Codes, Floats, Ints
from itemsift.counting.margins import StratumCounts
from itemsift.counting.tables import batches_by_size, partition_cells
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR


def two_by_two(pairs: Ints | Floats) -> Floats:
    """The four cells, from counts by [..., 4, stratum] of the domain, each part and both."""
    n, first, second, both = np.moveaxis(pairs, -2, 0)
    return np.array([both, first - both, second - both, n - first - second + both], float)


def mantel_haenszel(cells: Floats) -> tuple[Floats, Floats]:
    """The common odds ratio, and the Robins-Breslow-Greenland standard error of its logarithm."""
    a, b, c, d = cells
    n = np.maximum(cells.sum(0), 1)
    agreeing, differing, share = a * d / n, b * c / n, (a + d) / n
    top, bottom = agreeing.sum(-1, keepdims=True), differing.sum(-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = agreeing / top + differing / bottom
        variance = (weights * (share / top + (1 - share) / bottom)).sum(-1) / 2
        return (top / bottom)[..., 0], np.sqrt(variance)


def least_odds_ratios(data: Dataset, itemsets: CSR) -> Floats:
    """For each row of codes, the least over its partitions."""
    ratios = np.empty(itemsets.n_rows)
    for rows, codes in batches_by_size(data.backend, itemsets):
        size = codes.shape[1]
        cells = partition_cells(np.arange(1, 1 << (size - 1)), size)
        ratios[rows] = mantel_haenszel(two_by_two(_telling(data, codes)[:, cells]))[0].min(1)
    return ratios


def _telling(data: Dataset, itemsets: Codes) -> Floats:
    """Weights by [itemset, subset, stratum]. Strata that lack an item add nothing, and may go."""
    backend, (n, size) = data.backend, itemsets.shape
    singles = 1 << np.arange(size)
    if data.has_unknowns or backend.is_weighted or not backend.limits.concurrent:
        weights = backend.subset_weights(itemsets, np.arange(1 << size))
        return weights.compress(weights[:, singles].all(1).any(0), -1)

    def by_stratum(parts: Codes) -> StratumCounts:
        return backend.stratum_counts(parts, data.counts[parts].min(1)).trimmed()

    rarest = np.take_along_axis(itemsets, data.counts[itemsets].argmin(1, keepdims=True), 1)
    kept = np.flatnonzero(np.bincount(by_stratum(rarest).strata))
    places, weights = np.full(backend.n_strata, -1), np.zeros((n, 1 << size, len(kept) + 1))
    places[kept], weights[:, 0, :-1] = np.arange(len(kept)), data.strata_found.sizes[kept]
    for subset in range(1, 1 << size):
        indptr, strata, counts = by_stratum(itemsets[:, singles & subset > 0])
        weights[np.arange(n).repeat(np.diff(indptr)), subset, places[strata]] = counts
    return weights[..., :-1]
