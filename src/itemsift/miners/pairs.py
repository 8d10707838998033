"""What the searches of pairs share: their top k, their words, and their pages."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Code, Codes, Floats, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import by_label
from itemsift.design.wording import allowance, recorded
from itemsift.miners.itemsets import Itemsets
from itemsift.report.about import allowed_for
from itemsift.report.page import Json
from itemsift.results.cells import p_text
from itemsift.results.content import listing, page_content, why_nothing
from itemsift.results.run import Run
from itemsift.stats.corrections import CriticalValues
from itemsift.text import plural

_MOST_ROWS = 5000  # on a page


class BestPairs:
    """The k pairs of greatest value, with a row of figures each. Several threads may add to it."""

    def __init__(self, data: Dataset, k: int | None, n_figures: int) -> None:
        self._labels, self._k, self._lock = data.labels, k or math.inf, threading.Lock()
        self._parts = [(np.empty((0, 2), Code), np.empty(0), np.empty((0, n_figures)))]
        self.least_value = -math.inf  # of a pair that may still enter

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for part in self._parts for array in part)

    def __len__(self) -> int:
        return sum(len(values) for _, values, _ in self._parts)

    def add(self, pairs: Codes, values: Floats, figures: Floats) -> None:
        if not len(pairs):
            return
        with self._lock:
            self._parts.append((pairs, values, figures))
            if len(self) >= self._k:
                pairs, values, figures = self._joined()
                kth = np.sort(values)[-int(self._k)]
                self.least_value = float(kth - 1e-6 * (1 + abs(kth)))
                kept = values >= self.least_value
                self._parts = [(pairs[kept], values[kept], figures[kept])]

    def ranked(self) -> tuple[Codes, Floats]:
        """The pairs and their figures, by value and then by label."""
        pairs, values, figures = self._joined()
        places, used = (
            np.empty(len(self._labels), np.int64),
            by_label(np.unique(pairs), self._labels),
        )
        places[used] = np.arange(len(used))
        order = np.lexsort([*np.sort(places[pairs]).T[::-1], -values.round(8)])
        order = order[: int(min(self._k, len(order)))]
        return pairs[order], figures[order]

    def _joined(self) -> list[NDArray[Any]]:
        return [np.concatenate(arrays) for arrays in zip(*self._parts, strict=True)]


class TestedPairs(Itemsets):
    """A result of pairs that has a report of its own."""

    noun = "pair"

    def _report(
        self, kind: str, entry: Callable[[Any], Json], facts: list[tuple[str, str]], **more: Any
    ) -> Json:
        entries = [
            {"items": list(map(str, row.items)), "p": p_text(row.log10_p), "log10P": row.log10_p}
            | entry(row)
            for row in self[:_MOST_ROWS]
        ]
        why_empty = why_nothing(self.run, "no pair stands out more")
        lists = [listing("findings", entries, len(self), why_empty, "pairs")]
        facts = [*facts, allowed_for(self.data)]
        return (
            page_content(kind, self.data, self.run, lists, facts, self.data.design.omitted) | more
        )


def p_columns(log_p: Floats) -> dict[str, Floats]:
    return {"p_value": np.exp(log_p), "log10_p": log_p / math.log(10)}


def may_meet(choices: Ints, firsts: Ints, seconds: Ints) -> NDArray[np.bool_]:
    """Which pairs are not two choices of one column, from `choice_columns`."""
    return np.asarray((choices[firsts] < 0) | (choices[firsts] != choices[seconds]))


def describe_pairs(
    data: Dataset,
    sought: str,
    nothing: str,
    tests: Sequence[str],
    options: Mapping[str, Any],
    n_found: int,
    stopped_by: str | None,
    notes: Sequence[str],
) -> Run:
    """`sought` and `nothing` are clauses, and `tests` are sentences for a methods section."""
    k, alpha = options["k"], options["alpha"]
    method = ", ".join(filter(None, [sought, allowance(data)]))
    outcome = []
    if stopped_by:
        outcome = ["These are the best of the pairs that were searched. Others may rank higher."]
    elif not n_found:
        outcome = [f"Nothing was found: {nothing} than chance can explain."]
    elif k is not None and n_found < k:
        outcome = [f"There are fewer than {k:,}: only {plural(n_found, 'pair')} passed the tests."]
    critical = p_text(CriticalValues(alpha, data.n_items).log(2) / math.log(10))
    level = (
        f"The familywise error rate was held at {alpha:g} by a Bonferroni correction for all "
        f"possible pairs, which gave a critical value of {critical}."
    )
    return Run(
        f"{method}; alpha {alpha:g}, corrected for multiple tests.",
        {**options, **recorded(data)},
        (*outcome, *notes),
        stopped_by,
        procedure=(f"We searched for {method[0].lower()}{method[1:]}.", *tests, level),
    )
