"""Suggest items for a basket, or for a file of baskets.

The suggestions come from a model of all the items in FILE. With --rules, or any option of rules or
of a search, they come from the rules that `itemsift rules` finds with the same options.

examples:
  itemsift recommend baskets.csv --basket gin "birthday cake"
  itemsift recommend orders.csv --baskets later.csv -n 3 -o offers.csv
  itemsift recommend orders.csv --evaluate later.csv
  itemsift recommend baskets.csv --min-support 0.001 --basket gin
"""

import warnings
from argparse import ArgumentParser, Namespace
from typing import Any

import itemsift
from itemsift.cli.options.design import DESIGN, design_options
from itemsift.cli.options.limits import LIMITS, command_budget, limit_options
from itemsift.cli.options.names import NAMES, typed_names
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_other, read_source
from itemsift.cli.rules import add_rule_arguments, find_rules
from itemsift.errors import InputError, UnknownItemWarning
lazy from itemsift.rules.generate import indexable

_UNTYPED = object()


def add_arguments(parser: ArgumentParser) -> None:
    whom = parser.add_mutually_exclusive_group(required=True)
    whom.add_argument("--basket", **NAMES, metavar="ITEM", help="the items of one basket")
    whom.add_argument("--baskets", metavar="OTHER", help="a file of baskets, read as FILE is")
    whom.add_argument(
        "--evaluate", metavar="LATER", help="give the model's hit rate on these baskets instead"
    )
    parser.add_argument(
        "-n", "--n", type=int, help="suggestions a basket (default: 5, or 10 with --evaluate)"
    )
    parser.add_argument("--rules", action="store_true", help="use rules in place of the model")
    parser.add_argument("--by", metavar="MEASURE", help="a rule's score (default: confidence)")
    add_rule_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)
    # An option asks for rules even if it is given its default value.
    parser.set_defaults(
        **{name: _UNTYPED for name, default in _rule_defaults().items() if default is not None}
    )


def _rule_defaults() -> dict[str, Any]:
    """Of the options that the model does not have."""
    add_rule_arguments(plain := ArgumentParser())
    defaults = vars(plain.parse_args([])) | {"rules": False, "by": None}
    return {name: value for name, value in defaults.items() if name not in (*DESIGN, *LIMITS)}


def _asks_for_rules(args: Namespace) -> bool:
    """It also puts the defaults in place."""
    asked = False
    for name, default in _rule_defaults().items():
        if getattr(args, name) is (None if default is None else _UNTYPED):
            setattr(args, name, default)
        else:
            asked = True
    return asked


def run(args: Namespace) -> int:
    output, options = Output(args), {} if args.n is None else {"n": args.n}
    warnings.simplefilter("ignore", UnknownItemWarning)  # the output names them
    advisor: Any
    if not _asks_for_rules(args):
        data = read_source(args)
        design = design_options(args, data, survey=False)
        advisor = itemsift.recommender(data, **design, **limit_options(args))
    elif args.evaluate:
        raise InputError("--evaluate is for the model, so it takes no option of rules or mining.")
    else:
        advisor = indexable(find_rules(args), command_budget(args))
        options["by"] = args.by or "confidence"
    if args.basket:
        basket = typed_names(advisor.data, args.basket) or []
        return output.deliver(advisor.recommend(basket, **options))
    baskets = read_other(args, args.evaluate or args.baskets, advisor.data)
    answer = advisor.evaluate if args.evaluate else advisor.recommend_many
    return output.deliver(answer(baskets, **options, threads=args.threads))
