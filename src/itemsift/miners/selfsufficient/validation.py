"""Testing findings again on records that the search never saw."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from itemsift.data.derivation import Translator
from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.inputs import read_alike
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.columns import tested_columns
from itemsift.miners.selfsufficient.options import MineOptions
from itemsift.reading.side import line_hierarchy
from itemsift.results.methods import WEBB_AND_VREEKEN, how_tested
from itemsift.stats.corrections import CriticalValues, holm
from itemsift.stats.design_based import make_test
from itemsift.text import listed, plural


class Validation(Itemsets):
    """The findings with their measures on the other data, and whether each is `confirmed`."""

    printed = (
        "items",
        "count",
        "leverage",
        "lift",
        "odds_ratio",
        "excess_revenue",
        "p_value",
        "p_adjusted",
        "confirmed",
    )

    @property
    def confirmed(self) -> Self:
        """The rows that held up."""
        return self[np.flatnonzero(self["confirmed"])]


def validate(found: Itemsets, options: MineOptions, other: Any, alpha: float | None) -> Validation:
    alpha = options.alpha if alpha is None else alpha
    uncorrected = CriticalValues(alpha, 1, correction=False)
    data = options.designed(read_alike(other, found.data.reading), like=found.data.design)
    lineage = found.data.lineage
    if further := line_hierarchy(options.hierarchy, data):  # new products have categories too
        lineage = replace(lineage, hierarchy=lineage.hierarchy.joined(further))
    data = data.translated(Translator(lineage, found.data.labels))

    scores = make_test(data).score_all(found.codes)
    log_adjusted = holm(scores.log_p)
    confirmed = log_adjusted <= uncorrected.passing(1)
    columns = tested_columns(data, found.codes, scores)
    columns |= {"p_adjusted": np.exp(log_adjusted), "confirmed": confirmed}
    notes = [f"Confirmed: {confirmed.sum():,} of {len(found):,}."]
    used = np.unique(found.codes.indices)
    if absent := listed(sorted(map(str, data.decode(used[data.counts[used] == 0])))):
        notes.append(f"The other data lacks these items, so nothing with them holds: {absent}.")
    within = f", {allowing}" if (allowing := allowance(data)) else ""
    method = f"Tested on other data{within}; alpha {uncorrected.alpha:g}, with Holm's correction."
    used_options = {**found.run.options, **recorded(data), "validation_alpha": uncorrected.alpha}
    notes += design_notes(data)
    procedure = (
        f"On these records we tested {plural(len(found), 'itemset')} that had been found in "
        f"others, for productivity as defined by {WEBB_AND_VREEKEN}.",
        *how_tested(data),
        f"With Holm's correction at {uncorrected.alpha:g}, {confirmed.sum():,} held up.",
    )
    run = replace(
        found.run, method=method, options=used_options, notes=tuple(notes), procedure=procedure
    )
    return Validation(data, found.codes, columns, run)
