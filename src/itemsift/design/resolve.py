"""From `given`, `adjust` and the options of sampling to a data set with its design."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from itemsift.data.dataset import Dataset
from itemsift.data.design import Design
from itemsift.data.labels import as_list, match_name
from itemsift.design.covariates import covariate
from itemsift.design.detection import has_size_effect, names_clusters, owner_columns
from itemsift.design.sampling import check_design_strata, design_strata_of, weighting
from itemsift.errors import InputError, VaryingColumnError, shown

_SIZE, _BASKET_SIZE = "size", "basket size"  # the second, where a column has the first name
_MOST_KEPT = 3  # designs of one data set


def with_design(
    data: Dataset,
    *,
    given: Sequence[str] | None = None,
    cluster: Hashable = None,
    weight: Hashable = None,
    design_strata: Hashable = None,
    adjust: bool = True,
    size_obstacle: str | None = None,
    like: Design | None = None,
) -> Dataset:
    """The data as it is to be tested; its `design` says how. It is kept for the next search.

    Args:
        given, cluster, weight, design_strata, adjust: as for `mine`. By default, what was named
            for this data before.
        size_obstacle: what keeps basket size from being added, as in "negate".
        like: the design of earlier data, whose bins and allowance for size to follow.
    """
    earlier = like or data.design
    given = given or earlier.named_given
    asked = {"cluster": cluster, "weight": weight, "design_strata": design_strata}
    named = {name: column for name, column in earlier.sampling.items() if name not in earlier.added}
    named |= {name: one_column(name, value) for name, value in asked.items() if value is not None}
    bins = {one.name: one.bins for one in earlier.covariates}
    had_size = bool(like and like.size)
    key = tuple(given), *map(named.get, asked), adjust, size_obstacle, had_size, repr(bins)
    if key not in data.designs:
        columns = [
            name for name in given if _column(data, name) or name not in (_SIZE, _BASKET_SIZE)
        ]
        columns = list(dict.fromkeys(required_column(data, "given", name) for name in columns))
        design = Design(
            tuple(covariate(data, name, bins.get(name, "auto")) for name in columns),
            _size_name(data) if any(not _column(data, name) for name in given) else None,
        )
        design = _sampled(data, design, named)
        if had_size and not design.size:
            design = design._replace(size=_size_name(data), added=("size",))
        designed = _adjusted(data, design, size_obstacle) if adjust else _applied(data, design)
        _check(designed)
        data.designs[key] = None if designed is data else designed  # never a cycle
    kept = data.designs[key]
    for old in list(data.designs)[:-_MOST_KEPT]:
        data.designs.pop(old, None)
    return kept or data


def one_column(option: str, value: object) -> str | None:
    if value is None:
        return None
    if len(names := as_list(value)) != 1:
        raise InputError(f"{option} takes one column, not {shown(value)}.")
    return str(names[0])


def _sampled(data: Dataset, design: Design, named: dict[str, str | None]) -> Design:
    found = {
        option: required_column(data, option, name)
        for option, name in named.items()
        if name is not None
    }
    weight, strata = found.get("weight"), found.get("design_strata")
    return design._replace(
        cluster=found.get("cluster"),
        weight=None if weight is None else weighting(data, weight),
        design_strata=None if strata is None else design_strata_of(data, strata),
    )


def _adjusted(data: Dataset, design: Design, size_obstacle: str | None) -> Dataset:
    if not design.size and has_size_effect(
        data, ~data.from_columns(design.columns) & ~data.negated
    ):
        if obstacle := "negate" if data.negated.any() else size_obstacle:
            omitted = (
                "Not allowed for: basket size, though big baskets make everything here occur "
                f"together. It cannot go with {obstacle}."
            )
            design = design._replace(omitted=(omitted,))
        else:
            design = design._replace(size=_size_name(data), added=("size",))
    clustered, varying = [], []
    for name in () if design.cluster else owner_columns(data):
        if name in design.columns:
            continue
        try:
            trial = data.designed(design._replace(cluster=name, added=(*design.added, "cluster")))
        except VaryingColumnError:
            varying.append(f"Not allowed for: {name}, as it has several values within one record.")
            continue
        if names_clusters(name, trial.cluster_count, data.n_records):
            clustered.append(trial)
    if clustered:  # the widest, as a household holds its members
        return min(clustered, key=lambda trial: trial.cluster_count.total)
    return _applied(data, design._replace(omitted=(*design.omitted, *varying)))


def _applied(data: Dataset, design: Design) -> Dataset:
    if design.given or design.is_sampled or data.design.given or data.design.is_sampled:
        return data.designed(design)
    return data if design == data.design else replace(data, design=design)


def _check(data: Dataset) -> None:
    design = data.design
    if not data.strata_found.sizes.any():
        above = " and a weight above 0" * bool(design.weight)
        raise InputError(f"No record has a value in each of {' and '.join(design.given)}{above}.")
    if strata := design.design_strata:
        check_design_strata(strata, data.backend.clusters_by_design_stratum, design.cluster)
    elif design.cluster and data.cluster_count.total < 2:
        raise InputError(
            f"cluster={design.cluster!r} has only one value, and a test takes several."
        )


def _size_name(data: Dataset) -> str:
    return _BASKET_SIZE if _column(data, _SIZE) else _SIZE


def _column(data: Dataset, name: str) -> str | None:
    return match_name(name, data.record_column_names)


def _usable(data: Dataset) -> Iterator[str]:
    """The columns that do have one value a record. Only those of order lines can fail to."""
    for name in data.record_column_names:
        with suppress(InputError):
            if data.layout != "long" or data.value_counts(name)[1].any():
                yield name


def required_column(data: Dataset, option: str, name: str) -> str:
    if (column := _column(data, name)) is not None:
        return column
    choices = [_size_name(data)] * (option == "given") + list(islice(_usable(data), 30))
    advice = f"Choose from {', '.join(map(repr, choices))}." if choices else "This data has none."
    raise InputError(f"{option}={name!r} is not a column with one value a record. {advice}")
