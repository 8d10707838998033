"""The three conditions of self-sufficiency (Webb and Vreeken), for any itemsets."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Codes, Flags, Floats, Int64s, Ints
from itemsift.counting.backend import ExclusiveDomain
from itemsift.counting.tables import table_batches
from itemsift.kernels.csr import CSR
from itemsift.runtime.threads import map_in_threads
from itemsift.stats.corrections import CriticalValues
from itemsift.stats.redundancy import are_redundant
from itemsift.stats.scores import Thresholds
from itemsift.stats.supersets import SupersetIndex
from itemsift.stats.tests import FisherTest

Verdict = Literal[
    "self-sufficient",
    "not-productive",
    "redundant",
    "not-independently-productive",
    "outside-top-k",
]
PRODUCTIVE = "productive"  # and not redundant: what is left to settle is its supersets


def own_verdicts(
    test: FisherTest,
    itemsets: Codes,
    log_p: Floats,
    critical: CriticalValues,
    redundancy: bool | Flags = True,
) -> NDArray[Any]:
    """What can be said of each row without a look at its supersets."""
    redundant = are_redundant(test.backend, itemsets) & redundancy
    by_chance = log_p > critical.passing(itemsets.shape[1])
    return np.where(redundant, "redundant", np.where(by_chance, "not-productive", PRODUCTIVE))


def independently_productive(
    test: FisherTest,
    itemsets: CSR,
    critical: CriticalValues,
    *,
    threads: int = 1,
    check: Callable[[], None] = lambda: None,
) -> Flags:
    """Which of these distinct, productive itemsets of codes are self-sufficient among them.

    From the largest down, each must stay productive without the records that hold what any
    self-sufficient superset adds to it. `check` is called often, and may raise to stop.
    """
    lengths = itemsets.lengths
    passed: Flags = lengths == lengths.max(initial=0)
    if passed.all():
        return passed
    backend, index = test.backend, SupersetIndex(itemsets)

    def retest(task: tuple[Ints, ExclusiveDomain]) -> tuple[Ints, Flags]:
        check()
        rows, without = task
        size = int(lengths[rows[0]])
        tables = test.tables(itemsets.matrix(rows, size), without)
        scores = test.score(tables, Thresholds(max_log_p=critical.passing(size)))
        return rows, np.isfinite(scores.log_p)

    def tasks(rows: Int64s, size: int) -> Iterator[tuple[Ints, ExclusiveDomain]]:
        for contained, without in index.exclusive_domains(rows, passed, check):
            for batch in table_batches(backend, len(contained), 1 << size, without):
                yield contained[batch], without.part(batch.start, batch.stop)

    for size in np.flatnonzero(np.bincount(lengths))[-2::-1].tolist():
        rows = np.flatnonzero(lengths == size)
        tested = map_in_threads(retest, tasks(rows, size), backend.limits.usable(threads))
        passed[rows] = True
        for contained, still_productive in tested:
            passed[contained] = still_productive
    return passed
