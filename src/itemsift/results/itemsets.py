"""Itemsets with their measures."""

from collections.abc import Hashable, Mapping
from typing import cast

from itemsift.data.dataset import Dataset
from itemsift.kernels.ragged import Ragged
from itemsift.results.run import Run
from itemsift.results.table import Column, Row, Table
from itemsift.text import braces

_NAMED_IN_FOOTNOTE = 3


class Itemset(Row):
    """The sorted `items`, and an attribute for each measure."""

    items: tuple[Hashable, ...]


class Itemsets(Table[Itemset]):
    """A table of itemsets. `codes` holds each one's item codes, in any order."""

    noun = "itemset"
    row_type = Itemset

    def __init__(
        self, data: Dataset, codes: Ragged, columns: Mapping[str, Column], run: Run
    ) -> None:
        super().__init__(data, {"items": codes, **columns}, run)

    @property
    def codes(self) -> Ragged:
        return cast(Ragged, self.columns["items"])

    def footnotes(self) -> list[str]:
        """The notes, after a line for each appendix: `2 rejected: {a, b}, {a, c}.`"""
        lines = []
        for name, others in self.appendices().items():
            if len(others):
                named = ", ".join(map(braces, others[:_NAMED_IN_FOOTNOTE]["items"]))
                rest = " and more" if len(others) > _NAMED_IN_FOOTNOTE else ""
                lines.append(f"{len(others):,} {name}: {named}{rest}.")
        return lines + super().footnotes()
