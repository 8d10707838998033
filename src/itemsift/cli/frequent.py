"""List the itemsets that are in at least a given share of the records.

examples:
  itemsift frequent baskets.csv --min-support 0.01
  itemsift frequent survey.csv --min-count 500 --kind closed -o closed.parquet
  itemsift frequent survey.csv --min-support 0.1 --max-support 0.2
"""

from argparse import ArgumentParser, Namespace
from typing import Any

import itemsift
from itemsift.cli.options.limits import add_limit_arguments, limit_options
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source
from itemsift.errors import InputError
from itemsift.text import note

_SLOW_TO_WRITE = 1_000_000  # rows; the user should not wait for them to learn of a stop


def add_frequent_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("frequent itemsets")
    least = group.add_mutually_exclusive_group()
    least.add_argument(
        "--min-support", type=float, metavar="S", help="the least share of records, such as 0.01"
    )
    least.add_argument("--min-count", type=int, metavar="N", help="the least number of records")
    group.add_argument(
        "--max-support", type=float, metavar="S", help="use only the items with support below this"
    )
    group.add_argument(
        "--kind",
        choices=["all", "closed", "maximal", "generators", "nonderivable"],
        default="all",
        help="default: all",
    )


def frequent_options(args: Namespace) -> dict[str, Any]:
    names = "min_support", "min_count", "max_support", "kind", "max_size"
    return {name: getattr(args, name) for name in names} | limit_options(args)


def add_arguments(parser: ArgumentParser) -> None:
    add_frequent_arguments(parser)
    parser.add_argument("--max-size", type=int, metavar="N", help="the most items in an itemset")
    add_limit_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    if args.min_support is None and args.min_count is None:
        raise InputError("Give a threshold, such as --min-support 0.01 or --min-count 50.")
    output = Output(args)
    found = itemsift.frequent(read_source(args), **frequent_options(args))
    if not found.complete and len(found) > _SLOW_TO_WRITE and not args.time_limit:
        note(" ".join([found.run.partial_mark, *found.run.notes]))
        note(f"Writing its {len(found):,} itemsets. Ctrl-C gives that up.")
    return output.deliver(found)
