"""Large and hard searches, each in a process of its own. Times leave out making the data.

usage: python benchmarks/scale.py [nips] [shapes] [growth] [threads] [hard]
"""

import gzip
import sys
import time
import warnings
from functools import partial

from harness import SHARED, in_new_process, print_header, print_row

import itemsift
from itemsift import synthetic

SHAPES = {
    "340,000 dense records, 470 items": partial(
        synthetic.skewed, 340_000, n_items=470, mean_length=34
    ),
    "1 million sparse records, 41,000 items": partial(
        synthetic.skewed, 1_000_000, n_items=41_000, mean_length=8
    ),
    "1.7 million records of 175 items, 5 million items": partial(
        synthetic.skewed, 1_700_000, n_items=5_000_000, mean_length=175
    ),
}


def whole_nips():
    """NIPS with as many items as the paper had: the words that were cut stand in once each."""
    with gzip.open(SHARED / "data/benchmark/nips.dat.gz", "rt") as lines:
        baskets = [line.split() for line in lines]
    for rare in range(4770):
        baskets[rare % len(baskets)].append(f"rare{rare}")
    return itemsift.read(baskets)


def search(make, options):
    warnings.simplefilter("ignore", itemsift.PartialResultWarning)
    itemsift.mine(synthetic.quest(5000), k=1000, adjust=False)  # loads the kernels
    data = make()
    started = time.perf_counter()
    found = itemsift.mine(data, adjust=False, **options)
    seconds = time.perf_counter() - started
    outcome = f"{len(found):,} of {len(found) + len(found.rejected):,}"
    if not found.complete:
        outcome += f"; exact to size {found.exact_up_to}, then the {found.run.stopped_by}"
    return seconds, outcome


def report(label, make, **options):
    (seconds, outcome), peak = in_new_process(search, make, options)
    print_row(label, seconds, peak, outcome)


def header(title):
    print_header(title, "Seconds", "Peak GiB", "Self-sufficient")


def nips():
    header("Data")
    report("NIPS, k=None", whole_nips, k=None)


def shapes():
    header("Data, top 100")
    for name, make in SHAPES.items():
        for measure in "leverage", "lift":
            report(f"{name}: {measure}", make, measure=measure)


def growth():
    header("Records, items, k")
    cases = [(n, 1000, 100) for n in (10**4, 10**5, 10**6, 10**7)]
    cases += [(10**6, m, 100) for m in (100, 10**4, 10**5)]
    cases += [(10**6, 1000, k) for k in (10, 1000, 10_000)]
    for n_records, n_items, k in cases:
        make = partial(synthetic.quest, n_records, n_items=n_items)
        report(f"{n_records:,}; {n_items:,}; {k:,}", make, k=k)


def threads():
    print_header("Data", "One thread, s", "Two threads, s", "Ratio")
    for label, make, options in [
        ("NIPS, k=None", whole_nips, {"k": None}),
        ("NIPS, k=10,000", whole_nips, {"k": 10_000}),
        ("100,000 independent records", partial(synthetic.independent, 100_000), {}),
        ("100,000 planted records, k=10,000", partial(synthetic.planted, 100_000), {"k": 10_000}),
    ]:
        options["time_limit"] = 60
        one, two = (in_new_process(search, make, {**options, "threads": n})[0][0] for n in (1, 2))
        print_row(label, one, two, one / two)


def hard():
    header("Data")
    report("100,000 independent records", partial(synthetic.independent, 100_000))
    planted = partial(synthetic.planted, 1_000_000)
    report("1 million planted records, k=10,000", planted, k=10_000, time_limit=600)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["nips", "shapes", "growth", "threads", "hard"]:
        globals()[part]()
