"""The columns of rules: what they cover, their effect sizes and p."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from itemsift.arrays import Codes, Counts, Floats
from itemsift.kernels.csr import CSR
from itemsift.miners.drivers.rule_test import RuleTest, tests_of
from itemsift.results.columnar import Column
from itemsift.stats.design_effect import Scaled
from itemsift.stats.effects import Z_95, odds_ratio, risk_difference, risk_ratio
from itemsift.stats.intervals import ODDS_RATIO, RISK_DIFFERENCE, RISK_RATIO, errors_95, estimate
from itemsift.stats.odds import two_by_two

EFFECTS = {
    "odds_ratio": (odds_ratio, ODDS_RATIO),
    "risk_ratio": (risk_ratio, RISK_RATIO),
    "risk_difference": (risk_difference, RISK_DIFFERENCE),
}
_EXPOSED = [0, 2, 1, 3]  # puts the rule before the target
_NAMES = (
    *("coverage", "count", "expected", "rate", "base_rate", "leverage", "lift"),
    *(name + end for name in EFFECTS for end in ("", "_low", "_high")),
    *("p_value", "log10_p"),
)


def rule_columns(test: RuleTest, rules: Sequence[Codes]) -> dict[str, Column]:
    lists = CSR.from_arrays(rules)
    figures = np.empty((len(_NAMES), lists.n_rows))
    for size in np.unique(lists.lengths).tolist():
        rows = np.flatnonzero(lists.lengths == size)
        for part in test.batches(len(rows), size + 1):
            figures[:, rows[part]] = _figures(test, lists.matrix(rows[part], size))
    columns: dict[str, Column] = {"conditions": lists, **dict(zip(_NAMES, figures, strict=True))}
    return columns | {"coverage": figures[0].astype(np.int64), "count": figures[1].astype(np.int64)}


def _figures(test: RuleTest, rules: Codes) -> Floats:
    counts = test.tables(rules)
    pairs, scaled = tests_of(counts)[:, 0], test.scaled(rules, counts)
    scores, log_p = test.values(rules, pairs), scaled.log_p.max(1)
    weights = test.weights(rules) if test.backend.is_weighted else pairs
    with np.errstate(divide="ignore", invalid="ignore"):
        n, targets, covered, both = weights.sum(2).T
        rates = both / covered, targets / n
        effects = list(_effects(test, rules, pairs[:, _EXPOSED], weights[:, _EXPOSED], scaled))
    values = scores.expected, *rates, scores.leverage, scores.lift
    return np.array([*pairs.sum(2).T[2:], *values, *effects, np.exp(log_p), log_p / math.log(10)])


def _effects(
    test: RuleTest, rules: Codes, pairs: Counts, weights: Floats | Counts, scaled: Scaled
) -> Iterator[Floats]:
    """Each effect and its ends. Clusters widen an interval as they shrink z."""
    reach = (
        errors_95(scaled.df[:, 0]) / scaled.ratio[:, 0].clip(0) if test.is_design_based else Z_95
    )
    lefts = np.full((len(rules), 1), (2 << rules.shape[1]) - 2)
    cells = two_by_two(weights) * (pairs[:, 0].sum(1) / weights[:, 0].sum(1).clip(1))[:, None]
    for of_counts, statistic in EFFECTS.values():
        value, low, high = of_counts(cells, reach)
        if test.data.design.is_survey:  # with an empty cell, the interval stays the widened one
            found = estimate(
                statistic, test.backend, test.with_target(rules), lefts, weights[:, None]
            )
            value, regular = found.value[:, 0], np.isfinite(found.error[:, 0])
            low, high = np.where(regular, [found.low[:, 0], found.high[:, 0]], [low, high])
        yield from (value, low, high)
