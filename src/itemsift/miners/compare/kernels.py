"""The profile likelihood ratio test that two 2x2 tables have the same lift in one cell.

Each table is multinomial with free margins. The constrained fits that share a Lagrange multiplier
lie on one path, in closed form. The likelihood is not concave, so the path is scanned for each
place where the lifts meet, which is then found by bisection.
"""

import math

from itemsift.arrays import Bytes, Floats, Int32s, Out
from itemsift.kernels.casts import unsigned32
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.distributions.tails import log_normal_tail, log_t_tail

# A cell is numbered y + 2 z, so its neighbours are `cell ^ 1` and `cell ^ 2`.
NEITHER, BOTH, OUTSIDE = 0, 3, 4
EXCESS = 4  # a summary has the four cells, and then this
N_SUMS = 6  # of one side: its records, each item, both, the excess and the spread
_CONTINUITY = 0.5
_STEPS = 24
_LEAST = 1e-3  # of a cell, which keeps the fit inside its bounds

Table = tuple[float, float, float, float]  # the cell in question, its two neighbours, the last


@routine
def _table(summary: Floats, cell: int, shift: float) -> Table:
    return (
        max(summary[cell] + shift, _LEAST),
        max(summary[cell ^ 1] - shift, _LEAST),
        max(summary[cell ^ 2] - shift, _LEAST),
        max(summary[cell ^ 3] + shift, _LEAST),
    )


@routine
def _fit(table: Table, w: float, multiplier: float) -> Table:
    """The likeliest counts of some lift, where x = w y z + multiplier (1 - w y)(1 - w z)."""
    x, left, right, neither = table
    y, z, n = x + left, x + right, x + left + right + neither
    share = n / (n + multiplier)
    scale = share * (1 + multiplier * w)
    return w * y * z * scale, y * (1 - w * z) * scale, z * (1 - w * y) * scale, neither * share


@routine
def _fits(upper: Table, lower: Table, kept: float) -> tuple[Table, Table]:
    """Lower the first table's lift, as `kept` goes from 1 to 0, and raise the other's in step."""
    x, y, z = upper[0], upper[0] + upper[1], upper[0] + upper[2]
    w = kept * x / (y * z)
    multiplier = x * (1 - kept) / ((1 - w * y) * (1 - w * z))
    lowered = _fit(upper, w, multiplier)
    x, y, z = lower[0], lower[0] + lower[1], lower[0] + lower[2]
    if multiplier >= y + z - x:  # there the lift has grown without bound
        return lowered, (math.nan, math.nan, math.nan, math.nan)
    b = y * z + multiplier * (y + z)
    root = math.sqrt(max(b * b - 4 * multiplier * y * z * (x + multiplier), 0.0))
    return lowered, _fit(lower, 2 * (x + multiplier) / (b + root), -multiplier)


@routine
def _lift(table: Table) -> float:
    x, left, right, neither = table
    return x * (x + left + right + neither) / ((x + left) * (x + right))


@routine
def _are_apart(upper: Table, lower: Table, ratio: float, kept: float) -> bool:
    lowered, raised = _fits(upper, lower, kept)
    return _lift(lowered) > ratio * _lift(raised)


@routine
def _deviance(table: Table, fitted: Table) -> float:
    total = 0.0
    for cell in range(4):
        total += table[cell] * math.log(table[cell] / fitted[cell])
    return 2 * total


@routine
def _most_deviance(table: Table, shift: float) -> float:
    """Of the fit that moves so much out of the cell and keeps the margins: twice Pearson's."""
    a, b, c, d = table[0] - shift, table[1] + shift, table[2] + shift, table[3] - shift
    return 2 * shift * shift * (1 / a + 1 / b + 1 / c + 1 / d) if min(a, b, c, d) > 0 else math.inf


@routine
def _expected(summary: Floats, cell: int) -> float:
    return float(summary[cell] - (1 if cell in (NEITHER, BOTH) else -1) * summary[EXCESS])


