"""Which of a summary's itemsets are self-sufficient."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.counting.tables import batches_by_size
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.mine import mine
from itemsift.miners.summaries.limits import Limits
from itemsift.stats.corrections import CriticalValues
from itemsift.stats.self_sufficiency import PRODUCTIVE, independently_productive, own_verdicts
from itemsift.stats.tests import FisherTest, exact_test

_SELF_SUFFICIENT = "self-sufficient"
_SCREENED_FROM = 9  # items
_MOST_ITEMS = 21  # whose every partition can be tested
_MOST_POSITIONS = 62  # in a mask


def judge(
    data: Transactions,
    itemsets: CSR,
    critical: CriticalValues,
    among: int | None,
    limits: Limits,
) -> NDArray[Any]:
    """Each itemset's verdict. Its supersets are sought here and in the top `among` by leverage."""
    test = exact_test(data)
    verdicts = _own_verdicts(test, itemsets, critical)
    rows = np.flatnonzero(verdicts == PRODUCTIVE)
    if not len(rows):
        return verdicts.astype(str)
    rivals = itemsets.take(rows).to_lists()
    if among != 0 and not limits.stopped_by:
        known = set(map(frozenset, rivals))
        top = limits.call(mine, data, k=among, alpha=critical.alpha, filter=False, adjust=False)
        rivals += [row for row in top.codes.to_lists() if frozenset(row) not in known]
    if not limits.stopped_by:
        with limits.budget() as budget:
            passed = independently_productive(
                test,
                CSR.from_lists(rivals),
                critical,
                threads=limits.threads,
                check=budget.check,
            )
            verdicts[rows] = np.where(
                passed[: len(rows)], _SELF_SUFFICIENT, "not-independently-productive"
            )
    return verdicts.astype(str)


def account(verdicts: NDArray[Any], among: int | None) -> list[str]:
    """Sentences about the verdicts."""
    if not len(verdicts):
        return ["No itemset was kept."]
    if PRODUCTIVE in verdicts:
        return ["The productive itemsets have not been tested against their supersets."]
    rivals = "all itemsets" if among is None else f"the summary and the top {among:,} by leverage"
    return [
        f"{np.count_nonzero(verdicts == _SELF_SUFFICIENT):,} of {len(verdicts):,} are "
        f"self-sufficient among {'themselves' if among == 0 else rivals}."
    ]


def _own_verdicts(test: FisherTest, itemsets: CSR, critical: CriticalValues) -> NDArray[Any]:
    """A long itemset is nearly always settled by its single items against the rest."""
    verdicts = np.full(itemsets.n_rows, PRODUCTIVE, object)
    for row in np.flatnonzero(itemsets.lengths >= _SCREENED_FROM).tolist():
        codes, log_p = itemsets.row(row)[None], np.array([-np.inf])
        if codes.size <= _MOST_POSITIONS:
            log_p = test.score_partitions(codes, 1 << np.arange(codes.size))[1].log_p.max(1)
        verdicts[row] = own_verdicts(test, codes, log_p, critical).item()
    verdicts[(verdicts == PRODUCTIVE) & (itemsets.lengths > _MOST_ITEMS)] = "untested"
    unsettled = np.flatnonzero(verdicts == PRODUCTIVE)
    for rows, codes in batches_by_size(test.backend, itemsets.take(unsettled)):
        log_p = test.score(test.tables(codes)).log_p
        verdicts[unsettled[rows]] = own_verdicts(test, codes, log_p, critical)
    return verdicts
