"""What every data set knows about its items, wherever its records are."""

import difflib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Ints
from itemsift.counting.backend import CountingBackend
from itemsift.counting.money import Money
from itemsift.data.columns import Columns, RecordColumn
from itemsift.data.cuts import CutColumn
from itemsift.data.derivation import Derivation, Translator
from itemsift.data.design import ClusterCount, Design, Strata
from itemsift.data.labels import Items, as_list, label_key, label_order, loose_key, match_name
from itemsift.data.recipe import Recipe
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.text import plural


@dataclass(kw_only=True, eq=False, repr=False)
class Dataset(ABC):
    """Records of items. An item's *code* is its position in `labels`; every item occurs."""

    n_records: int
    labels: Sequence[Hashable]
    counts: Counts = field(init=False)  # by code
    columns: Columns | None = None
    name: str = ""  # of the file, without its folder
    summary: str = ""  # what was read and what was dropped
    warnings: tuple[str, ...] = ()  # the lines of the summary on what was dropped or is in doubt
    reading: Mapping[str, Any] = field(default_factory=dict)  # options that read others alike
    aliases: Mapping[Hashable, str] = field(default_factory=dict)  # `labels=`, by item as read
    money: Money | None = None  # from `value=`
    derivation: Derivation | None = None  # set if any items are negations or categories
    load_columns: Callable[[Collection[str]], None] | None = None  # record columns, in one pass
    design: Design = Design()  # noqa: RUF009

    @property
    @abstractmethod
    def backend(self) -> CountingBackend:
        """The engine that counts these records."""

    @property
    @abstractmethod
    def record_column_names(self) -> Sequence[str]:
        """The columns that may have one value a record."""

    @abstractmethod
    def value_counts(self, name: str) -> tuple[RecordColumn, Counts]:
        """Such a column, whose codes may be left out, and the number of records by value."""

    @property
    @abstractmethod
    def item_column_names(self) -> Sequence[str]:
        """The columns of order lines that may have one value an item."""

    @abstractmethod
    def item_values(self, name: str) -> Counter[tuple[Hashable, Hashable]]:
        """The number of lines by item, as it was read, and value of such a column."""

    @abstractmethod
    def designed(self, design: Design) -> Self:
        """The records in the design's strata and clusters, without the items of its columns."""

    @property
    @abstractmethod
    def strata_found(self) -> Strata:
        """A record with a blank covariate is in none."""

    @property
    @abstractmethod
    def cluster_count(self) -> ClusterCount: ...

    @abstractmethod
    def derived(self, recipe: Recipe, derivation: Derivation | None) -> Self:
        """The same records and strata with the recipe's items, even those that do not occur."""

    @abstractmethod
    def with_thresholds(self, cuts: Sequence[CutColumn]) -> Self:
        """The same records and strata, with a further item for each threshold."""

    @abstractmethod
    def keeping(self, wanted: Flags) -> Self:
        """The same records with only the wanted items."""

    @abstractmethod
    def records(self, items: Iterable[Hashable]) -> list[Any]:
        """The ids, or else the row numbers from 0, of the records that hold all the items."""

    @abstractmethod
    def count(self, items: Iterable[Hashable]) -> int:
        """The number of records that hold all the items."""

    @property
    def n_items(self) -> int:
        return len(self.labels)

    @property
    def total_weight(self) -> float:
        """In the units of `CountingBackend.subset_weights`."""
        return self.design.weight.total if self.design.weight else self.n_records

    @property
    def layout(self) -> str:
        """As it was read."""
        return getattr(self.reading.get("like"), "layout", "table" if self.columns else "baskets")

    @property
    def multiple_choice(self) -> set[str]:
        """The columns in which a record may have several items."""
        rules = getattr(self.reading.get("like"), "rules", ())
        return {str(rule.name) for rule in rules if rule.split}

    @cached_property
    def designs(self) -> dict[Hashable, Dataset | None]:
        """What `with_design` has made of this data set lately."""
        return {}

    @cached_property
    def items(self) -> list[Hashable]:
        """The labels, sorted."""
        return self.decode(label_order(self.labels))

    @property
    def column_of(self) -> Ints:
        """By item, its column, or -1."""
        return self.columns.of_item if self.columns else np.full(self.n_items, -1, np.int32)

    @property
    def has_unknowns(self) -> bool:
        return self.columns is not None and bool(self.columns.n_unknown.any())

    @cached_property
    def n_known(self) -> Ints:
        """By item, the number of records in which it is known to be present or absent."""
        if self.columns is None:
            return np.full(self.n_items, self.n_records)
        n_unknown: Ints = np.append(self.columns.n_unknown, 0)[self.columns.of_item]
        return np.subtract(self.n_records, n_unknown)

    @property
    def negated(self) -> Flags:
        """Which items are negations."""
        if self.derivation is None:
            return np.zeros(self.n_items, bool)
        return np.array([self.derivation.meaning(label).is_negated for label in self.labels], bool)

    @property
    def lineage(self) -> Derivation:
        """How the items come from those that were read, even if they are the same."""
        if self.derivation is not None:
            return self.derivation
        choices = {}
        if (columns := self.columns) is not None:
            by_column = CSR.from_matrix(columns.of_item[:, None] + 1)
            by_column = by_column.transposed(len(columns.names) + 1)
            several = self.multiple_choice
            for column, name in enumerate(columns.names):
                codes = by_column.row(column + 1)
                is_full = self.counts[codes].sum() + columns.n_unknown[column] == self.n_records
                if is_full and name not in several:
                    choices[name] = self.decode(codes)
        return Derivation(self.labels, choices)

    def translated(self, translator: Translator) -> Self:
        """These records, which are as they were read, with the translator's items."""
        return self.derived(translator.recipe(self.labels, self.columns), translator.derivation)

    def in_columns(self, names: Iterable[Hashable]) -> Flags:
        """Which items come from any of these columns, named in any case."""
        if self.columns is None:
            return np.zeros(self.n_items, bool)
        found = (match_name(name, self.columns.names) for name in names)
        numbers = [self.columns.names.index(name) for name in found if name is not None]
        return np.isin(self.columns.of_item, numbers)

    def from_columns(self, names: Sequence[str]) -> Flags:
        """As `in_columns`, for exact names, and for one-hot columns too."""
        chosen = self.in_columns(names)
        if names and self.layout == "onehot":
            chosen |= [str(label) in names for label in self.labels]
        return chosen

    def select(self, name: Hashable) -> Flags:
        """The item of this name or, if there is none, the items of the column of this name."""
        chosen = self.in_columns([name])
        if not chosen.any() or name in self.code_of:
            chosen = np.zeros(self.n_items, bool)
            chosen[self._code(name)] = True
        return chosen

    @cached_property
    def code_of(self) -> dict[Hashable, int]:
        """By label, and by what the item was called before `labels=` named it."""
        codes = {label: code for code, label in enumerate(self.labels)}
        for alias, label in self.aliases.items():
            for own, name in (alias, label), (f"not {alias}", f"not {label}"):
                if name in codes:
                    codes.setdefault(own, codes[name])
        return codes

    @cached_property
    def _code_by_text(self) -> dict[str, int]:
        return {loose_key(name): code for name, code in self.code_of.items()}

    def spelled(self, name: Hashable) -> Hashable:
        """The label for a name from elsewhere, where 7 may be "7". Any other name stays."""
        code = self.code_of.get(name)
        code = self._code_by_text.get(loose_key(name)) if code is None else code
        return name if code is None else self.labels[code]

    def encode(self, items: Iterable[Hashable] | Hashable) -> Codes:
        """The codes of the items, without repeats. A lone string or number is one item."""
        return np.fromiter(dict.fromkeys(map(self._code, as_list(items))), Code)

    def decode(self, codes: Ints) -> list[Hashable]:
        return [self.labels[code] for code in codes.tolist()]

    def itemset(self, codes: Ints) -> Items:
        """The labels of the codes, sorted."""
        return tuple(sorted(self.decode(codes), key=label_key))

    def set_aside(self, name: str) -> str | None:
        """The column of the design that this would be, or would be an item of."""
        text = f"{name.removeprefix('not ')}=".casefold()
        own = (column for column in self.design.columns if text.startswith(f"{column}=".casefold()))
        return next(own, None)

    def _code(self, item: Hashable) -> int:
        if not isinstance(item, Hashable):
            raise InputError(f"An item must be a name or a number, not a {type(item).__name__}.")
        if item in self.code_of:
            return self.code_of[item]
        if column := self.set_aside(str(item)):
            raise InputError(
                f"{item!r} is not an item here, because the tests allow for {column}. "
                "A column that is allowed for gives no items."
            )
        hint = " or ".join(map(repr, self._close_to(str(item).casefold())))
        raise InputError(
            f"The data has no item {item!r}." + (f" Did you mean {hint}?" if hint else "")
        )

    def _close_to(self, text: str) -> list[Hashable]:
        """The commonest names that start with the text or hold it as words; then similar ones."""
        names = [*self.decode(np.argsort(-self.counts, kind="stable")[:50_000]), *self.aliases]
        by_text = {str(name).casefold(): name for name in names[:100_000] if name in self.code_of}
        starting = [own for own in by_text if text and own.startswith(text)]
        starting.sort(key=lambda own: (own != text, own[len(text) :][:1].isalnum()))
        holding = [own for own in by_text if f" {text} " in f" {own} "]
        close = dict.fromkeys([*starting, *holding, *difflib.get_close_matches(text, by_text, n=3)])
        return [by_text[own] for own in close][:3]

    def __repr__(self) -> str:
        shape = f"{plural(self.n_records, 'record')}, {plural(self.n_items, 'item')}"
        return f"<{type(self).__name__}: {shape}>"
