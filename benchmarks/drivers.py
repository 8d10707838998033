"""`drivers` against pysubgroup on Adult, and alone on a wide survey and a long table.

    pip install --no-deps pysubgroup statsmodels patsy
    python benchmarks/drivers.py [adult] [survey] [long]

pysubgroup asks for NumPy 1, but runs with NumPy 2. Both get the same conditions, depth and k, on
one thread, and pysubgroup gets the fastest of its exact searches. It ranks by the same measure,
but tests nothing, so its top k holds rules with conditions that add nothing.
"""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
import polars as pl
from harness import SHARED, best_time, print_header, print_row

import itemsift

ADULT = (  # under the name fnlwgt, the third would be left out as a sampling weight
    "age workclass represents education education_num marital occupation relationship race sex "
    "gain loss hours country income"
)
TARGET, K = "income=>50K", 20


def selectors(labels):
    import pysubgroup as ps

    for label in labels:
        if match := re.fullmatch(r"(\w+)(>=|<)(\d+)", label):
            ends = (int(match[3]), np.inf) if match[2] == ">=" else (-np.inf, int(match[3]))
            yield ps.IntervalSelector(match[1], *ends)
        elif label != TARGET:
            yield ps.EqualitySelector(*label.split("=", 1))


def peer(frame, labels, depth):
    """Its least time, and its best value."""
    import pysubgroup as ps

    target, conditions = ps.BinaryTarget(*TARGET.split("=", 1)), list(selectors(labels))
    searches = [ps.DFS(ps.BitSetRepresentation), ps.Apriori(use_numba=False)]
    timed = []
    for search in searches[: 1 if depth > 3 else 2]:  # Apriori takes minutes at depth 4
        task = ps.SubgroupDiscoveryTask(frame, target, conditions, ps.WRAccQF(), K, depth)
        started = time.perf_counter()
        best = search.execute(task).results[0][0]
        timed.append((time.perf_counter() - started, best))
    return min(timed)


def adult():
    path = SHARED / "data/wild/adult.data.gz"
    frame = pd.read_csv(path, names=ADULT.split(), skipinitialspace=True).replace("?", "none given")
    binned = frame.copy()
    for name in frame.select_dtypes("number"):
        binned[name] = "bin" + pd.qcut(frame[name], 5, labels=False, duplicates="drop").astype(str)
    print_header(
        *("Adult", "Conditions", "Depth", "pysubgroup, s", "filter=False, s", "Ratio"),
        *("With reading, ratio", "With the filter, ratio"),
    )
    ratios = []
    for name, table, depth in (
        ("bins", binned, 3),
        ("thresholds", frame, 3),
        ("thresholds", frame, 4),
    ):
        options = {"target": TARGET, "k": K, "max_size": depth, "threads": 1}

        def read(table=table):
            return itemsift.read(table, layout="table", threads=1)

        def timed(options=options, **more):
            """On data that was just read, so that nothing is kept from an earlier search."""
            fresh = [read() for _ in range(5)]
            return best_time(lambda: itemsift.drivers(fresh.pop(), **options, **more))

        found = itemsift.drivers(read(), **options, filter=False)
        text = dict.fromkeys(table.select_dtypes(exclude="number"), "category")  # its fastest
        theirs, best = peer(table.astype(text), found.data.labels, depth)
        assert found[0].leverage <= best + 1e-12
        ours = timed(filter=False)
        ratios.append([theirs / ours, theirs / (ours + best_time(read)), theirs / timed()])
        print_row(name, found.data.n_items - 1, depth, theirs, ours, *ratios[-1])
    print_row("geometric mean", "", "", "", "", *map(geometric_mean, zip(*ratios, strict=True)))


def table(n_rows, n_columns, blank):
    """A fifth of the columns are numbers. All share a hidden trait, and four drive the outcome."""
    chance = np.random.default_rng(0)
    trait, age = chance.normal(size=n_rows), chance.integers(18, 81, n_rows)
    columns, odds = {"age": age, "sex": chance.integers(2, size=n_rows)}, (age - 50) / 25 - 2
    for place in range(n_columns - 3):
        hidden = 0.3 * trait + chance.normal(size=n_rows)
        odds += 0.8 * (hidden > 0.5) * (place < 4)
        if place % 5:
            cells = pl.Series(np.digitize(hidden, np.linspace(-1, 1, 2 + place % 4)[1:]) + 1)
        else:
            cells = pl.Series((50 + 10 * hidden).round(2))
        columns[f"q{place}"] = cells.scatter(np.flatnonzero(chance.random(n_rows) < blank), None)
    ill = chance.random(n_rows) < 1 / (1 + np.exp(1 - odds))
    return pl.DataFrame(columns | {"ill": np.where(ill, "yes", "no")})


def alone(name, frame, **options):
    options |= {"target": "ill=yes", "layout": "table"}
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "table.csv"))
        found = itemsift.drivers(path, **options)  # also compiles
        seconds = best_time(lambda: itemsift.drivers(path, **options), runs=1)
    size = found.run.options["max_size"] or "all"
    print_header("Default options, from CSV", "Conditions", "Sizes", "Drivers", "Seconds")
    print_row(name, found.data.n_items - 1, size, len(found), seconds)


def survey():
    alone("8,000 x 200, half blank, given age and sex", table(8000, 200, 0.5), given=["age", "sex"])


def long():
    alone("1,000,000 x 50, 5% blank", frame := table(1_000_000, 50, 0.05))
    chance = np.random.default_rng(1)
    coded = [name for name in frame.columns if name[0] == "q" and frame[name].dtype.is_integer()]
    noisy = ((pl.col(name) + pl.Series(chance.normal(size=len(frame)))).round(2) for name in coded)
    alone("the same, all numbers", frame.with_columns(noisy))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (adult, survey, long)}
    for name in sys.argv[1:] or parts:
        parts[name]()
