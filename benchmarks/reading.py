"""Reading: basket text, lists, Online Retail beside pandas and mlxtend, a wide table, growth.

With --large, also 50 million order lines and 300 million occurrences of 5 million items.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import (
    BENCHMARK_SETS,
    SHARED,
    best_time,
    in_new_process,
    print_header,
    print_row,
    unpacked,
)

import itemsift

RETAIL = SHARED / "data/wild/online_retail.csv.gz"


def split_lines(path):
    return [line.split() for line in path.read_text().splitlines()]


def basket_text(folder):
    print_header("Basket text", "ms", "MB/s", "ms, one thread", "Times str.split's speed")
    for name in BENCHMARK_SETS:
        path = unpacked(name, folder)
        ours, single = (
            best_time(lambda p=path, t=threads: itemsift.read(p, layout="baskets", threads=t))
            for threads in (None, 1)
        )
        peer = best_time(lambda p=path: split_lines(p), runs=2)
        print_row(name, ours * 1e3, path.stat().st_size / ours / 1e6, single * 1e3, peer / ours)


def lists(folder):
    from mlxtend.preprocessing import TransactionEncoder

    print_header("Lists", "ms", "Times the speed of mlxtend's sparse encoder")
    for name in "mushroom", "retail":
        texts = split_lines(unpacked(name, folder))
        for kind, baskets in ("text", texts), ("integers", [list(map(int, b)) for b in texts]):
            ours = best_time(lambda b=baskets: itemsift.read(b))
            peer = best_time(
                lambda b=baskets: TransactionEncoder().fit_transform(b, sparse=True), runs=1
            )
            print_row(f"{name}, {kind}", ours * 1e3, peer / ours)


def papers_top_100(data):
    return itemsift.mine(data, adjust=False)


def retail_with_itemsift():
    data = itemsift.read(RETAIL, layout="long", id="InvoiceNo", item="StockCode")
    return itemsift.frequent(data, min_support=0.01)


def retail_with_mlxtend():
    from mlxtend.frequent_patterns import fpgrowth

    lines = pd.read_csv(RETAIL, dtype={"InvoiceNo": str})
    pivot = lines.groupby(["InvoiceNo", "StockCode"])["Quantity"].count().unstack().fillna(0)
    return fpgrowth(pivot > 0, min_support=0.01, use_colnames=True)


def online_retail():
    print_header("Online Retail, file to result", "s", "Times the speed of pandas and mlxtend")
    peer = best_time(retail_with_mlxtend, runs=1)
    print_row("pivot and fpgrowth at 1%", peer, 1.0)
    retail_with_itemsift()
    print_row("frequent at 1%", seconds := best_time(retail_with_itemsift, runs=3), peer / seconds)


def wide_tables(folder):
    print_header("100 rows, 5,000 columns", "s", "Times the speed of read_csv and get_dummies")
    rng, path = np.random.default_rng(0), Path(folder, "wide.csv")
    pd.DataFrame(rng.choice(list("abc"), (100, 5000))).add_prefix("q").to_csv(path, index=False)
    ours = best_time(lambda: itemsift.read(path, layout="table"), runs=2)
    print_row("answers", ours, best_time(lambda: pd.get_dummies(pd.read_csv(path)), runs=2) / ours)


def skewed(rng, size, n_items):
    """Items whose frequency falls as one over their rank."""
    return (n_items ** rng.random(size)).astype(np.int64)


def write_order_lines(path, n_lines):
    rng, step = np.random.default_rng(0), min(n_lines, 5_000_000)
    with path.open("wb") as file:
        for start in range(0, n_lines, step):
            lines = {"order": 10**7 + np.arange(start, start + step) // 10}
            lines |= {"sku": 10**5 + skewed(rng, step, 50_000), "qty": rng.integers(1, 9, step)}
            pl.DataFrame(lines).write_csv(file, include_header=not start)


def write_baskets(path, n_occurrences):
    rng, step = np.random.default_rng(0), min(n_occurrences, 6_000_000)
    with path.open("wb") as file:
        for _ in range(n_occurrences // step):
            items = skewed(rng, (step // 200, 200), n_occurrences // 60)
            pl.DataFrame(items).write_csv(file, include_header=False, separator=" ")


def timed_read(path, layout):
    with path.open() as file, tempfile.NamedTemporaryFile("w") as start:
        start.writelines(file.readlines(100_000))
        start.flush()
        itemsift.read(start.name, layout=layout)
    started = time.perf_counter()
    data = itemsift.read(path, layout=layout)
    return data.n_records, data.n_items, time.perf_counter() - started


def growth(folder, large):
    print_header("Input", "MB", "Records", "Items", "s", "Peak GiB")
    path = Path(folder, "generated.txt")
    for noun, layout, write, least in [
        ("order lines", "long", write_order_lines, 500_000),
        ("occurrences in baskets", "baskets", write_baskets, 3_000_000),
    ]:
        for size in [least, 10 * least, 100 * least][: 2 + large]:
            write(path, size)
            runs = [in_new_process(timed_read, path, layout) for _ in range(2)]
            figures, peak = min(runs)  # the first may compile
            print_row(f"{size:,} {noun}", path.stat().st_size / 1e6, *figures, peak)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        basket_text(scratch)
        lists(scratch)
        online_retail()
        wide_tables(scratch)
        growth(scratch, "--large" in sys.argv)
