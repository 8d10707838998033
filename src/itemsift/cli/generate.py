"""Write random baskets whose true associations are known.

examples:
  itemsift generate planted 10000 -o baskets.txt --truth truth.json
  itemsift generate quest 10000 --mean-length 40 --mean-size 10 -o T40I10D10K.txt
  itemsift generate independent 10000 | itemsift mine -

The defaults are those of itemsift.synthetic, which docs/synthetic.md lists.
"""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.output import Output
from itemsift.cli.status import Status
from itemsift.errors import InputError
from itemsift.results import files, formats
from itemsift.text import note, plural
lazy from itemsift.results.plain import json_text

# By option: its type, whether it is a pair, and its meaning.
_OPTIONS = {
    "n_items": (int, False, "the number of items"),
    "n_itemsets": (int, False, "the number of itemsets to plant"),
    "n_rare": (int, False, "the most itemsets to plant among rare items"),
    "sizes": (int, True, "the range of their sizes"),
    "supports": (float, True, "the range that supports are drawn from"),
    "pool": (int, False, "plant itemsets among this many items"),
    "noise": (float, False, "the share of cells to flip"),
    "n_edges": (int, False, "the number of edges"),
    "max_parents": (int, False, "the most parents of an item"),
    "chances": (float, True, "the range that conditional chances are drawn from"),
    "mean_length": (float, False, "the mean number of items in a record"),
    "mean_size": (float, False, "the mean size of the itemsets"),
    "correlation": (float, False, "the share of an itemset that comes from the one before"),
    "corruption": (float, False, "the chance that an itemset loses one more item"),
    "exponent": (float, False, "how steeply supports fall"),
    "top_support": (float, False, "the support of the most common item"),
    "seed": (int, False, "the same seed gives the same baskets"),
}
_MODELS = {
    "independent": ("items with no associations", "supports"),
    "planted": ("planted itemsets, with noise", "n_itemsets sizes supports pool noise"),
    "bayes_net": ("a random Bayes net", "n_edges max_parents chances"),
    "quest": (
        "market baskets in the manner of IBM Quest",
        "mean_length n_itemsets mean_size correlation corruption",
    ),
    "skewed": (
        "a long tail of rare items, with planted itemsets",
        "mean_length exponent top_support n_itemsets n_rare sizes",
    ),
}


def add_arguments(parser: ArgumentParser) -> None:
    models = parser.add_subparsers(title="models", metavar="MODEL", required=True)
    for name, (description, options) in _MODELS.items():
        model = models.add_parser(name.replace("_", "-"), help=description, allow_abbrev=False)
        model.set_defaults(model=name, format="table", formats=["table"])
        model.add_argument("n_records", type=int, metavar="RECORDS", help="the number of records")
        for option in "n_items", *options.split(), "seed":
            kind, is_pair, meaning = _OPTIONS[option]
            model.add_argument(
                "--" + option.replace("_", "-"),
                type=kind,
                nargs=2 if is_pair else None,
                metavar=("LOW", "HIGH") if is_pair else "N" if kind is int else "X",
                default=SUPPRESS,
                help=meaning,
            )
        model.add_argument("-o", "--output", metavar="OUT", help="write the baskets to this file")
        model.add_argument("--truth", metavar="FILE", help="write the ground truth here, as JSON")


def run(args: Namespace) -> int:
    output = Output(args)
    if output.path and (format := formats.named_format(output.path)) not in (None, "table"):
        raise InputError(f"Baskets are written as plain text, not {format}. Name a .txt file.")
    if args.truth is not None:
        files.check_writable(args.truth)
        if output.path and os.path.realpath(output.path) == os.path.realpath(args.truth):
            raise InputError("The baskets and the truth need a file each.")
    options = {name: value for name, value in vars(args).items() if name in _OPTIONS}
    data = getattr(itemsift.synthetic, args.model)(args.n_records, **options)
    if args.truth is not None:
        with files.replacing(args.truth) as file:
            file.write(f"{json_text(data.truth.to_dict())}\n".encode())
    with output.open() as file:
        file.writelines(data.basket_text())
    if output.path is not None:
        note(f"Wrote {plural(data.n_records, 'record')} to {output.path}.")
    if n_empty := data.n_empty:
        note(f"Blank lines stand for {plural(n_empty, 'empty record')}; read with --keep-empty.")
    return Status.DONE
