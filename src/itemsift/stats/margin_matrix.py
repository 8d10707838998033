"""Every item's margins by stratum as a sparse matrix, and sums over the strata for many pairs.

The sums are sampled sparse products: the longer row of a pair is scattered once, and each of its
partners is gathered from it.
"""

from typing import NamedTuple, Self

import numpy as np

from itemsift.arrays import Code, Floats, Int32s, Ints, Out
from itemsift.counting.margins import StratumCounts
from itemsift.data.dataset import Dataset
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel


class MarginMatrix(NamedTuple):
    strata: CSR  # by row, the strata in which it has a value
    values: Floats

    @classmethod
    def of(cls, data: Dataset, codes: Ints) -> Self:
        """A row of counts for each of these items."""
        singles = codes.astype(Code)[:, None]
        return cls.from_counts(data.backend.stratum_counts(singles, data.counts[codes]))

    @classmethod
    def from_counts(cls, found: StratumCounts) -> Self:
        indptr, strata, counts = found.trimmed()
        return cls(CSR(indptr, strata), counts.astype(np.float64))

    def totals(self, values: Floats) -> Floats:
        """By row, the sum of some values that lie as this matrix's own do."""
        rows = np.arange(self.strata.n_rows).repeat(self.strata.lengths)
        return np.bincount(rows, values, self.strata.n_rows).astype(np.float64)

    def times(self, factors: Floats) -> Floats:
        """The product with a matrix by [stratum, column]."""
        sums = np.zeros((self.strata.n_rows, factors.shape[1]))
        _multiply(self, np.ascontiguousarray(factors), sums)
        return sums

    def pair_sums(self, firsts: Ints, seconds: Ints, factors: Floats) -> Floats:
        """By pair, the sum over strata of the two rows' values times the factor."""
        lengths, n = self.strata.lengths, len(firsts)
        swapped = lengths[firsts] < lengths[seconds]
        longer, shorter = np.where(swapped, seconds, firsts), np.where(swapped, firsts, seconds)
        pairs = CSR.from_pairs(longer, np.arange(n), self.strata.n_rows)
        sums, scattered = np.zeros(n), np.zeros(len(factors))
        factors = np.ascontiguousarray(factors)
        _sum_pairs(self, pairs, shorter.astype(np.int32), factors, scattered, sums)
        return sums


@kernel
def _multiply(matrix: MarginMatrix, factors: Floats, sums: Out[Floats]) -> None:
    indptr, strata = matrix.strata
    for row in range(len(sums)):
        for i in range(indptr[row], indptr[row + 1]):
            t, value = unsigned32(strata[unsigned(i)]), matrix.values[unsigned(i)]
            for k in range(unsigned(sums.shape[1])):
                sums[row, k] += value * factors[t, k]


@kernel
def _sum_pairs(
    matrix: MarginMatrix,
    pairs: CSR,  # by row, the pairs of which it is the longer
    shorter: Int32s,  # by pair
    factors: Floats,  # by stratum
    scattered: Out[Floats],  # by stratum, and zero between rows
    sums: Out[Floats],  # by pair
) -> None:
    (indptr, strata), values = matrix.strata, matrix.values
    for row in range(len(indptr) - 1):
        if pairs.indptr[row] == pairs.indptr[row + 1]:
            continue
        for i in range(indptr[row], indptr[row + 1]):
            scattered[strata[i]] = values[i] * factors[strata[i]]
        for place in range(pairs.indptr[row], pairs.indptr[row + 1]):
            pair, total = unsigned32(pairs.indices[place]), 0.0
            for i in range(unsigned(indptr[shorter[pair]]), unsigned(indptr[shorter[pair] + 1])):
                total += values[i] * scattered[unsigned32(strata[i])]
            sums[pair] = total
        for i in range(indptr[row], indptr[row + 1]):
            scattered[strata[i]] = 0.0
