"""KRIMP, MTV on NIPS, and the generators."""

import tempfile
import time

from harness import best_time, in_new_process, print_header, print_row, unpacked

import itemsift
from itemsift import synthetic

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
    generators()
    for method in "krimp", "mtv":  # compile before any clock runs
        itemsift.summarize(synthetic.planted(2000), method=method, min_count=40)
    with tempfile.TemporaryDirectory() as folder:
        summaries(folder)


if __name__ == "__main__":
    main()
