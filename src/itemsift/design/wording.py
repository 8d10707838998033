"""A data set's design in plain words, for the heading of any result."""

from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.reading.heuristics import words_of
from itemsift.text import joined, plural

_SMALL_STRATUM = 50  # records on average; below it, lift is pulled noticeably towards 1
_OWNERS = "customer", "household", "member", "patient", "client", "user", "respondent", "account"


def recorded(data: Dataset) -> dict[str, Any]:
    """For a run's options: what was used, additions included."""
    return {"given": data.design.given or None, **data.design.sampling}


def has_small_strata(data: Dataset) -> bool:
    sizes = data.strata_found.sizes
    return bool(data.design.covariates and len(sizes) > 1 and sizes.mean() < _SMALL_STRATUM)


def alike_in(data: Dataset) -> list[str]:
    """What the records of a stratum share."""
    design = data.design
    return [covariate.name for covariate in design.covariates] + ["basket size"] * bool(design.size)


def cluster_noun(data: Dataset) -> str:
    name = "".join(words_of(data.design.cluster))
    return next((noun for noun in _OWNERS if name.startswith(noun)), "cluster")


def repeats(data: Dataset) -> str:
    """As in "repeat customers (CustomerID)"."""
    noun, name = cluster_noun(data), data.design.cluster
    return f"clusters by {name}" if noun == "cluster" else f"repeat {noun}s ({name})"


def sampling(data: Dataset) -> list[str]:
    """What is allowed for in how the records were drawn."""
    design = data.design
    parts = [f"weights ({design.weight.name})"] if design.weight else []
    parts += [repeats(data)] if design.cluster else []
    return parts + (
        [f"design strata ({design.design_strata.name})"] if design.design_strata else []
    )


def allowance(data: Dataset) -> str:
    """A clause such as "allowing for basket size", or nothing."""
    parts = alike_in(data) + sampling(data)
    return f"allowing for {joined(parts)}" if parts else ""


def left_out(data: Dataset) -> str:
    """The records that are in no stratum, as in "3 records with a blank age", or nothing."""
    design, n = data.design, data.n_records - int(data.strata_found.sizes.sum())
    n_zero = design.weight.n_zero if design.weight else 0
    names = " or ".join(covariate.name for covariate in design.covariates)
    causes = [f"a blank {names}"] * (n > n_zero) + ["a weight of 0"] * bool(n_zero)
    return f"{plural(n, 'record')} with {', or '.join(causes)}" if n else ""


def survey_notes(data: Dataset) -> list[str]:
    design, notes = data.design, []
    if design.weight:
        notes.append(
            "Counts are of records, and the other measures are weighted. The weights alone leave "
            f"the precision of about {plural(round(design.weight.effective_records), 'record')}."
        )
    if design.is_survey and (design.cluster or design.design_strata):
        n = data.backend.clusters_by_design_stratum
        units = plural(int(n.sum()), cluster_noun(data) if design.cluster else "record")
        strata = f" in {len(n):,} design strata" * (len(n) > 1)
        notes.append(
            f"The sample has {units}{strata}: {plural(int(n.sum()) - len(n), 'degree')} of freedom."
        )
    return notes


def design_notes(data: Dataset) -> list[str]:
    design, sizes, notes = data.design, data.strata_found.sizes, []
    reasons = []
    if "size" in design.added:
        reasons.append("big baskets make everything occur together")
    if "cluster" in design.added:
        clusters = data.cluster_count
        shared = data.n_records - clusters.blank
        reasons.append(f"{shared:,} records belong to {plural(clusters.named, cluster_noun(data))}")
    if reasons:
        notes.append(
            f"In this data, {', and '.join(reasons)}. "
            "To ignore that, use adjust=False (--no-adjust)."
        )
    if left := left_out(data):
        notes.append(f"Left out of the tests: {left}.")
    notes += survey_notes(data)
    if design.covariates:
        cut = [
            f"{one.name} in {plural(one.n_ranges, 'range')}"
            for one in design.covariates
            if one.n_ranges
        ]
        note = f"Compared within {len(sizes):,} strat{'a' if len(sizes) > 1 else 'um'}"
        note += f" ({', '.join(cut)})." if cut else "."
        if alone_share := (sizes == 1).sum() / sizes.sum():
            share = f"{alone_share:.0%}" if alone_share >= 0.01 else "Under 1%"
            note += f" {share} of the records are alone in theirs, and can show nothing."
        if has_small_strata(data):
            note += " Small strata pull lift towards 1, but not the Mantel-Haenszel odds ratio."
        notes.append(note)
    return [*notes, *design.omitted]
