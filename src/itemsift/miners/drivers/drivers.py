"""`drivers`."""

from collections.abc import Hashable
from typing import Any, Literal

from itemsift.data.labels import Names
from itemsift.inputs import as_dataset
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.description import describe_run
from itemsift.miners.drivers.options import DriverOptions
from itemsift.miners.drivers.result import Drivers
from itemsift.miners.drivers.search import search
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count


def drivers(
    data: Any,
    *,
    target: Hashable,
    k: int | None = 20,
    measure: str = "leverage",
    alpha: float = 0.05,
    max_size: int | Literal["auto"] | None = "auto",
    excluding: Names = None,
    negate: Names = None,
    given: Names = None,
    cluster: Hashable = None,
    weight: Hashable = None,
    design_strata: Hashable = None,
    adjust: bool = True,
    filter: bool = True,
    follow_ups: bool = False,
    holdout: float | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Drivers:
    """Find the `k` best rules for one outcome, in which every condition adds something.

    Args:
        data: anything that `read` takes. Its options, such as `bins`, may follow too.
        target: an item, such as "diabetes=yes", or a threshold, such as "bmi>=30".
        k: how many drivers to find, or None for all of them.
        measure: "leverage" or "lift".
        alpha: the risk of any false finding.
        max_size: the most conditions in a rule, or None for no bound. "auto" stops before a size
            that would take long, unless there is a `time_limit`.
        excluding: conditions or columns that no rule may hold.
        negate: items or columns that get a "not" condition, or True for all.
        given, cluster, weight, design_strata, adjust: what the tests and the effects allow for,
            as for `mine`.
        filter: set aside rules that a better one explains, or differs from only in thresholds.
        follow_ups: keep columns that only records with one value of the target answer or tick.
        holdout: the share of the records, by whole clusters, on which to measure the effects. The
            search does not see them.
        seed: settles which records are held out.
        time_limit, memory_limit, threads, progress: as for `mine`.

    A limit or Ctrl-C gives the exact answer up to the last finished size, and a warning.
    """
    options = DriverOptions.checked(locals())
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    with budget.preparing():
        config = DriverConfig.resolve(
            as_dataset(data, vars(options), threads=threads, **reading), options
        )
    searched = search(config, budget, threads)
    run = describe_run(config, searched, budget.stopped_by)
    run.warn_if_partial()
    return Drivers(config, searched, run)
