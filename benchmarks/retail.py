"""What `substitutes` and `compare` find in every basket file, and in versions that hold nothing.

A shuffle keeps every basket's size and every item's count. The halves are of the customers, where
the file names them, or else of the baskets. For power, the 20th and 21st commonest items are added
to a tenth of the baskets of a group that has 5% of the customers.
"""

import sys
from pathlib import Path

import polars as pl
from baskets import basket_files, read
from harness import print_header, print_row

import itemsift

sys.path.append(str(Path(__file__).parents[1] / "tests/retail"))
from shuffles import shuffled

HALVINGS, PLANTINGS = 20, 5


def grouped(lines, share, seed):
    owner = pl.col("basket").cast(str)
    if "customer_id" in lines:
        owner = pl.coalesce("c" + pl.col("customer_id").cast(str), owner)
    return lines.with_columns(group=owner.hash(seed) % 1000 < 1000 * share)


def finds_planted(lines, seed):
    lines = grouped(lines, 0.05, seed)
    pair = lines["item"].value_counts().sort("count", "item", descending=True)["item"][19:21]
    chosen = lines.filter("group", pl.col("basket").hash(seed + 99) % 10 == 0).unique("basket")
    added = [chosen.with_columns(item=pl.lit(item, lines["item"].dtype)) for item in pair]
    found = itemsift.compare(read(pl.concat([lines, *added]).unique()), by="group")
    return tuple(sorted(pair)) in found["items"]


def main():
    halves, planted = f"halvings of {HALVINGS} with any", f"planted of {PLANTINGS} found"
    print_header("data", "substitutes", "in a shuffle", halves, planted)
    for name, lines in basket_files():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        false = len(itemsift.substitutes(shuffled(data := read(lines)), k=None))
        runs = (read(grouped(lines, 0.5, seed)) for seed in range(HALVINGS))
        print_row(
            name,
            len(itemsift.substitutes(data, k=None)),
            false,
            sum(len(itemsift.compare(one, by="group")) > 0 for one in runs),
            sum(finds_planted(lines, seed) for seed in range(PLANTINGS)),
        )


if __name__ == "__main__":
    main()
