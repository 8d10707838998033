"""Cutting a column of numbers into ranges, given its distinct values and their counts."""

import math
from collections.abc import Hashable, Iterable
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from itemsift.arrays import Floats, Ints
from itemsift.errors import InputError

DEFAULT_BINS = 5


class Bins(NamedTuple):
    edges: list[float]  # each is the least number of a bin; the first bin has none
    labels: list[str]

    def of(self, numbers: Floats) -> Ints:
        return np.searchsorted(self.edges, numbers, "right")


def bins_for(numbers: Floats, counts: Ints, binning: Any, name: Hashable) -> Bins:
    """`binning` is a number of bins, their edges or `"log"`."""
    is_whole = bool(np.all(numbers == np.floor(numbers)))
    if isinstance(binning, str) and binning == "log":
        return _by_logarithm()
    if isinstance(binning, Integral) and int(binning) >= 2:
        return _by_frequency(numbers, counts, int(binning), is_whole)
    edges = _given_edges(binning, name)
    return Bins(edges, _labels(edges, is_whole and all(edge.is_integer() for edge in edges)))


def _by_frequency(numbers: Floats, counts: Ints, n_bins: int, is_whole: bool) -> Bins:
    values, places = np.unique(numbers, return_inverse=True)
    bounds = _equal_shares(np.bincount(places, counts).astype(np.int64), n_bins)
    lone = {start for start, stop in pairwise(bounds) if stop - start == 1}
    edges = []
    for start in bounds[1:-1]:
        below, above = float(values[start - 1]), float(values[start])
        if start in lone:
            edges.append(above)
        elif start - 1 in lone and is_whole and below < below + 1:
            edges.append(below + 1)
        else:
            edges.append(roundest(below, above, is_whole))
    labels = _labels(edges, is_whole)
    for place, start in enumerate(bounds[:-1]):
        if start in lone:
            labels[place] = spelled(values[start])
    return Bins(edges, labels)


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


def _equal_shares(counts: Ints, n_bins: int) -> list[int]:
    """Where each bin starts, and the last ends. A value that fills a bin gets one to itself."""
    if len(counts) <= n_bins:
        return list(range(len(counts) + 1))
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
    return ordered


def roundest(below: float, above: float, is_whole: bool) -> float:
    """The roundest number that is over `below` and at most `above`."""
    if not math.isinf(above):
        n_digits = len(str(int(min(max(-below, above), 1e14))))  # more would only give zero again
        for digits in range(-n_digits, 1 if is_whole else 16):
            edge = round(math.floor(above * 10.0**digits) / 10.0**digits, digits)
            if below < edge <= above:
                return float(edge)
    return float(above)


def _labels(edges: list[float], is_whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not is_whole:
            return f"{spelled(low)} to under {spelled(high)}"
        return spelled(low) + ("" if high == low + 1 else f" to {spelled(high - 1)}")

    if not edges:
        return ["any"]
    inner = [between(low, high) for low, high in pairwise(edges)]
    return [f"under {spelled(edges[0])}", *inner, f"{spelled(edges[-1])} and over"]


def _by_logarithm() -> Bins:
    """By the ceiling of the logarithm to base 10, as Groth and Robertson bin money."""
    tops = [0.0, *(float(f"1e{power}") for power in range(-20, 21))]
    inner = [f"over {spelled(low)} to {spelled(high)}" for low, high in pairwise(tops)]
    edges = [0.0, *(math.nextafter(top, math.inf) for top in tops)]
    return Bins(edges, ["under 0", "0", *inner, f"over {spelled(tops[-1])}"])


def spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
