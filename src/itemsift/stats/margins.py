"""A second look at itemsets that are judged on their own domain or in strata.

It needs only the *margins* of their tables: the domain, each item, and the rest without each item.
"""

import math
from typing import NamedTuple

from itemsift.arrays import Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.miners.selfsufficient.screening import Screened
from itemsift.stats.bounds import SLACK
from itemsift.stats.fisher import log_probability
from itemsift.stats.scoring import LIFT, Demands


class Margins(NamedTuple):
    """Tables by [itemset, subset, stratum], with the domain first and the itemset last."""

    tables: Ints
    alone: Ints  # by position, the subset that is that item
    rest: Ints  # by position, the subset of all the other items
    sure: Ints  # by [itemset, position, stratum], the item's records that have no unknowns


@routine
def _can_grow(table: Ints, alone: Ints, sure: Ints, n_records: int, ahead: Demands) -> bool:
    """The best case of `bounds`, taken stratum by stratum."""
    excess, lift, log_p = 0.0, 1.0, 0.0
    for t in range(table.shape[1]):
        count, lacking = table[-1, t], table[0, t] - alone[t]
        if count and lacking:
            holding = max(sure[t], count)
            excess += count * lacking / (holding + lacking)
            lift = max(lift, 1 + lacking / max(sure[t], 1))
            if log_p > ahead.log_p:
                log_p += log_probability(count, count, holding, holding + lacking)
    value = lift if ahead.measure == LIFT else excess / n_records
    return value * (1 + SLACK) >= ahead.value and log_p <= ahead.log_p + SLACK


@kernel
def screen_margins(
    margins: Margins, n_records: int, demands: Demands, ahead: Demands, screened: Screened
) -> None:
    for row in range(len(margins.tables)):
        table = margins.tables[row]
        count, most_expected, keep = 0, 0.0, True
        for t in range(table.shape[1]):
            count += table[-1, t]
        for j in range(len(margins.alone)):
            alone, rest, expected = table[margins.alone[j]], table[margins.rest[j]], 0.0
            for t in range(table.shape[1]):
                if rest[t]:
                    expected += alone[t] * rest[t] / table[0, t]
            most_expected = max(most_expected, expected * (1 - SLACK))
            keep = keep and _can_grow(table, alone, margins.sure[row, j], n_records, ahead)
        lift, leverage = count / most_expected, (count - most_expected) / n_records
        value = lift if demands.measure == LIFT else leverage
        hopeless = value < demands.value or (lift <= 1 and demands.log_p < math.log(0.5))
        screened.keep[row], screened.promise[row] = keep, -math.inf if hopeless else value
