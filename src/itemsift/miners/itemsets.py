"""Itemsets with their measures: what every miner returns."""

from collections.abc import Hashable, Iterable, Mapping
from typing import cast

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.rules.generate import generate
from itemsift.rules.options import RuleOptions
from itemsift.rules.table import Rules
from itemsift.text import braces

_NAMED_IN_FOOTNOTE = 3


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

    def family(self) -> tuple[CSR, Ints] | None:
        """Distinct itemsets with their counts, among them every subset of every row, if at hand."""
        return None

    def rules(
        self,
        min_confidence: float = 0.0,
        *,
        consequent: Iterable[Hashable] | Hashable = None,
        antecedent: Iterable[Hashable] | Hashable = None,
        min_lift: float | None = None,
        max_consequent: int | None = None,
        sort_by: str | None = None,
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
            threads: by default, one for each core.
        """
        asked = RuleOptions(
            min_confidence, consequent, antecedent, min_lift, max_consequent, sort_by
        )
        return generate(self.data, self.codes, self.family(), self.run, asked, threads)

    def footnotes(self) -> list[str]:
        """The notes, after a line for each appendix: `2 rejected: {a, b}, {a, c}.`"""
        lines = []
        for name, others in self.appendices().items():
            if len(others):
                named = ", ".join(map(braces, others[:_NAMED_IN_FOOTNOTE]["items"]))
                rest = " and more" if len(others) > _NAMED_IN_FOOTNOTE else ""
                lines.append(f"{len(others):,} {name}: {named}{rest}.")
        return lines + super().footnotes()
