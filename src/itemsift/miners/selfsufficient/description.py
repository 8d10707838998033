"""The words that say how a search was made and what came of it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from itemsift.design.groups import is_auto
from itemsift.design.repeats import named_groups, repeating_columns
from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.search import SearchResult
from itemsift.results.cells import p_text
from itemsift.results.methods import WEBB_AND_VREEKEN, how_tested
from itemsift.results.run import Run
from itemsift.search.work import going_further
from itemsift.text import plural

_SELF_SUFFICIENT = "Self-sufficient itemsets among"
_MOST_NAMED = 5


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


def _sought(config: SearchConfig, is_cut: bool) -> list[str]:
    """Clauses on which itemsets were ranked."""
    options = config.options
    chosen = "all itemsets" if options.k is None else f"the top {options.k:,}"
    clauses = [f"{chosen} by {options.measure.name}"]
    if options.max_size:
        clauses.append(f"of {'up to' if is_cut else 'at most'} {options.max_size} items")
    for name, items in ("including", options.including), ("excluding", options.excluding):
        if items:
            named = [str(config.data.spelled(item)) for item in items[:_MOST_NAMED]]
            more = [f"{len(items) - len(named):,} more"] * (len(items) > len(named))
            clauses.append(f"{name} {' or '.join(named + more)}")
    if options.across is not None:
        clauses.append("across groups")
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
        f"{', '.join(_sought(config, result.is_cut))}.",
        "An itemset is productive if its two parts are positively associated however it is split.",
        *how_tested(config.data),
        level,
        f"{outcome}.",
    )


def _method(config: SearchConfig, is_cut: bool) -> str:
    options = config.options
    clauses = _sought(config, is_cut)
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
            f"Nothing was found: no itemset{scope(config.options.recorded())} occurs more often "
            "than chance can explain, "
            f"with {plural(data.n_records, 'record')} and {plural(data.n_items, 'item')}."
        )
    elif complete and k is not None and n_top < k:
        notes.append(
            f"There are fewer than {k:,}, because only {plural(n_top, 'itemset')} passed the tests "
            "for chance and redundancy."
        )
    if complete:
        notes += _repeats(config, result)
    notes += data.derivation.notes if data.derivation else ()
    return (*notes, *design_notes(data))


def scope(options: Mapping[str, Any]) -> str:
    """Words to follow "no itemset", if the options left some out."""
    is_narrowed = options["including"] or options["excluding"] or options["across"] is not None
    return " of those asked for" if is_narrowed else ""


def _repeats(config: SearchConfig, result: SearchResult) -> list[str]:
    """The columns that nearly repeat each other, named once."""
    data, across = config.data, config.options.across
    if groups := config.constraints.repeats:
        return [f"Grouped, as they nearly repeat each other: {named_groups(groups)}."]
    if is_auto(data, across):
        return ["No columns nearly repeat each other."]
    if across is not None or data.layout != "table" or data.derivation:
        return []
    if not (groups := repeating_columns(data, among=result.top.itemsets.indices)):
        return []
    advice = 'across="auto" leaves out the findings within each group.'
    return [f"Columns that nearly repeat each other: {named_groups(groups)}. {advice}"]
