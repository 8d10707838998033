"""How a source is to be read. `sniff` makes the plan, and the readers follow it."""

import shlex
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from itemsift.errors import InputError


class Dialect(NamedTuple):
    """Where the cells of a text file or worksheet are. Each field is an option of `read`."""

    encoding: str | None = None
    sheet: str | None = None
    sep: str | None = None
    comment: tuple[str, ...] = ()
    notation: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    header_rows: int | None = None
    skip_footer: int | None = None


@dataclass(frozen=True, repr=False)
class Plan:
    """`read(source, **plan.options)` repeats it. Columns go by their place in `names`."""

    layout: str
    names: Sequence[Hashable] = ()
    items: Sequence[int] = ()  # the columns that yield items; none for ragged baskets
    ids: Sequence[int] = ()
    left_out: Sequence[int] = ()  # row numbers, sizes, totals and weights
    split: str | None = None
    lists: Mapping[int, str] = field(default_factory=dict)  # a table's, with their separators
    padding: Collection[str] = ()  # cells that only fill up the rows of baskets
    partly_unknown: Collection[int] | None = None  # one-hot columns, if decided on more rows
    dialect: Dialect = Dialect()  # noqa: RUF009
    given: Mapping[str, Any] = field(default_factory=dict)  # the user's own options

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `read` that leave nothing open."""
        options = {**self.given, "layout": self.layout, **self.dialect._asdict()}
        options["id"] = [self._key(place) for place in self.ids]
        named = [self.names[place] for place in self.left_out if self.names[place] != ""]
        options["exclude"] = [*self.given.get("exclude", ()), *named]
        if self.layout == "long":
            options |= {"item": self._key(self.items[0]), "split": self.split}
        if self.lists:
            options["split"] = {self._key(place): sep for place, sep in self.lists.items()}
        return {name: value for name, value in options.items() if not _is_empty(value)}

    @property
    def flags(self) -> str:
        """The same, for the command line."""
        return as_flags(self.options)

    def __repr__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())

    def _key(self, place: int) -> Hashable:
        name = self.names[place]
        return name if name != "" and self.names.count(name) == 1 else place


def undecided(question: str, *choices: str) -> InputError:
    """The refusal where two readings are plausible."""
    return InputError(f"Cannot tell whether {question}. Pass {' or '.join(choices)}.")


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def as_flags(options: Mapping[str, Any]) -> str:
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += (f"--{flag}={shlex.quote(text)}" for text in _typed(name, value))
    return " ".join(words)


def _typed(name: str, value: Any) -> list[str]:
    """What follows each use of an option's flag."""
    if isinstance(value, Mapping):
        pairs = ((key, ",".join(_typed(name, own))) for key, own in value.items())
        return [text if key is None else f"{key}={text}" for key, text in pairs]
    if isinstance(value, list | tuple):
        return [",".join(map(str, value)) + ","] if name == "bins" else list(map(str, value))
    if name == "sep":
        return [{"\t": "tab", " ": "space"}.get(value, value)]
    return ["none" if value is None else str(value)]
