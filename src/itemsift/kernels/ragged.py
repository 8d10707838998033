"""Lists of integers, stored flat."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.jit import kernel


class Ragged(NamedTuple):
    """Row `r` is `values[starts[r]:starts[r + 1]]`."""

    starts: Ints  # int64
    values: Ints  # int32

    @classmethod
    def from_lengths(cls, lengths: Ints, values: Ints) -> Ragged:
        starts = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=starts[1:])
        return cls(starts, np.ascontiguousarray(values, np.int32))

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls.from_lengths(lengths, np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def from_matrix(cls, rows: Ints) -> Ragged:
        return cls.from_lengths(np.full(len(rows), rows.shape[1]), rows.ravel())

    @classmethod
    def stack(cls, parts: Sequence[Ragged]) -> Ragged:
        """The rows of all the parts, one part after another."""
        lengths = [np.empty(0, np.int64), *(part.lengths for part in parts)]
        values = [np.empty(0, np.int32), *(part.values for part in parts)]
        return cls.from_lengths(np.concatenate(lengths), np.concatenate(values))

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def row(self, row: int) -> Ints:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def to_lists(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def matrix(self, rows: Ints, length: int) -> Ints:
        """The given rows, which all have that length, as a two-dimensional array."""
        return self.values[self.starts[rows, None] + np.arange(length)]

    def take(self, rows: Ints) -> Ragged:
        lengths = self.starts[rows + 1] - self.starts[rows]
        taken = Ragged.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
        _copy_rows(self, rows.astype(np.int64, copy=False), taken)
        return taken

    def transposed(self, n_values: int, rows: Ints | None = None) -> Ragged:
        """For each value below `n_values`, the rows that hold it, ascending and without repeats.

        With `rows`, only those are read, and they are numbered by their place in `rows`.
        """
        rows = np.arange(self.n_rows) if rows is None else rows.astype(np.int64, copy=False)
        lengths = np.zeros(n_values, np.int32)
        _count_values(self, rows, lengths)
        result = Ragged.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
        ends = result.starts[:-1].copy()
        if _scatter_rows(self, rows, result, ends):
            result = Ragged(result.starts, result.values[: _close_gaps(result, ends)])
        return result


@kernel
def _copy_rows(source: Ragged, rows: Ints, target: Ragged) -> None:
    for place in range(len(rows)):
        origin = source.values[source.starts[rows[place]] :]
        copy = target.values[target.starts[place] : target.starts[place + 1]]
        for i in range(len(copy)):
            copy[i] = origin[i]


@kernel
def _count_values(source: Ragged, rows: Ints, lengths: Ints) -> None:
    for row in rows:
        for i in range(source.starts[row], source.starts[row + 1]):
            lengths[np.uint32(source.values[np.uint64(i)])] += 1


@kernel
def _scatter_rows(source: Ragged, rows: Ints, target: Ragged, ends: Ints) -> bool:
    """Append each row's place to the target rows of its values. Returns whether any repeated."""
    repeats = False
    for place in range(len(rows)):
        for i in range(source.starts[rows[place]], source.starts[rows[place] + 1]):
            value = np.uint32(source.values[np.uint64(i)])
            end = ends[value]
            if end > target.starts[value] and target.values[np.uint64(end - 1)] == place:
                repeats = True
            else:
                target.values[np.uint64(end)] = place
                ends[value] = end + 1
    return repeats


@kernel
def _close_gaps(rows: Ragged, ends: Ints) -> int:
    """Move rows that stop short, at `ends`, up against each other. Returns the total length."""
    length = 0
    for row in range(len(ends)):
        start, rows.starts[row] = rows.starts[row], length
        for i in range(start, ends[row]):
            rows.values[length] = rows.values[i]
            length += 1
    rows.starts[len(ends)] = length
    return length
