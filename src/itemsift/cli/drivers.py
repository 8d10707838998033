"""Find what drives one outcome.

examples:
  itemsift drivers survey.csv --target diabetes=yes --given age sex
  itemsift drivers survey.csv --target diabetes=yes --holdout 0.3 -o report.html
  itemsift drivers survey.csv --target diabetes=yes --explain "bmi>=35" smoker=yes
"""

from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.design import add_design_arguments, design_options
from itemsift.cli.options.limits import add_limit_arguments, limit_options
from itemsift.cli.options.mining import add_k, add_search_arguments
from itemsift.cli.options.names import NAMES, typed_names
from itemsift.cli.options.output import SENTENCE_FORMATS, Output, add_output_arguments
from itemsift.cli.options.source import add_source_arguments, read_other, read_source
from itemsift.cli.status import Status

_AS_TYPED = "k", "measure", "alpha", "max_size", "filter", "follow_ups", "holdout", "seed"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target ITEM [options]"
    add = parser.add_argument_group("drivers").add_argument
    add("--target", required=True, metavar="ITEM", help='such as diabetes=yes, or "bmi>=30"')
    add_k(add, "drivers", 20)
    add(
        "--measure",
        choices=["leverage", "lift"],
        default="leverage",
        help="leverage (the default) favours broad rules, and lift narrow, strong ones",
    )
    add_search_arguments(add, "conditions in a rule")
    add("--excluding", **NAMES, metavar="ITEM", help="leave out these conditions or columns")
    add(
        "--no-filter",
        dest="filter",
        action="store_false",
        help="keep rules that better ones account for",
    )
    add(
        "--follow-ups",
        action="store_true",
        help="keep columns that only records with one value of the target answer or tick",
    )
    add(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="measure the effects on this share of the records, which the search does not see",
    )
    add("--seed", type=int, default=0, help="settles which records are held out (default: 0)")
    instead = parser.add_argument_group("instead of the drivers").add_mutually_exclusive_group()
    instead.add_argument(
        "--rejected", action="store_true", help="list the rules that better ones account for"
    )
    instead.add_argument(
        "--explain",
        **NAMES,
        metavar="CONDITION",
        help="give the effects of this rule, and its verdict",
    )
    instead.add_argument(
        "--validate",
        dest="other",
        metavar="OTHER",
        help="test the drivers on the records of this file",
    )
    add_design_arguments(parser.add_argument_group("design").add_argument)
    add_limit_arguments(parser)
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    if args.explain:
        args.formats = SENTENCE_FORMATS
    output, data = Output(args), read_source(args)
    other = args.other and read_other(args, args.other, data)
    options = {name: getattr(args, name) for name in _AS_TYPED} | design_options(args, data)
    found = itemsift.drivers(
        data,
        target=typed_names(data, [args.target]),  # type: ignore[arg-type]
        excluding=typed_names(data, args.excluding),
        negate=True if args.negate == [] else typed_names(data, args.negate),
        **options | limit_options(args),
    )
    if args.explain:
        output.deliver_answer(found.explain(typed_names(data, args.explain)))
        return Status.after(found.run.stopped_by)
    if other:
        return output.deliver(found.validate(other))
    return output.deliver(found.rejected if args.rejected else found)
