"""Mantel-Haenszel effect sizes with their intervals, from the cells of `two_by_two`.

The first part is the exposure. `reach` is the number of standard errors to each end.
"""

import numpy as np

from itemsift.arrays import Floats
from itemsift.stats.odds import mantel_haenszel

Z_95 = 1.959963984540054
Interval = tuple[Floats, Floats, Floats]  # the estimate, and its low and high ends


def odds_ratio(cells: Floats, reach: Floats | float) -> Interval:
    """An empty cell leaves one end open."""
    ratio = mantel_haenszel(cells)[0]
    return _around(ratio, *mantel_haenszel(_with_half_records(cells, ratio)), reach)


def risk_ratio(cells: Floats, reach: Floats | float) -> Interval:
    """With the variance of Greenland and Robins."""

    def estimate(cells: Floats) -> tuple[Floats, Floats]:
        a, b, c, d = cells
        n = cells.sum(0).clip(1)
        top, bottom = (a * (c + d) / n).sum(-1), (c * (a + b) / n).sum(-1)
        spread = ((a + b) * (c + d) * (a + c) / n**2 - a * c / n).sum(-1)
        return top / bottom, np.sqrt(spread.clip(0) / (top * bottom))

    ratio = estimate(cells)[0]
    return _around(ratio, *estimate(_with_half_records(cells, ratio)), reach)


def risk_difference(cells: Floats, reach: Floats | float) -> Interval:
    """With Sato's variance, which for one stratum is Wald's."""
    a, b, c, d = cells
    n, exposed, others = cells.sum(0).clip(1), a + b, c + d
    weight = (exposed * others / n).sum(-1)
    difference = ((a * others - c * exposed) / n).sum(-1) / weight
    p = (exposed**2 * c - others**2 * a + exposed * others * (others - exposed) / 2) / n**2
    q = (a * d + b * c) / (2 * n)
    margin = reach * np.sqrt((difference * p.sum(-1) + q.sum(-1)).clip(0)) / weight
    return difference, (difference - margin).clip(-1), (difference + margin).clip(max=1)


def _with_half_records(cells: Floats, ratio: Floats) -> Floats:
    """Haldane's half a record in each cell, shared among the strata, for an irregular ratio."""
    n = cells.sum(0)
    return np.asarray(
        cells + ~np.isfinite(np.log(ratio))[..., None] * n / 2 / n.sum(-1)[..., None].clip(1)
    )


def _around(ratio: Floats, centre: Floats, error: Floats, reach: Floats | float) -> Interval:
    with np.errstate(over="ignore"):
        factor = np.exp(reach * error)
    low, high = np.where(ratio > 0, centre / factor, 0), centre * factor
    return ratio, low, np.where(ratio < np.inf, high, np.inf)
