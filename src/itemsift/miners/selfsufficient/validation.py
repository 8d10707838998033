"""Testing findings again on records that the search never saw."""

from typing import Any, Self

import numpy as np

from itemsift.arrays import Floats
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Translator
from itemsift.inputs import read_alike
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.columns import tested_columns
from itemsift.results.run import Run
from itemsift.stats.critical import CriticalValues
from itemsift.stats.scores import batches_by_size, full_tables, score
from itemsift.text import listed


class Validation(Itemsets):
    """The findings with their measures on the other data, and whether each is `confirmed`."""

    printed = "items", "count", "leverage", "lift", "p_value", "p_adjusted", "confirmed"

    @property
    def confirmed(self) -> Self:
        """The rows that held up."""
        return self[np.flatnonzero(self["confirmed"])]


def validate(found: Itemsets, other: Any, alpha: float) -> Validation:
    uncorrected = CriticalValues(alpha, 1, correction=False)
    data = read_alike(other, found.data.reading)
    if given := found.run.options["given"]:
        data = data.stratified(given)
    data = data.translated(Translator(found.data.lineage, found.data.labels))

    figures = _figures(data, found.codes)
    log_adjusted = holm(figures[-1])
    confirmed = log_adjusted <= uncorrected.passing(1)
    columns = tested_columns(figures, data.n_records)
    columns |= {"p_adjusted": np.exp(log_adjusted), "confirmed": confirmed}
    notes = [f"Confirmed: {confirmed.sum():,} of {len(found):,}."]
    used = np.unique(found.codes.indices)
    if absent := listed(sorted(map(str, data.decode(used[data.counts[used] == 0])))):
        notes.append(f"The other data lacks these items, so nothing with them holds: {absent}.")
    within = f", given {' and '.join(given)}" if given else ""
    method = f"Tested on other data{within}; alpha {alpha:g}, with Holm's correction."
    options = {**found.run.options, "validation_alpha": alpha}
    run = Run(method, options, tuple(notes), found.run.stopped_by, found.run.exact_up_to)
    return Validation(data, found.codes, columns, run)


def holm(log_p: Floats) -> Floats:
    """The logarithms of Holm's adjusted p-values."""
    order, adjusted = np.argsort(log_p), np.empty(len(log_p))
    adjusted[order] = np.maximum.accumulate(log_p[order] + np.log(np.arange(len(order), 0, -1)))
    return np.minimum(adjusted, 0)


def _figures(data: Dataset, itemsets: CSR) -> Floats:
    """The rows are the itemsets' counts, leverages, lifts and log p."""
    figures = np.empty((4, itemsets.n_rows))
    for rows, codes in batches_by_size(data.backend, itemsets):
        tables = full_tables(data.backend, codes)
        figures[:, rows] = tables[:, -1].sum(1), *score(tables, data.n_records)
    return figures
