"""`ranges`."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from itemsift.data.labels import as_list
from itemsift.errors import InputError, real_number, whole_number
from itemsift.inputs import as_dataset
from itemsift.miners.frequent.family import ItemsetFamily, rarest_first
from itemsift.miners.frequent.miners import InferringMiner
from itemsift.miners.frequent.thresholds import Share, count_for, exact_share
from itemsift.miners.ranges.band import Band
from itemsift.miners.ranges.model import RangeModel
from itemsift.results.run import Run
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count
from itemsift.search.store import NODE_BYTES

_TOO_MANY = "A band has more itemsets than fit in memory. Add edges, or lower mine_below."


def ranges(
    data: Any,
    *,
    edges: Iterable[Share] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
    mine_below: Share = 0.6,
    max_size: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> RangeModel:
    """Count the itemsets inside bands of support, as a model that bounds every other itemset.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        edges: rising supports that divide the items into bands. The last band has no upper limit.
        mine_below: mine the bands that start below this. The others keep single items only.
        max_size: the most items in an itemset that is counted.
        time_limit: seconds.
        memory_limit: such as "2GB". By default, a safe share of what is available.
        threads: by default, one for each core.
        progress: whether to show a bar, or a function to call with each `Progress`.

    A limit or Ctrl-C gives a model with fewer verified itemsets, whose bounds hold, and a warning.
    """
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    edges = as_list(edges)
    shares = [exact_share("Each edge", edge) for edge in edges]
    if not shares or any(lower >= upper for lower, upper in pairwise(shares)):
        raise InputError(f"edges must be one or more rising supports, not {edges!r}.")
    mine_below = real_number("mine_below", mine_below)
    max_size = None if max_size is None else whole_number("max_size", max_size)

    with budget.preparing():
        data = as_dataset(data, threads=threads, **reading)
    supports = [0.0, *map(float, shares), math.inf]
    least = [1, *(count_for("Each edge", edge, data.n_records) for edge in edges)]
    band_of = np.searchsorted(least, data.counts, "right") - 1
    bands, stopped_by, held = [], None, 0
    for number in reversed(range(len(least))):  # the lowest band is the likeliest to meet a limit
        members, family = np.flatnonzero(band_of == number), None
        # The items below every edge may be millions, and their labels are not worth sorting.
        codes = rarest_first(data, members) if number else members[data.counts[members].argsort()]
        if number and supports[number] < mine_below:
            miner = InferringMiner(least[number], data.n_records, budget, nbytes=held)
            family = ItemsetFamily.mine(
                data, codes, miner, 1 if stopped_by else max_size, budget, threads
            )
            stopped_by, held = stopped_by or budget.stopped_by, held + NODE_BYTES * len(family)
        edge, next_edge = supports[number : number + 2]
        bands.append(Band(edge, next_edge, least[number], codes, data.counts[codes], family))

    cut_short = [band.family.depth for band in bands if band.family and not band.family.whole]
    run = Run(
        f"Itemsets were counted inside each band that starts below {mine_below}.",
        {"edges": supports[1:-1], "mine_below": mine_below, "max_size": max_size},
        (_TOO_MANY,) if stopped_by == "memory_limit" else (),
        stopped_by,
        min(cut_short, default=1) if stopped_by else None,
    )
    run.warn_if_partial(" ".join(run.notes))
    return RangeModel(data, bands[::-1], run)
