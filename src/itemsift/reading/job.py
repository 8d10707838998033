"""One call of `read`: its options, and what it has to tell the user."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsInt

from itemsift.reading.options import Options
from itemsift.text import plural

if TYPE_CHECKING:
    from itemsift.reading.attributes import Rule


class Plan(NamedTuple):
    """How to read a sheet. Columns go by position."""

    layout: str
    items: Sequence[int]  # the columns that yield items
    ids: Sequence[int] = ()
    split: str | None = None
    padding: Collection[str] = ()  # cells that only fill up the rows of baskets
    partly_unknown: Collection[int] | None = None  # one-hot columns, if decided on more rows


@dataclass(repr=False)
class Precedent:
    """What one reading settled, so that other data can be read into the same items."""

    layout: str = "baskets"
    options: dict[str, Any] = field(default_factory=dict)  # for a source of any kind
    roles: dict[str, Any] = field(default_factory=dict)  # options for one with the same columns
    rules: Sequence[Rule] = ()
    labels: Sequence[Hashable] = ()
    from_file: bool = False
    partly_unknown: Sequence[Hashable] = ()  # names of one-hot columns whose blanks are unknown


@dataclass
class Job:
    options: Options
    from_file: bool = False
    guessed: bool = False  # whether the layout was decided from the content
    layout: str = "baskets"
    roles: dict[str, Any] = field(default_factory=dict)  # as in `Precedent`
    rules: Sequence[Rule] = ()
    partly_unknown: Sequence[Hashable] = ()
    notes: list[str] = field(default_factory=list)
    has_doubts: bool = False

    def doubt(self, note: str) -> None:
        """A note that the user sees even if they gave the layout."""
        self.notes.append(note)
        self.has_doubts = True

    def dropped(self, number: SupportsInt, noun: str, reason: str = "") -> None:
        if int(number):
            self.notes.append(f"Dropped {plural(int(number), noun)}{reason and ' '}{reason}.")

    def precedent(self, labels: Sequence[Hashable]) -> Precedent:
        general = "exclude", "missing", "na_values", "merge_case"
        options = {name: getattr(self.options, name) for name in general}
        return Precedent(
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


def listed(names: Iterable[Hashable], most: int = 8) -> str:
    """`a, b, c and 2 more`."""
    texts = [str(name)[:60] or "(unnamed)" for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
