"""See what itemsift does, on the baskets of an imaginary shop.

example:
  itemsift demo --baskets > shop.csv
"""

import random
import textwrap
from argparse import ArgumentParser, Namespace

import itemsift
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.status import Status

_TEXT_WIDTH = 80
N_BASKETS = 5000

# Each habit puts all its items in this share of the baskets.
HABITS = {
    ("bread", "butter"): 0.09,
    ("coffee", "filters"): 0.05,
    ("pasta", "pesto", "parmesan"): 0.06,
    ("gin", "tonic", "limes"): 0.035,
    ("nappies", "baby wipes"): 0.025,
    ("charcoal", "burgers", "buns", "ketchup"): 0.02,
    ("birthday cake", "candles"): 0.008,
}
# Popular, and so often in one basket, but bought with no regard to each other.
STAPLES = {"milk": 0.55, "bananas": 0.45, "eggs": 0.3, "apples": 0.25, "rice": 0.12, "soap": 0.08}
ALONE = 0.04  # the share of baskets that get an item of a habit by itself


def demo_baskets() -> list[list[str]]:
    """Known habits, planted among unrelated purchases."""
    chance = random.Random(1).random
    shares = STAPLES | {item: ALONE for habit in HABITS for item in habit}
    purchases = HABITS | {(item,): share for item, share in shares.items()}
    baskets: list[list[str]] = []
    while len(baskets) < N_BASKETS:
        basket = {item for items, share in purchases.items() if chance() < share for item in items}
        if basket:
            baskets.append(sorted(basket))
    return baskets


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
