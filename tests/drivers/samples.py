"""Surveys whose true drivers are known."""

import numpy as np
import polars as pl


def answers(flags):
    return np.where(flags, "yes", "no")


def blanked(chance, cells, share):
    return pl.Series(cells).scatter(np.flatnonzero(chance.random(len(cells)) < share), None)


def health(seed, n=3000):
    """Diabetes depends on body mass and age; glasses on age alone."""
    chance = np.random.default_rng(seed)
    age, bmi = chance.integers(20, 80, n), chance.normal(27, 4, n).round(1)
    risk = 0.04 + 0.15 * (age >= 50) + 0.25 * (bmi >= 30)
    return pl.DataFrame(
        {
            "age": age,
            "bmi": blanked(chance, bmi, 0.1),
            "sex": chance.choice(["f", "m"], n),
            "glasses": answers(chance.random(n) < np.where(age >= 50, 0.8, 0.2)),
            "diabetes": answers(chance.random(n) < risk),
        }
    )
