"""What names, money, groups and hierarchies cost, beside the same step without them.

usage: python benchmarks/order_lines.py

Times are of the processor, on one thread.
"""

import contextlib
import io
import time

import numpy as np
import polars as pl
import realistic
from harness import print_header, print_row

import itemsift


def cpu_time(work):
    times = []
    for _ in range(2):
        started = time.process_time()
        with contextlib.redirect_stderr(io.StringIO()):
            work()
        times.append(time.process_time() - started)
    return min(times)


def shop(n_baskets, n_items):
    items, sizes = realistic.order_lines(n_baskets, n_items, 10, seed=5)
    rng = np.random.default_rng(5)
    lines = pl.DataFrame(
        {
            "basket": np.arange(n_baskets).repeat(sizes),
            "item": items,
            "quantity": rng.geometric(0.7, len(items)),
            "price": rng.lognormal(1, 0.8, n_items).round(2)[items],
            "category": rng.integers(300, size=n_items)[items],
        }
    )
    return lines.with_columns(name=pl.format("product {}", "item"))


def compare(name, lines):
    def read(**options):
        return itemsift.read(lines, id="basket", item="item", threads=1, **options)

    money = {"value": ["quantity", "price"]}
    with contextlib.redirect_stderr(io.StringIO()):
        data = read(**money)

    def mine(**options):
        return itemsift.mine(data, threads=1, progress=False, **options)

    steps = {
        read: [{"labels": "name"}, money],
        mine: [{"across": "category"}, {"hierarchy": "category", "level": 1}, {"measure": "value"}],
    }
    for step, choices in steps.items():
        plain = cpu_time(step)
        for options in choices:
            seconds = cpu_time(lambda step=step, options=options: step(**options))
            print_row(name, step.__name__, ", ".join(options), seconds, seconds / plain)


if __name__ == "__main__":
    print_header("Lines", "Step", "With", "Seconds", "Times the plain step")
    for shape in (5000, 1000), (150_000, 60_000):
        lines = shop(*shape)
        compare(len(lines), lines)
