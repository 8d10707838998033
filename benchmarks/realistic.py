"""Generated data in the shapes that analysts have: shops, clicks and surveys with blanks."""

import numpy as np
import polars as pl

import itemsift


def _baskets(items, sizes):
    return [basket.tolist() for basket in np.split(items, sizes.cumsum()[:-1])]


def order_lines(n_baskets, n_items, mean_size, *, n_bundles=300, spread=0.9, seed):
    """Log-normal basket sizes, Zipf's law for items, and pairs that follow each other."""
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(np.log(mean_size) - spread**2 / 2, spread, n_baskets).astype(int).clip(1)
    shares = 1 / (np.arange(n_items) + 20.0)
    items = rng.choice(n_items, sizes.sum(), p=shares / shares.sum())
    partner, common = np.arange(n_items), min(n_items, 5000)
    partner[rng.choice(common, n_bundles, replace=False)] = rng.choice(common, n_bundles)
    follows = (rng.random(len(items) - 1) < 0.3) & (partner[items[:-1]] != items[:-1])
    items[1:] = np.where(follows, partner[items[:-1]], items[1:])
    return items, sizes


def shop(*shape, **options):
    return itemsift.read(_baskets(*order_lines(*shape, **options)))


def shop_with_columns(*shape, seed, **n_values):
    """Each named column has so many random values, one for a basket."""
    (items, sizes), rng = order_lines(*shape, seed=seed), np.random.default_rng(seed)
    columns = {name: rng.integers(n, size=len(sizes)).repeat(sizes) for name, n in n_values.items()}
    lines = pl.DataFrame({"basket": np.arange(len(sizes)).repeat(sizes), "item": items, **columns})
    lines = lines.with_columns(pl.format("v{}", name).alias(name) for name in n_values)
    return itemsift.read(lines, id="basket", item="item")


def clicks(n_sessions, n_pages, mean_length, *, seed):
    """Sessions of heavy-tailed length, which mostly move to a page nearby."""
    rng = np.random.default_rng(seed)
    sizes = 1 + np.minimum(rng.pareto(1.8, n_sessions) * (mean_length - 1) * 0.8, 200).astype(int)
    shares = 1 / (np.arange(n_pages) + 3.0)
    landings = rng.choice(rng.permutation(n_pages), sizes.sum(), p=shares / shares.sum())
    stays = rng.random(len(landings)) > 0.35
    stays[sizes.cumsum() - sizes] = False
    landed = np.maximum.accumulate(np.where(stays, 0, np.arange(len(stays))))
    moved = np.cumsum(rng.integers(-6, 7, len(stays)) * stays)
    return itemsift.read(_baskets((landings[landed] + moved - moved[landed]) % n_pages, sizes))


def answers(n_people, n_questions, blank, *, seed):
    """Three-point answers that follow age and twelve traits, and are blank at differing rates."""
    rng = np.random.default_rng(seed)
    ages, traits = rng.integers(6, size=n_people), rng.normal(size=(12, n_people))
    table = {"age": [f"group {age}" for age in ages]}
    for question in range(n_questions):
        leaning = 0.5 * traits[question % 12] + 0.1 * ages + rng.normal(size=n_people)
        cells = np.array(["no", "maybe", "yes"], object)[np.digitize(leaning, [-0.3, 0.8])]
        cells[rng.random(n_people) < 2 * blank * rng.random()] = None
        table[f"q{question}"] = cells.tolist()
    return pl.DataFrame(table)


def survey(*shape, seed):
    return itemsift.read(answers(*shape, seed=seed), layout="table")
