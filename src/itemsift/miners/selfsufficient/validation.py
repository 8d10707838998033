"""Testing findings again on records that the search never saw."""

from typing import Any, Self

import numpy as np

from itemsift.data.derivation import Translator
from itemsift.inputs import read_alike
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.columns import tested_columns
from itemsift.miners.selfsufficient.options import MineOptions
from itemsift.results.run import Run
from itemsift.stats.corrections import CriticalValues, holm
from itemsift.stats.tests import exact_test
from itemsift.text import listed


class Validation(Itemsets):
    """The findings with their measures on the other data, and whether each is `confirmed`."""

    printed = "items", "count", "leverage", "lift", "p_value", "p_adjusted", "confirmed"

    @property
    def confirmed(self) -> Self:
        """The rows that held up."""
        return self[np.flatnonzero(self["confirmed"])]


def validate(found: Itemsets, options: MineOptions, other: Any, alpha: float | None) -> Validation:
    alpha = options.alpha if alpha is None else alpha
    uncorrected = CriticalValues(alpha, 1, correction=False)
    data = read_alike(other, found.data.reading)
    if given := options.given:
        data = data.stratified(given)
    data = data.translated(Translator(found.data.lineage, found.data.labels))

    scores = exact_test(data).score_all(found.codes)
    log_adjusted = holm(scores.log_p)
    confirmed = log_adjusted <= uncorrected.passing(1)
    columns = tested_columns(scores, data.n_records)
    columns |= {"p_adjusted": np.exp(log_adjusted), "confirmed": confirmed}
    notes = [f"Confirmed: {confirmed.sum():,} of {len(found):,}."]
    used = np.unique(found.codes.indices)
    if absent := listed(sorted(map(str, data.decode(used[data.counts[used] == 0])))):
        notes.append(f"The other data lacks these items, so nothing with them holds: {absent}.")
    within = f", given {' and '.join(given)}" if given else ""
    method = f"Tested on other data{within}; alpha {uncorrected.alpha:g}, with Holm's correction."
    recorded = {**found.run.options, "validation_alpha": uncorrected.alpha}
    run = Run(method, recorded, tuple(notes), found.run.stopped_by, found.run.exact_up_to)
    return Validation(data, found.codes, columns, run)
