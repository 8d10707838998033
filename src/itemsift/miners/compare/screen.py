"""Which pairs may differ, from sparse margins."""

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int32s
from itemsift.miners.compare.contrasts import ContrastTest, summaries_of, unbiasing
from itemsift.miners.compare.kernels import N_SUMS
from itemsift.miners.compare.sparse_sides import SideRoom, SideWeights, sum_sides
from itemsift.stats.margin_matrix import MarginMatrix


class ContrastScreen:
    """For data in which no value is unknown."""

    def __init__(self, test: ContrastTest) -> None:
        self._test, data, sides = test, test.data, test.sides
        self._margins = MarginMatrix.of(data, np.arange(data.n_items))
        n, weights = data.strata_found.sizes.astype(np.float64), sides.flat
        self._weights = SideWeights(
            test.groups.astype(np.int32),
            test.alike.astype(np.int32),
            sides.shares[test.alike, test.groups.clip(max=test.n_contrasts - 1)],
            unbiasing(n),
            unbiasing(n) / n,
            sides.shares.T.copy(),
            sides.weights.swapaxes(0, 1).copy(),
            self._margins.times(weights).reshape(data.n_items, test.n_contrasts, 2),
            (n @ weights).reshape(-1, 2),
            ((n * unbiasing(n)) @ weights**2).reshape(-1, 2),
        )

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._weights)

    def may_differ(self, pairs: Codes, counts: Counts, max_log_p: float) -> Flags:
        sums, places = self.sums(pairs, counts)
        passing = self._test.contrast_z(summaries_of(sums), max_log_p)[:, 0] != 0
        wanted = np.zeros(len(pairs), bool)
        wanted[places[passing] // self._test.n_contrasts] = True
        return wanted

    def sums(self, pairs: Codes, counts: Counts) -> tuple[Floats, Int32s]:
        """As `Sides.sums`, for the contrasts that have both items on both sides.

        Also the place of each, in the order of [pair, contrast].
        """
        (n_contrasts, n_sets), n_strata = self._weights.shares.shape, len(self._weights.groups)
        zeros = *np.zeros((2, n_strata)), np.zeros((n_contrasts + 1, 2)), np.zeros(n_sets)
        sets = np.full(n_sets, -1, np.int32), np.zeros(n_sets + 3, np.int32), np.zeros(n_sets + 3)
        room = SideRoom._make([*zeros, *sets])
        places = np.empty(len(pairs) * n_contrasts, np.int32)
        sums = np.empty((len(places), 2, N_SUMS))
        both = self._test.data.backend.stratum_counts(pairs, counts)
        n = sum_sides(self._weights, self._margins, pairs, both, room, sums, places)
        return sums[:n], places[:n]
