"""The design-based test, record by record in exact fractions, straight from its definition."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from oracles.opus import Oracle, exact_log10
from scipy import integrate, special, stats


def log_t_tail(t, df):
    """By quadrature of the density, scaled so that it cannot underflow."""
    if t <= 0:
        return stats.t.logsf(t, df)
    peak, width = stats.t.logpdf(t, df), (df + t * t) / ((df + 1) * max(t, 1))

    def relative(step):
        x = step * width
        return math.exp(-(df + 1) / 2 * math.log1p(x * (2 * t + x) / (df + t * t)))

    return peak + math.log(width * integrate.quad(relative, 0, math.inf, epsrel=1e-11)[0])


def cluster_totals(rows, ys, zs, strata, clusters, weights, design_strata):
    """By design stratum, each cluster's sum of scores. A cluster of None is the record itself."""
    by_stratum = defaultdict(list)
    for row in rows:
        by_stratum[strata[row]].append(row)
    totals = defaultdict(lambda: defaultdict(Fraction))
    for members in by_stratum.values():
        weight = {row: Fraction(weights[row]) for row in members}
        a, b = (sum(weight[r] for r in members if r in s) / sum(weight.values()) for s in (ys, zs))
        for row in members:
            cluster = ("alone", row) if clusters[row] is None else clusters[row]
            totals[design_strata[row]][cluster] += (
                weight[row] * ((row in ys) - a) * ((row in zs) - b)
            )
    return [list(group.values()) for group in totals.values()]


def total_and_variance(groups):
    variance = Fraction(0)
    for totals in groups:
        n, mean = len(totals), sum(totals) / len(totals)
        variance += Fraction(n, n - 1) * sum((x - mean) ** 2 for x in totals) if n > 1 else mean**2
    return sum(map(sum, groups)), variance


def design_log_p(log_p, rows, ys, zs, strata, clusters, weights=None, design_strata=None):
    """From the exact test's ln p. The last four have an entry for each record."""
    ones, nothing = [1] * len(strata), [None] * len(strata)
    design_strata = design_strata or nothing
    groups = cluster_totals(rows, ys, zs, strata, clusters, weights or ones, design_strata)
    total, variance = total_and_variance(groups)
    plain_total, plain_variance = total_and_variance(
        cluster_totals(rows, ys, zs, strata, nothing, ones, design_strata)
    )
    if not (df := sum(map(len, groups)) - len(groups)):
        return 0.0
    if log_p >= math.log(0.5) or plain_total <= 0:
        return max(log_p, math.log(0.5))
    z = -special.ndtri_exp(log_p)
    t_plain = plain_total / math.sqrt(plain_variance) if plain_variance else math.inf
    t_design = total / math.sqrt(variance) if variance else math.inf
    ratio = t_design / t_plain if plain_variance else 0
    if t_plain > 2 * z:
        ratio = max(ratio, total / math.sqrt(sum(x * x for group in groups for x in group)) / z)
    return max(log_p, log_t_tail(min(1, ratio) * z, df))


class ClusterOracle(Oracle):
    """`clusters` has a label for each record, or None."""

    def __init__(self, records, *, clusters, strata=None, **options):
        super().__init__(records, strata=strata, **options)
        self.clusters, self.labels = clusters, strata or [0] * len(clusters)

    def score(self, items, removed=frozenset()):
        exact, rows = super().score(items, removed), self.domain(items) - removed

        def scaled(split):
            parts = self.cover(split.left), self.cover(split.right)
            log_p = exact_log10(split.p) * math.log(10)
            log_p = design_log_p(log_p, rows, *parts, self.labels, self.clusters)
            return replace(split, p=Fraction(math.exp(log_p)))

        return replace(exact, splits=tuple(map(scaled, exact.splits)))


class WeightedOracle(Oracle):
    """Each of the three has an entry for each record. A record of no weight is left out."""

    def __init__(self, records, *, weights, clusters, design_strata, strata, **options):
        strata = [label if weight else None for label, weight in zip(strata, weights, strict=True)]
        super().__init__(records, strata=strata, **options)
        self.labels, self.weights = strata, list(map(Fraction, weights))
        self.drawn = clusters, weights, design_strata

    def weight(self, rows):
        return sum(self.weights[row] for row in rows)

    def score(self, items, removed=frozenset()):
        """Its count, its expected count and its number of records are in weights."""
        exact, rows = super().score(items, removed), self.domain(items) - removed

        def weighted(split):
            ys, zs = self.cover(split.left), self.cover(split.right)
            strata = [stratum & rows for stratum in self.strata if stratum & rows]
            terms = (self.weight(t & ys) * self.weight(t & zs) / self.weight(t) for t in strata)
            log_p = exact_log10(split.p) * math.log(10)
            log_p = design_log_p(log_p, rows, ys, zs, self.labels, *self.drawn)
            return replace(split, expected=sum(terms), p=Fraction(math.exp(log_p)))

        count, splits = self.weight(self.cover(items) & rows), tuple(map(weighted, exact.splits))
        return replace(exact, count=count, n_records=self.weight(self.rows), splits=splits)
