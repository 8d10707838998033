"""Choosing the findings, best first, and setting aside the rules that they account for.

No rule is rejected because of a longer one. So what is settled for one size stands, and the k-th
value only rises from one size to the next.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Floats, Ints
from itemsift.data.labels import label_order
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.rule_test import Tested
from itemsift.runtime.budget import check_limits

MOST_REJECTED = 1000  # of each kind
_FIRST_STEP = 64


class Ranked(NamedTuple):
    """A rule. Better ones sort first."""

    loss: float  # its value, negated
    size: int
    ranks: tuple[int, ...]  # of its conditions' labels, ascending


Rejection = tuple[Ranked, Ranked]  # a rule, and the better one that accounts for it


class Selection:
    def __init__(self, config: DriverConfig) -> None:
        self._config, self._test, self._k = config, config.test, config.options.k
        self._by_label = label_order(config.test.data.labels).astype(Code)
        self._ranks = np.argsort(self._by_label)
        self.findings: list[Ranked] = []
        self.variants: list[Rejection] = []  # of a better rule, with other thresholds
        self.explained: list[Rejection] = []

    @property
    def min_value(self) -> float:
        """What a longer rule must exceed."""
        return -self.findings[-1].loss if len(self.findings) == self._k else -math.inf

    def codes(self, rule: Ranked) -> Codes:
        return self._by_label[list(rule.ranks)]

    def add(self, rules: Codes, values: Floats) -> None:
        """Settle one size, from all its contenders. If it is stopped, nothing changes."""
        size, options = rules.shape[1], self._config.options
        max_log_p, findings = self._config.passing(size), self.findings
        variants, explained = list[Rejection](), list[Rejection]()
        best_of_kind: dict[bytes, Ranked] = {}
        for rows in self._best_first(rules, values):
            check_limits()
            if len(findings) == self._k and values[rows[0]] <= -findings[-1].loss:
                break
            kinds = np.sort(self._config.conditions.kinds[rules[rows]], 1)
            keys = kinds.view(f"V{8 * size}").ravel().tolist()
            if len(variants) >= MOST_REJECTED:  # further ones need no test
                fresh = [place for place, key in enumerate(keys) if key not in best_of_kind]
                rows, keys = rows[fresh], [keys[place] for place in fresh]
            passed, tested = self._test.significant(rules[rows], max_log_p)
            losses, ranks = -values[rows[passed]], np.sort(self._ranks[tested.rules], 1)
            ranked = [
                Ranked(loss, size, tuple(own))
                for loss, own in zip(losses.tolist(), ranks.tolist(), strict=True)
            ]
            if options.filter:
                firsts = []
                for place, (row, rule) in enumerate(zip(passed.tolist(), ranked, strict=True)):
                    if (best := best_of_kind.setdefault(keys[row], rule)) is rule:
                        firsts.append(place)
                    else:
                        variants.append((rule, best))
                tested, ranked = tested.take(np.array(firsts, int)), [ranked[i] for i in firsts]
                ranked = self._unexplained(ranked, tested, findings, explained)
            findings = sorted([*findings, *ranked])[: self._k]
        self.findings = findings
        self.variants = self._listed([*self.variants, *variants])
        self.explained = self._listed([*self.explained, *explained])

    def _best_first(self, rules: Codes, values: Floats) -> Iterator[Ints]:
        """The rows in order, ever more at a time."""
        order = np.argsort(-values)
        losses, backend = -values[order], self._test.backend
        most = next(self._test.batches(1 << 30, rules.shape[1] + 2)).stop
        start, step = 0, _FIRST_STEP if backend.limits.concurrent else most
        while start < len(order):
            stop = losses.searchsorted(losses[min(start + step, len(order)) - 1], "right")
            ranks = np.sort(self._ranks[rules[order[start:stop]]], 1)
            rows = order[start:stop][np.lexsort((*ranks.T[::-1], losses[start:stop]))]
            yield from np.split(rows, range(most, len(rows), most))
            start, step = int(stop), min(4 * step, most)

    def _unexplained(
        self,
        rules: list[Ranked],
        tested: Tested,
        findings: list[Ranked],
        explained: list[Rejection],
    ) -> list[Ranked]:
        """The new findings among rules in order. The others go to `explained`."""
        left: Ints = np.arange(len(rules))
        max_log_p = self._config.passing(tested.rules.shape[1])
        losses, new = np.array([rule.loss for rule in rules]), list[Ranked]()

        def without_those_of(finding: Ranked) -> Ints:
            check_limits()
            is_gone = losses[left] >= finding.loss
            worse = tested.take(left[is_gone])
            is_gone[is_gone] = self._test.explained(worse, self.codes(finding), max_log_p)
            explained.extend((rules[row], finding) for row in left[is_gone].tolist())
            return left[~is_gone]

        for finding in sorted(findings, key=shortest_first):
            left = without_those_of(finding) if len(left) else left
        while len(left) and len(new) != self._k:
            new.append(rules[left[0]])
            left = left[1:]
            left = without_those_of(new[-1])
        return new

    def _listed(self, rejections: list[Rejection]) -> list[Rejection]:
        if len(self.findings) == self._k:
            rejections = [pair for pair in rejections if pair[0] < self.findings[-1]]
        return sorted(rejections)[:MOST_REJECTED]


def shortest_first(finding: Ranked) -> tuple[int, Ranked]:
    """The order in which findings are tried as explanations."""
    return finding.size, finding
