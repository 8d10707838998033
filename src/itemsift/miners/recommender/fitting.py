"""Learning what each item of a basket adds to the score of every other.

Among the commonest items that is Steck's EASE: a ridge regression of each item on all the others.
A pair with a rarer item gets its excess count, shrunk as the ridge would shrink it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Floats, Int32s, Ints, Rank, Ranks
from itemsift.data.labels import by_label
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.recommender.kernels import (
    Accumulator,
    Together,
    count_together,
    keep_heaviest,
)
from itemsift.runtime.budget import check_limits
from itemsift.stats.margin_matrix import MarginMatrix

HEAD = 2500  # items; the regression's time grows as the cube
MOST_LINKS = 200  # from one item to the head, and as many again where either is outside it
RIDGE, RIDGE_SHARE = 100.0, 0.5  # an item's penalty: so many baskets, and this share of its own
POPULARITY = 0.1  # times an item's support is its score for an empty basket
TAIL_SHARE = 0.5  # for the items that the regression would have shared the credit with
_PAIRS_AT_ONCE = 1 << 20
_BYTES_PER_PAIR = 60
_STRATA_AT_ONCE = 1024
_BLOCK = 128  # rows


class Learned(NamedTuple):
    """Links, by source."""

    sources: Ranks
    targets: Ranks
    counts: Int32s  # the baskets with both
    weights: Floats

    def take(self, rows: Ints) -> Learned:
        return Learned(*(column[rows] for column in self))  # type: ignore[arg-type]


def basket_weights(data: Transactions) -> Floats:
    """Big baskets count for less, and so do those of a frequent customer. An item's mean is 1."""
    sizes = np.bincount(data.covers.indices, minlength=data.n_records)
    weights = np.ones(data.n_records)
    if data.design.size:
        weights /= np.sqrt(np.maximum(sizes, 2))
    if data.sampling is not None:
        clusters = data.sampling.clusters
        weights /= np.where(clusters < 0, 1, np.bincount(clusters + 1)[clusters + 1]) ** 0.25
    if data.strata is not None:
        weights[data.strata < 0] = 0
    return np.asarray(weights * (sizes[weights > 0].sum() / max((weights * sizes).sum(), 1e-300)))


def accumulator(n_items: int, n_columns: int = 0) -> Accumulator:
    marks, touched = np.zeros(n_items, np.int32), np.zeros(n_items + 1, Rank)
    return Accumulator(np.zeros(n_items), marks, touched, np.zeros(n_columns + 1, bool))


