"""The reading options, and the limits on input."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from itemsift.data.dataset import Dataset
from itemsift.data.labels import Names, match_name
from itemsift.errors import InputError, shown, whole_number

LAYOUTS = "baskets", "long", "onehot", "table"
NOTATIONS = "plain", "wrapped", "quoted", "spmf"
MAX_LINE_BYTES = 64 << 20
MAX_COLUMNS = 100_000
MAX_ITEMS = 50_000_000
MAX_RECORDS = 2**31 - 1
MAX_REPEATED_ROWS, MAX_REPEATED_CELLS = 50_000_000, 250_000_000  # that `frequency` makes

Binning = int | Literal["log"] | Sequence[float] | None


class ReadOptions(TypedDict, total=False):
    """The keywords of `read`."""

    layout: str | None
    id: Names
    item: Hashable
    split: str | Mapping[Any, str | None] | None
    quantity: Hashable
    frequency: Hashable
    value: Names
    labels: Any
    columns: Names
    exclude: Names
    missing: str
    na_values: Names | Mapping[Any, Names]
    bins: Binning | Mapping[Any, Binning]
    merge_case: bool
    keep_empty: bool | None
    sep: str | None
    header: bool | None
    header_rows: int | None
    skip_rows: int | None
    skip_footer: int | None
    comment: str | Iterable[str] | None
    notation: str | None
    encoding: str | None
    decimal: str | None
    sheet: str | int | None
    names: Iterable[Hashable] | None
    like: Dataset | None
    spark: Any
    threads: int | None


@dataclass(kw_only=True)
class ReadConfig:
    """The keywords of `read`, checked, with a tuple wherever several names may be given."""

    layout: str | None = None
    id: tuple[Hashable, ...] = ()
    item: Hashable = None
    split: str | None = None
    split_by_column: Mapping[Hashable, str | None] | None = None
    quantity: Hashable = None
    frequency: Hashable = None
    value: tuple[Hashable, ...] = ()
    labels: Any = None
    columns: tuple[Hashable, ...] = ()
    exclude: tuple[Hashable, ...] = ()
    missing: str = "unknown"
    na_values: tuple[Hashable, ...] = ()
    na_by_column: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    bins: Any = None
    merge_case: bool = False
    keep_empty: bool | None = None
    sep: str | None = None
    header: bool | None = None
    header_rows: int | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    comment: tuple[str, ...] = ()
    notation: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    names: tuple[Hashable, ...] = ()
    threads: int | None = None
    # No keyword: what a miner allows for, such as covariates. Some may not be columns at all.
    design: tuple[Hashable, ...] = ()
    wanted: tuple[str, ...] = ()  # nor this: the items that a miner's options name

    @classmethod
    def checked(cls, keywords: Mapping[str, Any]) -> ReadConfig:
        if unknown := keywords.keys() - ReadOptions.__annotations__:
            known = ", ".join(ReadOptions.__annotations__)
            raise InputError(f"There is no option {min(unknown)!r}. Reading takes: {known}.")
        given = {name: keywords[name] for name in keywords.keys() - {"spark", "like"}}
        if isinstance(given.get("na_values"), Mapping):
            own = {
                column: _several("na_values", marks) for column, marks in given["na_values"].items()
            }
            given |= {"na_values": own.pop(None, ()), "na_by_column": own}
        if isinstance(given.get("split"), Mapping):
            given["split_by_column"] = given.pop("split")
        return cls(**given)

    def __post_init__(self) -> None:
        for name in "id", "value", "columns", "exclude", "na_values", "names", "comment":
            if (value := getattr(self, name)) is not getattr(ReadConfig, name):
                setattr(self, name, _several(name, value))
        if not isinstance(self.frequency, Hashable):
            raise InputError(f"frequency takes one column, not {shown(self.frequency)}.")
        self._choice("notation", *NOTATIONS, None)
        self._choice("layout", *LAYOUTS, None)
        self._choice("missing", "unknown", "absent", "item")
        self._choice("decimal", ".", ",", None)
        self._choice("header", True, False, None)
        for name, least in ("threads", 1), ("header_rows", 1), ("skip_rows", 0), ("skip_footer", 0):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), least)
        if self.header_rows is not None:
            if self.header is not None and not self.header:
                raise InputError("header_rows= counts the rows of a header, but header is False.")
            self.header = True
        if not all(isinstance(mark, str) and mark.strip() for mark in self.comment):
            raise InputError(f"comment must be text that starts a line, not {self.comment!r}.")
        if isinstance(self.bins, int):
            whole_number("bins", self.bins, least=2)
        if self.sep is not None:
            sep = self.sep = _SEPARATOR_NAMES.get(str(self.sep), str(self.sep))
            if len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0':
                raise InputError(f"sep must be one character, 'tab' or 'space', not {sep!r}.")
        for split in self.split, *(self.split_by_column or {}).values():
            if split is not None and not (isinstance(split, str) and split):
                raise InputError(f"split must be the text between two items, not {split!r}.")
        self._check_layout()

    @property
    def implied_layout(self) -> str | None:
        """The layout that was given, or the only one that takes the other options."""
        return self.layout or next(iter(self._layout_specific().values()), None)

    @property
    def label_column(self) -> Hashable:
        """`labels`, if it names a column."""
        is_name = isinstance(self.labels, str | int) and not names_file(self.labels)
        return self.labels if is_name else None

    @property
    def set_aside(self) -> list[Hashable]:
        """The columns with a job of their own, which yield no items and decide no layout."""
        named = self.quantity, *self.value, self.frequency, self.label_column
        return [name for name in named if name is not None]

    @property
    def named_columns(self) -> list[Hashable]:
        """The columns that the options certainly refer to."""
        named = [*self.id, self.item, *self.set_aside, *self.columns]
        named += self.bins if isinstance(self.bins, Mapping) else []
        named += self.split_by_column or ()
        return [name for name in named if name is not None]

    def _layout_specific(self) -> dict[str, str]:
        layout_of = {"item": "long", "split": "long", "quantity": "long", "bins": "table"}
        layout_of |= {"value": "long"} if self.value else {}
        found = {name: only for name, only in layout_of.items() if getattr(self, name) is not None}
        if self.split_by_column is not None or (self.split and self.layout == "table"):
            found["split"] = "table"
        design = list(map(str, self.design))
        if (
            design
            and isinstance(self.bins, Mapping)
            and all(match_name(x, design) for x in self.bins)
        ):
            del found["bins"]  # those of covariates say nothing of the other columns
        return found

    def _check_layout(self) -> None:
        for name, layout in self._layout_specific().items():
            if layout != self.implied_layout and name != "bins":  # any layout has covariates
                raise InputError(f"{name}= is for layout {layout!r}, not {self.implied_layout!r}.")

    def _choice(self, name: str, *allowed: object) -> None:
        if not isinstance(value := getattr(self, name), Hashable) or value not in allowed:
            listed = ", ".join(repr(choice) for choice in allowed if choice is not None)
            raise InputError(f"{name} must be one of {listed}, not {value!r}.")


_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "\\s+": " "}


def _several(option: str, value: Any) -> tuple[Any, ...]:
    names = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(name, Hashable) for name in names):
        raise InputError(f"{option} must be a name or a list of names, not {shown(value)}.")
    return names


def names_file(name: object) -> bool:
    """Whether a name that might be a column's is that of a file, even of a missing one."""
    suffix = r"(?i)\.(csv|tsv|txt|xlsx?|parquet|jsonl?|gz|zip)$"
    return isinstance(name, str) and (os.path.isfile(name) or bool(re.search(suffix, name)))


def unpacked(names: Iterable[Hashable], is_known: Callable[[str], object]) -> tuple[Hashable, ...]:
    """`"a,b"`, as on a command line, is two names unless it is known as one."""
    found: list[Hashable] = []
    for name in names:
        is_list = isinstance(name, str) and "," in name and not is_known(name)
        parts = [part.strip() for part in str(name).split(",")]
        found += parts if is_list and any(map(is_known, parts)) else [name]
    return tuple(found)


def check_size(n_records: int, n_items: int) -> None:
    if n_records > MAX_RECORDS:
        raise InputError(f"The data has more than {MAX_RECORDS:,} records, which is the limit.")
    if n_items > MAX_ITEMS:
        raise InputError(
            f"The data has more than {MAX_ITEMS:,} distinct items, which is the limit."
        )
