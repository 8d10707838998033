"""Both of the paper's bounds, as one minimum count for each branch and size."""

import math
from functools import cached_property

import numpy as np

from itemsift.arrays import Ints
from itemsift.counting.backend import Domain
from itemsift.miners.selfsufficient.measures import CustomMeasure
from itemsift.miners.selfsufficient.question import Question
from itemsift.stats.bounds import NEVER, Goal, ItemFacts, least_significant, min_counts
from itemsift.stats.scores import table_batches
from itemsift.stats.scoring import Demands


class Bounds:
    """For the items of `codes`, which are known here by their positions."""

    def __init__(self, question: Question, codes: Ints) -> None:
        self._question, self._codes = question, codes
        data = question.data
        counts = sure = data.counts[codes]
        if data.backend.n_strata > 1:
            sure = np.zeros_like(counts)
        elif data.has_unknowns:
            sure = self.sure[:, 0]
        self.facts = ItemFacts(counts, sure, data.n_known[codes] - counts)
        self._significant: dict[int, Ints] = {}

    @cached_property
    def sure(self) -> Ints:
        """By [item, stratum], the number of its records that have no unknowns."""
        backend, singles = self._question.data.backend, self._codes[:, None]
        tables: list[Ints] = [np.empty((0, 2, backend.n_strata), np.int64)]
        for batch in table_batches(backend, len(singles), 2):
            tables.append(backend.subset_counts(singles[batch], np.arange(2), Domain.COMPLETE))
        return np.concatenate(tables)[:, 1].copy()

    def demands(self, size: int, value: float) -> Demands:
        """What a superset of that size must be able to reach, by the bounds that are in use."""
        question = self._question
        return Demands(
            question.measure.code,
            value if question.value_bound and not self._custom else -math.inf,
            question.critical.passing(size) if question.fisher_bound else 0.0,
        )

    def goal(self, size: int, value: float) -> Goal:
        demands, max_size = self.demands(size, value), self._question.constraints.max_size
        if size not in self._significant:
            least = np.full(len(self._codes), NEVER)
            if max_size is None or size <= max_size:
                least_significant(self.facts, demands.log_p, least)
            self._significant[size] = least
        return Goal(
            demands.measure, demands.value, self._question.data.n_records, self._significant[size]
        )

    def min_counts(self, items: Ints, size: int, value: float) -> Ints:
        least = np.empty(len(items), np.int64)
        min_counts(self.facts, self.goal(size, value), items, least)
        if self._custom and self._question.value_bound and math.isfinite(value):
            counts, n = self.facts.counts[items], self._question.data.n_records
            least = np.maximum(least, self._custom.min_counts(counts, value, n))
        return least

    @property
    def _custom(self) -> CustomMeasure | None:
        measure = self._question.measure
        return measure if isinstance(measure, CustomMeasure) else None
