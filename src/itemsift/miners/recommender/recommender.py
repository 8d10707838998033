"""`recommender`."""

from collections.abc import Hashable
from typing import Any

from itemsift.data.labels import Names
from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.errors import InputError
from itemsift.miners.designed import checked_design, read_here
from itemsift.miners.recommender.fitting import Fit
from itemsift.miners.recommender.model import Recommender
from itemsift.results.run import Run
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count


def recommender(
    data: Any,
    *,
    given: Names = None,
    cluster: Hashable = None,
    adjust: bool = True,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Recommender:
    """Learn which items to offer with any basket.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        given: "size" or columns. What only these columns make items share is not learned.
        cluster: a column, such as the customer. One who has many baskets counts for less in each.
        adjust: also allow for basket size and for repeat customers, where the data shows them.
        time_limit, memory_limit, threads, progress: as for `mine`.

    A model is of use only whole, so a limit raises `LimitError`.
    """
    budget, reading["threads"] = Budget(time_limit, memory_limit, progress), thread_count(threads)
    with budget.preparing():
        local = read_here(data, reading, "recommender", {"given": given, "cluster": cluster})
        local = checked_design(local, given=given, cluster=cluster, adjust=adjust)
    if not local.n_items:
        raise InputError("The data has no items to offer.")
    kind = "A model of what each item of a basket says for every other"
    method = ", ".join(filter(None, [kind, allowance(local)]))
    run = Run(f"{method}.", {"adjust": bool(adjust)} | recorded(local), tuple(design_notes(local)))
    with budget.insisting("the fitting, so there is no model"):
        return Recommender(local, Fit(local), run)
