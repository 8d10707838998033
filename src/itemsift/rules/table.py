"""Rules, held as a few counts each. A column is worked out when it is first read."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_list
from itemsift.errors import InputError
from itemsift.inputs import read, read_locally
from itemsift.kernels.csr import CSR
from itemsift.results.cells import WITH_INTERVAL
from itemsift.results.columnar import Column, LazyColumns, Row, take_rows
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.results.vocabulary import Vocabulary
from itemsift.rules.measures import MEASURES, Measures
from itemsift.rules.narrowing import narrowed
from itemsift.rules.recommender import Offers, Recommendations, RuleIndex
from itemsift.rules.rule_generation import copy_side, total_length
from itemsift.rules.splits import Fields

SIDES = "antecedents", "consequents"
_ROUNDING = 1e-12


class Rule(Row):
    """Has an attribute for each column, with `_` for a space."""

    antecedents: tuple[Hashable, ...]
    consequents: tuple[Hashable, ...]

    @property
    def antecedent_support(self) -> float:
        return float(getattr(self, "antecedent support"))

    @property
    def consequent_support(self) -> float:
        return float(getattr(self, "consequent support"))


class Rules(Table[Rule]):
    """A table of rules, with mlxtend's columns and more."""

    noun = "rule"
    row_type = Rule
    printed: tuple[str, ...] = (*SIDES, "count", "support", "confidence", "lift", "p_value")

    def __init__(self, data: Dataset, itemsets: CSR, fields: Fields, run: Run) -> None:
        self._itemsets, self._fields = itemsets, fields
        if data.layout == "table":
            self.printed = (*self.printed[:-1], f"odds_ratio{WITH_INTERVAL}", "p_value")
        self._recommenders: dict[str, RuleIndex] = {}
        make = _RuleColumns(itemsets, fields, data.n_records).make
        super().__init__(data, LazyColumns((*SIDES, *MEASURES), make), run)

    def sorted(self, by: str = "confidence") -> Self:
        """The best rules first, by any measure. Ties keep their order."""
        return self[self.ranking(by)]

    def recommend(
        self, basket: Iterable[Hashable], n: int = 5, *, by: str = "confidence"
    ) -> Recommendations:
        """The `n` best items that the basket lacks, each scored by the best rule that gives it.

        Items that the rules' data never had are in the result's `unknown`, and give a warning.
        """
        items = basket if isinstance(basket, Mapping) else as_list(basket)
        data = read([items], layout="baskets", **self.data.reading)
        return self._recommender(by).recommend(data, n, threads=1, name_baskets=False)

    def recommend_many(
        self, baskets: Any, n: int = 5, *, by: str = "confidence", threads: int | None = None
    ) -> Recommendations:
        """As `recommend`, for anything that `read` takes. `basket` is the id or the row number."""
        data = read_locally(baskets, self.data.reading)
        return self._recommender(by).recommend(data, n, threads=threads, name_baskets=True)

    def _recommender(self, by: str) -> RuleIndex:
        check_measure("by", by)
        if by not in self._recommenders:
            self._recommenders[by] = RuleIndex(self, by, self._offers(by))
        return self._recommenders[by]

    def _offers(self, by: str) -> Offers:
        """The rules with one consequent, and those parts of the others that have a lift above 1."""
        sources = np.flatnonzero(np.bitwise_count(self._fields["masks"]) == 1)
        rules, sides = self[sources], (cast(CSR, self.columns[side]) for side in SIDES)
        if more := narrowed(self.data, *sides):
            parts = Rules(self.data, more.itemsets, more.fields, self.run)[more.parts]
            raises = parts["lift"] > 1 + _ROUNDING
            rules, sources = rules._joined(parts[raises]), np.append(sources, more.sources[raises])
        order = rules.ranking(by, then="count")
        return Offers(rules[order], sources[order])

    def _joined(self, other: Rules) -> Self:
        added = other._fields | {"rows": other._fields["rows"] + self._itemsets.n_rows}
        fields = {name: np.append(field, added[name]) for name, field in self._fields.items()}
        return type(self)(self.data, CSR.stack([self._itemsets, other._itemsets]), fields, self.run)

    def ranking(self, by: str, then: str | None = None) -> Ints:
        """The row numbers, best first: by rising p, or by falling values of another measure."""
        check_measure("by", by)
        keys = self["log10_p"] if sort_key(by) == "log10_p" else -self[by]
        return np.lexsort([-self[then], keys] if then else [keys])

    def sizes(self) -> Ints:
        """By rule, its number of items."""
        return self._itemsets.lengths.astype(np.int8)[self._fields["rows"]]

    def __len__(self) -> int:
        return len(self._fields["rows"])

    def _with_rows(self, rows: range | NDArray[Any]) -> Self:
        fields: Any = {name: take_rows(field, rows) for name, field in self._fields.items()}
        return type(self)(self.data, self._itemsets, fields, self.run)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        few = len(self) < self._itemsets.n_rows
        itemsets = self._itemsets.take(self._fields["rows"]) if few else self._itemsets
        return Vocabulary(self.data.labels, [itemsets])


def sort_key(measure: str) -> str:
    return "log10_p" if measure == "p_value" else measure


def check_measure(option: str, name: object) -> None:
    if not isinstance(name, str) or name not in MEASURES:
        raise InputError(f"{option} must be one of {', '.join(MEASURES)}, not {name!r}.")


class _RuleColumns:
    def __init__(self, itemsets: CSR, fields: Fields, n_records: int) -> None:
        self._itemsets, self._fields, self._n_records = itemsets, fields, n_records

    def make(self, name: str) -> Column:
        if name in SIDES:
            return self._side(name == "consequents")
        return self._fields[name] if name in self._fields else self._measures[name]

    def _side(self, is_consequent: bool) -> CSR:
        rows, masks = self._fields["rows"], self._fields["masks"]
        n_values = int(np.bitwise_count(masks).sum())
        if not is_consequent:
            n_values = total_length(self._itemsets, rows) - n_values
        side = CSR(np.empty(len(rows) + 1, np.int64), np.empty(n_values, np.int32))
        copy_side(self._itemsets, rows, masks, is_consequent, side)
        return side

    @cached_property
    def _measures(self) -> Measures:
        counts = [
            self._fields[name] for name in ("antecedent_counts", "consequent_counts", "counts")
        ]
        domains = np.broadcast_to(self._fields.get("domains", self._n_records), len(counts[0]))
        return Measures([column[:, None] for column in (domains, *counts)], self._n_records)
