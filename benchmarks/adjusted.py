"""The sound search, beside the same search in an earlier release, and what each allowance costs.

usage: python benchmarks/adjusted.py --release PATH/TO/src [--cutoff SECONDS] [--only PART]

Each version runs in a process of its own, one after the other, on data that has been read.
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
import warnings
from dataclasses import replace
from statistics import geometric_mean

import realistic
from harness import BENCHMARK_SETS, SHARED, best_time, print_header, print_row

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


def timed(data, **options):
    """The seconds and the result. Each run gets a copy, so that it builds its own strata."""
    found = []
    seconds = best_time(
        lambda: found.append(itemsift.mine(replace(data), **options)), runs=9, patience=1
    )
    return seconds, found[-1]


def run_cases(part, cutoff):
    """Print a line of JSON for each case."""
    for load, options in CASES[part].values():
        data = load()
        itemsift.mine(data, **PAPER | options | {"k": 5, "time_limit": 1})  # compiles
        for measure in "leverage", "lift":
            seconds, found = timed(data, measure=measure, time_limit=cutoff, **PAPER | options)
            result = [str(found["items"]), found["log10_p"].sum()] if found.complete else None
            print(json.dumps([seconds, result]), flush=True)


def compare(part, release, cutoff):
    def results(environment):
        command = [sys.executable, __file__, "--worker", "--only", part, "--cutoff", str(cutoff)]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return map(json.loads, done.stdout.splitlines())

    names = [(name, measure) for name in CASES[part] for measure in ("leverage", "lift")]
    runs, ratios = zip(names, results({"PYTHONPATH": release}), results({}), strict=True), {}
    print_header(part.capitalize(), "Measure", "Release, ms", "Now, ms", "Ratio")
    for (name, measure), (before, wanted), (now, found) in runs:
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
            times = [timed(its_data, measure=measure, **PAPER | x)[0] for x in (options, plainer)]
            print_row(name, measure, 1000 * times[0], other, 1000 * times[1], times[0] / times[1])
    seconds, found = timed(data, k=None, max_size=2, **PAPER | SIZE)
    print(f"\nAll {len(found):,} pairs of 150,000 baskets, size allowed for: {seconds:.2f} s")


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
            return run_cases(args.only, args.cutoff)
        for part in CASES if args.release else ():
            if args.only in (None, part):
                compare(part, args.release, args.cutoff)
        if args.only in (None, "allowances"):
            allowances()


if __name__ == "__main__":
    main()
