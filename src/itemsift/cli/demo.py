"""See what itemsift does, on the baskets of an imaginary shop.

example:
  itemsift demo --baskets > shop.csv
"""

import textwrap
from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.demo_data import N_BASKETS, demo_baskets
from itemsift.cli.output import Output, add_output_arguments
from itemsift.cli.status import Status

_TEXT_WIDTH = 80


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--baskets", action="store_true", help="write the baskets instead, to try other commands on"
    )
    add_output_arguments(parser)


def run(args: Namespace) -> int:
    output = Output(args)
    baskets = demo_baskets()
    if args.baskets:
        if output.format not in ("table", "csv"):
            raise itemsift.InputError(f"The baskets are written as CSV, not as {output.format}.")
        output.print("\n".join(map(",".join, baskets)))
        return Status.DONE
    found = itemsift.mine(baskets)
    if not output.is_printed or not found.complete:
        return output.deliver(found)

    def say(*paragraphs: object) -> None:
        for paragraph in paragraphs:
            output.print(textwrap.fill(str(paragraph), _TEXT_WIDTH) + "\n")

    say(f"An imaginary shop sold {N_BASKETS:,} baskets. Which products really go together?")
    output.deliver(found)
    output.print("")
    say(
        "The most frequent pair of all is missing. Why?",
        found.explain(["bananas", "milk"]),
        "Gin and tonic are missing as a pair, too. Why?",
        found.explain(["gin", "tonic"]),
    )
    output.print("Now try your own data: itemsift mine FILE")
    return Status.DONE
