"""The options that say what a test allows for."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from itemsift.cli.options.names import NAMES, typed_names

if TYPE_CHECKING:
    from itemsift.data.dataset import Dataset

DESIGN = "given", "cluster", "adjust"
_SURVEY = "weight", "design_strata"


def add_design_arguments(add: Callable[..., Any], *, survey: bool = True) -> None:
    """`add` is the `add_argument` of a group."""
    add(
        "--given",
        **NAMES,
        metavar="size|COLUMN",
        help="compare only records that are alike in these columns, such as a store or an age, or "
        "in basket size",
    )
    add(
        "--cluster",
        metavar="COLUMN",
        help="allow for records that share this, such as a customer or a sampling unit",
    )
    if survey:
        add("--weight", metavar="COLUMN", help="a survey's sampling weights")
        add(
            "--design-strata",
            metavar="COLUMN",
            help="the strata that a survey's sample was drawn in",
        )
    add(
        "--no-adjust",
        dest="adjust",
        action="store_false",
        help="do not allow for basket size and repeat customers where the data shows them",
    )


def design_options(args: Namespace, data: Dataset, *, survey: bool = True) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in DESIGN + _SURVEY * survey}
    return options | {"given": typed_names(data, args.given)}
