"""Looking an itemset and its supersets up in the top k."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from itemsift.arrays import Flags
from itemsift.data.labels import label_key
from itemsift.kernels.ragged import Ragged
from itemsift.opus.question import Question
from itemsift.stats.independence import independently_productive


class Member(NamedTuple):
    codes: frozenset[int]
    labels: tuple[Hashable, ...]
    passed: bool  # whether it is self-sufficient


class Standings:
    """Its index grows as items and rows are asked for, so one question stays cheap."""

    def __init__(self, question: Question, top: Ragged, passed: Flags | None) -> None:
        self._question, self._data, self._top = question, question.data, top
        self._rows_with: dict[int, set[int]] = {}
        self._members: dict[int, Member] = {}
        if passed is not None:
            self._passed = passed

    def of(self, codes: list[int]) -> tuple[bool | None, list[Member]]:
        """Whether it passed the filter (None outside the top k), and the supersets that did."""
        rows = set.intersection(*sorted(map(self._rows, codes), key=len))
        holders = list(map(self._member, sorted(rows)))
        passed = next((one.passed for one in holders if len(one.codes) == len(codes)), None)
        return passed, [one for one in holders if one.passed and len(one.codes) > len(codes)]

    @cached_property
    def _passed(self) -> Flags:
        """The filter's verdicts, worked out now if the search skipped them."""
        return independently_productive(self._data.counter, self._top, self._question.critical)

    @cached_property
    def _holders(self) -> Ragged:
        return self._top.transposed(self._data.n_items)

    def _rows(self, code: int) -> set[int]:
        if code not in self._rows_with:
            self._rows_with[code] = set(self._holders.row(code).tolist())
        return self._rows_with[code]

    def _member(self, row: int) -> Member:
        if row not in self._members:
            codes = self._top.row(row)
            labels = tuple(sorted(self._data.decode(codes), key=label_key))
            self._members[row] = Member(frozenset(codes.tolist()), labels, bool(self._passed[row]))
        return self._members[row]
