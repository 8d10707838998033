"""False findings in surveys, and the processor time that weights and clusters add to a search."""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import realistic
from harness import SHARED, best_times, print_header, print_row

import itemsift

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from design import surveys

RUNS = 200


def false_findings():
    print_header(f"Runs of {RUNS} that find anything", "With the design", "Without")
    for kind, shape in surveys.NULLS.items():
        designed = plain = 0
        for seed in range(1000, 1000 + RUNS):
            data, design = surveys.survey(np.random.default_rng(seed), **shape)
            designed += bool(itemsift.mine(data, max_size=3, threads=1, **design))
            plain += bool(itemsift.mine(data, max_size=3, threads=1))
        print_row(kind, designed, plain)


def census():
    path = SHARED / "data/wild/census_pums_2019.csv.gz"
    return pl.read_csv(path, infer_schema=False).drop("WGTP").rename({"PWGTP": "w"})


def survey(n, n_columns, blank=0.0):
    """Answers from 1 to 4 that follow five hidden traits, with weights like a national survey's."""
    rng = np.random.default_rng(n)
    traits = rng.normal(size=(n, 5))
    columns = {"w": rng.lognormal(5, 0.7, n).round(2)}
    for column in range(n_columns):
        score = traits[:, column % 5] * rng.uniform(0, 1.5) + rng.normal(size=n)
        answers = np.digitize(score, np.sort(rng.normal(size=3))).astype(float)
        answers[rng.random(n) < blank] = np.nan
        columns[f"q{column}"] = pl.Series(answers, nan_to_null=True)
    return pl.DataFrame(columns)


def seconds(*works):
    return best_times(*works, runs=9, patience=3, clock=time.process_time)


def cases():
    yield "Census", census(), {}
    yield "Census, given sex and age", census(), {"given": ["SEX", "AGEP"]}
    yield "10,000 people, 60 questions, 5% blank", survey(10_000, 60, 0.05), {}
    yield "200,000 people, 40 questions", survey(200_000, 40), {}


def cost():
    print_header("Top 100", "Unweighted, s", "Weighted, s", "Ratio", "Ratio with reading")
    for name, frame, named in cases():
        data, reading = itemsift.read(frame, layout="table", exclude=["w"]), {"layout": "table"}
        for measure in "leverage", "lift":
            mine = partial(itemsift.mine, measure=measure, max_size=3, threads=1, **named)
            plain, weighted = seconds(partial(mine, data), partial(mine, data, weight="w"))
            whole = partial(mine, frame, **reading)
            before, after = seconds(partial(whole, exclude=["w"]), partial(whole, weight="w"))
            print_row(f"{name}, by {measure}", plain, weighted, weighted / plain, after / before)


def shop(n_baskets, n_items):
    (items, sizes), rng = (
        realistic.order_lines(n_baskets, n_items, 10, seed=31),
        np.random.default_rng(31),
    )
    weights = rng.lognormal(0, 0.6, n_baskets).round(4)
    lines = {
        "basket": np.arange(n_baskets).repeat(sizes),
        "item": items,
        "w": weights.repeat(sizes),
    }
    return itemsift.read(pl.DataFrame(lines), id="basket", item="item")


def other_designs():
    def people(n, n_columns, blank, column):
        frame = survey(n, n_columns, blank).with_columns(w=column)
        return itemsift.read(frame, layout="table", exclude=["w"])

    print_header("Top 100, a repeated search", "Without, s", "With, s", "Ratio")
    row, weight, cluster = pl.int_range(pl.len()), {"weight": "w"}, {"cluster": "w"}
    for name, data, named, design in [
        ("50,000 people, six weights", people(50_000, 45, 0.1, 1 + row % 6), {}, weight),
        ("60,000 people in households", people(60_000, 50, 0, row * 2 // 5), {}, cluster),
        ("60,000 people in 150 units", people(60_000, 50, 0, row // 400), {}, cluster),
        ("80,000 weighted baskets, given size", shop(80_000, 4000), {"given": "size"}, weight),
    ]:
        for measure in "leverage", "lift":
            mine = partial(itemsift.mine, data, measure=measure, max_size=3, threads=1, **named)
            plain, designed = seconds(mine, partial(mine, **design))
            print_row(f"{name}, by {measure}", plain, designed, designed / plain)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["false_findings", "cost", "other_designs"]:
        globals()[part]()
