"""What a column holds as a whole. Guesses read this, so the order of the rows cannot sway them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats, Ints
from itemsift.errors import InputError
from itemsift.reading import thresholds
from itemsift.reading.heuristics import is_index_name, is_key_name, is_serial, role_of
from itemsift.reading.numbers import ParsedValues, is_marker, parse_values
from itemsift.reading.options import ReadConfig
from itemsift.reading.sheet import CodedColumn, Sheet, ValueCounts, as_text


@dataclass(eq=False)
class Profile:
    """Its arrays have an entry for each distinct value."""

    place: int
    name: Hashable
    values: pl.Series
    counts: Ints
    n_blank: int
    parsed: ParsedValues
    marks: tuple[tuple[Hashable, ...], bool]  # as `Sheet.marks` gives them
    decimal: str | None  # the mark that the user gave
    likely: str | None  # and the one that the separator suggests
    is_categorical: bool
    column: CodedColumn | None = None  # if the rows are at hand

    def __post_init__(self) -> None:
        self.known = self.without(*self.marks)
        self.n_known = int(self.counts[self.known].sum())
        self.n_rows = int(self.counts.sum()) + self.n_blank
        self.n_values, self.role = int(np.count_nonzero(self.known)), role_of(self.name)
        # NaN for a word or a missing value. They are good enough to tell numbers and signs.
        self.numbers = np.where(self.known, self.parsed.numbers(self.decimal), np.nan)
        self.is_word = self.known & np.isnan(self.numbers)
        self.n_words = int(np.count_nonzero(self.is_word))

    def without(self, na_values: Sequence[Hashable], default_marks: bool) -> Flags:
        is_missing = self.parsed.has_default_mark & default_marks
        return ~(is_missing | is_marker(self.values, na_values, False) if na_values else is_missing)

    def by_row(self, by_value: Any, blank: object) -> Any:
        assert self.column is not None
        return self.column.by_row(by_value, blank)

    def texts(self, wanted: Flags) -> list[str]:
        if len(wanted) <= thresholds.SAMPLE_VALUES:
            return list(compress(self._texts, wanted.tolist()))
        return as_text(self.values.filter(wanted)).to_list()

    @cached_property
    def _texts(self) -> list[str]:
        return as_text(self.values).to_list()

    @cached_property
    def cells(self) -> dict[str, int]:
        """The known values with their counts; if there are many, those of the least hash."""
        wanted = self.known
        if len(wanted) > thresholds.SAMPLE_VALUES:
            hashes = as_text(self.values).hash().to_numpy()
            wanted = wanted & (hashes < 2**64 * thresholds.SAMPLE_VALUES // len(wanted))
        return dict(zip(self.texts(wanted), self.counts[wanted].tolist(), strict=True))

    @cached_property
    def yes(self) -> Flags:
        return self.known & ((self.numbers > 0) | self.parsed.is_yes)

    @cached_property
    def no(self) -> Flags:
        return self.known & ((self.numbers <= 0) | self.parsed.is_no)

    @cached_property
    def holds_flags(self) -> bool:
        says = self.parsed.is_yes | self.parsed.is_no | (self.numbers == 0) | (self.numbers == 1)
        return bool(says[self.known].all())

    @cached_property
    def holds_whole_numbers(self) -> bool:
        return bool((self.numbers == np.floor(self.numbers))[self.known].all())

    @property
    def is_distinct(self) -> bool:
        return self.n_known == self.n_values > 1 and self.values.dtype != pl.List

    @property
    def is_named_as_id(self) -> bool:
        return is_index_name(self.name) or is_key_name(self.name)

    @cached_property
    def holds_ids(self) -> bool:
        """Whether it tells the rows apart, and its name or its numbers show that to be its job."""
        if not self.is_distinct or self.is_categorical:
            return False
        return self.is_named_as_id or is_serial(self.numbers[self.known])

    def holds_amounts(self, is_binned: bool) -> bool:
        """Whether the values are numbers, but for a few words, rather than names or codes."""
        if self.n_words == self.n_values:
            if is_binned and self.n_words:
                raise InputError(
                    f"The column {self.name!r} holds no numbers, so it cannot be binned."
                )
            return False
        are_few = self.n_words <= max(1, thresholds.STRAY_WORDS * self.n_values)
        return is_binned or (are_few and not self.parsed.has_leading_zero[self.known].any())

    def mark(self, otherwise: str | None = None) -> str:
        """The decimal mark. `otherwise` settles what the values and the separator leave open."""
        point, comma, likely = self.parsed.by_point, self.parsed.by_comma, self.likely
        differ = (point < comma) | (point > comma)  # not for NaN
        if (sure := self.decimal or self.parsed.shown_mark) or not differ.any():
            return sure or likely or otherwise or "."
        examples = as_text(self.values.filter(differ)).sort()
        if likely == "," and not examples.str.contains(".", literal=True).any():
            return ","
        if likely == "." or (likely is None and examples.str.contains("[.$£]").all()):
            return "."
        if otherwise is None:
            raise InputError(
                f"In the column {self.name!r}, {examples[0]} could be a fraction or a number of "
                "thousands. Pass decimal='.' or decimal=','."
            )
        return otherwise

    def exact_numbers(self, otherwise: str | None = None) -> Floats:
        return np.where(self.known, self.parsed.numbers(self.mark(otherwise)), np.nan)

    def refuse(self, odd: Flags, job: str, wanted: str) -> None:
        """If any value is odd."""
        if odd.any():
            cell = self.texts(odd)[0]
            raise InputError(f"The {job} {self.name!r} holds {cell!r}, which is not {wanted}.")


def profiles(sheet: Sheet, places: Sequence[int], options: ReadConfig) -> list[Profile]:
    """Each is made once, and again only if the sheet's rows have changed."""
    made, columns = sheet.profiles, dict(zip(places, sheet.load(places), strict=True))
    new = [x for x in columns if x not in made or made[x].column is not columns[x]]
    for profile in tallied(sheet, new, [columns[x].tally() for x in new], options):
        made[profile.place], profile.column = profile, columns[profile.place]
    return [made[place] for place in places]


