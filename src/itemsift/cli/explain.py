"""Say why an itemset is a finding, or why it is not.

Give the same options as to `itemsift mine`.

example:
  itemsift explain baskets.csv "birthday cake" candles
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.mining import add_mining_arguments, mining_options
from itemsift.cli.options.names import typed_names
from itemsift.cli.options.output import SENTENCE_FORMATS, Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source
from itemsift.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE ITEM [ITEM ...] [options]"
    add_mining_arguments(parser)
    add_output_arguments(parser, SENTENCE_FORMATS)
    add_source_arguments(parser)
    parser.add_argument("items", nargs="+", metavar="ITEM", help="the items of the itemset")


def run(args: Namespace) -> int:
    output = Output(args)
    data = read_source(args)
    items = typed_names(data, args.items)
    explanation = itemsift.explain(data, items, **mining_options(args, data))
    output.deliver_answer(explanation)
    return Status.after(explanation.stopped_by)
