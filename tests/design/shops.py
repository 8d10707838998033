"""Data shaped like a shop's or a survey's, with nothing in it unless a pair is planted."""

import numpy as np
import polars as pl

import itemsift

N_ITEMS = 20


def baskets(rng, n=4000, *, sizes=False, customers=0, uneven=False, planted=0.0):
    """Items are independent given a basket's scale and its customer's own rates."""
    rates, columns = np.tile(np.geomspace(0.2, 0.04, N_ITEMS), (n, 1)), {}
    if customers:
        who = np.arange(n) % customers
        if uneven:
            who = rng.choice(customers, n, p=rng.dirichlet(np.full(customers, 0.7)))
        rates *= rng.gamma(0.15, 4 / 0.15, (customers, N_ITEMS))[who]
        columns["CustomerID"] = who
    if sizes:
        rates *= rng.lognormal(-0.3, 0.8, (n, 1))
    cells = rng.random(rates.shape) < rates / (1 + rates)
    cells[rng.random(n) < planted, -2:] = True
    frame = pl.DataFrame(cells, schema=[f"i{item:02}" for item in range(N_ITEMS)])
    frame = frame.with_columns(**{name: pl.Series(cells) for name, cells in columns.items()})
    return itemsift.read(frame, layout="onehot", exclude=list(columns))


def survey(rng, n=2000, *, blank=0.0, decimals=False, odds_ratio=1.0):
    """Two answers that depend on age."""
    age = rng.uniform(18, 90, n).round(3 if decimals else 0)
    odds = np.exp((age - 54) / 10)
    first = rng.random(n) < odds / (1 + odds)
    odds *= np.where(first, odds_ratio, 1) / odds_ratio**0.5
    second = rng.random(n) < odds / (1 + odds)
    age[rng.random(n) < blank] = np.nan
    answers = {"a": np.where(first, "yes", "no"), "b": np.where(second, "yes", "no")}
    return pl.DataFrame({"age": age, **answers}).fill_nan(None)


NULLS = {  # each gives the data, and the options that the user has to name
    "uneven baskets": lambda rng: (baskets(rng, sizes=True), {}),
    "repeat customers": lambda rng: (baskets(rng, customers=200), {}),
    "uneven customers": lambda rng: (baskets(rng, customers=200, uneven=True), {}),
    "few customers": lambda rng: (baskets(rng, customers=20), {}),
    "both": lambda rng: (baskets(rng, sizes=True, customers=200, uneven=True), {}),
    "blank ages": lambda rng: (read(survey(rng, blank=0.2)), {"given": "age"}),
    "decimal ages": lambda rng: (read(survey(rng, blank=0.2, decimals=True)), {"given": "age"}),
}


def read(table):
    return itemsift.read(table, layout="table")


def weighted_shop(n, rng):
    """Rare items, some in threes, in baskets of uneven size."""
    baskets = np.repeat(np.arange(n), rng.geometric(0.3, n))
    items = rng.integers(150, size=len(baskets))
    kits = np.flatnonzero((items < 36) & (items % 3 == 0) & (rng.random(len(items)) < 0.6))
    baskets = np.concatenate([baskets, baskets[kits], baskets[kits[::2]]])
    items = np.concatenate([items, items[kits] + 1, items[kits[::2]] + 2])
    weights = rng.lognormal(0, 0.7, n).round(3) * (rng.random(n) > 0.02)
    return pl.DataFrame({"basket": baskets, "item": items, "w": weights[baskets]})
