"""Cutting a column of numbers into ranges, given its distinct values and their counts."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from itemsift.arrays import Floats, Ints
from itemsift.errors import InputError

DEFAULT_BINS = 5


def cut(numbers: Floats, counts: Ints, binning: Any, name: Hashable) -> tuple[Ints, list[str]]:
    """The bin of each number, and the bins' labels. `binning` is a count, edges or `"log"`."""
    is_whole = bool(np.all(numbers == np.floor(numbers)))
    if isinstance(binning, str) and binning == "log":
        return _by_logarithm(numbers)
    if isinstance(binning, Integral) and not isinstance(binning, bool) and int(binning) >= 2:
        values, places = np.unique(numbers, return_inverse=True)
        starts = _equal_shares(np.bincount(places, counts), int(binning))
        edges = [_edge_between(values[start - 1], values[start], is_whole) for start in starts]
        labels = _labels(edges, is_whole)
        for place, (start, stop) in enumerate(pairwise([0, *starts, len(values)])):
            if stop - start == 1:
                labels[place] = _spelled(values[start])
    else:
        edges = _given_edges(binning, name)
        labels = _labels(edges, is_whole and all(edge.is_integer() for edge in edges))
    return np.searchsorted(edges, numbers, "right"), labels


def _given_edges(binning: Any, name: Hashable) -> list[float]:
    edges = list(binning) if isinstance(binning, Iterable) else []
    if edges and all(isinstance(edge, Real) for edge in edges):
        finite = [float(edge) for edge in edges if not math.isinf(edge)]
        if finite and all(a < b for a, b in pairwise([-math.inf, *finite])):
            return finite
    raise InputError(
        f"bins for {name!r} must be a whole number of at least 2, a list of rising edges or "
        f"'log', not {binning!r}."
    )


def _equal_shares(counts: Floats, n_bins: int) -> list[int]:
    """Where each bin after the first starts. A value that fills a bin by itself gets its own."""
    if len(counts) <= n_bins:
        return list(range(1, len(counts)))
    heavy = np.flatnonzero(counts > counts.sum() / n_bins).tolist()
    bounds = sorted({0, len(counts), *heavy, *(place + 1 for place in heavy)})
    runs = [(start, stop) for start, stop in pairwise(bounds) if start not in heavy]
    sizes = np.array([counts[start:stop].sum() for start, stop in runs])
    shares = np.ones(len(runs), np.int64)
    for _ in range(n_bins - len(heavy) - len(runs)):
        shares[np.argmax(sizes / shares)] += 1
    starts = set(bounds)
    for (start, stop), size, share in zip(runs, sizes, shares, strict=True):
        middles = np.cumsum(counts[start:stop]) - counts[start:stop] / 2
        starts.update(start + np.searchsorted(middles, np.arange(1, share) * size / share))
    ordered = sorted(map(int, starts))
    while len(ordered) - 1 > n_bins:  # too many heavy values: join the two smallest neighbours
        totals = np.add.reduceat(counts, ordered[:-1])
        del ordered[1 + int(np.argmin(totals[:-1] + totals[1:]))]
    return ordered[1:-1]


def _edge_between(below: float, above: float, is_whole: bool) -> float:
    """The roundest number that is over `below` and at most `above`."""
    if not math.isinf(above):
        for digits in range(-15, 1 if is_whole else 16):
            edge = round(math.floor(above * 10.0**digits) / 10.0**digits, digits)
            if below < edge <= above:
                return float(edge)
    return float(above)


def _labels(edges: list[float], is_whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not is_whole:
            return f"{_spelled(low)} to under {_spelled(high)}"
        return _spelled(low) + ("" if high == low + 1 else f" to {_spelled(high - 1)}")

    if not edges:
        return ["any"]
    inner = [between(low, high) for low, high in pairwise(edges)]
    return [f"under {_spelled(edges[0])}", *inner, f"{_spelled(edges[-1])} and over"]


def _by_logarithm(numbers: Floats) -> tuple[Ints, list[str]]:
    """By the ceiling of the logarithm to base 10, as Groth and Robertson bin money."""
    positive = numbers > 0
    powers = np.where(numbers == 0, -999, -1000)
    powers[positive] = np.minimum(np.ceil(np.log10(numbers[positive])), 308)
    used, bins = np.unique(powers, return_inverse=True)
    labels = [
        {-1000: "under 0", -999: "0"}.get(power)
        or f"over {_spelled(float(f'1e{power - 1}'))} to {_spelled(float(f'1e{power}'))}"
        for power in used.tolist()
    ]
    return bins, labels


def _spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
