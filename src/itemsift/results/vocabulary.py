"""The labels that a result uses, and its item lists in terms of them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from itemsift.data.labels import by_label
from itemsift.kernels.csr import CSR


class Vocabulary:
    """Only the labels in use, sorted: the data may have millions more."""

    def __init__(self, labels: Sequence[Hashable], columns: Sequence[CSR]) -> None:
        in_use = np.zeros(len(labels), np.bool_)
        for column in columns:
            in_use[column.indices] = True
        self.codes = by_label(np.flatnonzero(in_use), labels)  # by place
        self.labels = [labels[code] for code in self.codes.tolist()]
        self._place = np.empty(len(labels), np.int32)
        self._place[self.codes] = np.arange(len(self.codes))

    def places(self, codes: CSR) -> CSR:
        """Each row's items as positions in `labels`, ascending."""
        shift = len(self.labels).bit_length()
        key_type: type[np.signedinteger] = np.int32 if codes.n_rows << shift < 2**31 else np.int64
        keys = np.repeat(np.arange(codes.n_rows, dtype=key_type) << shift, codes.lengths)
        keys |= self._place.take(codes.indices)
        keys.sort()
        keys &= (1 << shift) - 1
        return CSR(codes.indptr, keys.astype(np.int32, copy=False))

    def tuples(self, codes: CSR) -> list[tuple[Hashable, ...]]:
        """Each row's items as a sorted tuple of labels."""
        labels = tuple(map(self.labels.__getitem__, self.places(codes).indices.tolist()))
        return [labels[start:stop] for start, stop in pairwise(codes.indptr.tolist())]
