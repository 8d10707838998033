"""The words that say how a search was made and what came of it."""

import math
from dataclasses import replace

from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.options import MineOptions
from itemsift.miners.selfsufficient.search import SearchResult
from itemsift.results.cells import p_text
from itemsift.results.methods import WEBB_AND_VREEKEN, how_tested
from itemsift.results.run import Run
from itemsift.search.work import going_further
from itemsift.text import plural

_SELF_SUFFICIENT = "Self-sufficient itemsets among"


def describe_run(config: SearchConfig, result: SearchResult, stopped_by: str | None) -> Run:
    notes = _notes(config, result, complete=stopped_by is None)
    exact_up_to = None if stopped_by is None else result.size
    options = config.options.recorded() | recorded(config.data)
    method, procedure = _method(config, result.is_cut), _procedure(config, result)
    return Run(method, options, notes, stopped_by, exact_up_to, procedure=procedure)


def describe_rejected(run: Run) -> Run:
    """The same search, for the rest of its top k."""
    kind = "Rejected itemsets, which larger ones explain, among"
    return replace(run, method=run.method.replace(_SELF_SUFFICIENT, kind, 1))


def _sought(options: MineOptions, is_cut: bool) -> list[str]:
    """Clauses on which itemsets were ranked."""
    chosen = "all itemsets" if options.k is None else f"the top {options.k:,}"
    clauses = [f"{chosen} by {options.measure.name}"]
    if options.max_size:
        clauses.append(f"of {'up to' if is_cut else 'at most'} {options.max_size} items")
    for name, items in ("including", options.including), ("excluding", options.excluding):
        if items:
            clauses.append(f"{name} {' or '.join(map(str, items))}")
    if options.hierarchy is not None:
        level = options.level
        clauses.append("with categories" if level is None else f"at level {level} of the hierarchy")
    if options.negate:
        clauses.append("with negations")
    return clauses


def _procedure(config: SearchConfig, result: SearchResult) -> tuple[str, ...]:
    options, n_passed = config.options, int(result.passed.sum())
    kind = "productive, non-redundant" if options.redundancy else "productive"
    level = (
        f"The familywise error rate was held at {options.alpha:g} by layered critical values, "
        "a Bonferroni correction for all possible itemsets of each size; for pairs it was "
        f"{p_text(config.critical.log(2) / math.log(10))}."
        if options.correction
        else f"Each test was at the level {options.alpha:g}, with no correction for multiple tests."
    )
    outcome = f"This gave {plural(len(result.passed), 'itemset')}"
    if options.filter and len(result.passed):
        outcome += (
            f", and {n_passed:,} of them stayed productive without the records that larger "
            "findings account for, which makes them self-sufficient"
        )
    return (
        f"We searched for {kind} itemsets as defined by {WEBB_AND_VREEKEN}, and took "
        f"{', '.join(_sought(options, result.is_cut))}.",
        "An itemset is productive if its two parts are positively associated however it is split.",
        *how_tested(config.data),
        level,
        f"{outcome}.",
    )


def _method(config: SearchConfig, is_cut: bool) -> str:
    options = config.options
    clauses = _sought(options, is_cut)
    clauses[0] = f"{_SELF_SUFFICIENT if options.filter else 'Productive itemsets:'} {clauses[0]}"
    if allowing := allowance(config.data):
        clauses.append(allowing)
    if config.data.has_unknowns:
        clauses.append("each judged where its columns are known")
    if not options.redundancy:
        clauses.append("redundant ones too")
    corrected = "corrected" if options.correction else "not corrected"
    method = f"{', '.join(clauses)}; alpha {options.alpha:g}, {corrected} for multiple tests."
    return f"{method} {going_further(options.max_size)}" if is_cut and options.max_size else method


def _notes(config: SearchConfig, result: SearchResult, *, complete: bool) -> tuple[str, ...]:
    n_top, n_rejected = len(result.passed), int((~result.passed).sum())
    data, k, notes = config.data, config.options.k, []
    if n_rejected:
        notes.append("An itemset is rejected if larger ones explain it; `explain` says which.")
    if not complete and n_top and result.size == 1:
        notes.append("These are the best of the pairs that were searched. Others may rank higher.")
    if complete and not n_top:
        notes.append(
            "Nothing was found: no itemset occurs more often than chance can explain, "
            f"with {plural(data.n_records, 'record')} and {plural(data.n_items, 'item')}."
        )
    elif complete and k is not None and n_top < k:
        notes.append(
            f"There are fewer than {k:,}, because only {plural(n_top, 'itemset')} passed the tests "
            "for chance and redundancy."
        )
    return (*notes, *design_notes(data))
