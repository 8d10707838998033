"""Find the pairs of items that are bought together less often than chance.

examples:
  itemsift substitutes orders.csv
  itemsift substitutes orders.csv --within category -o substitutes.html
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.design import design_options
from itemsift.cli.options.limits import limit_options
from itemsift.cli.options.mining import add_pair_arguments
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument(
        "--within",
        metavar="COLUMN|GROUPS",
        help="only pairs of one group: a column of the order lines, or a file of item and group",
    )
    add_pair_arguments(parser, survey=False)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    output, data = Output(args), read_source(args)
    options = design_options(args, data, survey=False) | limit_options(args)
    return output.deliver(
        itemsift.substitutes(data, k=args.k, within=args.within, alpha=args.alpha, **options)
    )
