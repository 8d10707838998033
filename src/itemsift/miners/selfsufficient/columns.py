"""The columns that every table of tested itemsets has."""

import math

import numpy as np

from itemsift.arrays import Floats
from itemsift.results.columnar import Column


def tested_columns(figures: Floats, n_records: int) -> dict[str, Column]:
    """The rows of `figures` are the itemsets' counts, leverages, lifts and log p."""
    counts, leverage, lift, log_p = figures
    return {
        "count": counts.astype(np.int64),
        "support": counts / n_records,
        "leverage": leverage,
        "lift": lift,
        "p_value": np.exp(log_p),
        "log10_p": log_p / math.log(10),
    }
