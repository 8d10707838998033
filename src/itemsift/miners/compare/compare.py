"""`compare`."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.labels import Names, as_list, match_name
from itemsift.data.transactions import Transactions
from itemsift.design.periods import PERIODS, by_period
from itemsift.design.resolve import one_column, required_column
from itemsift.design.wording import alike_in, design_notes
from itemsift.errors import InputError, VaryingColumnError, one_of, real_number, whole_number
from itemsift.kernels.csr import CSR
from itemsift.miners.compare.contrasts import ContrastTest, Difference
from itemsift.miners.compare.miner import LEAST_COUNT, DifferenceMiner
from itemsift.miners.compare.result import Comparison, columns_of, oriented
from itemsift.miners.designed import checked_design, read_here
from itemsift.miners.pairs import BestPairs, describe_pairs
from itemsift.results.methods import sampling_sentences
from itemsift.results.run import Run
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count
from itemsift.search.levelwise import LevelwiseSearch
from itemsift.stats.corrections import CriticalValues
from itemsift.text import joined, listed, plural

MOST_GROUPS = 100
_ADVICE = "Give dates a period, such as period='month' (--period month), and numbers bins."
_TEST = (
    f"For each pair in {LEAST_COUNT} records or more, we compared each group with the rest, both "
    "weighted to the same mix of strata. The lifts of all four cells of the pair's table had to "
    "differ in the same direction, each by a profile likelihood ratio test with a continuity "
    "correction. The largest p-value was multiplied by the number of groups and directions tried."
)


def compare(
    data: Any,
    *,
    by: Hashable,
    period: str | None = None,
    k: int | None = 100,
    alpha: float = 0.05,
    given: Names = None,
    cluster: Hashable = None,
    weight: Hashable = None,
    design_strata: Hashable = None,
    adjust: bool = True,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Comparison:
    """Find the pairs of items whose association differs between groups or periods.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        by: the column that gives each record's group.
        period: "month", "quarter", "half-year" or "year", if that column holds dates.
        k: how many pairs to rank by p, or None for all of them.
        alpha: the risk of any false finding.
        given, cluster, weight, design_strata, adjust: as for `mine`.
        time_limit, memory_limit, threads, progress: as for `mine`.

    A limit or Ctrl-C gives the best of the pairs that were searched, and a warning.
    """
    k = None if k is None else whole_number("k", k)
    period = None if period is None else one_of("period", period, *PERIODS)
    alpha = real_number("alpha", alpha, 0, 1, above=True, below=True)
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    with budget.preparing():
        sampling = {"cluster": cluster, "weight": weight, "design_strata": design_strata}
        named = {"grouping": by, "given": given, **sampling}
        data = read_here(data, reading | {"threads": threads}, "compare", named)
        by = required_column(data, "by", str(one_column("by", by)))
        data = by_period(data, by, period) if period else data
        others = data.design.named_given if given is None else as_list(given)
        if given is not None and match_name(by, map(str, others)):
            raise InputError(f"{by!r} cannot be in both `by` and `given`.")
        _check_groups(data, by)
        data = checked_design(data, given=[by, *others], adjust=adjust, **sampling)
        names = _group_names(data)
        test = ContrastTest(data)
        if not test.sides.weights.any():
            shared = alike_in(data)[1:]
            alike = f" that are alike in {joined(shared)}" if shared else ""
            raise InputError(f"No two groups of {by!r} each have several records{alike}.")
    best = BestPairs(data, k, len(Difference._fields))
    miner = DifferenceMiner(test, CriticalValues(alpha, data.n_items).passing(2), best)
    with budget:
        if len(miner.order) > 1:
            LevelwiseSearch(data, miner.order, budget, threads).grow(miner)
    pairs, figures = best.ranked()
    pairs, mirrored = oriented(test, pairs, miner.opposites)
    groups, signs = figures[:, 1:].T.astype(np.int64)
    columns = columns_of(test, names, pairs, figures[:, 0].copy(), groups, signs * mirrored)
    sizes = dict(
        zip(
            names,
            np.bincount(test.groups, data.strata_found.sizes).astype(int).tolist(),
            strict=True,
        )
    )
    options = {"by": by, "period": period, "k": k, "alpha": alpha, "adjust": bool(adjust)}
    whole = data.designed(data.design._replace(covariates=data.design.covariates[1:]))
    run = _describe(data, whole, options, sizes, len(pairs), budget.stopped_by)
    run.warn_if_partial()
    result = Comparison(whole, CSR.from_matrix(pairs), columns, run)
    result.sizes = sizes
    return result


def _check_groups(data: Transactions, by: str) -> None:
    try:
        counts = data.value_counts(by)[1]
    except VaryingColumnError as error:
        raise VaryingColumnError(f"{error} If it holds times, give it a period.") from None
    if not counts.any():
        raise InputError(f"by={by!r} gives no groups: the column is blank in all the records.")


def _group_names(data: Transactions) -> list[str]:
    """A value, or the span of the numbers in a range."""
    by, levels = data.design.covariates[0], np.unique(data.strata_found.keys[:, 0])
    if len(levels) > MOST_GROUPS:
        raise InputError(
            f"by={by.name!r} gives {len(levels):,} groups, and {MOST_GROUPS} is the most. {_ADVICE}"
        )
    numbers = data.record_column(by.name).numbers

    def name(places: Ints) -> str:
        if len(places) < 2 or numbers is None:
            return str(by.values[int(places[0])]) if len(places) else "(blank)"
        low, high = (by.values[int(place)] for place in places[numbers[places].argsort()[[0, -1]]])
        return f"{low} to {high}"

    names = [name(np.flatnonzero(by.levels[:-1] == level)) for level in levels]
    if len(names) < 2:
        raise InputError(f"by={by.name!r} gives only the group {names[0]!r}, so there is no other.")
    return names


def _describe(
    grouped: Transactions,
    data: Transactions,
    options: dict[str, Any],
    sizes: dict[str, int],
    n_found: int,
    stopped_by: str | None,
) -> Run:
    by = f"the {options['period']} of {options['by']}" if options["period"] else options["by"]
    chosen = "all" if options["k"] is None else f"the top {options['k']:,}"
    sought = f"Pairs whose association differs by {by}: {chosen} by p"
    named = listed(f"{name} ({size:,})" for name, size in sizes.items())
    notes = [f"{plural(len(sizes), 'group')}, with their records: {named}."]
    notes += design_notes(
        grouped if grouped.strata_found.sizes.sum() < data.strata_found.sizes.sum() else data
    )
    tests = [_TEST, *sampling_sentences(data)]
    nothing = "no pair's association differs more"
    return describe_pairs(data, sought, nothing, tests, options, n_found, stopped_by, notes)
