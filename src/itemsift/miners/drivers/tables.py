"""Rules for one target as rows, and their test on other records."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
lazy from matplotlib.figure import Figure

from itemsift.data.dataset import Dataset
from itemsift.data.labels import Items
from itemsift.errors import one_of, whole_number
from itemsift.miners.drivers.conditions import Conditions
from itemsift.miners.drivers.figures import EFFECTS, rule_columns
from itemsift.miners.drivers.rule_test import RuleTest
from itemsift.results.cells import WITH_INTERVAL
from itemsift.results.columnar import Column, Row
from itemsift.results.files import FilePath
from itemsift.results.formats import save_picture
from itemsift.results.table import Table
from itemsift.stats.corrections import CriticalValues, holm
from itemsift.text import plural
lazy from itemsift.report.plot import Plot, draw_forest


class Driver(Row):
    """A rule for the target. The effects are adjusted for any covariates."""

    conditions: Items
    coverage: int
    count: int
    rate: float
    base_rate: float
    odds_ratio: float
    p_value: float


class DriverTable(Table[Driver]):
    noun, row_type = "rule", Driver
    printed = (
        *("conditions", "coverage", "rate", "base_rate"),
        *(f"odds_ratio{WITH_INTERVAL}", "p_value"),
        *("p_adjusted", "confirmed", "reason", "explained_by"),
    )

    @property
    def confirmed(self) -> Self:
        """Of rules that were tested on other records, those that held up."""
        if "confirmed" not in self.columns:
            raise AttributeError("Only the result of `validate`, or of a holdout, has `confirmed`.")
        return self[np.flatnonzero(self["confirmed"])]

    def plot(
        self, path: FilePath | None = None, *, effect: str = "odds_ratio", n: int = 20
    ) -> Figure:
        """Draw the first `n` rules as a forest plot of an effect, and save to any path given."""
        effect, top = one_of("effect", effect, *EFFECTS), self[: whole_number("n", n)]
        names = [" and ".join(map(str, rule)) for rule in top["conditions"]]
        ends = (top[effect + end] for end in ("", "_low", "_high"))
        label = f"{effect.replace('_', ' ').capitalize()}, with its 95% interval"
        is_ratio = effect != "risk_difference"
        figure = draw_forest(names, *ends, label=label, is_ratio=is_ratio) if names else Plot()
        title = (
            f"What drives {self.run.options['target']}: {len(top):,} of {plural(len(self), 'rule')}"
        )
        figure.entitle(f"{title if names else 'Nothing was found'}\n{self.run.partial_mark}")
        if path is not None:
            save_picture(figure.picture, path)
        return figure


def tested_elsewhere(
    conditions: Conditions, rules: Sequence[Sequence[Hashable]], other: Dataset, alpha: float
) -> tuple[Dataset, dict[str, Column]]:
    """The rules' columns on other records, with Holm's correction."""
    there = conditions.only([label for rule in rules for label in rule], other)
    columns = rule_columns(RuleTest(there), there.codes(rules))
    log_adjusted = holm(np.asarray(columns["log10_p"]) * np.log(10))
    confirmed = log_adjusted <= CriticalValues(alpha, 1, correction=False).passing(1)
    return there.data, columns | {"p_adjusted": np.exp(log_adjusted), "confirmed": confirmed}
