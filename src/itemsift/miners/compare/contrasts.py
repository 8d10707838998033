"""The test that a pair's association in one group differs from that in all the others.

Making an item commoner or rarer changes most measures of association, but leaves the lift of one of
the four cells as it was. So each of the four must differ, and in the same direction.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Floats, Ints
from itemsift.counting.sampling.clusters import numbered_clusters
from itemsift.data.transactions import Transactions
from itemsift.miners.compare.kernels import (
    EXCESS,
    N_SUMS,
    OUTSIDE,
    log_upper_tail,
    score_contrasts,
    sum_scores,
    summarise,
)

CELLS = np.arange(4)  # also as subsets: the domain, each item and both
SIGNS = np.array([1, -1, -1, 1])  # of the excess in each cell
_HAS_Y, _HAS_Z = CELLS & 1, CELLS >> 1
_TINY = 1e-300


class Difference(NamedTuple):
    log_p: float  # allowing for the choice of group and direction
    group: int
    sign: int  # 1 if the association is stronger there than in the rest


class Sides(NamedTuple):
    """Weights that give a group and the rest the same mix of strata."""

    weights: Floats  # [stratum, contrast, side]
    shares: Floats  # [a number for the other keys, contrast]: the group's part of those strata

    @classmethod
    def of(cls, groups: Ints, alike: Ints, totals: Floats, n_contrasts: int) -> Sides:
        """By stratum: its group, a number for its other keys, and its records or their weight."""
        is_own = groups[:, None] == np.arange(n_contrasts)
        own = np.zeros((alike.max() + 1, n_contrasts))
        np.add.at(own, alike, is_own * totals[:, None])
        shares = own / np.maximum(np.bincount(alike, totals)[:, None], _TINY)
        weights = np.stack([is_own * (1 - shares[alike]), ~is_own * shares[alike]], -1)
        return cls(weights * (totals > 0)[:, None, None], shares)

    @property
    def flat(self) -> Floats:
        return self.weights.reshape(len(self.weights), -1)

    def sums(self, tables: Floats) -> Floats:
        """By [pair, contrast and side, N_SUMS], from counts by [pair, subset, stratum]."""
        n, y, z, both = tables.transpose(1, 0, 2)
        factors, weights = unbiasing(n), self.flat
        excess = (both - y * z / np.maximum(n, 1)) * factors
        # A product for each pair, so that its rounding does not depend on the others in a batch.
        sums = np.concatenate([tables * (n > 1)[:, None], excess[:, None]], 1) @ weights
        return np.concatenate([sums, (n * factors)[:, None] @ weights**2], 1).swapaxes(1, 2)


def unbiasing(n: Floats) -> Floats:
    """By stratum. A small one shows only (n - 1)/n of its excess, and one record shows none."""
    return np.asarray((n > 1) * n / np.maximum(n - 1, 1))


def as_cells(n: Floats, y: Floats, z: Floats, both: Floats) -> Floats:
    """With the cells on a last axis."""
    return np.stack([n - y - z + both, y - both, z - both, both], -1).clip(0)


def summaries_of(sums: Floats) -> Floats:
    summaries = np.empty((*sums.shape[:-1], 5))
    summarise(np.ascontiguousarray(sums).reshape(-1, N_SUMS), summaries.reshape(-1, 5))
    return summaries


class ContrastTest:
    """The groups are the levels of the data's first covariate."""

    def __init__(self, data: Transactions) -> None:
        self.data, (keys, sizes) = data, data.strata_found
        self.levels, self.groups = np.unique(keys[:, 0], return_inverse=True)
        self.alike = alike = np.unique(keys[:, 1:], axis=0, return_inverse=True)[1]
        self.n_contrasts = 1 if len(self.levels) == 2 else len(self.levels)
        self.sides = Sides.of(self.groups, alike, 1.0 * sizes * (sizes > 1), self.n_contrasts)
        if data.design.size:  # which is the last of the keys
            self._size_runs = runs = np.unique(keys[:, :-1], axis=0, return_index=True)[1]
            others = np.unique(keys[runs, 1:-1], axis=0, return_inverse=True)[1]
            n = np.add.reduceat(sizes, runs).astype(np.float64)
            self._unsized = Sides.of(self.groups[runs], others, n * (n > 1), self.n_contrasts)
        self._log_choices = math.log(2 * self.n_contrasts)
        self._clusters = _Clusters(data, self.groups) if data.design.is_sampled else None
        totals = self._clusters.totals if self._clusters else 1.0 * sizes
        self._weighted = Sides.of(self.groups, alike, totals * (sizes > 1), self.n_contrasts)

    def least_z(self, max_log_p: float) -> float:
        """What every cell must reach, or a little less."""
        return -NormalDist().inv_cdf(max(math.exp(max_log_p - self._log_choices), _TINY)) - 1e-6

    def contrast_z(self, summaries: Floats, max_log_p: float) -> Floats:
        """By [contrast, cell], from the summaries of each one's two sides. 0 if too low."""
        sides = summaries.reshape(-1, 2, 5)
        score_contrasts(sides, self.least_z(max_log_p), z := np.zeros((len(sides), 4)))
        return z

    def table_z(self, tables: Floats, max_log_p: float) -> tuple[Floats, Floats]:
        """Summaries, and z by [pair, contrast, cell], from counts by [pair, subset, stratum].

        An item that is commoner in a group also makes its baskets bigger, which mimics a difference
        within sizes. So one must show with the sizes pooled too.
        """
        z = self.contrast_z(summaries := summaries_of(self.sides.sums(tables)), max_log_p)
        if self.data.design.size:
            pooled = self._unsized.sums(np.add.reduceat(tables, self._size_runs, 2))
            other = self.contrast_z(summaries_of(pooled), max_log_p)
            z = np.where(z * other > 0, np.sign(z) * np.minimum(np.abs(z), np.abs(other)), 0)
        return summaries, z.reshape(len(tables), self.n_contrasts, 4)

    def difference(
        self, pair: Codes, table: Floats, summaries: Floats, z: Floats, max_log_p: float
    ) -> Difference | None:
        """For one pair, the group that differs most clearly, allowing for the design."""
        backend, best, plain = self.data.backend, None, np.abs(z).min(1)
        weighted = backend.subset_weights(pair[None], CELLS)[0] if backend.is_weighted else table
        for group in np.argsort(-plain, kind="stable").tolist():
            if plain[group] < self.least_z(max_log_p):
                break
            t = self._design_t(pair, unbiasing(table[0]), weighted, group)
            ratios = (t / _pooled_t(summaries[2 * group : 2 * group + 2])).clip(0, 1)
            least = float(np.nan_to_num(ratios * np.abs(z[group])).min())
            df = self._clusters.df[group] if self._clusters else math.inf
            if (log_p := log_upper_tail(least, df) + self._log_choices) <= max_log_p:
                best, max_log_p = Difference(log_p, group, int(np.sign(z[group, 0]))), log_p
        return best

    def _design_t(self, pair: Codes, factors: Floats, table: Floats, group: int) -> Floats:
        """By cell, the difference in lift over its standard error, linearised at the mean lift."""
        n, y, z, both = table * (factors > 0)
        a, b, cells = y / np.maximum(n, _TINY), z / np.maximum(n, _TINY), as_cells(n, y, z, both)
        sides = self._weighted.weights[:, group] * (factors > 0)[:, None]
        observed = sides.T @ cells
        expected = (observed - np.outer(sides.T @ ((both - y * b) * factors), SIGNS)).clip(1e-9)
        lifts = observed / expected
        residuals = (_HAS_Y - a[:, None]) * (_HAS_Z - b[:, None]) * factors[:, None]
        scores = residuals[:, :, None] * SIGNS * lifts.mean(0) + np.diag(1 - lifts.mean(0))
        scores *= (sides @ (np.array([[1], [-1]]) / expected))[:, None]
        if self._clusters:
            variance = self._clusters.variance(pair, scores)
        else:
            variance = np.einsum("tr,trc->c", cells, scores**2)
        return np.asarray((lifts[0] - lifts[1]) / np.sqrt(np.maximum(variance, _TINY)))


