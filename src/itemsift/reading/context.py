"""One call of `read`: its options, and what it has to tell the user."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsInt

from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.reading.bins import Bins
from itemsift.reading.options import ReadConfig
from itemsift.reading.refusals import Fences
from itemsift.text import listed, plural


@dataclass(frozen=True)
class ColumnEncoder:
    """How a column's values become items, in this data or any other."""

    name: Hashable
    missing: str
    na_values: tuple[Hashable, ...]
    decimal: str | None
    default_marks: bool = True  # whether `NA` and the like are missing, besides `na_values`
    mark: str = "."  # the decimal mark of the first data, for numbers that leave it open
    is_numeric: bool = False
    bins: Bins | None = None
    fences: Fences = Fences()  # noqa: RUF009
    split: str | None = None  # between the answers, if a cell may hold several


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
    aside: Sequence[Hashable] = ()  # names of columns, such as covariates, that yield no items
    frequency: Hashable = None
    aliases: Mapping[Hashable, str] = field(default_factory=dict)  # as in `Dataset`


@dataclass
class ReadContext:
    options: ReadConfig
    from_file: bool = False
    like: FittedReader | None = None
    file_name: str = ""
    guessed: bool = False  # whether the layout was decided from the content
    layout: str = "baskets"
    roles: dict[str, Any] = field(default_factory=dict)  # as in `FittedReader`
    rules: Sequence[ColumnEncoder] = ()
    partly_unknown: Sequence[Hashable] = ()
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the notes on what was dropped or doubted

    @classmethod
    def of(cls, keywords: Mapping[str, Any], design: Iterable[Hashable] = ()) -> ReadContext:
        like = keywords.get("like")
        like = like.reading.get("like") if isinstance(like, Dataset) else like
        if like is not None and not isinstance(like, FittedReader):
            raise InputError("like must be a data set that `read` returned.")
        given = {name: value for name, value in keywords.items() if value is not None}
        options = ReadConfig.checked((like.options if like else {}) | given)
        options.design = (*design, *(like.aside if like else ()))
        return cls(options, like=like)

    def warn(self, note: str) -> None:
        """A note that the user sees even if they gave the layout, and that results carry."""
        self.notes.append(note)
        self.warnings.append(note)

    def dropped(self, number: SupportsInt, noun: str, reason: str = "", loud: bool = True) -> None:
        """It is not `loud` if no record changes, or the user asked for it by name."""
        if int(number):
            note = f"Dropped {plural(int(number), noun)}{reason and ' '}{reason}."
            (self.warn if loud else self.notes.append)(note)

    def name(self, what: str, names: Iterable[Hashable], loud: bool = False) -> None:
        if text := listed(names):
            (self.warn if loud else self.notes.append)(f"{what}: {text}.")

    def fitted(self, labels: Sequence[Hashable], aliases: Mapping[Hashable, str]) -> FittedReader:
        general = "exclude", "missing", "na_values", "merge_case"
        options = {name: getattr(self.options, name) for name in general}
        if self.options.na_by_column:
            options["na_values"] = {None: options["na_values"], **self.options.na_by_column}
        fields = self.roles, self.rules, labels, self.from_file, self.partly_unknown
        frequency = self.options.frequency
        aside = [*self.options.design, *([] if frequency is None else [frequency])]
        return FittedReader(
            self.layout, options, *fields, aside=aside, frequency=frequency, aliases=aliases
        )
