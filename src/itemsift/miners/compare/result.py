"""The result of `compare`."""

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from itemsift.arrays import Codes, Floats, Ints
from itemsift.counting.tables import table_batches
from itemsift.data.dataset import Dataset
from itemsift.miners.compare.contrasts import CELLS, ContrastTest
from itemsift.miners.itemsets import Itemset
from itemsift.miners.pairs import TestedPairs, p_columns
from itemsift.report.page import Json
from itemsift.results.columnar import Column

_FIGURES = "count", "expected", "lift"
_MOST_PRINTED, _MOST_LETTERS = 3, 40  # for a column of lift for each group, and in their names
_EXPORTED = "The count is the named group's. An export has each group's count, expected and lift."
_AFFIRMING = "=yes", "=y", "=true", "=t", "=1"


class InGroup(NamedTuple):
    count: int  # type: ignore[assignment]
    expected: float
    lift: float  # NaN where nothing is expected


class Change(Itemset):
    @property
    def groups(self) -> dict[str, InGroup]:
        """Each group's figures, which are also in columns such as `lift_north`."""
        row = vars(self)
        names = [name.removeprefix("count_") for name in row if name.startswith("count_")]
        return {name: InGroup(*(row[f"{x}_{name}"] for x in _FIGURES)) for name in names}


class Comparison(TestedPairs):
    """The pairs that are stronger or weaker in their `group` than elsewhere, the surest first."""

    row_type = Change
    sizes: dict[str, int]  # by group, its records

    @property
    def groups(self) -> list[str]:
        return list(self.sizes)

    @property
    def printed(self) -> tuple[str, ...]:  # type: ignore[override]
        lifts = [f"lift_{group}" for group in self.groups]
        if len(lifts) > _MOST_PRINTED or len("".join(lifts)) > _MOST_LETTERS:
            lifts = ["lift", "rest_lift"]
        return "items", "group", "direction", "count", *lifts, "p_value"

    def footnotes(self) -> list[str]:
        return [_EXPORTED] * (len(self) > 0) + [*self.run.notes]

    def about(self) -> dict[str, Any]:
        return super().about() | {"groups": self.sizes}

    def report_content(self) -> Json:
        def known(value: float) -> float | None:
            return None if math.isnan(value) else value

        def entry(row: Change) -> Json:
            groups = [(*one[:2], known(one.lift)) for one in row.groups.values()]
            lifts = {"lift": known(row.lift), "restLift": known(row.rest_lift)}
            return {"group": row.group, "direction": row.direction, **lifts, "detail": groups}

        by = self.run.options["period"] or self.run.options["by"]
        facts = [("Ordered by p-value:", "the surest difference is first.")]
        return self._report("comparison", entry, facts, by=by, groups=list(self.sizes.items()))


def by_group(test: ContrastTest, pairs: Codes) -> Floats:
    """By [figure, pair, group]: the count and the expected count, and then both in weights."""
    backend, starts = test.data.backend, np.flatnonzero(np.diff(test.groups, prepend=-1))
    figures = np.empty((4, len(pairs), len(starts)))
    for rows in table_batches(backend, len(pairs), 4):
        for place, tabulate in (0, backend.subset_counts), (2, backend.subset_weights):
            n, y, z, both = tabulate(pairs[rows], CELLS).transpose(1, 0, 2)
            cells = np.array([both, y * (z / np.maximum(n, 1))])
            figures[place : place + 2, rows] = np.add.reduceat(cells, starts, 2)
    return figures


def oriented(test: ContrastTest, pairs: Codes, opposites: Ints) -> tuple[Codes, Ints]:
    """Of a column's two values, the one that goes with the other item where that is clearest.

    Also by pair, -1 if that mirrors its association.
    """
    pairs, signs, data = pairs.copy(), np.ones(len(pairs), np.int64), test.data
    rows = np.flatnonzero((opposites[pairs] >= 0).any(1))
    for row, count, expected in zip(rows, *by_group(test, pairs[rows])[2:], strict=True):
        excess = (count - expected) / np.maximum(expected, 1e-9)
        sign = 1 if excess[np.abs(excess).argmax()] >= 0 else -1
        options = [
            [(code, 1), (opposites[code], -1)][: 1 + (opposites[code] >= 0)] for code in pairs[row]
        ]
        fitting = [[y, z] for (y, a), (z, b) in product(*options) if a * b == sign]
        pairs[row], signs[row] = min(fitting, key=lambda codes: _plainness(data, codes)), sign
    return pairs, signs


def _plainness(data: Dataset, codes: list[int]) -> tuple[int, int, list[str]]:
    names = sorted(str(data.labels[code]).lower() for code in codes)
    return -sum(name.endswith(_AFFIRMING) for name in names), int(data.counts[codes].sum()), names


def columns_of(
    test: ContrastTest, names: list[str], pairs: Codes, log_p: Floats, groups: Ints, signs: Ints
) -> dict[str, Column]:
    if len(names) == 2:  # name the stronger
        groups, signs = np.where(signs > 0, groups, 1 - groups), np.abs(signs)
    figures = by_group(test, pairs)
    own = figures[:, np.arange(len(pairs)), groups]
    others = (figures * (np.arange(len(names)) != groups[:, None])).sum(2)
    columns: dict[str, Column] = {"group": np.array(names, object)[groups]}
    columns["direction"] = np.array(["weaker", "stronger"], object)[(signs + 1) // 2]
    columns |= _figures("{}", "", own) | _figures("rest_{}", "", others) | p_columns(log_p)
    for place, name in enumerate(names):
        columns |= _figures("{}_", name, figures[:, :, place])
    return columns


def _figures(pattern: str, ending: str, figures: Floats) -> dict[str, Column]:
    """With weights, the expected count is the one that gives the weighted lift."""
    count, expected, weight, expected_weight = figures
    with np.errstate(divide="ignore", invalid="ignore"):
        lift = weight / expected_weight
        values = count.astype(np.int64), np.where(count > 0, count / lift, expected), lift
    return {pattern.format(name) + ending: x for name, x in zip(_FIGURES, values, strict=True)}
