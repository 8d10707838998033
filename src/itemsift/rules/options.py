"""Which rules were asked for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from itemsift.arrays import Flags
from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_list
from itemsift.errors import InputError, real_number, whole_number
from itemsift.results.methods import interval_sentence
from itemsift.results.run import Run
from itemsift.rules.rule_generation import Wanted
from itemsift.rules.splits import MOST_ITEMS
from itemsift.rules.table import check_measure


@dataclass
class RuleOptions:
    """The options of `Itemsets.rules`, checked."""

    min_confidence: float
    consequent: Any
    antecedent: Any
    min_lift: float | None
    max_consequent: int | None
    sort_by: str | None

    def __post_init__(self) -> None:
        self.min_confidence = real_number("min_confidence", self.min_confidence, 0, 1)
        if self.min_lift is not None:
            self.min_lift = real_number("min_lift", self.min_lift)
        if self.max_consequent is not None:
            self.max_consequent = whole_number("max_consequent", self.max_consequent)
        if self.sort_by is not None:
            check_measure("sort_by", self.sort_by)
        for side in "antecedent", "consequent":
            if getattr(self, side) is not None:
                setattr(self, side, as_list(getattr(self, side)))
                if not getattr(self, side):
                    raise InputError(f"{side} is empty. Name at least one item, or leave it out.")

    def wanted(self, data: Dataset) -> Wanted:
        def chosen(names: list[Any] | None) -> Flags:
            flags = np.full(data.n_items, names is None)
            for name in names or ():
                flags |= data.select(name)
            return flags

        most = min(self.max_consequent or MOST_ITEMS, MOST_ITEMS)
        sides = chosen(self.consequent), chosen(self.antecedent)
        return Wanted(float(self.min_confidence), most, *sides)

    def describe(self, run: Run, data: Dataset) -> Run:
        """The run that found the itemsets, followed by these options."""
        clauses = {
            "min_confidence": f"confidence at least {self.min_confidence:.15g}",
            "min_lift": f"lift at least {self.min_lift or 0:.15g}",
            "antecedent": f"{' or '.join(map(str, self.antecedent or ()))} in the antecedent",
            "consequent": f"only {' or '.join(map(str, self.consequent or ()))} in the consequent",
            "max_consequent": f"consequents up to size {self.max_consequent}",
        }
        asked = ", ".join(clause for name, clause in clauses.items() if getattr(self, name))
        method = f"{run.method} Rules with {asked}." if asked else run.method
        procedure = (
            *(run.procedure or [run.method]),
            f"Each itemset was split into rules{f' with {asked}' if asked else ''}.",
            "A rule's p-value is for its own split, and is not adjusted for multiple tests.",
            interval_sentence(data),
        )
        options = {**run.options, **vars(self)}
        return replace(run, method=method, options=options, procedure=procedure)