def _pooled_t(summaries: Floats) -> Floats:
    """As `_design_t`, for the two multinomial tables that the likelihood ratio assumes."""
    observed = summaries[:, :EXCESS]
    expected, shares = observed - summaries[:, EXCESS:] * SIGNS, observed / observed.sum(1)[:, None]
    a, b = (shares @ _HAS_Y)[:, None], (shares @ _HAS_Z)[:, None]
    pooled = np.where(_HAS_Y, a, 1 - a) * np.where(_HAS_Z, b, 1 - b) * observed.sum(1)[:, None]
    slopes = np.eye(4) - ((_HAS_Y - a) * (_HAS_Z - b))[:, :, None] * SIGNS
    lifts = observed / expected
    scores = np.eye(4) / expected[:, None] - lifts.mean(0) * slopes / pooled[:, None]
    return np.asarray((lifts[0] - lifts[1]) / np.sqrt(np.einsum("sr,src->c", observed, scores**2)))


class _Clusters:
    """The ultimate-cluster estimate of variance. A cluster may have records in several groups."""

    def __init__(self, data: Transactions, groups: Ints) -> None:
        assert data.sampling is not None and data.strata is not None
        self._data, sampling, self._strata = data, data.sampling, data.strata.astype(np.int32)
        self._numbers, self._n = numbered_clusters(sampling)
        self._weights = np.ones(data.n_records) if sampling.weights is None else sampling.weights
        inside = self._strata >= 0
        numbers, strata = self._numbers[inside], self._strata[inside]
        self.totals = np.bincount(strata, self._weights[inside]).astype(np.float64)
        self._drawn_in = np.zeros(self._n, np.int64)
        if sampling.design_strata is not None:
            self._drawn_in[self._numbers] = sampling.design_strata
        self._drawn = np.bincount(
            self._drawn_in[np.unique(numbers)], minlength=sampling.n_design_strata
        )
        # By group. Neither side has more degrees of freedom than its own clusters give.
        memberships = np.unique(groups[strata] * self._n + numbers)
        of_group, of_cluster = np.divmod(memberships, self._n)
        only = np.bincount(of_group, np.bincount(of_cluster)[of_cluster] == 1)
        fewest = np.minimum(np.bincount(of_group), self._drawn.sum() - only)
        self.df: list[float] = np.minimum(fewest - 1, (self._drawn - 1).clip(0).sum()).tolist()

    def variance(self, pair: Codes, scores: Floats) -> Floats:
        data, cells = self._data, np.zeros(self._data.n_records, np.uint8)
        for bit, code in enumerate(pair.tolist()):
            cells[data.covers.row(code)] += 1 << bit
            if data.unknown is not None and (column := data.column_of[code]) >= 0:
                cells[data.unknown.row(column)] = OUTSIDE
        sums, n = np.zeros((self._n, 4)), self._drawn[:, None]
        sum_scores(cells, self._strata, self._numbers, self._weights, scores, sums)
        totals, squares = (
            np.column_stack([np.bincount(self._drawn_in, cell, len(n)) for cell in values.T])
            for values in (sums, sums**2)
        )
        # A cluster that is alone in its design stratum is measured from zero.
        centred = (n * squares - totals**2) / np.maximum(n - 1, 1)
        return np.asarray(np.where(n > 1, centred, squares).sum(0))
