"""The Mantel-Haenszel odds ratio, which small strata do not pull towards 1."""

import numpy as np

from itemsift.arrays import Floats, Ints
from itemsift.counting.backend import CountingBackend
from itemsift.counting.tables import batches_by_size, partition_cells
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


def least_odds_ratios(backend: CountingBackend, itemsets: CSR) -> Floats:
    """For each row of codes, the least over its partitions."""
    ratios = np.empty(itemsets.n_rows)
    for rows, codes in batches_by_size(backend, itemsets):
        size = codes.shape[1]
        weights = backend.subset_weights(codes, np.arange(1 << size))
        telling = weights[:, 1 << np.arange(size)].all(1).any(0)  # the other strata add nothing
        cells = partition_cells(np.arange(1, 1 << (size - 1)), size)
        pairs = weights.compress(telling, -1)[:, cells]
        ratios[rows] = mantel_haenszel(two_by_two(pairs))[0].min(1)
    return ratios
