"""Ranking by money: the revenue of an itemset that chance does not account for."""

import math

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ranks
from itemsift.counting.money import Money, running_from_largest
from itemsift.counting.tables import Tables
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.search.levelwise import Batch
from itemsift.stats.measures import Measure
from itemsift.stats.pruning.bounds import NEVER, ItemBounds
from itemsift.stats.scores import SLACK, Scores, Thresholds


def excess_share(lift: Floats) -> Floats:
    """Of an itemset's records, the share that is beyond chance. It is 0 if there are none."""
    return 1 - np.divide(1, lift, out=np.ones(len(lift)), where=lift > 0)


class ExcessRevenue(Measure):
    """`revenue * (1 - 1/lift)`. The kernels know only leverage and lift, so they screen by p.

    Its bound is the transaction-weighted utility of Liu, Liao and Choudhary: no superset has more
    revenue than the whole records that hold an itemset.
    """

    name = "value"
    column = "excess_revenue"

    def __init__(self, data: Dataset | None = None, max_size: int | None = None) -> None:
        if data is not None and (money := data.money) is not None:
            self._money = money
            totals = _record_totals(money, data.n_records, max_size)
            self._richest = running_from_largest(money.covers, totals[money.covers.indices])

    def on(self, data: Dataset, max_size: int | None, alpha: float) -> Measure:
        if data.money is None:
            raise InputError(
                'measure="value" takes money. Read order lines with value=, the column of each '
                "line's amount, or those of its quantity and price."
            )
        if alpha > 0.25 and (data.money.units < 0).any():  # a lift below 1 could then pass
            raise InputError('With negative amounts, measure="value" takes alpha up to 0.25.')
        return ExcessRevenue(data, max_size)

    def thresholds(self, min_value: float, max_log_p: float = math.inf) -> Thresholds:
        return Thresholds(max_log_p=max_log_p)

    def estimates(self, leverage: Floats, lift: Floats) -> Floats:
        return np.full(len(leverage), math.inf)

    def batch_estimates(
        self, batch: Batch, rows: Int64s, leverage: Floats, lift: Floats, min_value: float
    ) -> Floats:
        """Revenue is summed only where the dearest records of each item would be enough."""
        itemsets, shares = batch.codes(rows), excess_share(lift).clip(0) + SLACK
        revenues = self._money.most_revenues(itemsets, batch.counted.counts[rows])
        hopeful = np.flatnonzero(revenues * shares >= min_value)
        revenues[hopeful] = self._money.revenues(CSR.from_matrix(itemsets[hopeful]))
        return np.asarray(revenues.clip(0) * shares)

    def values(self, scores: Scores, tables: Tables) -> Floats:
        revenues = self._money.revenues(CSR.from_matrix(tables.itemsets))
        return np.multiply(revenues, excess_share(scores.lift))

    def raised(
        self, least: Counts, items: Ranks, order: Codes, bounds: ItemBounds, min_value: float
    ) -> Counts:
        """At best, an itemset has all the money of its item's richest records."""
        if min_value <= 0:
            return least
        starts, richest = self._money.covers.indptr[order[items]], self._richest
        wanted = min_value / (1 - bounds.facts.least_rate[items] + SLACK) - SLACK * richest[-1]
        needed = richest.searchsorted(richest[starts] + wanted) - starts
        return np.maximum(least, np.where(needed > bounds.facts.counts[items], NEVER, needed))


def _record_totals(money: Money, n_records: int, max_size: int | None) -> Floats:
    """By record, the most that one itemset can have of its money."""
    amounts, records = money.units.clip(0) / money.per_one, money.covers.indices
    totals = np.bincount(records, amounts, n_records).astype(float)
    if max_size is None:
        return totals
    dearest = np.zeros(n_records)
    np.maximum.at(dearest, records, amounts)
    return np.asarray(np.minimum(totals, dearest * max_size))