class Fit:
    """The items are ranked by their weighted counts."""

    def __init__(self, data: Transactions) -> None:
        self._weights = weights = basket_weights(data)
        items = np.arange(data.n_items).repeat(data.counts)
        totals = np.bincount(items, weights[data.covers.indices], data.n_items).astype(np.float64)
        order = by_label(np.arange(data.n_items, dtype=Code), data.labels)
        self.order: Codes = order[np.argsort(-totals[order].astype(np.float32), kind="stable")]
        self._totals = totals[self.order]
        self.base = np.minimum.accumulate(POPULARITY * self._totals / max(weights.sum(), 1e-300))
        self._covers = data.covers.take(self.order)
        self._strata = _covariate_strata(data)
        if not weights.all():
            inside = weights[self._covers.indices] > 0
            lengths = self._covers.sums((weights > 0).astype(np.int64))
            self._covers = CSR.from_lengths(lengths, self._covers.indices[inside])
        self._baskets = self._covers.transposed(data.n_records)
        self._n_head = min(HEAD, data.n_items)

    def links(self) -> Learned:
        h = self._n_head
        gram, counts = np.zeros((h, h)), np.zeros((h, h), np.int32)
        others = self._weights * (self._baskets.lengths - 1).clip(0)
        margins, sizes = self._margins(others), self._stratum_sums(others * self._baskets.lengths)
        tail, n_held = [Learned(*np.empty((3, 0), np.int32), np.empty(0))], 0  # type: ignore[call-arg]
        for pairs in self._pairs():
            in_head = pairs.seconds < h
            places = pairs.firsts[in_head], pairs.seconds[in_head]
            gram[places], counts[places] = pairs.weights[in_head], pairs.counts[in_head]
            rest = Together(*(column[~in_head] for column in pairs))  # type: ignore[arg-type]
            tail.append(self._excesses(rest, margins, sizes))
            if (n_held := n_held + len(tail[-1].counts)) > 2 * MOST_LINKS * len(self.order):
                tail = [self._heaviest(_joined(tail))]
                n_held = len(tail[0].counts)
            check_limits(_BYTES_PER_PAIR * n_held + 5 * gram.nbytes)
        links = _joined([self._regression(gram, counts), self._heaviest(_joined(tail))])
        return links.take(self._by_source(links).indices)

    def _pairs(self) -> Iterator[Together]:
        first, m = 0, len(self.order)
        space, room = accumulator(m), min(_PAIRS_AT_ONCE, m * m) + m
        work = self._covers.sums(self._baskets.lengths).cumsum()
        while first < m:
            stop = min(int(work.searchsorted(work[first] + 32 * _PAIRS_AT_ONCE)) + 1, m)
            found = Together(*np.empty((3, room), np.int32), np.empty(room))  # type: ignore[call-arg]
            first, n = count_together(
                self._covers, self._baskets, self._weights, first, stop, self._n_head, space, found
            )
            yield Together(*(column[:n] for column in found))  # type: ignore[arg-type]

    def _regression(self, upper: Floats, counts: Int32s) -> Learned:
        h, totals = self._n_head, self._totals[: self._n_head]
        gram = upper + upper.T
        gram[np.diag_indices(h)] = RIDGE + (1 + RIDGE_SHARE) * totals
        if self._strata.any():
            gram -= self._between_strata()
        invert(weights := gram)
        weights /= -weights.diagonal()
        weights.round(12, weights)  # keeps equal weights equal, whatever the order of the sums
        weights[np.diag_indices(h)] = 0
        n = min(MOST_LINKS, h)
        targets = np.concatenate(
            [_largest(weights[i : i + _BLOCK], n) for i in range(0, h, _BLOCK)]
        )
        sources = np.arange(h, dtype=Rank).repeat(n)
        together = counts[sources, targets] + counts[targets, sources]
        links = Learned(sources, targets, together, weights[sources, targets])
        return links.take(np.flatnonzero(links.weights))

    def _between_strata(self) -> Floats:
        """The part of the head's Gram matrix that the covariates account for."""
        h, sizes = self._n_head, self._stratum_sums(self._weights)
        (indptr, strata), values = self._margins(self._weights)
        items = np.arange(h).repeat(np.diff(indptr[: h + 1]))
        strata, values = strata[: len(items)], values[: len(items)]
        between: Floats = -np.outer(self._totals[:h], self._totals[:h] / sizes.sum())
        for start in range(0, len(sizes), _STRATA_AT_ONCE):
            check_limits()
            block = np.zeros((min(_STRATA_AT_ONCE, len(sizes) - start), h))
            own = np.flatnonzero((strata >= start) & (strata < start + len(block)))
            block[strata[own] - start, items[own]] = values[own] / np.sqrt(sizes[strata[own]])
            between += block.T @ block
        return between

    def _excesses(self, pairs: Together, margins: MarginMatrix, sizes: Floats) -> Learned:
        """Both links of each pair that is commoner than its items' numbers of partners predict."""
        factors = 1 / np.maximum(sizes, 1e-300)
        excess = pairs.weights - margins.pair_sums(pairs.firsts, pairs.seconds, factors)
        rows = np.flatnonzero(excess > 0)
        firsts, seconds = pairs.firsts[rows], pairs.seconds[rows]
        sources, targets = np.append(firsts, seconds), np.append(seconds, firsts)
        penalised = RIDGE + (1 + RIDGE_SHARE) * self._totals[sources]
        weights = (TAIL_SHARE * np.tile(excess[rows], 2) / penalised).round(12)
        return Learned(sources, targets, np.tile(pairs.counts[rows], 2), weights)

    def _heaviest(self, links: Learned) -> Learned:
        keep = np.zeros(len(links.counts), bool)
        # Of equal links, the one to the commoner item stays.
        sizes = links.weights - links.targets * (1e-13 / len(self.order))
        keep_heaviest(self._by_source(links), sizes, np.empty(MOST_LINKS, np.int32), keep)
        return links.take(np.flatnonzero(keep))

    def _by_source(self, links: Learned) -> CSR:
        return CSR.from_pairs(links.sources, np.arange(len(links.sources)), len(self.order))

    def _stratum_sums(self, by_basket: Floats) -> Floats:
        return np.bincount(self._strata, by_basket).astype(np.float64)

    def _margins(self, by_basket: Floats) -> MarginMatrix:
        """By item and stratum, the sum over its baskets."""
        m, width, records = len(self.order), int(self._strata.max()) + 1, self._covers.indices
        keys = np.arange(m).repeat(self._covers.lengths) * width + self._strata[records]
        keys, places = np.unique(keys, return_inverse=True) if width > 1 else (np.arange(m), keys)
        strata = CSR.from_lengths(np.bincount(keys // width, minlength=m), keys % width)
        sums = np.bincount(places, by_basket[records], len(keys))
        return MarginMatrix(strata, sums.astype(np.float64))


def invert(matrix: Floats) -> None:
    """A positive definite matrix, in place, by Schur complements: half the work of `inv`."""
    if len(matrix) <= _BLOCK:
        matrix[:] = np.linalg.inv(matrix)
        return
    check_limits()
    half = len(matrix) // 2
    first, corner, last = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    invert(first)
    solved = first @ corner
    last -= corner.T @ solved
    invert(last)
    corner[:] = -solved @ last
    first -= corner @ solved.T
    matrix[half:, :half] = corner.T


def _largest(rows: Floats, n: int) -> Ranks:
    """The columns of each row's n entries of greatest size, end to end."""
    return np.argpartition(-np.abs(rows), n - 1)[:, :n].astype(Rank).ravel()


def _covariate_strata(data: Transactions) -> Ints:
    """By basket. Size is left to the weights, as a basket that is still being filled has none."""
    if data.strata is None or not (n := len(data.design.covariates)):
        return np.zeros(data.n_records, np.int64)
    merged = np.unique(data.strata_found.keys[:, :n], axis=0, return_inverse=True)[1]
    return np.append(merged, 0)[data.strata]


def _joined(parts: list[Learned]) -> Learned:
    return Learned(*map(np.concatenate, zip(*parts, strict=True)))
