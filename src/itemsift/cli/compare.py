"""Find the associations whose strength differs between groups or periods.

examples:
  itemsift compare orders.csv --by store
  itemsift compare orders.csv --by date --period quarter -o changes.html
  itemsift compare survey.csv --by sex --given age --weight sample_weight
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.design import design_options
from itemsift.cli.options.limits import limit_options
from itemsift.cli.options.mining import add_pair_arguments
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --by COLUMN [options]"
    parser.add_argument(
        "--by", dest="grouping", required=True, metavar="COLUMN", help="each record's group"
    )
    parser.add_argument(
        "--period", metavar="PERIOD", help="for dates: month, quarter, half-year or year"
    )
    add_pair_arguments(parser, survey=True)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    output, data = Output(args), read_source(args)
    options = {name: getattr(args, name) for name in ("period", "k", "alpha")}
    options |= design_options(args, data) | limit_options(args)
    return output.deliver(itemsift.compare(data, by=args.grouping, **options))
