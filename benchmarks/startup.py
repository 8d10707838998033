"""Whole-process times of the command, and how fast a large result is written."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import best_time, print_header, print_row

import itemsift
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.results.run import Run

N_ROWS = 1_000_000


def startup(folder):
    def python(*arguments):
        variables = os.environ | {"ITEMSIFT_CACHE_DIR": str(folder / "cache")}
        subprocess.run(
            [sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, check=True
        )

    command = partial(python, "-m", "itemsift")
    command("demo", "--baskets", "-o", "shop.csv")
    peer = best_time(lambda: python("-c", "import pandas"))
    print_header("Command", "Seconds", "Target", "Times `python -c 'import pandas'`")
    for name, arguments, runs, target in [
        ("--help", "--help", 5, 0.3),
        ("demo, first run", "demo", 1, 20),
        ("demo", "demo", 5, 1.5),
        ("mine shop.csv", "mine shop.csv", 5, ""),
        ("mine shop.csv -o found.csv", "mine shop.csv -o found.csv", 5, ""),
    ]:
        seconds = best_time(partial(command, *arguments.split()), runs=runs)
        print_row(name, seconds, target, seconds / peer)


def exports(folder):
    random = np.random.default_rng(0)
    data = itemsift.read([[f"product {number}" for number in range(100)]])
    codes = CSR.from_matrix(np.cumsum(random.integers(1, 13, (N_ROWS, 8)), axis=1))
    counts = random.integers(1, 10_000, N_ROWS)
    found = Itemsets(data, codes, {"count": counts, "support": counts / 10_007}, Run("", {}))
    frame = found.to_pandas()
    print_header("A million itemsets of 8 items", "Seconds", "pandas, seconds", "Speed-up")
    for extension, with_pandas in [
        ("csv", frame.to_csv),
        ("json", partial(frame.to_json, orient="records")),
        ("parquet", frame.to_parquet),
    ]:
        path = folder / f"found.{extension}"
        ours, theirs = best_time(partial(found.save, path)), best_time(partial(with_pandas, path))
        print_row(extension, ours, theirs, theirs / ours)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        startup(Path(name))
        exports(Path(name))
