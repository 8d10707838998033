"""The words that say how a search for drivers was made and what came of it."""

from itemsift.design.wording import allowance, design_notes, recorded
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.search import Searched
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
    return Run(_method(config, searched), options, notes, stopped_by, exact_up_to)


def follow_up_note(config: DriverConfig) -> list[str]:
    if not config.follow_ups:
        return []
    return [
        "Left out, as answered or ticked only by records with one value of the target: "
        f"{listed(config.follow_ups, most=50)}. follow_ups=True (--follow-ups) brings them back."
    ]


def _method(config: DriverConfig, searched: Searched) -> str:
    options, data = config.options, config.test.data
    chosen = "all rules" if options.k is None else f"the top {options.k:,}"
    clauses = [f"Drivers of {config.conditions.target_label}: {chosen} by {options.measure}"]
    if size := searched.size if searched.is_cut else options.max_size:
        clauses.append(
            f"of {'up to' if searched.is_cut else 'at most'} {plural(size, 'condition')}"
        )
    if options.excluding:
        clauses.append(f"excluding {' or '.join(map(str, options.excluding))}")
    if options.negate:
        clauses.append("with negations")
    if allowing := allowance(data):
        clauses.append(allowing)
    if (data.n_known < data.n_records).any():
        clauses.append("each judged where its columns are known")
    if not options.filter:
        clauses.append("not filtered")
    method = f"{', '.join(clauses)}; alpha {options.alpha:g}, corrected for multiple tests."
    return f"{method} {going_further(searched.size)}" if searched.is_cut else method


def _notes(config: DriverConfig, searched: Searched, *, complete: bool) -> tuple[str, ...]:
    selection, data, notes = searched.selection, config.test.data, []
    if complete and not selection.findings:
        n, n_targets = config.test.margins.sum(1).tolist()
        notes.append(
            "Nothing was found: no rule raises the rate by more than chance can explain, with "
            f"{n_targets:,} of {plural(n, 'record')} having the target."
        )
    if config.held_out is not None:
        notes.append(
            f"The rules were chosen on {plural(data.n_records, 'record')}. Their figures are from "
            f"the {config.held_out.n_records:,} that were held out, with Holm's correction."
        )
    elif selection.findings:
        notes.append(OPTIMISTIC)
    if selection.explained or selection.variants:
        notes.append("`rejected` (--rejected) lists the rules that better ones account for.")
    return (*notes, *follow_up_note(config), *design_notes(data))
