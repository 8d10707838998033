"""The FILE argument and the reading options, which every command that takes data shares."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any

from itemsift.cli.options.limits import command_budget
from itemsift.cli.options.names import NAMES
from itemsift.errors import InputError
lazy from itemsift.data.dataset import Dataset
lazy from itemsift.inputs import as_dataset
lazy from itemsift.reading.plan import Dialect


def _binning(text: str) -> tuple[str | None, Any]:
    column, _, how = text.rpartition("=")
    if how in ("log", "none"):
        return column or None, None if how == "none" else how
    try:
        edges = [float(edge) for edge in how.split(",") if edge]
        return column or None, edges if "," in how else int(how)
    except ValueError:
        raise ArgumentTypeError(f"{how!r} is not a number of bins, edges, log or none") from None


def _names(metavar: str, help: str) -> dict[str, Any]:
    return {**NAMES, "metavar": metavar, "help": help}


_OPTIONS: dict[str, dict[str, Any]] = {
    "layout": {
        "choices": ["baskets", "long", "onehot", "table"],
        "help": "a record a line, an item a row, a column an item, or a column an attribute "
        "(default: decided from the content)",
    },
    "id": _names("COLUMN", "the columns that identify a record"),
    "item": {"metavar": "COLUMN", "help": "the column of items in long data"},
    "split": {
        "metavar": "[COLUMN=]TEXT",
        "action": "append",
        "help": "what separates the items of a list in one cell; COLUMN=none keeps cells whole",
    },
    "quantity": {"metavar": "COLUMN", "help": "drop lines where this is not above zero"},
    "frequency": {"metavar": "COLUMN", "help": "says how many times each row counts"},
    "value": _names("COLUMN", "each order line's money; two columns are multiplied"),
    "labels": {
        "metavar": "COLUMN|FILE",
        "help": "descriptions to show for item codes: a column, or a file of two columns",
    },
    "columns": _names("COLUMN", "take items from these columns only"),
    "exclude": _names("NAME", "columns or items to leave out"),
    "missing": {
        "choices": ["unknown", "absent", "item"],
        "help": "what a blank cell of a table means (default: unknown)",
    },
    "na_values": _names(
        "[COLUMN=]TEXT", "more cells that count as blank; or a column's only ones, as in region="
    ),
    "bins": {
        "metavar": "[COLUMN=]HOW",
        "type": _binning,
        "action": "append",
        "help": "how to bin numbers: 4, edges such as 18,40,65, log or none; may be repeated",
    },
    "merge_case": {"action": "store_true", "help": "merge items that differ only in case"},
    "keep_empty": {"action": BooleanOptionalAction, "help": "whether empty rows are records"},
    "sep": {"metavar": "CHARACTER", "help": "what separates cells: a character, tab or space"},
    "header": {
        "action": BooleanOptionalAction,
        "help": "whether a row names the columns; also --header true|false",
    },
    "header_rows": {"metavar": "N", "type": int, "help": "the header's rows, with units or labels"},
    "skip_rows": {"metavar": "N", "type": int, "help": "the lines to leave out at the top"},
    "skip_footer": {"metavar": "N", "type": int, "help": "the rows to leave out at the end"},
    "comment": {"metavar": "MARK", "action": "append", "help": "what a comment line starts with"},
    "notation": {
        "choices": ["plain", "wrapped", "quoted", "spmf"],
        "help": 'how baskets are written: a,b or {a,b} or "a,b" or as SPMF does',
    },
    "encoding": {"metavar": "NAME", "help": "the encoding of text (default: detected)"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark: a point or a comma"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    "spark": {
        "metavar": "MASTER",
        "help": "mine a Parquet or CSV path on this Spark master, such as yarn or 'local[*]'",
    },
}


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the data, or - for standard input")
    group = parser.add_argument_group("reading")
    for name, settings in _OPTIONS.items():
        group.add_argument("--" + name.replace("_", "-"), **settings)


def reading_options(args: Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in _OPTIONS}
    options["split"] = _split(args.split or [])
    return options | {"na_values": _na_values(args.na_values or []), "bins": _bins(args.bins or [])}


def read_source(args: Namespace) -> Dataset:
    threads = getattr(args, "threads", None)
    with command_budget(args).preparing():
        return as_dataset(args.file, vars(args), **reading_options(args), threads=threads)


def read_other(args: Namespace, file: str, like: Dataset) -> Dataset:
    """A second file, saved as FILE is, in the same items and bins."""
    names = "layout", "keep_empty", "decimal", "threads", *Dialect._fields
    with command_budget(args).preparing():
        return as_dataset(file, **{name: getattr(args, name) for name in names}, **like.reading)


def _na_values(texts: list[str]) -> Any:
    by_column: dict[str | None, list[str]] = {}
    for text in texts:
        column, _, marks = text.partition("=") if "=" in text[1:] else ("", "", text)
        parts = filter(None, dict.fromkeys([marks, *marks.split(",")]))
        by_column.setdefault(column or None, []).extend(parts)
    return by_column if any(by_column) else by_column.get(None)


def _split(texts: list[str]) -> Any:
    pairs = [
        text.partition("=")[::2] if re.match(r"[^=]*\w[^=]*=.", text) else None for text in texts
    ]
    if all(pairs):
        return {name: None if sep == "none" else sep for name, sep in filter(None, pairs)} or None
    if any(pairs):
        raise InputError("Name the column in each --split, as in --split 'tools=;'.")
    return texts[-1]


def _bins(given: list[tuple[str | None, Any]]) -> Any:
    by_column = dict(given)
    if None not in by_column:
        return by_column or None
    if len(given) > 1 or by_column[None] is None:
        raise InputError("Name the column in each --bins, as in --bins age=4 --bins zip=none.")
    return by_column[None]
