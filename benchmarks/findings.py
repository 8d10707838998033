"""Searches with unknown values and strata, and recommendations."""

from functools import partial

from harness import SHARED, best_time, print_header, print_row

import itemsift

WILD = SHARED / "data/wild"


def read(name, **options):
    return itemsift.read(WILD / name, **options)


def searches(groceries, retail):
    """Each beside the plain search of the same records, where blanks mean absent."""
    print_header("Top 100", "Seconds", "Target", "Plain search", "Ratio")
    cases = [
        (name, read(name, layout="table"), read(name, layout="table", missing="absent"), None, 2)
        for name in ("adult.data.gz", "census_pums_2019.csv.gz", "vote.arff")
    ]
    cases += [("Groceries, given size", groceries, groceries, "size", 2)]
    cases += [("Online Retail, given size", retail, retail, "size", 10)]
    for name, data, plain, given, target in cases:
        seconds = best_time(partial(itemsift.mine, data, given=given, adjust=False), runs=3)
        baseline = best_time(partial(itemsift.mine, plain, adjust=False), runs=3)
        print_row(name, seconds, target, baseline, seconds / baseline)


def recommendations(groceries, retail):
    """From lists to the table of suggestions, with the index of the rules built each time."""
    print_header("100,000 baskets", "Rules", "Suggestions", "Seconds", "Target")
    for name, data, itemsets in [
        ("Groceries, top 100", groceries, itemsift.mine(groceries, adjust=False)),
        ("Groceries, 0.1%", groceries, itemsift.frequent(groceries, min_support=0.001)),
        ("Online Retail, top 1,000", retail, itemsift.mine(retail, k=1000, adjust=False)),
        ("Online Retail, 0.7%", retail, itemsift.frequent(retail, min_support=0.007)),
    ]:
        rules, records = itemsets.rules(), data.covers.transposed(data.n_records)
        baskets = [data.decode(records.row(row % data.n_records)) for row in range(100_000)]
        seconds = best_time(lambda r=rules, b=baskets: r[:].recommend_many(b), runs=2)
        print_row(name, len(rules), len(rules.recommend_many(baskets)), seconds, 2)


if __name__ == "__main__":
    shops = (
        read("groceries.csv", layout="baskets"),
        read("online_retail.csv.gz", layout="long", id="InvoiceNo", item="StockCode"),
    )
    itemsift.mine(shops[0], given="size")  # compiles
    searches(*shops)
    recommendations(*shops)
