"""After Polars has run, each step in a forked process works, or says at once to use spawn."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks as Linux does")

START = """
import multiprocessing, pickle, sys
import numpy as np, pandas as pd, polars as pl

def attempt(step):
    try:
        eval(step)
    except ValueError as error:
        return "spawn" if "spawn" in str(error) else repr(error)
    return "works"

def in_a_fork(*steps):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for step in steps:
            try:
                print(pool.apply_async(attempt, [step]).get(100), step)
            except multiprocessing.TimeoutError:
                sys.exit(f"{step} hangs")

shop = [["a", "b"]] * 20 + [["c", "d"]] * 20
table = pd.DataFrame({"order": range(40), "x": ["a", "b"] * 20, "y": ["c", "d"] * 20})
table.to_csv("table.csv", index=False)
"""


def outcomes(script, folder):
    command = [sys.executable, "-c", START + script]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return dict(reversed(line.split(" ", 1)) for line in ran.stdout.splitlines())


def test_after_polars_ran(tmp_path):
    script = """
import itemsift
from itemsift import mine
in_a_fork("itemsift.read('table.csv')")
data = itemsift.read("table.csv", id="order", layout="table")
found, frame, stored = mine(shop), pl.from_pandas(table), pickle.dumps(data)
frame.write_parquet("table.parquet")
frame.write_ndjson("table.json")
mine(data, given="x").to_csv()
in_a_fork(
    "mine(shop).to_text()", "found.to_pandas()", "mine(data)", "found.rules().recommend('a')",
    "mine('table.csv')", "mine('table.parquet')", "mine('table.json')", "mine(table)",
    "mine(frame)", "mine(frame.lazy())", "mine(table.to_numpy())", "mine(data, given='x')",
    "mine(table.to_dict('records'))", "data.records(['x=a'])", "pickle.dumps(mine(data))",
    "mine(pickle.loads(stored))", "found.to_csv()", "found.to_json()", "found.to_polars()",
    "found.to_arrow()", "found.to_parquet('found.parquet')", "found.to_html()",
    "mine(data).rules().recommend('x=a')", "mine(data).validate(table)",
)
"""
    said = outcomes(script, tmp_path)
    assert set(said.values()) == {"works", "spawn"}, said
    assert list(said.values())[:5] == ["works"] * 5, said


def test_a_worker_that_is_the_first_to_import_the_package(tmp_path):
    script = """
pl.read_csv("table.csv").sort("x").write_csv()
in_a_fork("__import__('itemsift').read('table.csv')")
"""
    assert list(outcomes(script, tmp_path).values()) == ["spawn"]
