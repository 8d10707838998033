"""Turn itemsets into rules, with confidence, lift, odds ratio and more.

The itemsets are those of `itemsift mine`, or of `itemsift frequent` if --min-support or --min-count
is given. The printed table has the main columns; CSV, JSON, Parquet and Excel have all.

examples:
  itemsift rules baskets.csv --sort-by confidence
  itemsift rules survey.csv --including diabetes=yes --consequent diabetes=yes
  itemsift rules baskets.csv --min-support 0.001 --min-confidence 0.5 -o rules.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.frequent import add_frequent_arguments, frequent_options
from itemsift.cli.options.limits import LIMITS, command_budget
from itemsift.cli.options.mining import add_mining_arguments, mining_options
from itemsift.cli.options.names import NAMES, typed_names
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source
from itemsift.errors import InputError
lazy from itemsift.miners.itemsets import Itemsets
lazy from itemsift.rules.options import RuleOptions
lazy from itemsift.rules.table import Rules


def add_rule_arguments(parser: ArgumentParser) -> None:
    """Add the options of rules, and those of both ways to find their itemsets."""
    add = parser.add_argument_group("rules").add_argument
    add("--min-confidence", type=float, default=0.0, metavar="C", help="from 0 to 1 (default: 0)")
    add("--min-lift", type=float, metavar="L", help="the least lift")
    add("--consequent", **NAMES, metavar="ITEM", help="a consequent holds only these")
    add("--antecedent", **NAMES, metavar="ITEM", help="an antecedent holds one of these")
    add("--max-consequent", type=int, metavar="N", help="the most items in a consequent")
    add_mining_arguments(parser)
    add_frequent_arguments(parser)


def find_rules(args: Namespace, sort_by: str | None = None) -> Rules:
    options = {
        name: getattr(args, name) for name in ("min_confidence", "min_lift", "max_consequent")
    }
    RuleOptions(**options, consequent=None, antecedent=None, sort_by=sort_by)  # before the search
    itemsets = _find_itemsets(args)
    for side in "consequent", "antecedent":
        options[side] = typed_names(itemsets.data, getattr(args, side))
    limits = {
        "time_limit": command_budget(args).time_to_finish(),
        "memory_limit": args.memory_limit,
    }
    return itemsets.rules(**options, **limits, sort_by=sort_by, threads=args.threads)


def _find_itemsets(args: Namespace) -> Itemsets:
    if args.min_support is None and args.min_count is None:
        if args.max_support is not None or args.kind != "all":
            raise InputError("--max-support and --kind need --min-support or --min-count.")
        data = read_source(args)
        return itemsift.mine(data, **mining_options(args, data))
    add_mining_arguments(plain := ArgumentParser())
    shared = "max_size", *LIMITS
    for name, default in vars(plain.parse_args([])).items():
        if name not in shared and getattr(args, name) != default:
            raise InputError(
                f"--{'no-' * (default is True)}{name} is an option of `mine`, so it cannot go "
                "with --min-support or --min-count."
            )
    args.max_size = None if args.max_size == "auto" else args.max_size
    return itemsift.frequent(read_source(args), **frequent_options(args))


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sort-by", metavar="MEASURE", help="such as lift (default: the order of the itemsets)"
    )
    add_rule_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    output = Output(args)
    return output.deliver(find_rules(args, args.sort_by))
