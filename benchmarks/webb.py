"""itemsift beside Webb's OPUS Miner, from a basket file to the result.

usage: python benchmarks/webb.py --webb PATH/TO/opus_miner [--data unseen] [--cutoff SECONDS]
"""

import argparse
import contextlib
import io
import math
import re
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from subprocess import DEVNULL

import realistic
from harness import BENCHMARK_SETS, SHARED, best_time, best_times, print_header, print_row, unpacked

import itemsift
from itemsift import synthetic

WILD = SHARED / "data/wild"
UNSEEN = {
    "groceries": lambda: itemsift.read(WILD / "groceries.csv"),
    "list_in_cell": lambda: itemsift.read(WILD / "list_in_cell.csv", item="items", split=","),
    "online_retail": lambda: itemsift.read(
        WILD / "online_retail.csv.gz", id="InvoiceNo", item="StockCode"
    ),
    "adult": lambda: itemsift.read(WILD / "adult.data.gz", missing="absent"),
    "census": lambda: itemsift.read(WILD / "census_pums_2019.csv.gz", missing="absent"),
    "vote": lambda: itemsift.read(WILD / "vote.arff", missing="absent"),
    "quest": lambda: synthetic.quest(100_000, mean_length=25, mean_size=8, seed=11),
    "sparse": lambda: synthetic.skewed(200_000, n_items=15_000, n_itemsets=300, seed=11),
    "clicks": lambda: realistic.clicks(60_000, 500, 2.5, seed=11),
    "rare clicks": lambda: realistic.clicks(80_000, 30_000, 2, seed=11),
    "dense": lambda: synthetic.skewed(50_000, n_items=400, mean_length=35, n_itemsets=300, seed=11),
}


def as_basket_file(name, folder):
    data, path = UNSEEN[name](), Path(folder, f"{name}.dat")
    baskets = filter(None, data.covers.transposed(data.n_records).to_lists())
    path.write_text("".join(" ".join(map(str, basket)) + "\n" for basket in baskets))
    return path


def run_webb(command, cutoff):
    """Its seconds and its k-th value, or the cutoff and None."""
    started = time.perf_counter()
    try:
        subprocess.run(command, stdout=DEVNULL, timeout=cutoff, check=True)
    except subprocess.TimeoutExpired:
        return float(cutoff), None
    seconds = time.perf_counter() - started
    values = re.findall(r"\[\d+,(\S+) ", command[-1].read_text())
    return seconds, min(map(float, values), default=math.inf)


def compare(program, path, measure, k, cutoff):
    """Print one case. Returns the reference's seconds, and our three."""

    def mine(**options):
        with contextlib.redirect_stderr(io.StringIO()):
            return itemsift.mine(path, k=k, measure=measure, adjust=False, **options)

    def process(command):
        return partial(subprocess.run, command, stdout=DEVNULL, stderr=DEVNULL, check=True)

    found = mine(time_limit=cutoff)
    if not found.complete:
        print_row(path.stem, measure, k, "not run", f"stopped after size {found.exact_up_to}")
        return None
    command = [sys.executable, "-m", "itemsift", "mine", path, "-k", str(k), "--measure", measure]
    webb = [program, f"-k{k}", *["-l"] * (measure == "lift"), path, path.with_suffix(".out")]
    theirs, kth_value = run_webb(webb, cutoff)
    again = [process(webb)] * (theirs < 2)  # a short run is repeated, in turn with ours
    times = best_times(mine, partial(mine, threads=1), *again, runs=25, patience=3)
    theirs = min([theirs, *times[2:]])
    ours = [*times[:2], best_time(process([*command, "--no-adjust"]), runs=3)]
    if kth_value is not None:
        least = min([*found[measure], *found.rejected[measure]], default=math.inf)
        assert math.isclose(least, kth_value, rel_tol=1e-5, abs_tol=1e-6), (least, kth_value)
    over = "over " if kth_value is None else ""
    ratios = (theirs / seconds for seconds in ours)
    print_row(path.stem, measure, k, f"{over}{theirs:.3g}", 1000 * ours[0], *ratios)
    return theirs, *ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webb", required=True, help="Webb's compiled program")
    parser.add_argument("--data", choices=["benchmark", "unseen"], default="benchmark")
    parser.add_argument("--cutoff", type=float, default=200, help="seconds for either program")
    args = parser.parse_args()
    warnings.simplefilter("ignore", itemsift.PartialResultWarning)

    names, to_file = (
        (UNSEEN, as_basket_file) if args.data == "unseen" else (BENCHMARK_SETS, unpacked)
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = [to_file(name, folder) for name in names]
        print_header(
            "Data", "Measure", "k", "Webb, s", "Ours, ms", "Ratio", "One thread", "Command"
        )
        cases = product(paths, ["leverage", "lift"], [100, 1000])
        results = list(filter(None, (compare(args.webb, *case, args.cutoff) for case in cases)))

    print_header("Webb's time", "Cases", "Ours", "Geometric mean", "Least")
    for label, is_long in ("over 1 s", True), ("up to 1 s", False):
        chosen = [times for times in results if (times[0] > 1) == is_long]
        for column, way in enumerate(["warm", "warm, one thread", "command"], 1):
            if ratios := [times[0] / times[column] for times in chosen]:
                print_row(label, len(ratios), way, geometric_mean(ratios), min(ratios))


if __name__ == "__main__":
    main()
