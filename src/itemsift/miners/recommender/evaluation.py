"""How often a model offers an item that was hidden from a basket."""

from dataclasses import replace
from typing import Self

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.text import plural


class Evaluation(Table[Row]):
    """One row, with the model's hit rate beside that of offering the most popular items."""

    noun = "evaluation"

    @classmethod
    def of(cls, data: Dataset, run: Run, n: int, seed: int, hits: list[int], hidden: Ints) -> Self:
        columns: dict[str, Column] = {
            "n": np.array([n]),
            "baskets": np.array([len(hidden)]),
            "hit_rate": np.array([hits[0] / len(hidden)]),
            "popularity_hit_rate": np.array([hits[1] / len(hidden)]),
        }
        method = (
            "One item was hidden from each basket of two items or more. A hit has it among the "
            f"first {plural(n, 'offer')}."
        )
        notes = []
        if n_new := int((hidden < 0).sum()):
            notes.append(f"Counted as misses: {plural(n_new, 'hidden item')} new to the model.")
        options = {**run.options, "n": n, "seed": seed}
        return cls(data, columns, replace(run, method=method, options=options, notes=tuple(notes)))

    @property
    def hit_rate(self) -> float:
        return float(self["hit_rate"][0])

    @property
    def popularity_hit_rate(self) -> float:
        return float(self["popularity_hit_rate"][0])


def hide_one(baskets: CSR, sizes: Ints, seed: int) -> tuple[CSR, Ints]:
    """The baskets of two items or more, each without one at random; and that one.

    `sizes` count the items that the model does not know too. If one of those is hidden, it is -1.
    """
    rows = np.flatnonzero(sizes > 1)
    baskets, places = baskets.take(rows), np.random.default_rng(seed).integers(sizes[rows])
    is_known = places < baskets.lengths
    at, hidden = (baskets.indptr[:-1] + places)[is_known], np.full(len(rows), -1)
    hidden[is_known] = baskets.indices[at]
    return CSR.from_lengths(baskets.lengths - is_known, np.delete(baskets.indices, at)), hidden
