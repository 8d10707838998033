"""False findings and power with default options, and what the adjustments cost."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import SHARED, best_time, print_header, print_row

import itemsift

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from design.shops import NULLS, baskets

RUNS = 400


def false_findings():
    print_header(f"Runs of {RUNS} that find anything", "Default", "`adjust=False`, no `given`")
    for kind, make in NULLS.items():
        adjusted = plain = 0
        for seed in range(1000, 1000 + RUNS):
            data, named = make(np.random.default_rng(seed))
            adjusted += bool(itemsift.mine(data, max_size=3, threads=1, **named))
            plain += bool(itemsift.mine(data, max_size=2, threads=1, adjust=False))
        print_row(kind, adjusted, plain)


def power():
    shares = 0.01, 0.02, 0.03
    print_header("Runs of 50 that find the pair", *(f"Planted in {share:.0%}" for share in shares))
    for kind, shape in [
        ("uneven baskets", {"sizes": True}),
        ("repeat customers", {"customers": 200}),
        ("both", {"sizes": True, "customers": 200, "uneven": True}),
    ]:
        found = []
        for share in shares:
            runs = (baskets(np.random.default_rng(s), planted=share, **shape) for s in range(50))
            found.append(sum(("i18", "i19") in itemsift.mine(d, max_size=2)["items"] for d in runs))
        print_row(kind, *found)


def million_customers():
    data = itemsift.synthetic.quest(3_000_000)
    rows = data.covers.transposed(data.n_records)
    orders = np.repeat(np.arange(data.n_records), rows.lengths)
    customers = np.random.default_rng(0).permutation(data.n_records) % 1_000_000
    lines = pl.DataFrame({"order": orders, "item": rows.indices, "customer": customers[orders]})
    return itemsift.read(lines, id="order", item="item")


def cost():
    """`replace` gives a data set that has kept nothing from an earlier search."""
    print_header("Top 100", "First search, s", "Later search, s", "Without clusters, s", "Ratio")
    retail = itemsift.read(
        SHARED / "data/wild/online_retail.csv.gz", id="InvoiceNo", item="StockCode"
    )
    for name, data, measure in [
        ("Online Retail by leverage", retail, "leverage"),
        ("Online Retail by lift", retail, "lift"),
        ("3 million baskets of a million customers", million_customers(), "leverage"),
    ]:
        mine = partial(itemsift.mine, measure=measure, max_size=2)
        first = best_time(lambda mine=mine, data=data: mine(replace(data)), runs=2)
        given = mine(data).run.options["given"]
        later = best_time(partial(mine, data))
        without = best_time(partial(mine, data, given=given, adjust=False))
        print_row(name, first, later, without, later / without)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["false_findings", "power", "cost"]:
        globals()[part]()
