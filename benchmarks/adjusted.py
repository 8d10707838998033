"""The sound search, beside the same search in an earlier release, and what each allowance costs.

usage: python benchmarks/adjusted.py --release PATH/TO/src [--cutoff SECONDS] [--only PART]

Each version has a process of its own. They take turns, on data that has been read.
"""

import argparse
import contextlib
import inspect
import io
import json
import math
import os
import subprocess
import sys
import time
import warnings
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from statistics import geometric_mean
from subprocess import PIPE

import realistic
from harness import (
    BENCHMARK_SETS,
    SHARED,
    best_time,
    best_times,
    least_in_turns,
    print_header,
    print_row,
)

import itemsift


def shared(name, **options):
    return lambda: itemsift.read(SHARED / "data" / name, **options)


SIZE = {"given": "size"}
CASES = {  # by part and name: the data, and the options
    "strata": {
        "Groceries": (shared("wild/groceries.csv"), SIZE),
        "Groceries, shuffled": (shared("wild/groceries_shuffled.csv"), SIZE),
        "retail": (shared("benchmark/retail.dat.gz"), SIZE),
        "Online Retail": (
            shared("wild/online_retail.csv.gz", id="InvoiceNo", item="StockCode"),
            SIZE,
        ),
        "NIPS, pairs": (shared("benchmark/nips.dat.gz"), SIZE | {"max_size": 2}),
        "grocer": (lambda: realistic.shop(156_000, 68_000, 10, seed=1), SIZE),
        "census by sex": (
            shared("wild/census_pums_2019.csv.gz", exclude=["PWGTP", "WGTP"]),
            {"given": "SEX"},
        ),
        "bakery*": (shared("wild/bakery.csv", id="Transaction", item="Item"), SIZE),
        "T10I4D100K*": (shared("benchmark/T10I4D100K.dat.gz"), SIZE),
        "shop with no bundles*": (
            lambda: realistic.shop(40_000, 3000, 7, n_bundles=0, seed=21),
            SIZE,
        ),
        "clicks*": (lambda: realistic.clicks(200_000, 10_000, 4, seed=22), SIZE),
        "survey by age*": (
            lambda: realistic.survey(6000, 40, 0, seed=23),
            {"given": "age", "max_size": 4},
        ),
    },
    "unknowns": {
        "Adult": (shared("wild/adult.data.gz", exclude="column11"), {}),
        "vote": (shared("wild/vote.arff"), {}),
        "mushrooms": (shared("wild/mushrooms.csv"), {}),
        "survey": (lambda: realistic.survey(8000, 80, 0.25, seed=3), {"max_size": 3}),
        "survey by age": (
            lambda: realistic.survey(20_000, 50, 0.1, seed=24),
            {"given": "age", "max_size": 3},
        ),
        "wide survey*": (lambda: realistic.survey(3000, 150, 0.05, seed=31), {"max_size": 3}),
        "long survey by age*": (
            lambda: realistic.survey(100_000, 24, 0.15, seed=32),
            {"given": "age", "max_size": 4},
        ),
    },
    "plain": {name: (shared(f"benchmark/{name}.dat.gz"), {"k": 1000}) for name in BENCHMARK_SETS},
}
PAPER = {"adjust": False} if "adjust" in inspect.signature(itemsift.mine).parameters else {}


def search(data, **options):
    """Each run gets a copy, so that it builds its own strata."""
    return itemsift.mine(replace(data), **PAPER | options)


def serve(part, cutoff):
    """For each line of JSON that names a case, search once and print a line of JSON."""
    loaded = lru_cache(1)(lambda name: CASES[part][name][0]())
    for name, measure in map(json.loads, sys.stdin):
        data, started = loaded(name), time.perf_counter()
        found = search(data, measure=measure, time_limit=cutoff, **CASES[part][name][1])
        seconds = time.perf_counter() - started
        result = [str(found["items"]), found["log10_p"].sum()] if found.complete else None
        print(json.dumps([seconds, result]), flush=True)


def run_cases(part, release, cutoff):
    """For each case: its name, both versions' seconds, and their results."""
    command = [sys.executable, __file__, "--worker", "--only", part, "--cutoff", str(cutoff)]
    start, results = partial(subprocess.Popen, command, stdin=PIPE, stdout=PIPE, text=True), {}

    def ask(worker, case):
        print(json.dumps(case), file=worker.stdin, flush=True)
        seconds, results[worker] = json.loads(worker.stdout.readline())
        return seconds

    with start(env=os.environ | {"PYTHONPATH": release}) as old, start() as new:
        for case in product(CASES[part], ["leverage", "lift"]):
            timers = partial(ask, old, case), partial(ask, new, case)
            yield case, least_in_turns(*timers, runs=25, patience=4), (results[old], results[new])


def compare(part, release, cutoff):
    ratios = {}
    print_header(part.capitalize(), "Measure", "Release, ms", "Now, ms", "Ratio")
    for (name, measure), (before, now), (wanted, found) in run_cases(part, release, cutoff):
        if wanted and found:
            assert wanted[0] == found[0] and math.isclose(wanted[1], found[1], rel_tol=1e-9), name
        ratios[name, measure] = before / now
        mark = "" if found else ", unfinished"
        print_row(
            name,
            measure + mark,
            1000 * before,
            1000 * now,
            f"{'' if wanted else 'over '}{before / now:.1f}",
        )
    print_row("geometric mean", "", "", "", geometric_mean(ratios.values()))
    if unseen := [ratio for (name, _), ratio in ratios.items() if name.endswith("*")]:
        print_row("* not tuned to", "", "", "", geometric_mean(unseen))


def allowances():
    data = realistic.shop_with_columns(150_000, 50_000, 10, seed=2, few=40, many=40_000, buyer=8000)
    retail = CASES["strata"]["Online Retail"][0]()
    print_header("Search", "Measure", "ms", "Against", "ms", "Ratio")
    for measure in "leverage", "lift":
        for name, its_data, options, other, plainer in [
            ("40,000 strata", data, {"given": "many"}, "40 strata", {"given": "few"}),
            ("shop, 8,000 buyers", data, SIZE | {"cluster": "buyer"}, "no clusters", SIZE),
            ("Online Retail", retail, SIZE | {"cluster": "CustomerID"}, "no clusters", SIZE),
        ]:
            works = (partial(search, its_data, measure=measure, **x) for x in (options, plainer))
            times = best_times(*works, runs=15, patience=6)
            print_row(name, measure, 1000 * times[0], other, 1000 * times[1], times[0] / times[1])
    pairs = partial(search, data, k=None, max_size=2, **SIZE)
    seconds = best_time(pairs)
    print(f"\nAll {len(pairs()):,} pairs of 150,000 baskets, size allowed for: {seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", help="the src folder of the release to compare with")
    parser.add_argument("--cutoff", type=float, default=20, help="seconds for one search")
    parser.add_argument("--only", choices=[*CASES, "allowances"])
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    warnings.simplefilter("ignore", itemsift.PartialResultWarning)
    with contextlib.redirect_stderr(io.StringIO()):
        if args.worker:
            return serve(args.only, args.cutoff)
        for part in CASES if args.release else ():
            if args.only in (None, part):
                compare(part, args.release, args.cutoff)
        if args.only in (None, "allowances"):
            allowances()


if __name__ == "__main__":
    main()
