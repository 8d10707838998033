"""Judging any one itemset against a finished search."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.counter import Domain, Exclusions
from itemsift.data.labels import label_order
from itemsift.errors import InputError
from itemsift.kernels.ragged import Ragged
from itemsift.opus.explanation import Explanation, Items, Partition
from itemsift.opus.pool import VALUE, Ranking
from itemsift.opus.question import Names, Question
from itemsift.results.cells import number_text
from itemsift.results.run import Run
from itemsift.stats.independence import independently_productive
from itemsift.stats.scores import full_tables, score

MOST_COUNTS = 1 << 21  # subsets times strata
_PARTITIONS_LISTED = 32


class Explainer:
    def __init__(self, question: Question, top: Ranking, passed: Flags | None, run: Run) -> None:
        self._question, self._top, self._run = question, top, run
        self._data = question.data
        if passed is not None:
            self._passed = passed

    @cached_property
    def _passed(self) -> Flags:
        """The filter's verdicts, worked out now if the search skipped them."""
        return independently_productive(
            self._data.counter, self._top.itemsets, self._question.critical
        )

    @cached_property
    def _holders(self) -> Ragged:
        return self._top.itemsets.transposed(self._data.n_items)

    def explain(self, items: Names) -> Explanation:
        question, counter, codes = self._question, self._data.counter, self._codes(items)
        size = len(codes)
        tables = full_tables(counter, codes[None])
        scores, partitions = score(tables, counter.n_records), self._partitions(codes, tables[0])
        tested = Explanation(
            items=self._labels(codes),
            verdict="not-productive",
            partition=partitions[0],
            partitions=partitions,
            leverage=float(scores.leverage[0]) if size > 1 else 0.0,
            lift=float(scores.lift[0]) if size > 1 else 1.0,
            log10_critical_value=question.critical.log(size) / math.log(10),
            conditions=self._conditions(tables[0]),
        )
        if size < 2:
            return tested
        if question.redundancy and tested.count and (implied := self._implication(codes)):
            return replace(
                tested, verdict="redundant", subsuming_item=implied[0], subsumed=implied[1]
            )
        if scores.log_p[0] > question.critical.passing(size):
            return tested

        holders = np.flatnonzero(np.bincount(self._holders.take(codes).values) == size)
        is_larger = self._top.itemsets.lengths[holders] > size
        if is_larger.all():
            value = float(question.measure.values(scores, tables)[0])
            return replace(
                tested, verdict="outside-top-k", left_out_because=self._why_out(codes, value)
            )
        supersets = self._top.itemsets.take(holders[is_larger & self._passed[holders]])
        tested = replace(
            tested, supersets=tuple(map(self._labels, map(np.array, supersets.to_lists())))
        )
        if self._passed[holders[~is_larger][0]]:
            return replace(tested, verdict="self-sufficient")
        extras = supersets.values[~np.isin(supersets.values, codes)]
        without = Exclusions(
            np.array([0, supersets.n_rows]), Ragged.from_lengths(supersets.lengths - size, extras)
        )
        weakest = self._partitions(codes, full_tables(counter, codes[None], without=without)[0])[0]
        return replace(tested, verdict="not-independently-productive", partition=weakest)

    def _codes(self, items: Names) -> Ints:
        codes = self._data.encode(items)
        most = (MOST_COUNTS // self._data.counter.n_strata).bit_length() - 1
        if not 1 <= len(codes) <= (most := max(most, 4)):
            raise InputError(f"An explanation takes from 1 to {most} items, not {len(codes)}.")
        return codes[label_order(self._data.decode(codes))]

    def _labels(self, codes: Ints) -> Items:
        labels = self._data.decode(codes)
        return tuple(labels[place] for place in label_order(labels))

    def _subset(self, codes: Ints, mask: int) -> Items:
        return tuple(self._data.decode(codes[mask >> np.arange(len(codes)) & 1 == 1]))

    def _partitions(self, codes: Ints, table: Ints) -> tuple[Partition, ...]:
        """The partitions with the greatest p, each scored as if its parts were two items."""
        whole = len(table) - 1
        lefts = np.arange(1, max(whole, 2), 2)
        pairs = table[np.column_stack([0 * lefts, lefts, whole - lefts, 0 * lefts + whole])]
        log_p = score(pairs, self._data.n_records).log_p
        expected = (pairs[:, 1] * pairs[:, 2] / np.maximum(table[0], 1)).sum(1)
        return tuple(
            Partition(
                left=self._subset(codes, lefts[row]),
                right=self._subset(codes, whole - lefts[row]),
                n_records=int(table[0].sum()),
                count=int(table[whole].sum()),
                expected=float(expected[row]),
                log10_p=float(log_p[row]) / math.log(10),
            )
            for row in np.lexsort((-expected, -log_p))[:_PARTITIONS_LISTED]
        )

    def _implication(self, codes: Ints) -> tuple[object, Items] | None:
        """An item and the fewest others that imply it, short of the whole itemset."""
        counts = full_tables(self._data.counter, codes[None], Domain.ALL)[0].sum(1)
        masks, implications = np.arange(len(counts) - 1), []
        for position in range(len(codes)):
            holding = masks[masks >> position & 1 == 1]
            others = holding[counts[holding] == counts[holding - (1 << position)]] - (1 << position)
            if len(others):
                fewest = int(others[np.bitwise_count(others).argmin()])
                implications.append((fewest.bit_count(), position, fewest))
        if not implications:
            return None
        _, position, others_mask = min(implications)
        return self._data.labels[codes[position]], self._subset(codes, others_mask)

    def _conditions(self, table: Ints) -> str:
        known, given = int(table[0].sum()), self._run.options.get("given")
        alike = f" among records of the same {' and '.join(given)}" if given else ""
        if known == self._data.n_records:
            return alike
        return f"{alike}, counting the {known:,} records where these columns are known"

    def _why_out(self, codes: Ints, value: float) -> str:
        question = self._question
        if objection := question.constraints.objection(codes):
            return f"was not a candidate, because {objection}"
        if self._run.exact_up_to is not None and len(codes) > self._run.exact_up_to:
            return f"the search stopped before it finished size {len(codes)}"
        kth = float(self._top.figures[-1, VALUE])
        how = "ties with the last, which has fewer items or sorts first"
        if value < kth:
            how = f"is below the last one's {number_text(kth)}"
        return f"not in the top {question.k:,}: its {question.measure.name} of {number_text(value)} {how}"
