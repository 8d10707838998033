"""Suggest items for a basket, or for a file of baskets.

The rules are those that `itemsift rules` finds in FILE with the same options.

examples:
  itemsift recommend baskets.csv --basket "whole milk" yogurt
  itemsift recommend baskets.csv --min-support 0.001 --baskets today.csv -n 3 -o offers.csv
"""

import warnings
from argparse import ArgumentParser, Namespace

from itemsift.cli.options.limits import command_budget
from itemsift.cli.options.names import NAMES, typed_names
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_other
from itemsift.cli.rules import add_rule_arguments, find_rules
from itemsift.errors import UnknownItemWarning


def add_arguments(parser: ArgumentParser) -> None:
    whom = parser.add_mutually_exclusive_group(required=True)
    whom.add_argument("--basket", **NAMES, metavar="ITEM", help="the items of one basket")
    whom.add_argument("--baskets", metavar="OTHER", help="a file of baskets, read as FILE is")
    parser.add_argument("-n", "--n", type=int, default=5, help="suggestions a basket (default: 5)")
    parser.add_argument(
        "--by", default="confidence", metavar="MEASURE", help="the score (default: confidence)"
    )
    add_rule_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    from itemsift.rules.generate import indexable

    output, rules = Output(args), indexable(find_rules(args), command_budget(args))
    warnings.simplefilter("ignore", UnknownItemWarning)  # the output names them
    if args.basket:
        basket = typed_names(rules.data, args.basket) or []
        return output.deliver(rules.recommend(basket, args.n, by=args.by))
    baskets = read_other(args, args.baskets, rules.data)
    return output.deliver(rules.recommend_many(baskets, args.n, by=args.by, threads=args.threads))
