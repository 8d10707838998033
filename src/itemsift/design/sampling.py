"""A survey's weights and design strata, checked."""

import math

import numpy as np

from itemsift.arrays import Counts, Flags
from itemsift.data.dataset import Dataset
from itemsift.data.design import Covariate, Weighting
from itemsift.errors import InputError
from itemsift.text import listed, plural
lazy from itemsift.reading.numbers import parse_values

_TOTAL_BITS = 51  # so that every sum of the weights is exact in a float
_WIDEST_SPAN = 1e12  # from the least weight to their mean
MOST_DESIGN_STRATA = 10_000


def weighting(data: Dataset, name: str) -> Weighting:
    column, counts = data.value_counts(name)
    if n_blank := data.n_records - int(counts.sum()):
        raise InputError(
            f"weight={name!r} is blank in {plural(n_blank, 'record')}. Every record needs a "
            "weight: give 0 to those that should not count, or remove them."
        )
    numbers = column.numbers
    if numbers is None:
        numbers = parse_values([column.values])[0].numbers(None)

    def refuse(bad: Flags, what: str) -> None:
        if len(places := np.flatnonzero(bad & (counts > 0))):
            where = plural(int(counts[places].sum()), "record")
            raise InputError(
                f"weight={name!r} is {what} in {where}, such as {column.values[int(places[0])]!r}. "
                "A weight must be a number, 0 or more."
            )

    refuse(~np.isfinite(numbers), "not a finite number")
    refuse(numbers < 0, "negative")
    numbers = np.where(counts > 0, numbers, 0)
    if not numbers.any():
        raise InputError(f"weight={name!r} is 0 in every record.")
    scaled = np.ldexp(numbers, -math.frexp(numbers.max())[1])
    total = math.fsum((scaled * counts).tolist())
    if scaled[numbers > 0].min() * _WIDEST_SPAN < total / data.n_records:
        raise InputError(
            f"weight={name!r} runs from {numbers[numbers > 0].min():g} to {numbers.max():g}, "
            "which is too wide for sampling weights. Is one of them a code for a missing value?"
        )
    whole = np.ldexp(scaled, _TOTAL_BITS - math.frexp(total)[1]).round()
    return Weighting(name, column.values, np.maximum(whole, numbers > 0), counts)


def design_strata_of(data: Dataset, name: str) -> Covariate:
    column, counts = data.value_counts(name)
    if n_blank := data.n_records - int(counts.sum()):
        raise InputError(
            f"design_strata={name!r} is blank in {plural(n_blank, 'record')}. Every record of a "
            "sample is drawn from some stratum: fill those in, or remove them."
        )
    if (n := np.count_nonzero(counts)) > MOST_DESIGN_STRATA:
        raise InputError(
            f"design_strata={name!r} has {n:,} values, and the limit is {MOST_DESIGN_STRATA:,}. "
            "If it names the sampling units, pass it as cluster."
        )
    values = column.values.filter(counts > 0)
    return Covariate(name, values, np.append(np.arange(len(values)), -1).astype(np.int32))


def check_design_strata(strata: Covariate, n_clusters: Counts, cluster: str | None) -> None:
    """A variance takes two clusters."""
    if len(lonely := np.flatnonzero(n_clusters < 2)):
        unit = f"cluster of {cluster}" if cluster else "record"
        which = "stratum {} has" if len(lonely) == 1 else "strata {} each have"
        raise InputError(
            f"In design_strata={strata.name!r}, the "
            f"{which.format(listed(strata.values.gather(lonely).to_list()))} only one {unit}, so "
            "no variance can be estimated. Merge such a stratum with a similar one."
        )
