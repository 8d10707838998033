"""Design-based estimates from two-by-two tables, with errors by Taylor linearisation.

Each statistic is a ratio of two sums over the strata, as Mantel and Haenszel's are. The variance is
the ultimate-cluster one, in which a cluster with no record in the domain still counts.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Ints
from itemsift.counting.backend import CountingBackend, ExclusiveDomain
from itemsift.counting.tables import design_batches
from itemsift.stats.distributions.tails import t_quantile
from itemsift.stats.odds import two_by_two

_STEP = 1e-30  # imaginary, which gives a derivative with no rounding error


class Statistic(NamedTuple):
    terms: Callable[..., tuple[Any, Any]]  # a stratum's part of each sum, from its cells and total
    is_ratio: bool = True  # then its error and its interval are those of its logarithm


# The left part is the exposure, and the right one the outcome.
ODDS_RATIO = Statistic(lambda a, b, c, d, n: (a * d / n, b * c / n))
RISK_RATIO = Statistic(lambda a, b, c, d, n: (a * (c + d) / n, c * (a + b) / n))
RISK_DIFFERENCE = Statistic(
    lambda a, b, c, d, n: ((a * d - b * c) / n, (a + b) * (c + d) / n), is_ratio=False
)


class Estimate(NamedTuple):
    """By [itemset, partition]. Where a ratio is 0 or has no finite value, its error is NaN."""

    value: Floats
    error: Floats
    df: Floats  # clusters less design strata, in the domain
    low: Floats  # of the 95% interval
    high: Floats


def estimate(
    statistic: Statistic,
    backend: CountingBackend,
    itemsets: Codes,
    lefts: Ints,
    tables: Floats | Counts,
    without: ExclusiveDomain | None = None,
) -> Estimate:
    """`lefts` and `tables` are as for `scaled_tests`, with weights for counts if there are any."""

    def terms(cells: Any) -> tuple[Any, Any]:
        n = cells.sum(0)
        return statistic.terms(*cells, n + (n.real == 0))

    cells = two_by_two(tables)
    top, bottom = (term.sum(-1, keepdims=True) for term in terms(cells))
    slopes = np.empty(tables.shape)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        value = top / bottom
        for cell, step in enumerate(np.eye(4).reshape(4, 4, 1, 1, 1) * _STEP * 1j):
            up, down = (term.imag / _STEP for term in terms(cells + step))
            slopes[:, :, cell] = (up - value * down) / (top if statistic.is_ratio else bottom)
        error, df = _errors(backend, itemsets, lefts, slopes, without)
        value, reach = value[..., 0], error * errors_95(df)
        if statistic.is_ratio:
            return Estimate(value, error, df, value / np.exp(reach), value * np.exp(reach))
        return Estimate(value, error, df, value - reach, value + reach)


def errors_95(df: Floats) -> Floats:
    """How many standard errors a 95% interval reaches, by Student's t."""
    distinct, places = np.unique(df, return_inverse=True)
    reach = [t_quantile(0.025, one) if one else np.inf for one in distinct.tolist()]
    return np.array(reach)[places].reshape(df.shape)


def _errors(
    backend: CountingBackend,
    itemsets: Codes,
    lefts: Ints,
    slopes: Floats,
    without: ExclusiveDomain | None,
) -> tuple[Floats, Floats]:
    (variance, df), n = np.empty((2, *lefts.shape)), backend.clusters_by_design_stratum
    for rows, masks, excluded in design_batches(backend, lefts, without):
        sums = backend.design_sums(itemsets[rows], masks, slopes[rows], excluded)
        present, total, squares, _ = np.moveaxis(sums, -1, 0)
        variance[rows] = ((squares - total * total / n) * n / (n - 1)).sum(-1)
        df[rows] = np.maximum(present - 1, 0).sum(-1)
    return np.sqrt(np.maximum(variance, 0)), df
