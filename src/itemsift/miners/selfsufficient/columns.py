"""The columns that every table of tested itemsets has."""

import math

import numpy as np

from itemsift.results.columnar import Column
from itemsift.stats.scores import Scores


def tested_columns(scores: Scores, n_records: int) -> dict[str, Column]:
    return {
        "count": scores.count.astype(np.int64),
        "support": scores.count / n_records,
        "leverage": scores.leverage,
        "lift": scores.lift,
        "p_value": np.exp(scores.log_p),
        "log10_p": scores.log_p / math.log(10),
    }
