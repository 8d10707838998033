"""`frequent`."""

from typing import Any

import numpy as np

from itemsift.errors import InputError, whole_number
from itemsift.inputs import as_dataset
from itemsift.miners.frequent.result import Frequent
from itemsift.miners.frequent.search import KINDS, FrequentSearch
from itemsift.miners.frequent.thresholds import Share, count_for, exact_share, least_count
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count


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
    **reading: Any,
) -> Frequent:
    """Find the itemsets that are in at least a given share, or number, of the records.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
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
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    max_size = None if max_size is None else whole_number("max_size", max_size)
    least_count(min_support, min_count, 1)  # a bad option should not have to wait for the reading
    if max_support is not None:
        upper = exact_share("max_support", max_support)
        if min_support is not None and upper <= exact_share("min_support", min_support):
            raise InputError(
                f"max_support ({max_support}) must exceed min_support ({min_support})."
            )

    with budget.preparing():
        data = as_dataset(data, threads=threads, **reading)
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
    found = FrequentSearch(data, np.flatnonzero(usable), options, budget, threads).result()
    found.run.warn_if_partial(" ".join(found.run.notes))
    return found
