"""The options of `itemsift.mine`, for every command that mines."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from itemsift.cli.options.design import add_design_arguments, design_options
from itemsift.cli.options.limits import add_limit_arguments, limit_options
from itemsift.cli.options.names import NAMES, typed_names

if TYPE_CHECKING:
    from itemsift.data.dataset import Dataset

_SWITCHES = {
    "filter": "keep itemsets that their supersets account for",
    "correction": "test every itemset at alpha, with no correction for multiple tests",
    "redundancy": "keep itemsets in which some items imply another",
    "value_bound": "do not prune by value: the same result, more slowly",
    "fisher_bound": "do not prune by p-value: the same result, more slowly",
}


def add_k(add: Callable[..., Any], what: str, default: int = 100) -> None:
    help = f"how many of the best {what} to find (default: {default})"
    add("-k", "--k", type=number_or_all, default=default, metavar="N|all", help=help)


def add_search_arguments(add: Callable[..., Any], largest: str) -> None:
    """Add what `mine` and `drivers` have alike. `largest` says what --max-size bounds."""
    add("--alpha", type=float, default=0.05, help="the risk of any false finding (default: 0.05)")
    add(
        "--max-size",
        type=size_or_auto,
        default="auto",
        metavar="N|all|auto",
        help=f"the most {largest} (default: auto, which stops before a size that would take long)",
    )
    add(
        "--negate",
        nargs="*",
        action="extend",
        metavar="ITEM",
        help='add "not ITEM" for these items, or for all if none is named',
    )


def add_mining_arguments(parser: ArgumentParser) -> None:
    """Add the options of a search, with its limits."""
    add = parser.add_argument_group("mining").add_argument
    add_k(add, "itemsets")
    add(
        "--measure",
        choices=["leverage", "lift", "value"],
        default="leverage",
        help="leverage (the default) favours common itemsets, lift rare, strong ones, and "
        "value those that bring the most extra money (see --value)",
    )
    add_design_arguments(add)
    add_search_arguments(add, "items in an itemset")
    add("--including", **NAMES, metavar="ITEM", help="only itemsets with one of these")
    add("--excluding", **NAMES, metavar="ITEM", help="leave out these items or columns")
    add(
        "--across",
        **NAMES,
        metavar="GROUPS",
        help="only itemsets that span groups: a column of the order lines, a file of items or "
        "columns and their groups, a level of the hierarchy, groups such as 'BP*' or a,b, or auto",
    )
    add(
        "--hierarchy",
        metavar="FILE|COLUMNS",
        help="a file of items and ever wider categories, or such columns, as in type,department",
    )
    add("--level", type=int, metavar="N", help="mine at this level of the hierarchy alone")
    add("--closures", action="store_true", help="also list the items that always accompany each")
    for name, effect in _SWITCHES.items():
        add(f"--no-{name.replace('_', '-')}", dest=name, action="store_false", help=effect)
    add_limit_arguments(parser)


def add_pair_arguments(parser: ArgumentParser, *, survey: bool) -> None:
    """Add the options of a search of pairs, with its limits."""
    add = parser.add_argument_group("search").add_argument
    add_k(add, "pairs")
    add("--alpha", type=float, default=0.05, help="the risk of any false finding (default: 0.05)")
    add_design_arguments(add, survey=survey)
    add_limit_arguments(parser, "the best of the pairs that were searched")


def mining_options(args: Namespace, data: Dataset) -> dict[str, Any]:
    """The keyword arguments for `itemsift.mine`."""
    as_typed = "k", "measure", "alpha", "max_size", "hierarchy", "level", "closures"
    options = {name: getattr(args, name) for name in (*as_typed, *_SWITCHES)} | limit_options(args)
    options |= design_options(args, data)
    for name in "including", "excluding":
        options[name] = typed_names(data, getattr(args, name))
    options["negate"] = True if args.negate == [] else typed_names(data, args.negate)
    options["across"] = args.across
    if args.across and len(args.across) == 1:
        (text,) = args.across
        options["across"] = int(text) if text.isdecimal() else text
    return options


def size_or_auto(text: str) -> int | str | None:
    return "auto" if text.lower() == "auto" else number_or_all(text)


def number_or_all(text: str) -> int | None:
    if text.lower() == "all":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number of at least 1, or all, not {text!r}")
    return int(text)
