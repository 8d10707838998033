"""What each feature costs, as a multiple of a plain `mine` of the same file, called the same way.

    python benchmarks/features.py [--size small|large] [--door api|command] [--cpu] [WORD ...]

Words choose the features whose names hold them. Every time includes reading the file.
"""

import argparse
import compileall
import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
import realistic
from harness import SHARED, best_time, print_header, print_row

import itemsift
from itemsift.kernels.clock import now

SIZES = "small", "large"
MONEY = {"value": ["quantity", "price"]}
DESIGN = {"weight": "weight", "cluster": "unit", "design_strata": "region"}
PLAIN = "mine", {"adjust": False}
# By source and name: a verb and its options. `output`, `basket` and `evaluate` act on its result.
FEATURES = {
    "shop": {
        "default mine": ("mine", {}),
        "cluster": ("mine", {"cluster": "customer"}),
        "across": ("mine", {"across": "category"}),
        "hierarchy": ("mine", {"hierarchy": "category"}),
        "hierarchy level": ("mine", {"hierarchy": "category", "level": 1}),
        "value": ("mine", {"measure": "value", **MONEY}),
        "labels": ("mine", {"labels": "name"}),
        "sniff": ("sniff", {}),
        "recommender": ("recommender", {"basket": 1}),
        "recommender, evaluated": ("recommender", {"evaluate": True}),
        "substitutes": ("substitutes", {}),
        "substitutes within": ("substitutes", {"within": "category"}),
        "compare 4 stores": ("compare", {"by": "store"}),
        "compare quarters": ("compare", {"by": "date", "period": "quarter"}),
    },
    "Online Retail": {
        "default mine": ("mine", {}),
        "compare countries": ("compare", {"by": "Country"}),
        "compare months": ("compare", {"by": "InvoiceDate", "period": "month"}),
        "2,000 as a workbook": ("mine", {"adjust": False, "k": 2000, "output": "out.xlsx"}),
        "2,000 as a page": ("mine", {"adjust": False, "k": 2000, "output": "out.html"}),
        "2,000 as Markdown": ("mine", {"adjust": False, "k": 2000, "output": "out.md"}),
    },
    "survey": {
        "frequency": ("mine", {"frequency": "times"}),
        "across auto": ("mine", {"across": "auto"}),
        "survey design": ("mine", DESIGN),
        "drivers": ("drivers", {"target": "q0=yes"}),
        "drivers, with a design": ("drivers", {"target": "q0=yes", **DESIGN}),
        "compare ages": ("compare", {"by": "age"}),
    },
}


def shop(size):
    n_baskets, n_items = (2000, 500) if size == "small" else (100_000, 40_000)
    items, sizes = realistic.order_lines(n_baskets, n_items, 10, seed=5)
    rng = np.random.default_rng(5)
    customers = rng.integers(n_baskets // 20, size=n_baskets).repeat(sizes)
    days = np.sort(rng.integers(365, size=n_baskets)).repeat(sizes)
    lines = {
        "basket": np.arange(n_baskets).repeat(sizes),
        "item": items,
        "name": [f"product {item}" for item in items],
        "category": [f"aisle {n}" for n in rng.integers(n_items**0.5, size=n_items)[items]],
        "quantity": rng.geometric(0.7, len(items)),
        "price": rng.lognormal(1, 0.8, n_items).round(2)[items],
        "customer": customers,
        "store": np.array(["north", "east", "south", "west"])[customers % 4],
        "date": np.datetime64("2025-01-01") + days,
    }
    return pl.DataFrame(lines), {"id": "basket", "item": "item"}


def online_retail(size):
    lines = pl.read_csv(SHARED / "data/wild/online_retail.csv.gz", infer_schema=False)
    invoices = lines["InvoiceNo"].unique(maintain_order=True)[:: 20 if size == "small" else 1]
    reading = {"id": "InvoiceNo", "item": "StockCode"}
    return lines.filter(pl.col("InvoiceNo").is_in(invoices.implode())), reading


def survey(size):
    n_people = 1000 if size == "small" else 100_000
    answers, rng = realistic.answers(n_people, 30, 0.05, seed=5), np.random.default_rng(5)
    units = rng.integers(n_people // 20, size=n_people)
    table = answers.with_columns(
        income=rng.lognormal(10, 1, n_people).round(),
        weight=rng.lognormal(0, 0.5, n_people).round(3),
        unit=units,
        region=units % 10,
        times=rng.geometric(0.5, n_people),
    )
    return table, {"layout": "table", "columns": [*answers.columns, "income"]}


@cache
def written(source, size):
    frame, reading = {"shop": shop, "Online Retail": online_retail, "survey": survey}[source](size)
    frame.write_csv(path := f"{source} {size}.csv")
    frame.tail(len(frame) // 10).write_csv(f"{path}.later.csv")
    return path, reading


def api(verb, path, output=None, basket=None, evaluate=None, **options):
    with contextlib.redirect_stderr(io.StringIO()):
        result = getattr(itemsift, verb)(path, **options)
        if verb == "recommender":
            result = result.evaluate(evaluate) if evaluate else result.recommend([basket])
        return result.save(output) if output else str(result)


def command(verb, path, **options):
    words = [sys.executable, "-m", "itemsift", verb.replace("recommender", "recommend"), path]
    for name, value in options.items():
        flag = "-k" if name == "k" else "--" + "no-" * (value is False) + name.replace("_", "-")
        words += [flag, *(map(str, np.atleast_1d(value)) if value is not False else [])]
    subprocess.run(words, check=True, capture_output=True)


def seconds(door, source, size, verb, options, clock):
    def call(door, size):
        path, reading = written(source, size)
        later = {"evaluate": f"{path}.later.csv"} if "evaluate" in options else {}
        return partial(door, verb, path, **reading, **options | later)

    call(api, "small")()  # compiles or loads the kernels
    return best_time(call(door, size), patience=0.8, clock=clock)


def cpu_time():
    return time.process_time() + sum(os.times()[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--size", choices=SIZES)
    parser.add_argument("--door", choices=["api", "command"])
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    compileall.compile_dir(Path(itemsift.__file__).parent, quiet=1)  # as an install does
    doors = [door for door in (api, command) if args.door in (None, door.__name__)]
    ways = [(door, size) for door in doors for size in SIZES if args.size in (None, size)]
    clock = cpu_time if args.cpu else now  # which leaves out compiling
    print_header("Data", "Feature", *(f"{door.__name__}, {size}" for door, size in ways))
    for source, features in FEATURES.items():
        chosen = [name for name in features if any(word in name for word in args.words or [""])]

        def timed(feature, source=source):
            return [seconds(door, source, size, *feature, clock) for door, size in ways]

        if chosen:
            print_row(source, "plain `mine`, seconds", *(plain := timed(PLAIN)))
        for name in chosen:
            print_row(source, name, *(f"{x:.1f}" for x in np.divide(timed(features[name]), plain)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