@routine
def _strata_factor(summary: Floats, cell: int) -> float:
    """The cell's expected count within strata, over that of the pooled table."""
    n, x = summary[0] + summary[1] + summary[2] + summary[3], summary[cell]
    return float(_expected(summary, cell) * n / ((x + summary[cell ^ 1]) * (x + summary[cell ^ 2])))


@routine
def _cell_z(high: Floats, low: Floats, cell: int, least: float) -> float:
    """For the cell's lift being greater in `high`. It may be 0 in place of less than `least`."""
    if min(_expected(high, cell), _expected(low, cell)) < 1e-9:
        return 0.0
    ratio = _strata_factor(high, cell) / _strata_factor(low, cell)  # of the pooled lifts, if alike
    upper, lower = _table(high, cell, -_CONTINUITY), _table(low, cell, _CONTINUITY)
    if not _lift(upper) > ratio * _lift(lower):
        return 0.0
    above, below = ratio * upper[0] / _lift(upper), lower[0] / _lift(lower)
    shift = (upper[0] * below - lower[0] * above) / (above + below)
    if _most_deviance(upper, shift) + _most_deviance(lower, -shift) < least * least:
        return 0.0
    best, was_apart = math.inf, True
    for step in range(_STEPS - 1, -1, -1):
        start, stop = step / _STEPS, (step + 1) / _STEPS
        is_apart = step > 0 and _are_apart(upper, lower, ratio, start)
        if was_apart and not is_apart:
            for _ in range(40):
                middle = (start + stop) / 2
                apart = _are_apart(upper, lower, ratio, middle)
                start, stop = (start, middle) if apart else (middle, stop)
            lowered, raised = _fits(upper, lower, stop)
            best = min(best, _deviance(upper, lowered) + _deviance(lower, raised))
        was_apart = is_apart
    return math.sqrt(best) if 0 < best < math.inf else 0.0


@kernel
def summarise(
    sums: Floats,  # [side, N_SUMS]
    summaries: Out[Floats],  # [side, 5]
) -> None:
    """The weighted sums as cells, scaled to Kish's effective sample size."""
    for row in range(len(sums)):
        n, y, z, both = sums[row, 0], sums[row, 1], sums[row, 2], sums[row, 3]
        scale = n / max(sums[row, 5], 1e-300)
        for cell, value in enumerate((n - y - z + both, y - both, z - both, both)):
            summaries[row, cell] = max(value, 0.0) * scale
        summaries[row, EXCESS] = sums[row, 4] * scale


@kernel
def score_contrasts(
    summaries: Floats,  # [contrast, side, 5]
    least: float,
    z: Out[Floats],  # [contrast, cell], zeroed; negative where the first side is the weaker
) -> None:
    """A contrast is left at the first cell that falls short of `least`."""
    for row in range(len(summaries)):
        first, second = summaries[row, 0], summaries[row, 1]
        stronger = first[BOTH] * _expected(second, BOTH) > second[BOTH] * _expected(first, BOTH)
        for cell in range(3, -1, -1):
            side = 0 if stronger == (cell in (NEITHER, BOTH)) else 1
            found = _cell_z(summaries[row, side], summaries[row, 1 - side], cell, least)
            if found < least:
                break
            z[row, cell] = found if stronger else -found


@kernel
def sum_scores(
    cells: Bytes,  # by record
    strata: Int32s,
    clusters: Int32s,
    weights: Floats,
    scores: Floats,  # [stratum, the record's cell, the cell in question]
    sums: Out[Floats],  # [cluster, the cell in question], zeroed
) -> None:
    for record in range(len(cells)):
        if strata[record] >= 0 and cells[record] < OUTSIDE:
            t, cluster = unsigned32(strata[record]), unsigned32(clusters[record])
            for cell in range(4):
                sums[cluster, cell] += weights[record] * scores[t, cells[record], cell]


@kernel
def log_upper_tail(z: float, df: float) -> float:
    """Of Student's t, which is the normal if `df` is infinite."""
    if df < 1:
        return 0.0
    return log_normal_tail(z) if df == math.inf else log_t_tail(z, df)
