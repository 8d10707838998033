"""`summarize`."""

from typing import Any

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError, one_of, whole_number
from itemsift.inputs import as_dataset
from itemsift.miners.frequent.thresholds import Share, least_count
from itemsift.miners.summaries.candidates import LOWEST_DEFAULT, CandidateSource
from itemsift.miners.summaries.krimp import Krimp
from itemsift.miners.summaries.limits import Limits
from itemsift.miners.summaries.mtv import Costs, Mtv
from itemsift.miners.summaries.results import CodeTable, MaxEntSummary, Summary
from itemsift.miners.summaries.verdicts import account, judge
from itemsift.results.run import Run
from itemsift.runtime.progress import ProgressOption
from itemsift.stats.corrections import CriticalValues
from itemsift.text import plural

_LARGEST_GROUP = 10


def summarize(
    data: Any,
    *,
    method: str = "krimp",
    min_support: Share | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    candidates: str | None = None,
    k: int | None = None,
    max_group: int | None = None,
    penalty: str | None = None,
    alpha: float = 0.05,
    among: int | None = 1000,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Summary:
    """Choose a small set of itemsets that describe the data together.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        method: "krimp" compresses the records; "mtv" fits a maximum entropy model.
        min_support, min_count: how frequent an itemset must be. By default, as rare as is quick.
        max_size: the most items in an itemset.
        candidates: for KRIMP, "closed" or "all". The default is "all" only with `max_size`.
        k: for MTV, the most itemsets. By default it goes on while they pay for themselves.
        max_group: for MTV, the most itemsets that shared items may join; 5 by default.
        penalty: for MTV, what an itemset must pay: "mdl", the default, or "bic".
        alpha: the risk of any false finding, for the verdicts.
        among: the verdicts allow for supersets in this many of the top itemsets by leverage, or
            in all of them with None.
        time_limit, memory_limit, threads, progress: as for `mine`.

    A limit or Ctrl-C gives the summary so far, and a warning.
    """
    limits = Limits(time_limit, memory_limit, threads, progress)
    max_size = None if max_size is None else whole_number("max_size", max_size, least=2)
    among = None if among is None else whole_number("among", among, least=0)
    own = _own_options(method, max_size, candidates, k, max_group, penalty)
    with limits.whole.preparing():
        data = as_dataset(data, threads=limits.threads, **reading)
    if not isinstance(data, Transactions):
        raise InputError("summarize needs the records in this process. Read a sample of them.")
    critical = CriticalValues(alpha, data.n_items)
    source = CandidateSource(data, own.get("candidates", _usual_kind(max_size)), max_size, limits)
    notes, pool = [], None
    if min_support is None and min_count is None:
        pool = source.affordable()
        min_count = pool.min_count
        if min_count > LOWEST_DEFAULT:
            notes.append(
                f"Only itemsets in at least {min_count:,} records were tried. "
                "To go lower, at a cost in time, use min_count (--min-count)."
            )
    min_count = least_count(min_support, min_count, data.n_records)

    if method == "krimp":
        krimp, pool = Krimp(data), pool or source.reaching(min_count)
        with limits.budget() as budget:
            krimp.run(pool.itemsets, pool.counts, budget)
        itemsets, figures = krimp.table()
        how = f"KRIMP's code table, from {plural(len(pool.counts), 'candidate')}"
    else:
        mtv = Mtv(data, Costs.of(data, own["penalty"]))
        with limits.budget() as budget:
            mtv.run(min_count, own["k"], max_size, own["max_group"], budget)
        itemsets, figures = mtv.table()
        how = f"MTV's summary by {own['penalty'].upper()}, of itemsets"

    counts = np.array([len(data.cover(itemsets.row(r))) for r in range(itemsets.n_rows)], np.int64)
    verdicts = judge(data, itemsets, critical, among, limits)
    columns = {"count": counts, "support": counts / data.n_records, **figures, "verdict": verdicts}
    options = {"method": method, "min_count": min_count, "max_size": max_size, **own}
    run = Run(
        f"{how} with a count of at least {min_count:,}.",
        {**options, "alpha": critical.alpha, "among": among},
        (*account(verdicts, among), *notes),
        limits.stopped_by,
    )
    run.warn_if_partial()
    if method == "krimp":
        return CodeTable(data, itemsets, columns, run)
    return MaxEntSummary(data, itemsets, columns, run, mtv.model)


def _usual_kind(max_size: int | None) -> str:
    return "all" if max_size else "closed"  # dense data has hardly any short closed itemsets


def _own_options(
    method: str,
    max_size: int | None,
    candidates: str | None,
    k: int | None,
    max_group: int | None,
    penalty: str | None,
) -> dict[str, Any]:
    """The method's own options, checked and with their defaults."""
    given = {"candidates": candidates, "k": k, "max_group": max_group, "penalty": penalty}
    own: dict[str, Any]
    if one_of("method", method, "krimp", "mtv") == "krimp":
        kind = _usual_kind(max_size) if candidates is None else candidates
        own = {"candidates": one_of("candidates", kind, "closed", "all")}
    else:
        own = {
            "k": None if k is None else whole_number("k", k),
            "max_group": 5 if max_group is None else whole_number("max_group", max_group),
            "penalty": "mdl" if penalty is None else one_of("penalty", penalty, "mdl", "bic"),
        }
        if own["max_group"] > _LARGEST_GROUP:
            raise InputError(f"max_group can be at most {_LARGEST_GROUP}, not {max_group}.")
    for name, value in given.items():
        if value is not None and name not in own:
            raise InputError(f"{name} does not apply to the method {method}.")
    return own
