"""The FILE argument and the reading options, which every command that takes data shares."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any

from itemsift.cli.options.limits import command_budget
from itemsift.cli.options.names import NAMES
from itemsift.errors import InputError

if TYPE_CHECKING:
    from itemsift.data.dataset import Dataset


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
    "split": {"metavar": "TEXT", "help": "what separates the items of a list in one cell"},
    "quantity": {"metavar": "COLUMN", "help": "drop lines where this is not above zero"},
    "columns": _names("COLUMN", "take items from these columns only"),
    "exclude": _names("NAME", "columns or items to leave out"),
    "missing": {
        "choices": ["unknown", "absent", "item"],
        "help": "what a blank cell of a table means (default: unknown)",
    },
    "na_values": _names("TEXT", "more cells that count as blank"),
    "bins": {
        "metavar": "[COLUMN=]HOW",
        "type": _binning,
        "action": "append",
        "help": "how to bin numbers: 4, edges such as 18,40,65, log or none; may be repeated",
    },
    "merge_case": {"action": "store_true", "help": "merge items that differ only in case"},
    "keep_empty": {"action": "store_true", "help": "count blank lines as records"},
    "sep": {"metavar": "CHARACTER", "help": "what separates cells: a character, tab or space"},
    "header": {
        "action": BooleanOptionalAction,
        "help": "whether a row names the columns; also --header true|false",
    },
    "encoding": {"metavar": "NAME", "help": "for text that is not UTF-8, UTF-16 or Windows-1252"},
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


def read_source(args: Namespace) -> Dataset:
    from itemsift.inputs import as_dataset

    options = {name: getattr(args, name) for name in _OPTIONS}
    markers = args.na_values or []
    options["na_values"] = markers + [part for text in markers for part in text.split(",")]
    options["bins"] = _bins(args.bins or [])
    with command_budget(args).preparing():
        return as_dataset(args.file, **options, threads=getattr(args, "threads", None))


def read_other(args: Namespace, file: str, like: Dataset) -> Dataset:
    """A second file, saved as FILE is, in the same items and bins."""
    from itemsift.inputs import as_dataset

    names = "layout", "keep_empty", "sep", "header", "encoding", "decimal", "sheet", "threads"
    with command_budget(args).preparing():
        return as_dataset(file, **{name: getattr(args, name) for name in names}, **like.reading)


def _bins(given: list[tuple[str | None, Any]]) -> Any:
    by_column = dict(given)
    if None not in by_column:
        return by_column or None
    if len(given) > 1 or by_column[None] is None:
        raise InputError("Name the column in each --bins, as in --bins age=4 --bins zip=none.")
    return by_column[None]
