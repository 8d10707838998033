"""The baskets of an imaginary shop, with known habits planted among unrelated purchases."""

import random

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


def demo_baskets() -> list[list[str]]:
    chance = random.Random(1).random
    shares = STAPLES | {item: ALONE for habit in HABITS for item in habit}
    purchases = HABITS | {(item,): share for item, share in shares.items()}
    baskets: list[list[str]] = []
    while len(baskets) < N_BASKETS:
        basket = {item for items, share in purchases.items() if chance() < share for item in items}
        if basket:
            baskets.append(sorted(basket))
    return baskets
