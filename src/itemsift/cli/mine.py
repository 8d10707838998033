"""Find the itemsets that really go together.

examples:
  itemsift mine baskets.csv -k 500 -o report.html
  itemsift mine orders.csv --id order --item product --given store --cluster customer
  itemsift mine survey.csv --including diabetes=yes --measure lift
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.mining import add_mining_arguments, mining_options
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument(
        "--rejected",
        action="store_true",
        help="list the rest of the top k instead: those that their supersets account for",
    )
    parser.add_argument(
        "--no-fold",
        dest="fold",
        action="store_false",
        help="print every finding of a table, and not only the best on each set of columns",
    )
    add_mining_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    output = Output(args)
    data = read_source(args)
    found = itemsift.mine(data, **mining_options(args, data))
    listed = found.rejected if args.rejected else found
    return output.deliver(listed.folded() if args.fold and output.is_printed else listed)
