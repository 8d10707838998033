"""Which of a summary's itemsets are self-sufficient."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Ints
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.mine import mine
from itemsift.miners.summaries.limits import Limits
from itemsift.stats.critical import CriticalValues
from itemsift.stats.independence import independently_productive
from itemsift.stats.scores import are_redundant, batches_by_size, full_tables, score

_SELF_SUFFICIENT = "self-sufficient"
_PRODUCTIVE = "productive"  # final only if the search is stopped before supersets are looked at
_SCREENED_FROM = 9  # items
_MOST_ITEMS = 21  # whose every partition can be tested


def judge(
    data: Transactions,
    itemsets: CSR,
    critical: CriticalValues,
    among: int | None,
    limits: Limits,
) -> NDArray[Any]:
    """Each itemset's verdict. Its supersets are sought here and in the top `among` by leverage."""
    verdicts = _own_verdicts(data, itemsets, critical)
    rows = np.flatnonzero(verdicts == _PRODUCTIVE)
    if not len(rows):
        return verdicts.astype(str)
    rivals = itemsets.take(rows).to_lists()
    if among != 0 and not limits.stopped_by:
        top = limits.call(mine, data, k=among, alpha=critical.alpha, filter=False)
        rivals += _supersets(top.codes, rivals, data.n_items)
    if not limits.stopped_by:
        with limits.budget() as budget:
            passed = independently_productive(
                data.backend,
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
    if _PRODUCTIVE in verdicts:
        return ["The productive itemsets have not been tested against their supersets."]
    rivals = "all itemsets" if among is None else f"the summary and the top {among:,} by leverage"
    return [
        f"{np.count_nonzero(verdicts == _SELF_SUFFICIENT):,} of {len(verdicts):,} are "
        f"self-sufficient among {'themselves' if among == 0 else rivals}."
    ]


def _supersets(top: CSR, itemsets: list[list[int]], n_items: int) -> list[list[int]]:
    """The rows of `top` that hold one of the itemsets, and are not among them."""
    holders, wanted = top.transposed(n_items), np.zeros(top.n_rows, bool)
    for itemset in itemsets:
        n_shared = np.bincount(holders.take(np.array(itemset)).indices)
        wanted[np.flatnonzero(n_shared == len(itemset))] = True
    known = set(map(frozenset, itemsets))
    return [row for row in top.take(np.flatnonzero(wanted)).to_lists() if set(row) not in known]


def _own_verdicts(data: Transactions, itemsets: CSR, critical: CriticalValues) -> NDArray[Any]:
    """What can be said of each itemset without a look at its supersets."""
    verdicts, lengths = np.full(itemsets.n_rows, "", object), itemsets.lengths
    for row in np.flatnonzero(lengths >= _SCREENED_FROM).tolist():
        verdicts[row] = _screen(data, itemsets.row(row), critical)
    unsettled = np.flatnonzero(verdicts == "")
    for rows, codes in batches_by_size(data.backend, itemsets.take(unsettled)):
        log_p = score(full_tables(data.backend, codes), data.n_records).log_p
        verdicts[unsettled[rows]] = np.select(
            [are_redundant(data.backend, codes), log_p > critical.passing(codes.shape[1])],
            ["redundant", "not-productive"],
            _PRODUCTIVE,
        )
    return verdicts


def _screen(data: Transactions, codes: Ints, critical: CriticalValues) -> str:
    """The verdict on a long itemset if its nearest subsets settle it, as they nearly always do."""
    lacks = np.ones((len(codes), data.n_records), bool)
    for position, code in enumerate(codes):
        lacks[position, data.covers.row(code)] = False
    n_lacking = lacks.sum(0, np.int32)

    # The items other than i and j imply i unless some record lacks just i, or just i and j.
    lacks_one, lacks_two = lacks[:, n_lacking == 1], lacks[:, n_lacking == 2]
    lacks_two_with = lacks_two[~lacks_one.any(1)] @ lacks_two.T
    if not lacks_two_with.all():
        return "redundant"

    known = np.ones(data.n_records, bool)
    if data.columns is not None and data.unknown is not None:
        columns = data.columns.of_item[codes]
        known[data.unknown.take(columns[columns >= 0]).indices] = False
    whole = np.count_nonzero(n_lacking == 0)
    tables = np.empty((len(codes), 4, 1), np.int64)  # of each item against all the others
    tables[:, 0, 0], tables[:, 3, 0] = known.sum(), whole
    tables[:, 1, 0] = np.count_nonzero(known & ~lacks, axis=1)
    tables[:, 2, 0] = whole + lacks_one[:, known[n_lacking == 1]].sum(1)
    if score(tables, data.n_records).log_p.max() > critical.passing(len(codes)):
        return "not-productive"
    return "untested" if len(codes) > _MOST_ITEMS else ""
