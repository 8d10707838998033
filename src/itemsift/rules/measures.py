"""The measures of rules, from four counts by [rule, stratum].

The counts are of the domain, the antecedent, the consequent and both: a rule is scored as an
itemset of two items. A measure that compares with chance does so within the strata.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from itemsift.arrays import Counts, Floats, Ints
from itemsift.stats.design_effect import Scaled
from itemsift.stats.effects import Z_95, odds_ratio
from itemsift.stats.intervals import errors_95
from itemsift.stats.odds import two_by_two
from itemsift.stats.scores import WITHOUT_P, Scores
from itemsift.stats.tests import FisherTest
from itemsift.stats.weighted import score_weights

ADJUSTED = (  # the measures that pooled counts do not settle
    *("expected", "lift", "leverage", "conviction", "zhangs_metric", "certainty"),
    *("odds_ratio", "odds_ratio_low", "odds_ratio_high", "p_value", "log10_p"),
)
MEASURES = (
    *("antecedent support", "consequent support", "support", "confidence", "lift"),
    *("representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty"),
    *("kulczynski", "count", "antecedent_only", "consequent_only", "neither", "expected"),
    *("odds_ratio", "odds_ratio_low", "odds_ratio_high", "p_value", "log10_p"),
)
WEIGHTED = (  # the others count records, or are those of the test
    *("antecedent support", "consequent support", "support", "confidence", "lift"),
    *("representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty"),
    *("kulczynski", "odds_ratio", "odds_ratio_low", "odds_ratio_high"),
)


class Measures:
    """Has an attribute for each name in `MEASURES`, with `_` for a space."""

    def __init__(
        self,
        counts: Sequence[Ints],
        n_records: int,
        test: type[FisherTest] = FisherTest,
        scale: Callable[[Counts, Floats], Scaled] | None = None,
    ) -> None:
        """For records in clusters, `scale` is `scaled_tests` with one partition for each rule."""
        self._scale = scale
        self._counts, self._n_records, self._test = counts, n_records, test
        pooled: list[Ints] = [c[:, 0] if c.shape[1] == 1 else c.sum(1) for c in counts]
        self._n, self._antecedent, self._consequent, self.count = pooled

    def __getitem__(self, name: str) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            values = getattr(self, name.replace(" ", "_"))
        return np.ascontiguousarray(values, None if values.dtype.kind == "f" else np.int64)

    @property
    def antecedent_only(self) -> Ints:
        return self._antecedent - self.count

    @property
    def consequent_only(self) -> Ints:
        return self._consequent - self.count

    @property
    def neither(self) -> Ints:
        return self._n - self._antecedent - self.consequent_only

    @property
    def antecedent_support(self) -> Floats:
        return self._antecedent / self._n

    @property
    def consequent_support(self) -> Floats:
        return self._consequent / self._n

    @property
    def support(self) -> Floats:
        return self.count / self._n

    @property
    def confidence(self) -> Floats:
        return self.count / self._antecedent

    @property
    def representativity(self) -> Floats:
        return self._n / self._n_records

    @property
    def jaccard(self) -> Floats:
        return self.count / (self._antecedent + self.consequent_only)

    @property
    def kulczynski(self) -> Floats:
        return (self.confidence + self.count / self._consequent) / 2

    @property
    def expected(self) -> Floats:
        return self._scores.expected

    @property
    def lift(self) -> Floats:
        return self._scores.lift

    @property
    def leverage(self) -> Floats:
        return self._scores.leverage / self.representativity

    @property
    def conviction(self) -> Floats:
        return np.where(self.antecedent_only, 1 + self._excess / self.antecedent_only, np.inf)

    @property
    def certainty(self) -> Floats:
        return _ratio(self._excess, self.antecedent_only + self._excess)

    @property
    def zhangs_metric(self) -> Floats:
        """(r - 1) / max(r, 1), where r is the Mantel-Haenszel risk ratio."""
        n, antecedent, _, count = self._by_stratum
        exposed = _over_strata(count * (n - antecedent), n)
        return _ratio(self._excess, exposed - np.minimum(self._excess, 0))

    @property
    def odds_ratio(self) -> Floats:
        return self._odds[0]

    @property
    def odds_ratio_low(self) -> Floats:
        return self._odds[1]

    @property
    def odds_ratio_high(self) -> Floats:
        return self._odds[2]

    @property
    def p_value(self) -> Floats:
        return np.exp(self._log_p)

    @property
    def log10_p(self) -> Floats:
        return self._log_p / math.log(10)

    @cached_property
    def _tables(self) -> Counts:
        tables = np.empty((len(self.count), 4, self._counts[0].shape[1]), np.int64)
        return np.stack(self._counts, axis=1, out=tables)

    @property
    def _by_stratum(self) -> Ints:
        return self._tables.transpose(1, 0, 2)

    @cached_property
    def _scores(self) -> Scores:
        return self._test.score_counts(self._tables, self._n_records, WITHOUT_P)

    @property
    def _excess(self) -> Floats:
        return self._scores.leverage * self._n_records

    @cached_property
    def _log_p(self) -> Floats:
        return self._scaled.log_p[:, 0] if self._scaled else self._exact_log_p

    @cached_property
    def _exact_log_p(self) -> Floats:
        return self._test.score_counts(self._tables, self._n_records).log_p

    @cached_property
    def _scaled(self) -> Scaled | None:
        return (
            self._scale(self._tables[:, None], self._exact_log_p[:, None]) if self._scale else None
        )

    @property
    def _errors_95(self) -> Floats | float:
        """The standard errors that a 95% interval reaches. Clusters widen it as they shrink z."""
        if self._scaled is None:
            return Z_95
        return np.asarray(errors_95(self._scaled.df) / self._scaled.ratio.clip(0))[:, 0]

    def _cells(self) -> Floats:
        return two_by_two(self._tables)

    @cached_property
    def _odds(self) -> tuple[Floats, Floats, Floats]:
        """The odds ratio and its 95% interval. An empty cell leaves one end open."""
        return odds_ratio(self._cells(), self._errors_95)


class WeightedMeasures(Measures):
    """Those of `WEIGHTED`, from sums of weights by [rule, 4, stratum]."""

    def __init__(self, weights: Any, total: Any, by_record: Measures) -> None:
        super().__init__(list(weights.swapaxes(0, 1)), total)
        self._tables, self._scaled, self._domain_records = weights, by_record._scaled, by_record._n

    def _cells(self) -> Floats:
        """Scaled to add up to the records."""
        return np.asarray(super()._cells() * (self._domain_records / self._n)[:, None])

    @cached_property
    def _scores(self) -> Scores:
        return score_weights(self._tables.astype(float, copy=False), self._n_records)


def _over_strata(products: Ints, n: Ints) -> Floats:
    return np.asarray((products / np.maximum(n, 1)).sum(1))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.where(bottom > 0, top / bottom, 0.0)
