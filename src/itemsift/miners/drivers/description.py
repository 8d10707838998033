"""The words that say how a search for drivers was made and what came of it."""

import math

from itemsift.data.dataset import Dataset
from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.search import Searched
from itemsift.results.cells import p_text
from itemsift.results.methods import how_tested, interval_sentence
from itemsift.results.run import Run
from itemsift.search.work import going_further
from itemsift.text import listed, plural

OPTIMISTIC = (
    "These rules were chosen for being strong, so their effects are optimistic. "
    "holdout=0.3 (--holdout 0.3) measures them on records that the search does not see."
)


def describe_run(config: DriverConfig, searched: Searched, stopped_by: str | None) -> Run:
    options = config.options.recorded() | recorded(config.test.data)
    options["target"] = config.conditions.target_label
    options["max_size"] = searched.size if searched.is_cut else config.options.max_size
    notes = _notes(config, searched, complete=stopped_by is None)
    exact_up_to = None if stopped_by is None else searched.size
    method, procedure = _method(config, searched), _procedure(config, searched)
    return Run(method, options, notes, stopped_by, exact_up_to, procedure=procedure)


def follow_up_note(config: DriverConfig) -> list[str]:
    if not config.follow_ups:
        return []
    return [
        "Left out, as answered or ticked only by records with one value of the target: "
        f"{listed(config.follow_ups, most=50)}. follow_ups=True (--follow-ups) brings them back."
    ]


def _sought(config: DriverConfig, searched: Searched) -> list[str]:
    options = config.options
    chosen = "all rules" if options.k is None else f"the top {options.k:,}"
    clauses = [f"{chosen} by {options.measure}"]
    if size := searched.size if searched.is_cut else options.max_size:
        clauses.append(
            f"of {'up to' if searched.is_cut else 'at most'} {plural(size, 'condition')}"
        )
    if options.excluding:
        clauses.append(f"excluding {' or '.join(map(str, options.excluding))}")
    if options.negate:
        clauses.append("with negations")
    return clauses


def _method(config: DriverConfig, searched: Searched) -> str:
    options, data, clauses = config.options, config.test.data, _sought(config, searched)
    clauses[0] = f"Drivers of {config.conditions.target_label}: {clauses[0]}"
    if allowing := allowance(data):
        clauses.append(allowing)
    if (data.n_known < data.n_records).any():
        clauses.append("each judged where its columns are known")
    if not options.filter:
        clauses.append("not filtered")
    method = f"{', '.join(clauses)}; alpha {options.alpha:g}, corrected for multiple tests."
    return f"{method} {going_further(searched.size)}" if searched.is_cut else method


def _procedure(config: DriverConfig, searched: Searched) -> tuple[str, ...]:
    options, data = config.options, config.test.data
    sentences = [
        f"We searched for rules that predict {config.conditions.target_label}, and took "
        f"{', '.join(_sought(config, searched))}.",
        "Each part of a rule had to raise the rate among the records that met the rest of it.",
        *how_tested(data),
        f"The familywise error rate was held at {options.alpha:g} by layered critical values, a "
        "Bonferroni correction for all possible rules of each size; for one condition it was "
        f"{p_text(config.log_critical(1) / math.log(10))}.",
    ]
    if config.follow_ups:
        names = listed(config.follow_ups, most=50)
        sentences.append(
            f"We left out what was recorded for only one value of the outcome: {names}."
        )
    if options.filter:
        sentences.append(
            "We set aside a rule if it differed from a better one only in its thresholds, or was "
            "not significant once stratified by a better finding with no more conditions."
        )
    sentences += [
        f"This gave {plural(len(searched.selection.findings), 'rule')}.",
        interval_sentence(data),
    ]
    if config.held_out is None:
        return (
            *sentences,
            "The effects are from the data that chose the rules, so are optimistic.",
        )
    return (*sentences, _held_out(data, config.held_out))


def _held_out(data: Dataset, held_out: Dataset) -> str:
    return (
        f"The rules were chosen on {plural(data.n_records, 'record')}. Their figures are from "
        f"the {held_out.n_records:,} that were held out, with Holm's correction."
    )


def _notes(config: DriverConfig, searched: Searched, *, complete: bool) -> tuple[str, ...]:
    selection, data, notes = searched.selection, config.test.data, []
    if complete and not selection.findings:
        n, n_targets = config.test.margins.sum(1).tolist()
        notes.append(
            "Nothing was found: no rule raises the rate by more than chance can explain, with "
            f"{n_targets:,} of {plural(n, 'record')} having the target."
        )
    if config.held_out is not None:
        notes.append(_held_out(data, config.held_out))
    elif selection.findings:
        notes.append(OPTIMISTIC)
    if selection.explained or selection.variants:
        notes.append("`rejected` (--rejected) lists the rules that better ones account for.")
    return (*notes, *follow_up_note(config), *design_notes(data))
