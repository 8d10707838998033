"""One call of `read`: its options, and what it has to tell the user."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsInt

from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.reading.bins import Bins
from itemsift.reading.options import ReadConfig
from itemsift.text import listed, plural


class Plan(NamedTuple):
    """How to read a sheet. Columns go by position."""

    layout: str
    items: Sequence[int]  # the columns that yield items
    ids: Sequence[int] = ()
    split: str | None = None
    padding: Collection[str] = ()  # cells that only fill up the rows of baskets
    partly_unknown: Collection[int] | None = None  # one-hot columns, if decided on more rows


@dataclass(frozen=True)
class ColumnEncoder:
    """How a column's values become items, in this data or any other."""

    name: Hashable
    missing: str
    na_values: tuple[Hashable, ...]
    decimal: str | None
    is_numeric: bool = False
    bins: Bins | None = None
    left_out: bool = False
    remark: str | None = None  # what the summary says of the column


@dataclass(repr=False)
class FittedReader:
    """What one reading settled, so that other data can be read into the same items."""

    layout: str = "baskets"
    options: dict[str, Any] = field(default_factory=dict)  # for a source of any kind
    roles: dict[str, Any] = field(default_factory=dict)  # options for one with the same columns
    rules: Sequence[ColumnEncoder] = ()
    labels: Sequence[Hashable] = ()
    from_file: bool = False
    partly_unknown: Sequence[Hashable] = ()  # names of one-hot columns whose blanks are unknown


@dataclass
class ReadContext:
    options: ReadConfig
    from_file: bool = False
    like: FittedReader | None = None
    guessed: bool = False  # whether the layout was decided from the content
    layout: str = "baskets"
    roles: dict[str, Any] = field(default_factory=dict)  # as in `FittedReader`
    rules: Sequence[ColumnEncoder] = ()
    partly_unknown: Sequence[Hashable] = ()
    notes: list[str] = field(default_factory=list)
    has_doubts: bool = False

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> ReadContext:
        like = keywords.get("like")
        like = like.reading.get("like") if isinstance(like, Dataset) else like
        if like is not None and not isinstance(like, FittedReader):
            raise InputError("like must be a data set that `read` returned.")
        given = {name: value for name, value in keywords.items() if value is not None}
        return cls(ReadConfig.checked((like.options if like else {}) | given), like=like)

    def doubt(self, note: str) -> None:
        """A note that the user sees even if they gave the layout."""
        self.notes.append(note)
        self.has_doubts = True

    def dropped(self, number: SupportsInt, noun: str, reason: str = "") -> None:
        if int(number):
            self.notes.append(f"Dropped {plural(int(number), noun)}{reason and ' '}{reason}.")

    def fitted(self, labels: Sequence[Hashable]) -> FittedReader:
        general = "exclude", "missing", "na_values", "merge_case"
        options = {name: getattr(self.options, name) for name in general}
        return FittedReader(
            self.layout,
            options,
            self.roles,
            self.rules,
            labels,
            self.from_file,
            self.partly_unknown,
        )

    def name(self, what: str, names: Iterable[Hashable]) -> None:
        if text := listed(names):
            self.notes.append(f"{what}: {text}.")
