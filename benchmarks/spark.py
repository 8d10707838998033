"""Mining on Spark: order lines at two sizes, and `frequent` against MLlib's FPGrowth.

Two executors of one core each run in processes of their own. `--scale 0.01` is a quick trial.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/spark"))

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cluster import driver_jvm, jobs_started, local_cluster
from harness import in_new_process, print_header, print_row
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import functions as sql

import itemsift
from itemsift import synthetic

CORES = 2
ROWS_A_GROUP = 1_000_000


def write_lines(path, n_lines):
    """Orders of ten products on average, from one model whatever their number."""
    data = synthetic.quest(n_lines // 10, n_items=10_000, n_itemsets=5000)
    rows = data.covers.transposed(data.n_records)
    orders = np.repeat(np.arange(data.n_records), rows.lengths)
    pq.write_table(pa.table({"order": orders, "product": rows.indices}), path, ROWS_A_GROUP)
    return len(orders)


def write_baskets(path, kind, n_records):
    if kind == "sparse":
        data = synthetic.quest(n_records)
    else:
        data = synthetic.quest(n_records, n_items=60, mean_length=25, n_itemsets=30, mean_size=8)
    rows = data.covers.transposed(data.n_records)
    baskets = pa.ListArray.from_arrays(rows.indptr, rows.indices)
    pq.write_table(pa.table({"items": baskets}), path, n_records // 8)


def measured(spark, work):
    """What `work` returns, its seconds and its number of jobs."""
    jobs, started = jobs_started(spark), time.perf_counter()
    outcome = work()
    return outcome, time.perf_counter() - started, jobs_started(spark) - jobs


def driver_megabytes(spark):
    """The peak of this process, and the JVM's heap once it is collected and its resident size."""
    runtime = spark.sparkContext._jvm.Runtime.getRuntime()
    runtime.gc()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    heap = (runtime.totalMemory() - runtime.freeMemory()) >> 20
    return peak, heap, driver_jvm(spark).memory_info().rss >> 20


def order_lines(spark, path, n_lines):
    """Rows of the table: reading, one round that counts next to nothing, and both searches."""
    n_lines, _ = in_new_process(write_lines, path, n_lines)
    frame = spark.read.parquet(str(path))
    data, *cost = measured(
        spark, lambda: itemsift.read(frame, layout="long", id="order", item="product")
    )
    yield n_lines, "read", *cost, *driver_megabytes(spark)
    with data:
        steps = {
            "an empty round": lambda: data.count(data.items[:2]),
            "top 100 by leverage": lambda: itemsift.mine(data, adjust=False),
            "top 100 by lift": lambda: itemsift.mine(data, measure="lift", adjust=False),
        }
        for name, step in steps.items():
            found, *cost = measured(spark, step)
            assert isinstance(found, int) or found.complete
            yield n_lines, name, *cost, *driver_megabytes(spark)


def print_costs(small, large):
    """The line through each step's two times, and where it leads if cores add up perfectly."""
    print_header("step", "fixed s", "core-ns a line", "estimate: 10 billion lines on 100 cores, s")
    for (few, step, quick, *_), (many, _, slow, *_) in zip(small, large, strict=True):
        each = max(slow - quick, 0) / (many - few)
        fixed = max(quick - few * each, 0.0)
        print_row(step, fixed, each * CORES * 1e9, fixed + 1e10 * each * CORES / 100)


def against_mllib(spark, path, kind, n_records, support):
    """Both start from the same cached DataFrame. MLlib's itemsets are only summed, not fetched."""
    in_new_process(write_baskets, path, kind, n_records)
    frame = spark.read.parquet(str(path)).repartition(CORES).cache()
    frame.count()

    def theirs():
        itemsets = FPGrowth(minSupport=support).fit(frame).freqItemsets
        return tuple(itemsets.agg(sql.count("*"), sql.sum("freq")).first())

    def ours():
        with itemsift.read(frame, layout="long", item="items") as data:
            found = itemsift.frequent(data, min_support=support)
        return len(found), int(np.sum(found.values("count")))

    (got, seconds, jobs), (wanted, peer, _) = measured(spark, ours), measured(spark, theirs)
    frame.unpersist()
    assert got == wanted, (got, wanted)
    return kind, n_records, support, got[0], peer, seconds, jobs, peer / seconds


def main(scale, folder):
    with local_cluster(CORES, megabytes=4096, settings={"spark.driver.memory": "512m"}) as spark:
        # Both sides warm up: Java's compiler, Python workers and kernels.
        list(order_lines(spark, folder / "warm-lines", 500_000))
        against_mllib(spark, folder / "warm-baskets", "sparse", 20_000, 0.004)

        memory = "driver: Python peak MiB", "JVM live heap MiB", "JVM resident MiB"
        print_header("lines", "step", "seconds", "jobs", *memory)
        small, large = (
            list(order_lines(spark, folder / f"lines{size}", int(size * scale)))
            for size in (10_000_000, 100_000_000)
        )
        for row in *small, *large:
            print_row(*row)
        print_costs(small, large)

        print_header("data", "records", "support", "itemsets", "MLlib s", "ours s", "jobs", "ratio")
        for kind, size, support in ("sparse", 200_000, 0.001), ("dense", 100_000, 0.1):
            print_row(*against_mllib(spark, folder / kind, kind, int(size * scale), support))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the share of the records to use")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().scale, Path(folder))
