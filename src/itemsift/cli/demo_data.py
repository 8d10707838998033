"""Imaginary data with known answers. It needs only `random()`, which is alike in every Python."""

import random
from bisect import bisect
from collections.abc import Sequence
from datetime import date, timedelta
from math import exp

Rows = list[list[object]]

N_BASKETS = 5000
# Each habit puts all its items in this share of the baskets.
HABITS = {
    ("bread", "butter"): 0.09,
    ("coffee", "filters"): 0.05,
    ("pasta", "pesto", "parmesan"): 0.06,
    ("gin", "tonic", "limes"): 0.035,
    ("nappies", "baby wipes"): 0.025,
    ("charcoal", "burgers", "buns", "ketchup"): 0.02,
    ("birthday cake", "candles"): 0.008,
}
# Popular, and so often in one basket, but bought with no regard to each other.
STAPLES = {"milk": 0.55, "bananas": 0.45, "eggs": 0.3, "apples": 0.25, "rice": 0.12, "soap": 0.08}
ALONE = 0.04  # the share of baskets that get an item of a habit by itself

PRICES = {
    "dairy": {"milk": 1.2, "oat milk": 1.9, "butter": 2.4, "eggs": 2.8, "parmesan": 4.5},
    "produce": {"apples": 2.1, "bananas": 1.1, "limes": 0.9, "onions": 0.8, "carrots": 0.7},
    "pantry": {"bread": 1.6, "pasta": 1.3, "pesto": 2.9, "rice": 1.8, "jam": 2.2, "crisps": 1.5},
    "drinks": {"gin": 19, "tonic": 1.4, "beer": 6, "coffee": 5.5, "tea": 2.6, "cola": 1.7},
    "household": {"filters": 2, "soap": 1.5, "foil": 2.3, "candles": 3.2, "sponges": 1},
}
TOGETHER = [("bread", "butter"), ("coffee", "filters"), ("gin", "tonic"), ("pasta", "pesto")]
SUBSTITUTES = ("milk", "oat milk")
AT_THE_STATION = ("beer", "crisps")  # a habit in that store alone


def demo_baskets() -> list[list[str]]:
    """Known habits, planted among unrelated purchases."""
    chance = random.Random(1).random
    shares = STAPLES | {item: ALONE for habit in HABITS for item in habit}
    purchases = HABITS | {(item,): share for item, share in shares.items()}
    baskets: list[list[str]] = []
    while len(baskets) < N_BASKETS:
        basket = {item for items, share in purchases.items() if chance() < share for item in items}
        if basket:
            baskets.append(sorted(basket))
    return baskets


def demo_orders(year: int) -> Rows:
    """A year's order lines, of 400 customers in three stores. One trip in three is a big shop."""
    chance, n_orders = random.Random(year).random, 6000
    goods = [(name, kind, price) for kind in PRICES for name, price in PRICES[kind].items()]
    header = "order", "customer", "date", "store", "sku", "product", "category", "quantity", "price"
    rows: Rows = [[*header]]
    for order in range(n_orders):
        customer, share = int(400 * chance()), 0.3 if chance() < 1 / 3 else 0.07
        store = ("centre", "retail park", "station")[customer % 3]
        basket = {name for name, _, _ in goods if chance() < share * (1 + (name in SUBSTITUTES))}
        for habit in [*TOGETHER, *[AT_THE_STATION] * 3 * (store == "station")]:
            basket.update(habit if chance() < 0.06 else ())
        if basket.issuperset(SUBSTITUTES) and chance() < 0.85:
            basket.remove(SUBSTITUTES[chance() < 0.5])
        day = date(year, 1, 1) + timedelta(365 * order // n_orders)
        head = f"{year}-{order + 1:04}", f"C{customer + 1:03}", day, store
        for code, (name, kind, price) in enumerate(goods, 101):
            if name in basket:
                rows.append([*head, f"P{code}", name, kind, 1 + (chance() < 0.2), f"{price:.2f}"])
    return rows


def demo_survey(wave: int) -> Rows:
    """Diabetes depends on body mass, age and family history, and glasses on age alone.

    Smoking goes with daily drinking among men only. The same people skip alcohol and income.
    The sample has 25 clinics, numbered from 1, in each of four regions.
    """
    chance = random.Random(wave).random
    answers = "bmi", "family_history", "smoker", "alcohol", "income", "glasses", "diabetes"
    rows: Rows = [["region", "clinic", "sample_weight", "age", "sex", *answers]]
    for person in range(5000):
        region = ("north", "east", "south", "west")[person % 4]
        weight = round(600 + 800 * chance())
        age, sex = 18 + int(68 * chance()), ("female", "male")[chance() < 0.5]
        bmi = round(15 + 8 * (chance() + chance() + chance()), 1)
        history, smokes, skips = chance() < 0.25, chance() < 0.25, chance() < 0.2
        cuts = [0.15, 0.45] if smokes and sex == "male" else [0.35, 0.8]
        alcohol = ("never", "weekly", "daily")[bisect(cuts, chance())]
        income = ("low", "middle", "high")[int(3 * chance())]
        odds = exp(-3.2 + 1.5 * (bmi >= 30) + 1.1 * (age >= 60) + 0.9 * history)
        glasses, diabetes = chance() < age / 100, chance() < odds / (1 + odds)
        row: list[object] = [region, f"clinic {person // 4 % 25 + 1}", weight, age, sex]
        row += [bmi if chance() < 0.95 else "", history, smokes]
        row += ["", ""] if skips else [alcohol, income]
        row += [glasses, diabetes]
        rows.append([("no", "yes")[cell] if isinstance(cell, bool) else cell for cell in row])
    return rows


def demo_files() -> dict[str, str]:
    """The text of each file that the manual's examples read."""
    tables: dict[str, Sequence[Sequence[object]]] = {
        "baskets.csv": demo_baskets(),
        "orders.csv": demo_orders(2024),
        "later.csv": demo_orders(2025),
        "survey.csv": demo_survey(1),
        "wave2.csv": demo_survey(2),
    }
    return {
        name: "".join(",".join(map(str, row)) + "\n" for row in rows)
        for name, rows in tables.items()
    }
