"""KRIMP against scikit-mine's SLIM, MTV on NIPS, and the generators.

    python benchmarks/summaries.py [--slim-python PYTHON] [--slim-seconds 60]

scikit-mine 1.0 needs `scikit-learn<1.6`, so give it an environment of its own and name that
environment's Python. SLIM is cut off after `--slim-seconds`, so the speed-up is a lower bound.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time

from harness import best_time, in_new_process, print_header, print_row, unpacked

import itemsift
from itemsift import synthetic

SLIM = """
import json, sys, time
from skmine.itemsets import SLIM

baskets = [line.split() for line in open(sys.argv[1])]
start = SLIM().prefit(baskets)
started = time.perf_counter()
slim = SLIM(max_time=float(sys.argv[2])).fit(baskets)
seconds = time.perf_counter() - started
ratio = (slim.model_size_ + slim.data_size_) / (start.model_size_ + start.data_size_)
print(json.dumps([seconds, float(ratio), sum(len(items) > 1 for items in slim.codetable_)]))
"""
GENERATED = [
    ("independent", 1_000_000, {}),
    ("planted", 1_000_000, {}),
    ("bayes_net", 1_000_000, {}),
    ("quest", 1_000_000, {}),
    ("skewed", 340_000, {"n_items": 470, "mean_length": 34}),
    ("skewed", 1_000_000, {"n_items": 41_000, "mean_length": 8}),
    ("skewed", 1_700_000, {"n_items": 5_000_000, "mean_length": 175}),
]


def summarized(data, **options):
    """A summary, with its candidates and verdicts, and the seconds that it took."""
    results = []
    seconds = best_time(lambda: results.append(itemsift.summarize(data, **options)), runs=2)
    return results[-1], seconds


def against_slim(mushroom, python, cut_off):
    summary, seconds = summarized(itemsift.read(mushroom))
    print_header("mushroom", "itemsets", "compressed to", "seconds", "times KRIMP's")
    print_row("KRIMP, defaults", len(summary), f"{summary.ratio:.1%}", seconds, 1)
    slim = subprocess.run([python, "-c", SLIM, mushroom, str(cut_off)], capture_output=True)
    if slim.returncode:
        print(f"\nSLIM did not run: {slim.stderr.decode().splitlines()[-1]}")
        return
    slim_seconds, ratio, n_itemsets = json.loads(slim.stdout)
    name = "scikit-mine's SLIM" + (", cut off" if slim_seconds > cut_off else "")
    print_row(name, n_itemsets, f"{ratio:.1%}", slim_seconds, slim_seconds / seconds)


def summaries(folder):
    print_header("data", "method", "least count", "itemsets", "compressed to", "seconds")
    for name, options in [
        ("mushroom", {"method": "krimp", "min_count": 1}),
        ("chess", {"method": "krimp"}),
        ("chess", {"method": "krimp", "min_support": 0.35}),
        ("retail", {"method": "krimp"}),
        ("nips", {"method": "mtv", "min_support": 0.2, "k": 25}),
    ]:
        summary, seconds = summarized(itemsift.read(unpacked(name, folder)), **options)
        least, ratio = summary.run.options["min_count"], f"{summary.ratio:.1%}"
        print_row(name, options["method"], least, len(summary), ratio, seconds)


def generated(model, n_records, options):
    getattr(synthetic, model)(10)
    started = time.perf_counter()
    data = getattr(synthetic, model)(n_records, **options)
    return data.n_items, float(data.counts.sum() / n_records), time.perf_counter() - started


def generators():
    print_header("generator", "records", "items", "mean length", "seconds", "peak GiB")
    for model, n_records, options in GENERATED:
        figures, peak = in_new_process(generated, model, n_records, options)
        print_row(model, n_records, *figures, peak)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slim-python", default=sys.executable)
    parser.add_argument("--slim-seconds", type=float, default=60)
    args = parser.parse_args()
    generators()
    for method in "krimp", "mtv":  # compile before any clock runs
        itemsift.summarize(synthetic.planted(2000), method=method, min_count=40)
    with tempfile.TemporaryDirectory() as folder:
        against_slim(unpacked("mushroom", folder), args.slim_python, args.slim_seconds)
        summaries(folder)


if __name__ == "__main__":
    main()
