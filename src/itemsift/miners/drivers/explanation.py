"""Why any rule is, or is not, among the drivers, with its effect sizes."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np

from itemsift.arrays import Codes
from itemsift.data.labels import Items, Names, as_list
from itemsift.errors import InputError
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.figures import rule_columns
from itemsift.miners.drivers.rule_test import RuleTest
from itemsift.miners.drivers.search import Searched
from itemsift.miners.drivers.selection import Ranked, shortest_first
from itemsift.miners.drivers.tables import Driver, DriverTable
from itemsift.results.cells import p_text
from itemsift.results.run import Run
from itemsift.text import braces, plural, printable

_MOST_CONDITIONS = 10


@dataclass(frozen=True, repr=False)
class DriverExplanation:
    """It also has each column of a driver, such as `odds_ratio`."""

    rule: Driver
    target: Hashable
    verdict: str  # finding, not-significant, thresholds, explained, outside-top-k or not-searched
    reason: str
    explained_by: Items = ()

    def __getattr__(self, name: str) -> Any:
        if name == "rule" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.rule, name)

    def to_dict(self) -> dict[str, Any]:
        own = "target", "verdict", "reason", "explained_by"
        return vars(self.rule) | {name: getattr(self, name) for name in own}

    def __repr__(self) -> str:
        rule = self.rule
        lines = [f"{braces(rule.conditions)} -> {printable(self.target)}", self.reason]
        if not rule.coverage:
            return "\n".join([*lines, "No record that can be tested has these conditions."])
        lines.append(
            f"{rule.count:,} of its {plural(rule.coverage, 'record')} have the target: "
            f"{rule.rate:.1%}, against a base rate of {rule.base_rate:.1%}."
        )
        for name in "odds_ratio", "risk_ratio", "risk_difference":
            value, low, high = (getattr(rule, name + end) for end in ("", "_low", "_high"))
            figure = (
                "unknown"
                if math.isnan(value)
                else f"{value:.3g} (95% interval {low:.3g} to {high:.3g})"
            )
            lines.append(f"{name.replace('_', ' ').capitalize()}: {figure}.")
        return "\n".join(lines)


def explain(config: DriverConfig, searched: Searched, run: Run, names: Names) -> DriverExplanation:
    """The verdict is from the records that were searched, and the effects from any held out."""
    names, whole = as_list(names), config.conditions
    if not 0 < len(names) <= _MOST_CONDITIONS:
        raise InputError(f"Name from 1 to {_MOST_CONDITIONS} conditions, not {len(names):,}.")
    labels = whole.spelled(names)
    if whole.target_label in labels:
        raise InputError(f"{whole.target_label!r} is the target. Name only the conditions.")
    selection = searched.selection

    def items(rule: Ranked) -> Items:
        return whole.data.itemset(selection.codes(rule))

    findings = {rule: items(rule) for rule in sorted(selection.findings, key=shortest_first)}
    test = RuleTest(whole.only([*labels, *(x for rule in findings.values() for x in rule)]))
    (codes,) = test.conditions.codes([labels])
    rule = _row(test, codes, run)
    variants = {items(one): items(better) for one, better in selection.variants}
    verdict, reason, by = _verdict(config, searched, run, test, rule, findings, variants)
    if config.held_out is not None:
        held = RuleTest(whole.only(labels, config.held_out))
        rule = _row(held, held.conditions.codes([labels])[0], run)
        reason += " The figures below are from the records that were held out."
    return DriverExplanation(rule, whole.target_label, verdict, reason, by)


def rejection(verdict: str, by: Items) -> str:
    if verdict == "thresholds":
        return f"It differs only in its thresholds from {braces(by)}, which is better."
    return (
        f"The finding {braces(by)} explains it: it is not significant among records that are "
        "alike in that."
    )


def _row(test: RuleTest, codes: Codes, run: Run) -> Driver:
    return DriverTable(test.data, rule_columns(test, [codes]), run)[0]


def _verdict(
    config: DriverConfig,
    searched: Searched,
    run: Run,
    test: RuleTest,
    rule: Driver,
    findings: dict[Ranked, Items],
    variants: dict[Items, Items],
) -> tuple[str, str, Items]:
    items, options = rule.conditions, config.options
    (codes,), size = test.conditions.codes([items]), len(items)
    critical = p_text(config.log_critical(size) / math.log(10))
    against = f"p = {p_text(rule.log10_p)}, against a critical value of {critical}"
    if items in findings.values():
        return "finding", f"It is a finding: {against}.", ()
    passed, tested = test.significant(codes[None], config.passing(size))
    if not len(passed):
        weakest = int(test.scaled(codes[None], test.tables(codes[None])).log_p.argmax())
        held = list(compress(items, (weakest >> place & 1 for place in range(size))))
        others = braces(label for label in items if label not in held)
        where = f"Among the records with {braces(held)}, {others}" if held else "It"
        return "not-significant", f"{where} does not raise the rate beyond chance: {against}.", ()
    if objection := _objection(config, searched, run, items):
        return "not-searched", f"It is significant ({against}), but {objection}.", ()
    if items in variants:
        return "thresholds", rejection("thresholds", variants[items]), variants[items]
    kinds = sorted(test.conditions.kinds[codes])
    value = getattr(rule, options.measure)
    better = [own for one, own in findings.items() if one.size <= size and -one.loss >= value]
    pairs = list(zip(better, test.conditions.codes(better), strict=True)) * options.filter
    for own, finding in pairs:
        if sorted(test.conditions.kinds[finding]) == kinds:
            return "thresholds", rejection("thresholds", own), own
    for own, finding in pairs:
        if test.explained(tested, finding, config.passing(size))[0]:
            return "explained", rejection("explained", own), own
    if value > searched.selection.min_value:  # it is past the variants that are listed
        return "thresholds", "It differs only in its thresholds from a better, rejected rule.", ()
    return "outside-top-k", f"It is significant ({against}), but not in the top {options.k:,}.", ()


def _objection(config: DriverConfig, searched: Searched, run: Run, items: Items) -> str | None:
    """Why the search did not try a rule, if it did not."""
    conditions, most = config.conditions, run.options["max_size"] if run.complete else searched.size
    for label in items:
        if (code := conditions.data.code_of.get(label)) is None:
            return f"{printable(label)} is not among the conditions that were tried"
        if not config.allowed[code]:
            return f"{printable(label)} was left out"
    pairs = np.array(list(combinations(conditions.codes([items])[0], 2)), int).reshape(-1, 2)
    if conditions.clash(*pairs.T).any():
        return "two of its conditions are on one column"
    if most is not None and len(items) > most:
        return f"the search went up to {plural(most, 'condition')}"
    return None
