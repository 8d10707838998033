"""Surveys whose answers are unrelated in the population, each with the options for its design."""

import numpy as np
import polars as pl

import itemsift

RATES = 0.5, 0.35, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01


def survey(rng, *, n=3000, spread=0.7, units=0, oversampled=False, blank=0.05, planted=0.0):
    """`planted` is the share of people in whom the second answer copies the first."""
    pool = 4 * n if oversampled else n
    unit = rng.integers(max(units, 1), size=pool)
    local = rng.lognormal(-0.08, 0.4, (units, len(RATES)))[unit] if units else 1
    answers = rng.random((pool, len(RATES))) < np.multiply(RATES, local)
    answers[:, 1] = np.where(rng.random(pool) < planted, answers[:, 0], answers[:, 1])
    chance = np.where(answers[:, 0] & answers[:, 1], 0.64, 0.16) if oversampled else np.ones(pool)
    cells = np.where(answers, "yes", "no")
    cells[rng.random(pool) < blank, 3:6] = ""
    frame = pl.DataFrame({f"q{number}": column for number, column in enumerate(cells.T)})
    frame = frame.with_columns(
        w=rng.lognormal(0, spread, pool) / chance, psu=unit % 2, region=unit // 2
    ).filter(rng.random(pool) < chance)
    design = {"weight": "w"} | ({"cluster": "psu", "design_strata": "region"} if units else {})
    return itemsift.read(frame, layout="table", exclude=["w", "psu", "region"]), design


NULLS = {
    "uneven weights": {},
    "very uneven weights": {"spread": 1.5},
    "drawn four times as often where two answers coincide": {"oversampled": True},
    "30 units in 15 design strata, each with its own rates": {"units": 30},
    "all of these, with 200 units": {"units": 200, "oversampled": True, "spread": 1.5},
}
