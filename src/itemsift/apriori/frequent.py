"""`frequent`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from itemsift.apriori.closures import Closer
from itemsift.apriori.family import Family, rarest_first
from itemsift.apriori.maximal import maximal_itemsets
from itemsift.apriori.miners import (
    ClosureMiner,
    FrequentMiner,
    GeneratorMiner,
    LookaheadMiner,
    NonderivableMiner,
)
from itemsift.apriori.result import Frequent, FrequentFamily, LazyFrequent
from itemsift.apriori.thresholds import Share, count_for, exact_share, least_count
from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError, whole_number
from itemsift.reading import as_dataset
from itemsift.results.run import Run
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count
from itemsift.runtime.watch import Watch
from itemsift.text import plural

_NAMES = {
    "all": "All frequent itemsets",
    "closed": "Closed frequent itemsets",
    "maximal": "Maximal frequent itemsets",
    "generators": "Frequent generators",
    "nonderivable": "Non-derivable frequent itemsets",
}
_MINERS = {"all": FrequentMiner, "generators": GeneratorMiner, "nonderivable": NonderivableMiner}
_GRACE = 1.0  # seconds for finding closures after the walk was stopped
_QUICK_NODES = 3_000_000  # of a stopped search for maximal itemsets, to finish in about that time
_TOO_MANY = (
    "This threshold gives more itemsets than fit in memory. Raise it, or use `ranges`, which "
    "infers them without listing them, or `mine`, which finds the few that really go together."
)


def frequent(
    data: Any,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    max_support: Share | None = None,
    max_size: int | None = None,
    kind: str = "all",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
) -> Frequent:
    """Find the itemsets that are in at least a given share, or number, of the records.

    Args:
        data: anything that `read` takes.
        min_support: the least share of the records, read as the decimal that was typed.
        min_count: the least number of records, in place of `min_support`.
        max_support: use only the items whose own support is below this (RangeApriori).
        max_size: leave out the larger itemsets. It does not make any itemset closed or maximal.
        kind: "all", "closed", "maximal", "generators" or "nonderivable".
        time_limit: seconds.
        memory_limit: such as "2GB". By default, a safe share of what is available.
        threads: by default, one for each core.
        progress: whether to show a bar, or a function to call with each `Progress`.

    A limit or Ctrl-C gives the result for `max_size=result.exact_up_to`, and a warning.
    """
    watch, threads = Watch(time_limit, memory_limit, progress), thread_count(threads)
    if not isinstance(kind, str) or kind not in _NAMES:
        raise InputError(f"kind must be one of {', '.join(_NAMES)}, not {kind!r}.")
    max_size = None if max_size is None else whole_number("max_size", max_size)
    least_count(min_support, min_count, 1)  # a bad option should not have to wait for the reading
    if max_support is not None:
        upper = exact_share("max_support", max_support)
        if min_support is not None and upper <= exact_share("min_support", min_support):
            raise InputError(
                f"max_support ({max_support}) must exceed min_support ({min_support})."
            )

    data = as_dataset(data, threads=threads)
    least = least_count(min_support, min_count, data.n_records)
    options = {
        "kind": kind,
        "min_support": None if min_support is None else float(min_support),
        "min_count": least,
        "max_support": None if max_support is None else float(max_support),
        "max_size": max_size,
    }
    usable = data.counts >= least
    if max_support is not None:
        usable &= data.counts < count_for("max_support", max_support, data.n_records)
    search = _Search(data, np.flatnonzero(usable), least, max_size, options, watch, threads)
    found = search.family(kind) if kind in _MINERS else getattr(search, kind)()
    found.run.warn_if_partial()
    return found


@dataclass
class _Search:
    data: Dataset
    codes: Ints  # the items to use
    least: int
    max_size: int | None
    options: dict[str, Any]
    watch: Watch
    threads: int

    def family(self, kind: str) -> Frequent:
        miner = _MINERS[kind](self.least, self.data.n_records, self.watch)
        family = self._walk(miner, self.max_size)
        return FrequentFamily(self.data, family, self._run(self.watch.stopped_by, family.depth))

    def closed(self) -> Frequent:
        """What a generator implies shows one size later."""
        miner = ClosureMiner(self.least, self.data.n_records, self.watch)
        generators = self._walk(miner, self.max_size and self.max_size + 1)
        closer, stopped_by = (
            Closer(generators, miner.implications),
            self.watch.stopped_by,
        )
        with Watch(_GRACE, progress=False) if stopped_by else self.watch as watch:
            while closer.size < generators.depth - (not generators.whole):
                closer.close_next_size(watch)
        stopped_by = stopped_by or watch.stopped_by
        size = min(closer.size, self.max_size or closer.size) if stopped_by else self.max_size
        return LazyFrequent(self.data, closer.closures(size), self._run(stopped_by, size))

    def maximal(self) -> Frequent:
        """Whether an itemset is maximal shows one size later."""
        miner = LookaheadMiner(self.least, self.data.n_records, self.watch)
        walked = self._walk(miner, self.max_size and self.max_size + 1)
        threads = self.threads if self.data.counter.limits.concurrent else 1
        watch, size, rows = self.watch, self.max_size, None
        if not watch.stopped_by:
            with watch:
                rows = maximal_itemsets(walked, miner, walked.depth, size, watch.check, threads)
        if rows is None:  # stopped, so finish as many sizes as can be finished at once
            quick = int(walked.sizes(np.array(_QUICK_NODES))) - 1
            size = min(max(quick, 2), walked.depth) - 1
            rows = maximal_itemsets(walked, miner, size + 1, size, lambda: None, threads)
        return Frequent.counted(self.data, *rows, self._run(watch.stopped_by, size))

    def _walk(self, miner: FrequentMiner, max_size: int | None) -> Family:
        data, codes = self.data, self.codes
        if self.options["kind"] == "generators":  # an item in every record is no rarer than none
            codes = codes[data.counts[codes] < data.n_records]
        return Family.mine(
            data, rarest_first(data, codes), miner, max_size, self.watch, self.threads
        )

    def _run(self, stopped_by: str | None, size: int | None) -> Run:
        options, notes = self.options, []
        method = f"{_NAMES[options['kind']]}, in at least {plural(self.least, 'record')}"
        if options["max_support"] is not None:
            method += f", of items with support below {options['max_support']:g}"
        if self.max_size is not None:
            method += f", with at most {plural(self.max_size, 'item')}"
        if stopped_by == "memory_limit":
            notes.append(_TOO_MANY)
        if not len(self.codes):
            best = plural(int(self.data.counts.max(initial=0)), "record")
            notes.append(f"No item meets the thresholds. The commonest is in {best}.")
        return Run(f"{method}.", options, tuple(notes), stopped_by, size if stopped_by else None)
