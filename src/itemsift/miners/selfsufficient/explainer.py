"""Judging any one itemset against a finished search."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from itemsift.arrays import Code, Codes, Flags
from itemsift.counting.backend import ExclusiveDomain
from itemsift.counting.tables import batches_by_size
from itemsift.data.labels import Names, by_label
from itemsift.design.wording import alike_in, sampling
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.causes import with_cause, with_deficit
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.explanation import Explanation, Partition
from itemsift.miners.selfsufficient.partitions import subset, weakest_partitions
from itemsift.miners.selfsufficient.standings import Standings
from itemsift.miners.selfsufficient.topk import VALUE, Ranking
from itemsift.results.cells import number_text
from itemsift.results.run import Run
from itemsift.results.vocabulary import Vocabulary
from itemsift.stats.redundancy import implication
from itemsift.stats.self_sufficiency import Verdict, own_verdicts
from itemsift.text import joined

MOST_COUNTS = 1 << 21  # subsets times strata
_EXPLAINED: Verdict = "not-independently-productive"


class Explainer:
    def __init__(self, config: SearchConfig, top: Ranking, passed: Flags | None, run: Run) -> None:
        self._config, self._top, self._run = config, top, run
        self._data = config.data
        self._standings = Standings(config, top.itemsets, passed)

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

    def _explain_alike(self, itemsets: Codes) -> list[Explanation]:
        """For a matrix of itemsets, each with its codes in the order of their labels."""
        judged = list(self._evaluate(itemsets))
        rows = [row for row, one in enumerate(judged) if one.verdict == _EXPLAINED]
        for row, weakest in zip(rows, self._apart(itemsets[rows]) if rows else [], strict=True):
            judged[row] = replace(judged[row], partition=weakest)
        return judged

    def _evaluate(self, itemsets: Codes) -> Iterator[Explanation]:
        config, test, size = self._config, self._config.test, itemsets.shape[1]
        scores = test.score(test.tables(itemsets))
        redundancy = (scores.count > 0) & config.options.redundancy
        verdicts = own_verdicts(test, itemsets, scores.log_p, config.critical, redundancy)
        log10_critical_value = config.critical.log(size) / math.log(10)
        for row, partitions in enumerate(weakest_partitions(test, itemsets)):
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
            elif verdicts[row] == "not-productive":
                yield with_deficit(config, itemsets[row], with_cause(test, itemsets[row], tested))
            elif verdicts[row] == "redundant":
                position, others = implication(test.backend, itemsets[row])
                item, subsumed = tested.items[position], subset(tested.items, others)
                yield replace(tested, verdict="redundant", subsuming_item=item, subsumed=subsumed)
            else:
                yield self._ranked(tested, itemsets[row].tolist())

    def _ranked(self, tested: Explanation, codes: list[int]) -> Explanation:
        """The verdict on an itemset that is productive and not redundant."""
        passed, supersets = self._standings.of(codes)
        if passed is None:
            why = self._why_out(np.array(codes, Code))
            return replace(tested, verdict="outside-top-k", left_out_because=why)
        named = tuple(superset.labels for superset in supersets)
        return replace(tested, verdict="self-sufficient" if passed else _EXPLAINED, supersets=named)

    def _apart(self, itemsets: Codes) -> list[Partition]:
        """Each itemset's weakest partition, without the records that its supersets account for."""
        extras = [
            [list(superset.codes.difference(codes)) for superset in self._standings.of(codes)[1]]
            for codes in itemsets.tolist()
        ]
        starts = np.cumsum([0, *map(len, extras)])
        without = ExclusiveDomain(starts, CSR.from_lists(list(chain.from_iterable(extras))))
        return [
            weakest for (weakest,) in weakest_partitions(self._config.test, itemsets, without, 1)
        ]

    def _codes(self, items: Names) -> Codes:
        codes = self._data.encode(items)
        most = max((MOST_COUNTS // self._data.backend.n_strata).bit_length() - 1, 4)
        if not 1 <= len(codes) <= most:
            raise InputError(f"An explanation takes from 1 to {most} items, not {len(codes)}.")
        return by_label(codes, self._data.labels)

    def _conditions(self, known: int) -> str:
        data, shared = self._data, alike_in(self._data)
        clauses = [f" among records of the same {' and '.join(shared)}" if shared else ""]
        if parts := sampling(data):
            clauses.append(f"allowing for {joined(parts)}")
        if known < data.n_records:
            clauses.append(f"counting the {known:,} records where these columns are known")
        return ", ".join(clauses)

    def _why_out(self, codes: Codes) -> str:
        config = self._config
        if objection := config.constraints.objection(codes):
            return f"was not a candidate, because {objection}"
        if self._run.exact_up_to is not None and len(codes) > self._run.exact_up_to:
            return f"the search stopped before it finished size {len(codes)}"
        measure, tables = config.options.measure, config.test.tables(codes[None])
        value = float(measure.values(config.test.score(tables), tables)[0])
        kth = float(self._top.figures[-1, VALUE])
        how = "ties with the last, which has fewer items or sorts first"
        if value < kth:
            how = f"is below the last one's {number_text(kth)}"
        measured = f"{measure.name} of {number_text(value)}"
        return f"not in the top {config.options.k:,}: its {measured} {how}"