def confirmed(sheet: Sheet, columns: list[Profile], options: ReadConfig) -> list[Profile]:
    """The same for all the rows, if the sheet has only the first."""
    places = [column.place for column in columns]
    return tallied(sheet, places, sheet.tallies(places), options) if sheet.is_head else columns


def tallied(
    sheet: Sheet, places: Sequence[int], tallies: Sequence[ValueCounts], options: ReadConfig
) -> list[Profile]:
    """From distinct values and their counts, which any engine can supply."""
    found = []
    values = parse_values([tally.values for tally in tallies])
    for place, tally, parsed in zip(places, tallies, values, strict=True):
        name, marks = sheet.names[place], sheet.marks(place, options)
        hints = options.decimal, sheet.decimal, name in sheet.categorical
        found.append(Profile(place, name, *tally, parsed, marks, *hints))
    return found


def some_rows(columns: Sequence[Profile]) -> list[tuple[str, ...]]:
    """As text. Of many rows, an even sample in the order of their hashes."""
    coded = [x.column for x in columns[: thresholds.SAMPLE_ROWS] if x.column]
    rows = np.arange(columns[0].n_rows)
    if len(rows) > thresholds.SAMPLE_ROWS:
        hashes = np.zeros(len(rows), np.uint64)
        for column in coded:
            hashes = hashes * 31 + column.by_row(as_text(column.values).hash().to_numpy(), 0)
        rows = hashes.argsort()[np.linspace(0, len(rows) - 1, thresholds.SAMPLE_ROWS, dtype=int)]
    return list(zip(*(column.texts(rows) for column in coded), strict=True))
