"""Describe the data with a small set of itemsets, by KRIMP or MTV.

examples:
  itemsift summarize baskets.csv
  itemsift summarize survey.csv --method mtv -k 25 --min-support 0.2
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.limits import add_limit_arguments, limit_options
from itemsift.cli.options.mining import number_or_all
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source

_OPTIONS = "method min_support min_count max_size candidates k max_group penalty alpha among"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", choices=["krimp", "mtv"], default="krimp", help="default: krimp")
    add("--min-support", type=float, metavar="SHARE", help="default: as low as is quick")
    add("--min-count", type=int, metavar="N", help="the same as a number of records")
    add("--max-size", type=int, metavar="N", help="the most items in an itemset")

    add = parser.add_argument_group("KRIMP").add_argument
    add("--candidates", choices=["closed", "all"], help="default: closed; with --max-size, all")

    add = parser.add_argument_group("MTV").add_argument
    add("-k", type=number_or_all, metavar="N|all", help="the most itemsets (default: all that pay)")
    add("--max-group", type=int, metavar="N", help="the most overlapping itemsets (default: 5)")
    add("--penalty", choices=["mdl", "bic"], help="what an itemset must pay (default: mdl)")

    add = parser.add_argument_group("verdicts").add_argument
    add("--alpha", type=float, default=0.05, help="the risk of any false finding (default: 0.05)")
    add(
        "--among",
        type=number_or_all,
        default=1000,
        metavar="N|all",
        help="allow for supersets in the top N by leverage (default: 1000)",
    )
    add_limit_arguments(parser, "the summary so far, marked as partial")
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    output = Output(args)
    options = {name: getattr(args, name) for name in _OPTIONS.split()}
    return output.deliver(itemsift.summarize(read_source(args), **options, **limit_options(args)))
