"""The model as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.miners.ranges.band import Band
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table

_EDGES = {"min_support": float, "max_support": float}


class Levels(Table[Row]):
    """For each mined band and each size from 2, the candidates and those that were frequent."""

    noun = "level"

    def __init__(self, data: Dataset, bands: Sequence[Band], run: Run) -> None:
        rows = [(band.lower, band.upper, *level) for band in bands for level in band.levels]
        kinds = {**_EDGES, "size": int, "candidates": int, "frequent": int}
        super().__init__(data, _columns(rows, kinds), run)


class Bands(Table[Row]):
    """For each band, its items, and the longer itemsets that were counted and verified."""

    noun = "band"

    def __init__(
        self, data: Dataset, bands: Sequence[Band], run: Run, totals: Mapping[str, int]
    ) -> None:
        self._levels, self._totals = Levels(data, bands, run), totals
        rows, self._lines = [], []
        for band in bands:
            levels = band.levels
            sums = sum(x.candidates for x in levels), sum(x.frequent for x in levels)
            rows.append((band.lower, band.upper, len(band.codes), band.family is not None, *sums))
            sizes = (f"{found:,} of {tried:,} at size {size}" for size, tried, found in levels)
            self._lines += [f"{band}: {', '.join(sizes)}."] if levels else []
        kinds = {**_EDGES, "n_items": int, "mined": bool, "candidates": int, "verified": int}
        super().__init__(data, _columns(rows, kinds), run)

    def about(self) -> dict[str, Any]:
        return super().about() | dict(self._totals)

    def appendices(self) -> Mapping[str, Table[Any]]:
        return {"levels": self._levels}

    def footnotes(self) -> list[str]:
        totals = (
            "At a minimum count of {min_count:,}, certainly frequent itemsets: "
            "{certainly_frequent:,}, of which {verified:,} verified and {inferred:,} inferred. "
            "Items and candidates counted: {counted:,}."
        )
        heading = ["Verified, of the candidates:"] if self._lines else []
        return [*heading, *self._lines, totals.format(**self._totals), *super().footnotes()]


def _columns(rows: Sequence[Sequence[Any]], kinds: Mapping[str, type]) -> dict[str, Column]:
    return {name: np.array([row[i] for row in rows], kinds[name]) for i, name in enumerate(kinds)}
