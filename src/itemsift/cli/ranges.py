"""Count itemsets inside bands of support, and infer bounds for all the others.

It suits dense data, such as a census, where the frequent itemsets are too many to list. With no
query, it shows the bands and how many itemsets are certainly frequent.

examples:
  itemsift ranges survey.csv --edges 0.1,0.2,0.3,0.4,0.5,0.6
  itemsift ranges survey.csv --bounds sex=male smoker=no --min-support 0.2 --verify
  itemsift ranges survey.csv --antecedent sex=male --consequent smoker=no
  itemsift ranges survey.csv --list 5000 -o certain.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.limits import add_limit_arguments, limit_options
from itemsift.cli.options.names import NAMES, typed_names
from itemsift.cli.options.output import SENTENCE_FORMATS, Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_source
from itemsift.cli.status import Status
from itemsift.errors import InputError
lazy from itemsift.miners.frequent.thresholds import count_for
lazy from itemsift.miners.ranges.answers import Report
lazy from itemsift.miners.ranges.model import RangeModel


def add_arguments(parser: ArgumentParser) -> None:
    def supports(text: str) -> list[float]:
        return [float(part) for part in text.split(",") if part.strip()]

    model = parser.add_argument_group("bands")
    model.add_argument(
        "--edges", type=supports, nargs="+", metavar="S", help="default: 0.1,0.2,0.3,0.4,0.5,0.6"
    )
    model.add_argument(
        "--mine-below",
        type=float,
        default=0.6,
        metavar="S",
        help="mine the bands that start below this (default: 0.6)",
    )
    model.add_argument("--max-size", type=int, metavar="N", help="the most items to count together")

    queries = parser.add_argument_group("queries")
    one = queries.add_mutually_exclusive_group()
    one.add_argument("--bounds", **NAMES, metavar="ITEM", help="bound the count of this itemset")
    one.add_argument("--antecedent", **NAMES, metavar="ITEM", help="bound a rule's confidence")
    one.add_argument("--levels", action="store_true", help="list candidates by band and size")
    one.add_argument("--verified", action="store_true", help="list the verified itemsets")
    one.add_argument("--list", type=int, metavar="N", help="list N certainly frequent itemsets")
    queries.add_argument("--consequent", **NAMES, metavar="ITEM", help="the rule's other side")
    queries.add_argument(
        "--min-support", type=float, metavar="S", help="what is frequent (default: the lowest edge)"
    )
    queries.add_argument(
        "--verify", action="store_true", help="count the itemset or the rule in the data as well"
    )
    add_limit_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    if bool(args.antecedent) != bool(args.consequent):
        raise InputError("A rule needs both --antecedent and --consequent.")
    if args.bounds or args.antecedent:
        args.formats = SENTENCE_FORMATS
    elif args.verify:
        raise InputError("--verify needs an itemset or a rule: give --bounds or --antecedent.")
    output, data = Output(args), read_source(args)
    options = limit_options(args)
    if args.edges:
        options["edges"] = [edge for edges in args.edges for edge in edges]
    model = itemsift.ranges(data, mine_below=args.mine_below, max_size=args.max_size, **options)
    support = model.run.options["edges"][0] if args.min_support is None else args.min_support
    if args.bounds or args.antecedent:
        output.deliver_answer(_report(model, args, support))
        return Status.after(model.run.stopped_by)
    if args.list is not None:
        return output.deliver(model.list_frequent(support, limit=args.list))
    if args.verified:
        return output.deliver(model.verified)
    return output.deliver(model.levels() if args.levels else model.bands(support))


def _report(model: RangeModel, args: Namespace, support: float) -> Report:
    data, mark = model.data, model.run.partial_mark
    items, x, y = (
        typed_names(data, n) or [] for n in (args.bounds, args.antecedent, args.consequent)
    )
    if items:
        least = count_for("min_support", support, data.n_records)
        return Report(model.bounds(items), least, data.count(items) if args.verify else None, mark)
    bounds, n_antecedent = model.confidence(x, y), data.count(x) if args.verify else 0
    return Report(bounds, None, data.count(x + y) / n_antecedent if n_antecedent else None, mark)
