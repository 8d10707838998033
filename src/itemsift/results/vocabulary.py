"""The labels that a result uses, and its item lists in terms of them."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np

from itemsift.data.labels import Items, by_label
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import SCAN_WIDTH
from itemsift.kernels.tuples import TupleMaker
from itemsift.results.kernels import sort_rows, sort_small_rows

_LONG = 256  # items, from which a row is worth a sort of its own
_MANY_ROWS = 1000  # fewer are not worth compiling a second sort for
_ROWS_AT_ONCE = 1 << 14


class Vocabulary:
    """Only the labels in use, sorted: the data may have millions more."""

    def __init__(self, labels: Sequence[Hashable], columns: Sequence[CSR]) -> None:
        in_use = np.zeros(len(labels), np.bool_)
        for column in columns:
            in_use[column.indices] = True
        self.codes = by_label(np.flatnonzero(in_use), labels)  # by place
        self.labels = [labels[code] for code in self.codes.tolist()]
        self.place = np.empty(len(labels), np.int32)  # by code
        self.place[self.codes] = np.arange(len(self.codes))

    def as_read(self, aliases: Mapping[Hashable, str]) -> dict[str, Hashable]:
        """By description, what the data calls each item that `labels=` named."""
        in_use = set(self.labels)
        return dict(sorted((name, item) for item, name in aliases.items() if name in in_use))

    def places(self, codes: CSR) -> CSR:
        """Each row's items as positions in `labels`, ascending."""
        n, rows = len(codes.indices), CSR(codes.indptr, np.empty_like(codes.indices))
        if len(self.labels) <= 64 and codes.n_rows >= _MANY_ROWS:
            sort_small_rows(codes, self.place, rows.indices)
            return rows
        sort_rows(codes, self.place, _LONG, np.empty(n + SCAN_WIDTH, np.int32), rows.indices)
        for row in np.flatnonzero(codes.lengths > _LONG).tolist():
            rows.row(row).sort()
        return rows

    def tuples(self, codes: CSR) -> list[Items]:
        """Each row's items as a sorted tuple of labels."""
        tuples: list[Items] = []
        for start in range(0, codes.n_rows, _ROWS_AT_ONCE):
            tuples += self._tuples(self.places(codes.part(start, start + _ROWS_AT_ONCE)))
        return tuples

    @cached_property
    def _tuples(self) -> TupleMaker:
        return TupleMaker(self.labels)
