"""What `weight=` adds to a search, as a ratio of processor times on one thread."""

import time
from dataclasses import replace

import numpy as np
import polars as pl
from harness import SHARED, print_header, print_row

import itemsift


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


def seconds(work):
    times = []
    while len(times) < 2 or (len(times) < 9 and sum(times) < 1):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def cases():
    yield "Census", census(), {}
    yield "Census, given sex and age", census(), {"given": ["SEX", "AGEP"]}
    yield "10,000 people, 60 questions, 5% blank", survey(10_000, 60, 0.05), {}
    yield "200,000 people, 40 questions", survey(200_000, 40), {}


def main():
    print_header("Top 100", "Unweighted, s", "Weighted, s", "Ratio", "Ratio in a first search")
    for name, frame, named in cases():
        data = itemsift.read(frame, layout="table", exclude=["w"])
        for measure in "leverage", "lift":
            options = {"measure": measure, "max_size": 4, "threads": 1, **named}

            def timed(fresh, data=data, options=options, **more):
                """`replace` gives a data set that has kept nothing from an earlier search."""
                return seconds(
                    lambda: itemsift.mine(replace(data) if fresh else data, **options, **more)
                )

            plain, weighted = timed(False), timed(False, weight="w")
            first = timed(True, weight="w") / timed(True)
            print_row(f"{name}, by {measure}", plain, weighted, weighted / plain, first)


if __name__ == "__main__":
    main()
