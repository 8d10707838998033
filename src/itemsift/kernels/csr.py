"""Lists of integers in compressed sparse row (CSR) form, transposed by counting sort."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Int32s, Int64s, Ints, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import prefetch

_AHEAD = 16  # rows
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class CSR(NamedTuple):
    """Row `r` is `indices[indptr[r]:indptr[r + 1]]`."""

    indptr: Int64s
    indices: Int32s

    @classmethod
    def from_lengths(cls, lengths: Ints, values: Ints) -> CSR:
        starts = np.zeros(len(lengths) + 1, np.int64)
        np.add.accumulate(lengths, out=starts[1:], dtype=np.int64)
        return cls(starts, np.ascontiguousarray(values, np.int32))

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> CSR:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls.from_lengths(lengths, np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def from_arrays(cls, rows: Sequence[Ints]) -> CSR:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls.from_lengths(lengths, np.concatenate([np.empty(0, np.int32), *rows]))

    @classmethod
    def from_matrix(cls, rows: Ints) -> CSR:
        return cls.from_lengths(np.full(len(rows), rows.shape[1]), rows.ravel())

    @classmethod
    def from_pairs(cls, rows: Ints, values: Ints, n_rows: int) -> CSR:
        """With `values[i]` in row `rows[i]`, in the order given."""
        pairs = [np.require(array, np.int32, ["C", "W"]) for array in (rows, values)]
        result = cls.from_lengths(np.bincount(pairs[0], minlength=n_rows), np.empty_like(pairs[1]))
        _scatter_pairs(pairs[0], pairs[1], result.indices, result.indptr[:-1].copy())
        return result

    @classmethod
    def side_by_side(cls, parts: Sequence[tuple[CSR, Ints, int]], n_rows: int) -> CSR:
        """Each part comes with the distinct rows that its own extend, and a number to add."""
        lengths = np.zeros(n_rows, np.int64)
        for part, rows, _ in parts:
            lengths[rows] += part.lengths
        result = cls.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
        ends = result.indptr[:-1].copy()
        for part, rows, offset in parts:
            _append_rows(part, rows.astype(np.int32, copy=False), offset, result.indices, ends)
        return result

    @classmethod
    def stack(cls, parts: Sequence[CSR]) -> CSR:
        """The rows of all the parts, one part after another."""
        lengths = [np.empty(0, np.int64), *(part.lengths for part in parts)]
        values = [np.empty(0, np.int32), *(part.indices for part in parts)]
        return cls.from_lengths(np.concatenate(lengths), np.concatenate(values))

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> Int64s:
        return self.indptr[1:] - self.indptr[:-1]

    def row(self, row: int) -> NDArray[Any]:
        return self.indices[self.indptr[row] : self.indptr[row + 1]]

    def part(self, start: int, stop: int) -> CSR:
        """The rows start:stop, which share their values with these."""
        starts = self.indptr[start : stop + 1]
        return CSR(starts - starts[0], self.indices[starts[0] : starts[-1]])

    def sums(self, weights: Ints) -> Int64s:
        """For each row, the sum of the weights of its values."""
        return np.diff(np.append(0, weights.take(self.indices).cumsum())[self.indptr])

    def to_lists(self) -> list[list[int]]:
        values = self.indices.tolist()
        return [values[start:stop] for start, stop in pairwise(self.indptr.tolist())]

    def matrix(self, rows: Ints, length: int) -> NDArray[Any]:
        """The given rows, which all have that length, as a two-dimensional array."""
        return self.indices.take(self.indptr[rows, None] + np.arange(length))

    def take(self, rows: Ints) -> CSR:
        lengths = self.indptr[rows + 1] - self.indptr[rows]
        taken = CSR.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
        _copy_rows(self, rows.astype(np.int64, copy=False), taken)
        return taken

    def transposed(
        self, n_values: int, rows: Ints | None = None, *, n_parts: int = 1, each: Mapper = map
    ) -> CSR:
        """For each value below `n_values`, the rows that hold it, ascending and without repeats.

        With `rows`, only those are read, and they are numbered by their place in `rows`. The work
        is cut into `n_parts`, which `each` may map on several threads.
        """
        chosen = np.arange(self.n_rows) if rows is None else rows.astype(np.int64, copy=False)
        parts = list(pairwise(len(chosen) * part // n_parts for part in range(n_parts + 1)))

        def count(part: tuple[int, int]) -> tuple[Ints, bool]:
            lengths, last_seen = np.zeros(n_values, np.int32), np.full(n_values, -1, np.int32)
            return lengths, _count_values(self, chosen[slice(*part)], lengths, last_seen)

        lengths, repeats = zip(*each(count, parts), strict=True)
        totals = reduce(np.add, lengths)
        result = CSR.from_lengths(totals, np.empty(totals.sum(), np.int32))
        starts = list(accumulate(lengths[:-1], initial=result.indptr[:-1]))

        def scatter(i: int) -> None:
            target = CSR(starts[i], result.indices)
            _scatter_rows(self, chosen, *parts[i], target, starts[i].copy(), repeats[i])

        list(each(scatter, range(n_parts)))
        return result


@kernel
def _copy_rows(source: CSR, rows: Int64s, target: Out[CSR]) -> None:
    for place in range(len(rows)):
        origin = source.indices[source.indptr[rows[place]] :]
        copy = target.indices[target.indptr[place] : target.indptr[place + 1]]
        for i in range(len(copy)):
            copy[i] = origin[i]


@kernel
def _append_rows(
    source: CSR, rows: Int32s, offset: int, values: Out[Int32s], ends: Out[Int64s]
) -> None:
    """Add each source row, raised by `offset`, at the end of the row that `rows` names for it."""
    last = len(rows) - 1
    for place in range(len(rows)):
        prefetch(ends, rows[min(place + 2 * _AHEAD, last)])
        prefetch(values, ends[unsigned32(rows[min(place + _AHEAD, last)])])
        start, stop, row = source.indptr[place], source.indptr[place + 1], unsigned32(rows[place])
        shift = ends[row] - start
        for i in range(start, stop):
            values[unsigned(shift + i)] = source.indices[unsigned(i)] + offset
        ends[row] = shift + stop


@kernel
def _count_values(source: CSR, rows: Int64s, lengths: Out[Int32s], last_seen: Out[Int32s]) -> bool:
    """Count the rows that hold each value. Returns whether any row repeats a value."""
    repeats = False
    for place in range(len(rows)):
        for i in range(source.indptr[rows[place]], source.indptr[rows[place] + 1]):
            value = unsigned32(source.indices[unsigned(i)])
            if last_seen[value] == place:
                repeats = True
            else:
                last_seen[value] = place
                lengths[value] += 1
    return repeats


@kernel
def _scatter_rows(
    source: CSR,
    rows: Int64s,
    first: int,
    last: int,
    target: Out[CSR],
    ends: Out[Int64s],
    repeats: bool,
) -> None:
    """Append each place in first:last to the target rows of its row's values."""
    for place in range(first, last):
        start, stop = source.indptr[rows[place]], source.indptr[rows[place] + 1]
        if repeats:  # tested here, to keep the usual loop tight
            for i in range(start, stop):
                value = source.indices[i]
                if ends[value] == target.indptr[value] or target.indices[ends[value] - 1] != place:
                    _push(target.indices, ends, value, place)
        else:
            for i in range(start, stop):
                _push(target.indices, ends, source.indices[unsigned(i)], place)


@routine
def _push(values: Out[Int32s], ends: Out[Int64s], row: int, value: int) -> None:
    end = ends[unsigned32(row)]
    values[unsigned(end)] = value
    ends[unsigned32(row)] = end + 1


@kernel
def _scatter_pairs(rows: Int32s, values: Int32s, target: Out[Int32s], ends: Out[Int64s]) -> None:
    for i in range(len(rows)):
        _push(target, ends, rows[i], values[i])
