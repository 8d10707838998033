"""Groth and Robertson's studies: inference on dense data, and Apriori beside RangeApriori."""

import random
from itertools import zip_longest

import polars as pl
from harness import SHARED, best_time, print_header, print_row

import itemsift

CENSUS = SHARED / "data/wild/census_pums_2019.csv.gz"
N_QUERIES = 500


def census_as_in_the_paper():
    """Every value is an item, and income is the ceiling of its logarithm."""
    table = pl.read_csv(CENSUS, infer_schema=False)
    income = pl.col("PINCP").cast(pl.Float64, strict=False).clip(1).log().ceil()
    table = table.with_columns(income.cast(pl.String).fill_null("N"))
    return [
        [f"{name}={value}" for name, value in row.items()] for row in table.iter_rows(named=True)
    ]


def per_query(query, data):
    """The milliseconds for an itemset of up to 12 items from the bands."""
    rng, items = random.Random(0), data.decode((data.counts >= data.n_records / 10).nonzero()[0])
    itemsets = [rng.sample(items, rng.randint(2, 12)) for _ in range(N_QUERIES)]
    return best_time(lambda: list(map(query, itemsets)), runs=3) / N_QUERIES * 1000


def study(name, source):
    data = itemsift.read(source)
    model = itemsift.ranges(data)
    totals = model.bands().about()
    print_row(
        name,
        best_time(lambda: itemsift.ranges(source), runs=3),
        per_query(model.bounds, data),
        per_query(lambda items: model.confidence(items[1:], items[:1]), data),
        1000 * best_time(lambda: model.count_frequent(0.1)),
        *(totals[key] for key in ("counted", "verified", "inferred")),
    )


def figure_2():
    data = itemsift.read(SHARED / "data/benchmark/T10I4D100K.dat.gz")
    runs = [itemsift.frequent(data, min_support=0.001, max_support=top) for top in (None, 0.02)]
    print_header("size", "candidates from 0.1%", "frequent", "candidates, 0.1% to 2%", "frequent")
    for whole, band in zip_longest(*(found.levels for found in runs), fillvalue=(0, 0, 0)):
        print_row(*whole, *band[1:])


if __name__ == "__main__":
    times = "reading and model, s", "bounds, ms", "confidence, ms", "count_frequent, ms"
    print_header("data", *times, "counted", "verified at 10%", "inferred at 10%")
    study("census, binned", CENSUS)
    study("census, as in the paper", census_as_in_the_paper())
    study("connect", SHARED / "data/benchmark/connect.dat.gz")
    figure_2()
