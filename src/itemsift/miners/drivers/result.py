"""The result of `drivers`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from itemsift.data.labels import Names
from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.errors import InputError, real_number
from itemsift.inputs import read_alike
from itemsift.kernels.csr import CSR
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.content import content
from itemsift.miners.drivers.explanation import DriverExplanation, explain
from itemsift.miners.drivers.figures import rule_columns
from itemsift.miners.drivers.search import Searched
from itemsift.miners.drivers.selection import MOST_REJECTED
from itemsift.miners.drivers.tables import DriverTable, tested_elsewhere
from itemsift.report.page import Json
from itemsift.results.methods import how_tested, interval_sentence
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.text import listed


class Drivers(DriverTable):
    """The rules that best account for a target, best first."""

    noun = "driver"

    def __init__(self, config: DriverConfig, searched: Searched, run: Run) -> None:
        self._config, self._searched = config, searched
        data, selection = config.test.data, searched.selection
        rules = list(map(selection.codes, selection.findings))
        if config.held_out is None:
            super().__init__(data, rule_columns(config.test, rules), run)
        else:
            labels, alpha = list(map(data.decode, rules)), config.options.alpha
            super().__init__(
                *tested_elsewhere(config.conditions, labels, config.held_out, alpha), run
            )

    @cached_property
    def rejected(self) -> DriverTable:
        """The rules that rank above the k-th driver, and that a better one accounts for."""
        selection, test = self._searched.selection, self._config.test
        kinds = {"thresholds": selection.variants, "explained": selection.explained}
        rows = sorted((*pair, reason) for reason, pairs in kinds.items() for pair in pairs)
        columns = rule_columns(test, [selection.codes(rule) for rule, _, _ in rows])
        columns["reason"] = np.array([reason for _, _, reason in rows], str)
        columns["explained_by"] = CSR.from_arrays([selection.codes(by) for _, by, _ in rows])
        notes = [
            'The reason "thresholds" is that a better rule differs only in those. "explained" '
            "is that the rule is not significant among records that are alike in a better finding."
        ]
        if MOST_REJECTED in map(len, kinds.values()):
            notes.append(f"Only the best {MOST_REJECTED:,} for each reason are listed.")
        run = replace(self.run, method=f"Rejected rules. {self.run.method}", notes=tuple(notes))
        return DriverTable(test.data, columns, run)

    def explain(self, conditions: Names) -> DriverExplanation:
        """The effect sizes of any rule, with any thresholds, and why it is or is not a driver."""
        return explain(self._config, self._searched, self.run, conditions)

    def validate(self, other_data: Any, *, alpha: float | None = None) -> DriverTable:
        """Test each driver on other records, with Holm's correction, and measure its effects there.

        They get the same thresholds and allowances. By default `alpha` is that of the search.
        """
        options, conditions = self._config.options, self._config.conditions
        alpha = options.alpha if alpha is None else alpha
        alpha = real_number("alpha", alpha, 0, 1, above=True, below=True)
        other = read_alike(other_data, conditions.source.reading)
        other = options.designed(other, like=conditions.source.design)
        data, columns = tested_elsewhere(conditions, self["conditions"], other, alpha)
        lacking = data.decode(np.flatnonzero(data.counts == 0))
        if conditions.target_label in lacking:
            raise InputError(f"No record of the other data has {conditions.target_label!r}.")
        within = f", {allowing}" if (allowing := allowance(data)) else ""
        method = f"Drivers of {conditions.target_label}, tested on other data{within}; "
        method += f"alpha {alpha:g}, with Holm's correction."
        confirmed = f"Confirmed: {np.count_nonzero(columns['confirmed']):,} of {len(self):,}."
        if lacking:
            confirmed += f" No record of the other data has {listed(lacking)}."
        used = {**self.run.options, **recorded(data), "validation_alpha": alpha}
        notes, procedure = (
            (confirmed, *design_notes(data)),
            (method, *how_tested(data), confirmed, interval_sentence(data)),
        )
        run = replace(self.run, method=method, options=used, notes=notes, procedure=procedure)
        return DriverTable(data, columns, run)

    def appendices(self) -> Mapping[str, Table[Any]]:
        return {"rejected": self.rejected}

    def report_content(self) -> Json:
        return content(self._config, self, self.rejected)
