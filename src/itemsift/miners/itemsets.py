"""Itemsets with their measures: what every miner returns."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Self, cast

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.rules.generate import affordable, generate, rules_cut_short
from itemsift.rules.options import RuleOptions
from itemsift.rules.table import Rules
from itemsift.runtime.budget import Budget
from itemsift.text import braces

_NAMED_IN_FOOTNOTE = 3
_BYTES_TO_INDEX = 300  # of memory limit for an itemset, whose items and index take half of that


class Itemset(Row):
    """The sorted `items`, and an attribute for each measure."""

    items: tuple[Hashable, ...]


class Itemsets(Table[Itemset]):
    """A table of itemsets. `codes` holds each one's item codes, in any order."""

    noun = "itemset"
    row_type = Itemset

    def __init__(self, data: Dataset, codes: CSR, columns: Mapping[str, Column], run: Run) -> None:
        super().__init__(data, {"items": codes, **columns}, run)

    @property
    def codes(self) -> CSR:
        return cast(CSR, self.columns["items"])

    def family(self, most: float = math.inf) -> tuple[CSR, Ints] | None:
        """Distinct itemsets with their counts, with every subset of every row, if at hand.

        They are at most `most`.
        """
        return None

    def up_to_size_within(self, n_rows: float) -> tuple[Self, int | None]:
        """The sizes that have at most so many rows, and the last of them if any is left out.

        Only a result that has yet to make its columns need leave any out.
        """
        return self, None

    def rules(
        self,
        min_confidence: float = 0.0,
        *,
        consequent: Iterable[Hashable] | Hashable = None,
        antecedent: Iterable[Hashable] | Hashable = None,
        min_lift: float | None = None,
        max_consequent: int | None = None,
        sort_by: str | None = None,
        time_limit: float | None = None,
        memory_limit: int | str | None = None,
        threads: int | None = None,
    ) -> Rules:
        """Split each itemset, in every way, into an antecedent and a consequent.

        Args:
            min_confidence: from 0 to 1.
            consequent: items or columns; a consequent holds nothing else.
            antecedent: items or columns; an antecedent holds at least one of them.
            min_lift: the least lift.
            max_consequent: the most items in a consequent.
            sort_by: a measure. By default the rules keep the order of their itemsets.
            time_limit: seconds.
            memory_limit: such as "2GB". Without one, more rules than fit in memory are refused.
            threads: by default, one for each core.

        A limit or Ctrl-C gives the rules of the itemsets up to some size, and a warning.
        """
        asked = RuleOptions(
            min_confidence, consequent, antecedent, min_lift, max_consequent, sort_by
        )
        budget = Budget(time_limit, memory_limit, progress=False)
        most, cause = affordable(budget, _BYTES_TO_INDEX)
        part, size = self.up_to_size_within(most)
        run = self.run if size is None else rules_cut_short(self.run, cause, size)
        rules = generate(self.data, part.codes, part.family(most), run, asked, budget, threads)
        if size is not None or budget.stopped_by:
            rules.run.warn_if_partial()
        return rules

    def footnotes(self) -> list[str]:
        """The notes, after a line for each appendix: `2 rejected: {a, b}, {a, c}.`"""
        lines = []
        for name, others in self.appendices().items():
            if len(others):
                named = ", ".join(map(braces, others[:_NAMED_IN_FOOTNOTE]["items"]))
                rest = " and more" if len(others) > _NAMED_IN_FOOTNOTE else ""
                lines.append(f"{len(others):,} {name}: {named}{rest}.")
        return lines + super().footnotes()
