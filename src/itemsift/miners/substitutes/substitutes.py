"""`substitutes`, and its result."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.data.labels import Names, as_list
from itemsift.design.groups import groups_of
from itemsift.design.wording import design_notes
from itemsift.errors import flag, real_number, whole_number
from itemsift.inputs import as_dataset
from itemsift.kernels.csr import CSR
from itemsift.miners.designed import checked_design
from itemsift.miners.pairs import BestPairs, TestedPairs, describe_pairs, p_columns
from itemsift.miners.substitutes.search import DeficitSearch
from itemsift.report.page import Json
from itemsift.results.columnar import Column
from itemsift.results.methods import how_tested
from itemsift.results.run import Run
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count
from itemsift.stats.avoidance import Avoidance, AvoidanceTest
from itemsift.stats.corrections import CriticalValues
from itemsift.text import plural

_BY_SIZE = (
    "For basket size, the strata were by the number of other items, without the baskets that had "
    "none. A pair also had to pass a binomial test against the expected count within each size s, "
    "times (s - 1)/s."
)


class Substitutes(TestedPairs):
    """Pairs with their `count`, `expected`, `deficit`, `lift` and p, the greatest deficit first."""

    def report_content(self) -> Json:
        counts = dict(zip(self.data.labels, self.data.counts.tolist(), strict=True))

        def entry(row: Any) -> dict[str, Any]:
            figures = {
                name: getattr(row, name) for name in ("count", "expected", "deficit", "lift")
            }
            return figures | {"detail": {"counts": [counts[item] for item in row.items]}}

        facts = [
            ("Ordered by missing records:", "how many fewer hold a pair than chance would give.")
        ]
        if self.run.options["within"]:
            facts.append(("Within groups:", "only two items of one group are tested."))
        return self._report("substitutes", entry, facts)


def substitutes(
    data: Any,
    *,
    k: int | None = 100,
    within: Any = None,
    alpha: float = 0.05,
    given: Names = None,
    cluster: Hashable = None,
    adjust: bool = True,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Substitutes:
    """Find the pairs of items that occur together less often than chance.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        k: how many pairs to rank by their deficit, or None for all of them.
        within: each item's group, as for `across` in `mine`. A pair must lie within one.
        alpha: the risk of any false finding.
        given, cluster: as for `mine`.
        adjust: allow for basket size, and for repeat customers where the data shows them.
        time_limit, memory_limit, threads, progress: as for `mine`.

    A limit or Ctrl-C gives the best of the pairs that were searched, and a warning.
    """
    k, adjust = None if k is None else whole_number("k", k), flag("adjust", adjust)
    alpha = real_number("alpha", alpha, 0, 1, above=True, below=True)
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    with budget.preparing():
        data = as_dataset(data, {"given": given, "cluster": cluster}, **reading, threads=threads)
        if adjust and data.layout != "table":
            given = [*(data.design.named_given if given is None else as_list(given)), "basket size"]
        data = checked_design(data, given=given, cluster=cluster, adjust=adjust)
        everything = np.zeros(data.n_items, np.int32)
        groups = everything if within is None else groups_of(data, within, "within")
    best = BestPairs(data, k, len(Avoidance._fields))
    max_log_p = CriticalValues(alpha, data.n_items).passing(2)
    with budget:
        DeficitSearch(AvoidanceTest(data), max_log_p, groups, best, budget).run(threads)
    pairs, figures = best.ranked()
    count, expected, log_p = figures.T.copy()
    columns: dict[str, Column] = {"count": count.astype(np.int64), "expected": expected}
    columns |= {"deficit": expected - count, "lift": count / expected, **p_columns(log_p)}
    options = {"k": k, "within": within is not None, "alpha": alpha, "adjust": adjust}
    run = _describe(data, options, int((groups < 0).sum()), len(pairs), budget.stopped_by)
    run.warn_if_partial()
    return Substitutes(data, CSR.from_matrix(pairs), columns, run)


def _describe(
    data: Dataset, options: dict[str, Any], n_ungrouped: int, n_found: int, stopped_by: str | None
) -> Run:
    chosen = "all" if options["k"] is None else f"the top {options['k']:,}"
    sought = f"Pairs that occur together less often than chance: {chosen} by deficit"
    sought += ", each within one group" * options["within"]
    notes = [f"Left out: {plural(n_ungrouped, 'item')} in no group."] if n_ungrouped else []
    if data.design.size and len(np.unique(data.strata_found.keys[:, -1])) == 1:
        notes.append(
            "Every basket has the same size, so avoidance cannot be told from lack of room."
        )
    notes += design_notes(data)
    tests = how_tested(data) + [_BY_SIZE] * bool(data.design.size)
    nothing = "no pair occurs less often"
    return describe_pairs(data, sought, nothing, tests, options, n_found, stopped_by, notes)
