"""The columns that every table of tested itemsets has."""

import math

import numpy as np

from itemsift.arrays import Floats
from itemsift.counting.tables import batches_by_size
from itemsift.data.dataset import Dataset
from itemsift.design.wording import has_small_strata
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column
from itemsift.stats.odds import least_odds_ratios
from itemsift.stats.revenue import excess_share
from itemsift.stats.scores import Scores


def _weights(data: Dataset, itemsets: CSR, scores: Scores) -> Floats:
    if not data.design.weight:
        return scores.count
    weights = np.empty(itemsets.n_rows)
    for rows, codes in batches_by_size(data.backend, itemsets):
        weights[rows] = data.backend.itemset_weights(codes)
    return weights


def tested_columns(data: Dataset, itemsets: CSR, scores: Scores) -> dict[str, Column]:
    odds = {"odds_ratio": least_odds_ratios(data, itemsets)} if has_small_strata(data) else {}
    money = {}
    if data.money is not None:
        revenue = data.money.revenues(itemsets)
        money = {"revenue": revenue, "excess_revenue": revenue * excess_share(scores.lift)}
    return {
        "count": scores.count.astype(np.int64),
        "support": _weights(data, itemsets, scores) / data.total_weight,
        "leverage": scores.leverage,
        "lift": scores.lift,
        **odds,
        **money,
        "p_value": np.exp(scores.log_p),
        "log10_p": scores.log_p / math.log(10),
    }
