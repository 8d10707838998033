"""Recommendations from rules."""

from harness import SHARED, best_time, print_header, print_row

import itemsift

WILD = SHARED / "data/wild"


def read(name, **options):
    return itemsift.read(WILD / name, **options)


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
    recommendations(*shops)
