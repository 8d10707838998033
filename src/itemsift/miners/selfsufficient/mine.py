"""`mine` and `explain`."""

from collections.abc import Hashable
from typing import Any, Literal

from itemsift.data.derived import derive
from itemsift.data.labels import Names, as_list
from itemsift.errors import InputError
from itemsift.inputs import as_dataset, read_with
from itemsift.miners.selfsufficient.config import Constraints, SearchConfig
from itemsift.miners.selfsufficient.description import describe_run
from itemsift.miners.selfsufficient.explanation import Explanation
from itemsift.miners.selfsufficient.found import Found
from itemsift.miners.selfsufficient.options import MineOptions
from itemsift.miners.selfsufficient.search import search
from itemsift.reading.side import read_hierarchy
from itemsift.runtime.budget import Budget
from itemsift.runtime.progress import ProgressOption
from itemsift.runtime.threads import thread_count
from itemsift.stats.corrections import CriticalValues
from itemsift.stats.design_based import make_test
from itemsift.stats.measures import CustomMeasure, SupportFunction
from itemsift.stats.tests import FisherTest, exact_test


def mine(
    data: Any,
    *,
    k: int | None = 100,
    measure: str | SupportFunction = "leverage",
    alpha: float = 0.05,
    max_size: int | Literal["auto"] | None = "auto",
    including: Names = None,
    excluding: Names = None,
    across: Any = None,
    given: Names = None,
    cluster: Hashable = None,
    weight: Hashable = None,
    design_strata: Hashable = None,
    adjust: bool = True,
    negate: Names = None,
    hierarchy: Any = None,
    level: int | None = None,
    filter: bool = True,
    correction: bool = True,
    redundancy: bool = True,
    closures: bool = False,
    value_bound: bool = True,
    fisher_bound: bool = True,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    **reading: Any,
) -> Found:
    """Find the self-sufficient itemsets among the `k` best productive, non-redundant ones.

    Args:
        data: anything that `read` takes. Its options, such as `id` and `item`, may follow too.
        k: how many itemsets to rank, or None for all of them.
        measure: "leverage", "lift", "value" (the excess revenue of data that was read with
            `value`), or a function of three supports: the itemset's and those of the two
            parts of a partition.
        alpha: the risk of any false finding.
        max_size: the most items in an itemset, or None for no bound. "auto" stops before a size
            that would take long, unless there is a `time_limit`, `k` is None or `adjust` is False.
        including: items or columns; an itemset must hold at least one.
        excluding: items or columns that no itemset may hold.
        across: groups; an itemset must not lie within one. A mapping or two-column file from items
            or columns to groups; a column of the order lines; a level of `hierarchy`; a list of
            groups, each a list of names or a pattern such as "BP*"; or "auto", for the columns
            of a table that nearly repeat each other.
        given: "size" or columns; records are compared only with those that are alike in them.
        cluster: a column, such as the customer, whose records are not independent of each other.
        weight: a column of sampling weights. Support, leverage and lift are then weighted.
        design_strata: a column of the strata that a survey's sample was drawn in.
        adjust: also allow for basket size and for repeat customers, where the data shows them.
            False, with none of the four above, is the test of Webb and Vreeken.
        negate: items or columns that get a "not" item, or True for all.
        hierarchy: each item's parent, as a mapping or a two-column file; a table of items and ever
            wider categories; or such columns of the order lines.
        level: mine at one level of the hierarchy: 1 is the items' parents, 2 is theirs.
        filter: set aside the itemsets that their supersets explain.
        correction: correct `alpha` for the number of tests.
        redundancy: drop itemsets in which some items imply another.
        closures: add a column of the items that are in all of an itemset's records.
        value_bound, fisher_bound: prune with each bound. They change only the time taken.
        time_limit: seconds.
        memory_limit: such as "2GB". By default, a safe share of what is available.
        threads: by default, one for each core.
        progress: whether to show a bar, or a function to call with each `Progress`.

    A limit or Ctrl-C gives the exact answer up to the last finished size, and a warning.
    """
    options = MineOptions.checked(locals())
    budget, threads = Budget(time_limit, memory_limit, progress), thread_count(threads)
    with budget.preparing():
        config = _configure(data, options, reading | {"threads": threads})
    result = search(config, budget, threads)
    if result.is_cut:
        config = config.up_to(result.size)
    run = describe_run(config, result, budget.stopped_by)
    run.warn_if_partial()
    return Found(config, result.top, result.passed, run)


def _configure(source: Any, options: MineOptions, reading: dict[str, Any]) -> SearchConfig:
    data = as_read = options.designed(as_dataset(source, vars(options), **reading))
    parents = None if options.hierarchy is None else read_hierarchy(options.hierarchy, data)
    data, conflicts = derive(data, negate=options.negate, hierarchy=parents, level=options.level)
    if isinstance(options.measure, CustomMeasure) and (
        data.has_unknowns or type(exact_test(data)) is not FisherTest
    ):
        raise InputError(
            "A measure of your own takes three plain supports, so it cannot allow for `given` "
            'or for unknown values. Leave out `given`, and read with missing="absent".'
        )
    if data.money is not None and data.design.weight:
        raise InputError("value= cannot go with weight=, as revenue is a plain sum. Leave one out.")
    if isinstance(options.measure, CustomMeasure) and data.design.weight:
        raise InputError('A measure of your own cannot go with weight. Use "leverage" or "lift".')
    options.measure = options.measure.on(data, options.max_size, options.alpha)
    critical = CriticalValues(options.alpha, data.n_items, options.correction)
    constraints = Constraints.resolve(data, options, conflicts, as_read)
    return SearchConfig(options, make_test(data), critical, constraints)


def explain(data: Any, items: Names, **options: Any) -> Explanation:
    """Say why an itemset is, or is not, among the findings of `mine(data, **options)`."""
    budget = Budget(options.get("time_limit"))
    with budget.preparing():
        data, items = read_with(data, options), as_list(items)
    if not options.get("negate") and options.get("hierarchy") is None:
        data.encode(items)  # an unknown item should not have to wait for the search
    options["time_limit"] = budget.time_left()
    return mine(data, **options).explain(items)
