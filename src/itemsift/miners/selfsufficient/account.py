"""The words that say how a search was made and what came of it."""

from collections.abc import Mapping
from typing import Any

from itemsift.miners.selfsufficient.question import Question
from itemsift.miners.selfsufficient.search import Answer
from itemsift.results.run import Run
from itemsift.text import plural


def account(
    question: Question, answer: Answer, options: Mapping[str, Any], stopped_by: str | None
) -> Run:
    notes = _notes(question, answer, options, complete=stopped_by is None)
    exact_up_to = None if stopped_by is None else answer.size
    return Run(_method(question, options), options, notes, stopped_by, exact_up_to)


def _method(question: Question, options: Mapping[str, Any]) -> str:
    chosen = "all itemsets" if question.k is None else f"the top {question.k:,}"
    kind = "Self-sufficient itemsets among" if options["filter"] else "Productive itemsets:"
    clauses = [f"{kind} {chosen} by {question.measure.name}"]
    if options["max_size"]:
        clauses.append(f"of at most {options['max_size']} items")
    for name in "including", "excluding":
        if options[name]:
            clauses.append(f"{name} {' or '.join(map(str, options[name]))}")
    if options["hierarchy"]:
        level = options["level"]
        clauses.append("with categories" if level is None else f"at level {level} of the hierarchy")
    if options["negate"]:
        clauses.append("with negations")
    if options["given"]:
        clauses.append(f"given {' and '.join(options['given'])}")
    if question.data.has_unknowns:
        clauses.append("each judged where its columns are known")
    if not question.redundancy:
        clauses.append("redundant ones too")
    corrected = "corrected" if question.critical.correction else "not corrected"
    return (
        f"{', '.join(clauses)}; alpha {question.critical.alpha:g}, {corrected} for multiple tests."
    )


def _notes(
    question: Question, answer: Answer, options: Mapping[str, Any], *, complete: bool
) -> tuple[str, ...]:
    n_top, n_rejected = len(answer.passed), int((~answer.passed).sum())
    data, k, notes = question.data, question.k, []
    if n_rejected:
        notes.append("An itemset is rejected if larger ones explain it; `explain` says which.")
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
    if n_top and data.columns is None and not (options["given"] or options["negate"]):
        notes.append(
            'Big baskets make everything occur together. To allow for that, use given="size" '
            "(--given size)."
        )
    return tuple(notes)
