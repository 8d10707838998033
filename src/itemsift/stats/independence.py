"""Independent productivity: is an itemset more than a shadow of its supersets?"""

from collections.abc import Callable, Iterator

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import CountingBackend, ExclusiveDomain
from itemsift.kernels.csr import CSR
from itemsift.runtime.threads import map_in_threads
from itemsift.stats.critical import CriticalValues
from itemsift.stats.scores import NO_DEMANDS, full_tables, score, table_batches
from itemsift.stats.supersets import find_extras, signatures

_LOOKS_AT_ONCE = 1 << 24


def independently_productive(
    backend: CountingBackend,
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
    index = _SupersetIndex(itemsets)

    def test(task: tuple[Ints, ExclusiveDomain]) -> tuple[Ints, Flags]:
        check()
        rows, without = task
        size = int(lengths[rows[0]])
        tables = full_tables(backend, itemsets.matrix(rows, size), without=without)
        demands = NO_DEMANDS._replace(log_p=critical.passing(size))
        return rows, np.isfinite(score(tables, backend.n_records, demands).log_p)

    def tasks(rows: Ints, size: int) -> Iterator[tuple[Ints, ExclusiveDomain]]:
        for shadowed, without in index.shadowed(rows, passed, check):
            for batch in table_batches(backend, len(shadowed), 1 << size, without):
                yield shadowed[batch], without.part(batch.start, batch.stop)

    for size in np.flatnonzero(np.bincount(lengths))[-2::-1].tolist():
        rows = np.flatnonzero(lengths == size)
        tested = map_in_threads(test, tasks(rows, size), backend.limits.usable(threads))
        passed[rows] = True
        for shadowed, still_productive in tested:
            passed[shadowed] = still_productive
    return passed


class _SupersetIndex:
    def __init__(self, itemsets: CSR) -> None:
        n_items = int(itemsets.indices.max()) + 1
        self._itemsets = itemsets
        self._holders = itemsets.transposed(n_items)
        self._signatures = signatures(itemsets)
        self._holder_signatures = self._signatures[self._holders.indices]
        self._marks = np.full(n_items, -1)

    def shadowed(
        self, rows: Ints, eligible: Flags, check: Callable[[], None]
    ) -> Iterator[tuple[Ints, ExclusiveDomain]]:
        """In batches, the rows that have eligible supersets, and what those add to them."""
        room = len(self._itemsets.indices) + (1 << 16)  # enough for any one row
        step = max(_LOOKS_AT_ONCE // int(self._holders.lengths.max()), 1)
        while len(rows):
            check()
            starts = np.empty(min(len(rows), step) + 1, np.int64)
            extras = CSR(np.empty(room + 1, np.int64), np.empty(room, np.int32))
            known = self._itemsets, self._holders, self._signatures, self._holder_signatures
            done = find_extras(*known, eligible, rows[:step], self._marks, starts, extras)
            found = np.flatnonzero(starts[1 : done + 1] > starts[:done])
            if len(found):
                yield rows[found], ExclusiveDomain(np.append(starts[found], starts[done]), extras)
            rows = rows[done:]
