"""Mine one file, and test the findings on another.

OTHER is read into the same items and bins as FILE. The test uses Holm's correction.

example:
  itemsift validate orders.csv later.csv
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.mining import add_mining_arguments, mining_options
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_other, read_source


def add_arguments(parser: ArgumentParser) -> None:
    add_mining_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)
    parser.add_argument("other", metavar="OTHER", help="records that are not in FILE")


def run(args: Namespace) -> int:
    output, data = Output(args), read_source(args)
    other = read_other(args, args.other, data)
    return output.deliver(itemsift.mine(data, **mining_options(args, data)).validate(other))
