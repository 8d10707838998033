"""Judging any one itemset against a finished search."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import Domain, ExclusiveDomain
from itemsift.data.labels import Items, Names, by_label
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.explanation import Explanation, Partition, Verdict
from itemsift.miners.selfsufficient.partitions import subset, weakest_partitions
from itemsift.miners.selfsufficient.pool import VALUE, Ranking
from itemsift.miners.selfsufficient.question import Question
from itemsift.miners.selfsufficient.standings import Standings
from itemsift.results.cells import number_text
from itemsift.results.run import Run
from itemsift.results.vocabulary import Vocabulary
from itemsift.stats.scores import are_redundant, batches_by_size, full_tables, score

MOST_COUNTS = 1 << 21  # subsets times strata
_SHADOWED: Verdict = "not-independently-productive"


class Explainer:
    def __init__(self, question: Question, top: Ranking, passed: Flags | None, run: Run) -> None:
        self._question, self._top, self._run = question, top, run
        self._data = question.data
        self._standings = Standings(question, top.itemsets, passed)

    def explain(self, items: Names) -> Explanation:
        """An explanation that stands alone, and so says if the search was stopped."""
        (explanation,), run = self._explain_alike(self._codes(items)[None]), self._run
        return replace(explanation, stopped_by=run.stopped_by, partial_mark=run.partial_mark)

    def explain_all(self, itemsets: CSR) -> list[Explanation]:
        """The explanation of each row of codes, with the counting and scoring done in bulk."""
        vocabulary = Vocabulary(self._data.labels, [itemsets])
        places = vocabulary.places(itemsets)
        explanations: dict[int, Explanation] = {}
        for rows, alike in batches_by_size(self._data.backend, places):
            explained = self._explain_alike(vocabulary.codes[alike])
            explanations.update(zip(rows.tolist(), explained, strict=True))
        return [explanations[row] for row in range(itemsets.n_rows)]

    def _explain_alike(self, itemsets: Ints) -> list[Explanation]:
        """For a matrix of itemsets, each with its codes in the order of their labels."""
        judged = list(self._judge(itemsets))
        rows = [row for row, one in enumerate(judged) if one.verdict == _SHADOWED]
        for row, weakest in zip(rows, self._apart(itemsets[rows]) if rows else [], strict=True):
            judged[row] = replace(judged[row], partition=weakest)
        return judged

    def _judge(self, itemsets: Ints) -> Iterator[Explanation]:
        question, backend, size = self._question, self._data.backend, itemsets.shape[1]
        tables = full_tables(backend, itemsets)
        scores = score(tables, backend.n_records)
        redundant = are_redundant(backend, itemsets) & question.redundancy
        log10_critical_value = question.critical.log(size) / math.log(10)
        for row, partitions in enumerate(weakest_partitions(self._data, itemsets, tables)):
            tested = Explanation(
                items=tuple(self._data.decode(itemsets[row])),
                verdict="not-productive",
                partition=partitions[0],
                partitions=partitions,
                leverage=float(scores.leverage[row]) if size > 1 else 0.0,
                lift=float(scores.lift[row]) if size > 1 else 1.0,
                log10_critical_value=log10_critical_value,
                conditions=self._conditions(partitions[0].n_records),
            )
            if size < 2:
                yield tested
            elif redundant[row] and tested.count and (implied := self._implication(itemsets[row])):
                yield replace(
                    tested, verdict="redundant", subsuming_item=implied[0], subsumed=implied[1]
                )
            elif tested.log10_p * math.log(10) > question.critical.passing(size):
                yield tested
            else:
                yield self._ranked(tested, itemsets[row].tolist())

    def _ranked(self, tested: Explanation, codes: list[int]) -> Explanation:
        """The verdict on an itemset that is productive and not redundant."""
        passed, supersets = self._standings.of(codes)
        if passed is None:
            why = self._why_out(np.array(codes, np.int32))
            return replace(tested, verdict="outside-top-k", left_out_because=why)
        named = tuple(superset.labels for superset in supersets)
        return replace(tested, verdict="self-sufficient" if passed else _SHADOWED, supersets=named)

    def _apart(self, itemsets: Ints) -> list[Partition]:
        """Each itemset's weakest partition, without the records that its supersets account for."""
        extras = [
            [list(superset.codes.difference(codes)) for superset in self._standings.of(codes)[1]]
            for codes in itemsets.tolist()
        ]
        starts = np.cumsum([0, *map(len, extras)])
        without = ExclusiveDomain(starts, CSR.from_lists(list(chain.from_iterable(extras))))
        tables = full_tables(self._data.backend, itemsets, without=without)
        return [weakest for (weakest,) in weakest_partitions(self._data, itemsets, tables, 1)]

    def _codes(self, items: Names) -> Ints:
        codes = self._data.encode(items)
        most = max((MOST_COUNTS // self._data.backend.n_strata).bit_length() - 1, 4)
        if not 1 <= len(codes) <= most:
            raise InputError(f"An explanation takes from 1 to {most} items, not {len(codes)}.")
        return by_label(codes, self._data.labels)

    def _implication(self, codes: Ints) -> tuple[object, Items] | None:
        """An item and the fewest others that imply it, short of the whole itemset."""
        counts = full_tables(self._data.backend, codes[None], Domain.ALL)[0].sum(1)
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
        labels = self._data.decode(codes)
        return labels[position], subset(labels, others_mask)

    def _conditions(self, known: int) -> str:
        given = self._run.options.get("given")
        alike = f" among records of the same {' and '.join(given)}" if given else ""
        if known == self._data.n_records:
            return alike
        return f"{alike}, counting the {known:,} records where these columns are known"

    def _why_out(self, codes: Ints) -> str:
        question = self._question
        if objection := question.constraints.objection(codes):
            return f"was not a candidate, because {objection}"
        if self._run.exact_up_to is not None and len(codes) > self._run.exact_up_to:
            return f"the search stopped before it finished size {len(codes)}"
        tables = full_tables(self._data.backend, codes[None])
        value = float(question.measure.values(score(tables, self._data.n_records), tables)[0])
        kth = float(self._top.figures[-1, VALUE])
        how = "ties with the last, which has fewer items or sorts first"
        if value < kth:
            how = f"is below the last one's {number_text(kth)}"
        measured = f"{question.measure.name} of {number_text(value)}"
        return f"not in the top {question.k:,}: its {measured} {how}"
