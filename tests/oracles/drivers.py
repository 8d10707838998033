"""The drivers of one outcome by brute force, in exact fractions, straight from their definition."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

from oracles.design import design_log_p


class Condition(NamedTuple):
    label: str
    column: str
    holds: frozenset
    known: frozenset
    sign: str = "="
    edge: float = 0


def conditions_of(table, cuts):
    """`table` has a list for each column, with None for a blank. `cuts` are by numeric column."""
    found = []
    for column, cells in table.items():
        known = frozenset(row for row, cell in enumerate(cells) if cell is not None)
        for value in () if column in cuts else sorted({cells[row] for row in known}):
            holds = frozenset(row for row in known if cells[row] == value)
            found.append(Condition(f"{column}={value}", column, holds, known))
        for edge in cuts.get(column, ()):
            above = frozenset(row for row in known if cells[row] >= edge)
            for sign, holds in (">=", above), ("<", known - above):
                found.append(Condition(f"{column}{sign}{edge}", column, holds, known, sign, edge))
    return found


def is_possible(rule):
    def is_range(a, b):
        return (a.sign, b.sign) == (">=", "<") and a.edge < b.edge

    pairs = combinations(rule, 2)
    return all(a.column != b.column or is_range(a, b) or is_range(b, a) for a, b in pairs)


@cache
def upper_tail(count, margins):
    """For the sum of a hypergeometric count for each (n, y, z)."""
    ways = {0: 1}
    for n, y, z in margins:
        summed = defaultdict(int)
        for own in range(max(0, y + z - n), min(y, z) + 1):
            times = math.comb(y, own) * math.comb(n - y, z - own)
            for total, earlier in ways.items():
                summed[total + own] += earlier * times
        ways = summed
    return Fraction(sum(w for total, w in ways.items() if total >= count), sum(ways.values()))


def grouped(rows, key):
    groups = defaultdict(set)
    for row in rows:
        groups[key(row)].add(row)
    return list(groups.values())


class DriverOracle:
    """`strata`, `clusters` and `weights` are by record. A stratum of None leaves it out."""

    def __init__(self, conditions, target, n, strata=None, clusters=None, weights=None):
        self.conditions, self.target, self.n = conditions, target, n
        self.strata, self.clusters, self.weights = strata or [0] * n, clusters, weights
        self.rows = {row for row in target.known if self.strata[row] is not None}

    def rules(self, size):
        return [rule for rule in combinations(self.conditions, size) if is_possible(rule)]

    def domain(self, rule):
        return self.rows.intersection(*(one.known for one in rule))

    def weight(self, rows):
        return Fraction(sum(self.weights[row] for row in rows) if self.weights else len(rows))

    def value(self, rule, measure):
        domain, targets = self.domain(rule), self.target.holds
        cover = domain.intersection(*(one.holds for one in rule))
        expected = sum(
            self.weight(group & cover) * self.weight(group & targets) / self.weight(group)
            for group in grouped(domain, self.strata.__getitem__)
        )
        count = self.weight(cover & targets)
        excess = (count - expected) / self.weight(range(self.n))
        return count / expected if measure == "lift" else excess

    def log_p(self, rule, further=lambda row: 0, among=None, scaled=True):
        worst, targets = -math.inf, self.target.holds
        domain = self.domain(rule) if among is None else self.domain(rule) & among
        cover = domain.intersection(*(one.holds for one in rule))
        for held in (part for size in range(len(rule)) for part in combinations(rule, size)):
            rows = domain.intersection(*(one.holds for one in held))
            groups = grouped(rows, lambda row: (self.strata[row], further(row)))
            margins = sorted((len(x), len(x & cover), len(x & targets)) for x in groups)
            log_p = math.log(upper_tail(len(cover & targets), tuple(margins)))
            if scaled and (self.clusters or self.weights):
                drawn = self.clusters or [None] * self.n, self.weights
                log_p = design_log_p(log_p, rows, cover, targets, self.strata, *drawn)
            worst = max(worst, log_p)
        return worst

    def explains(self, finding, rule, critical):
        known = self.domain(finding)

        def level(row):
            return all(row in one.holds for one in finding) if row in known else None

        if self.log_p(rule, level) > critical:
            return True
        return self.log_p(rule, among=known) <= critical < self.log_p(rule, level, known)

    def drivers(self, k, max_size, alpha=0.05, measure="leverage", filtered=True):
        """The findings as (labels, value, ln p), and the reason for each rejected rule."""
        ranked, critical, tests = [], {}, 1
        for size in range(1, max_size + 1):
            rules = self.rules(size)
            tests = max(tests, 2**size * len(rules))
            critical[size] = math.log(alpha / tests)
            for rule in rules:
                if self.log_p(rule, scaled=False) <= critical[size] >= self.log_p(rule):
                    labels = tuple(sorted(one.label for one in rule))
                    ranked.append((-self.value(rule, measure), size, labels, rule))
        findings, rejected, kinds = [], {}, set()
        for loss, size, labels, rule in sorted(ranked):
            if len(findings) == k:
                break
            kind = frozenset(x.label if x.sign == "=" else (x.column, x.sign) for x in rule)
            shorter = (other for other, _ in findings if len(other) <= size)
            if filtered and kind in kinds:
                rejected[labels] = "thresholds"
            elif filtered and any(self.explains(x, rule, critical[size]) for x in shorter):
                rejected[labels] = "explained"
            else:
                findings.append((rule, (labels, float(-loss), self.log_p(rule))))
            kinds.add(kind)
        return [figures for _, figures in findings], rejected
