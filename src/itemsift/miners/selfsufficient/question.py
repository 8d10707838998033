"""What one search asks: the data as it is to be tested, and the checked options."""

from dataclasses import dataclass

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import Names, as_list
from itemsift.errors import InputError
from itemsift.miners.selfsufficient.measures import Measure
from itemsift.stats.critical import CriticalValues
from itemsift.stats.scoring import OTHER


@dataclass(frozen=True)
class Constraints:
    """Which itemsets compete for the top k."""

    max_size: int | None
    allowed: Flags  # by code
    required: Flags | None  # an itemset must hold one of these
    conflicts: Ints  # pairs of codes that may not be together, each as low * n_items + high
    lacking: str = "it holds none of the items that were asked for"

    @classmethod
    def resolve(
        cls,
        data: Dataset,
        max_size: int | None,
        including: Names,
        excluding: Names,
        conflicts: Ints,
    ) -> "Constraints":
        allowed, required = np.ones(data.n_items, bool), None
        for name in [] if excluding is None else as_list(excluding):
            allowed &= ~data.select(name)
        if including is not None:
            required = np.zeros(data.n_items, bool)
            for name in as_list(including):
                chosen = data.select(name) & allowed
                if not chosen.any():
                    raise InputError(f"{name!r} is both included and excluded.")
                required |= chosen
            if not required.any():
                raise InputError("including is empty. Name at least one item, or leave it out.")
        keys = conflicts.min(1).astype(np.int64) * data.n_items + conflicts.max(1)
        if required is None and (negated := data.negated & allowed).sum() > 1:
            # {not a, not b} only repeats {a, b}.
            return cls(max_size, allowed, allowed & ~negated, keys, "it holds only negations")
        return cls(max_size, allowed, required, keys)

    def in_conflict(self, itemsets: Ints) -> Flags:
        """For rows of codes, whether the last item conflicts with another."""
        others, last = itemsets[:, :-1].astype(np.int64), itemsets[:, -1:]
        keys = np.minimum(others, last) * len(self.allowed) + np.maximum(others, last)
        return np.asarray(np.isin(keys, self.conflicts).any(axis=1))

    def objection(self, codes: Ints) -> str | None:
        """Why the itemset may not compete, if it may not."""
        if self.max_size is not None and len(codes) > self.max_size:
            return f"it has more than {self.max_size} items"
        if not self.allowed[codes].all():
            return "it holds an excluded item"
        if self.required is not None and not self.required[codes].any():
            return self.lacking
        if any(self.in_conflict(codes[None, :size]) for size in range(2, len(codes) + 1)):
            return "it holds an item with its own category, or with a negation that it settles"
        return None


@dataclass(frozen=True)
class Question:
    data: Dataset
    k: int | None
    measure: Measure
    critical: CriticalValues
    constraints: Constraints
    redundancy: bool  # whether redundant itemsets are dropped
    value_bound: bool
    fisher_bound: bool

    def __post_init__(self) -> None:
        if self.measure.code == OTHER and self.conditional:
            raise InputError(
                "A measure of your own takes three plain supports, so it cannot allow for `given` "
                'or for unknown values. Leave out `given`, and read with missing="absent".'
            )

    @property
    def conditional(self) -> bool:
        """Whether itemsets are judged in strata or on a domain of their own."""
        return self.data.has_unknowns or self.data.backend.n_strata > 1
