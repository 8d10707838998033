"""Looking an itemset and its supersets up in the top k."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.stats.self_sufficiency import independently_productive

_PASSED = 0


class Member(NamedTuple):
    codes: frozenset[int]
    labels: tuple[Hashable, ...]


class Standings:
    """Its index grows as items and rows are asked for, so one question stays cheap."""

    def __init__(self, config: SearchConfig, top: CSR, passed: Flags | None) -> None:
        self._config, self._data, self._top = config, config.data, top
        self._rows_with: dict[tuple[int, int], set[int]] = {}
        self._members: dict[int, Member] = {}
        if passed is not None:
            self._passed = passed

    def of(self, codes: list[int]) -> tuple[bool | None, list[Member]]:
        """Whether it passed the filter (None outside the top k), and the supersets that did."""
        holders = list(map(self._member, sorted(self._holding(codes, _PASSED))))
        supersets = [one for one in holders if len(one.codes) > len(codes)]
        if len(supersets) < len(holders):
            return True, supersets
        return (False if self._holding(codes, len(codes)) else None), supersets

    @cached_property
    def _passed(self) -> Flags:
        """The filter's verdicts, worked out now if the search skipped them."""
        return independently_productive(self._config.test, self._top, self._config.critical)

    @cached_property
    def _holders(self) -> CSR:
        return self._top.transposed(self._data.n_items)

    @cached_property
    def _kinds(self) -> Ints:
        """For each row, `_PASSED` or else its size. Sets of one kind intersect quickly."""
        return np.where(self._passed, _PASSED, self._top.lengths)

    def _holding(self, codes: list[int], kind: int) -> set[int]:
        """The rows of one kind that hold all the codes."""
        for code in codes:
            if (code, kind) not in self._rows_with:
                rows = self._holders.row(code)
                self._rows_with[code, kind] = set(rows[self._kinds[rows] == kind].tolist())
        return set.intersection(*sorted((self._rows_with[code, kind] for code in codes), key=len))

    def _member(self, row: int) -> Member:
        if row not in self._members:
            codes = self._top.row(row)
            self._members[row] = Member(frozenset(codes.tolist()), self._data.itemset(codes))
        return self._members[row]
