"""What the page's panel says of one itemset."""

import math
from collections import defaultdict

from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.explanation import Explanation, Partition
from itemsift.report.about import known_columns
from itemsift.report.page import Json

_MOST_SUPERSETS = 5


def details(config: SearchConfig, explained: list[Explanation], itemsets: Itemsets) -> list[Json]:
    """For each itemset. Its rules are those that predict one item, the surest first."""
    rules = itemsets.rules(max_consequent=1, sort_by="confidence")
    rules_of = defaultdict(list)
    for antecedent, (consequent,), confidence, lift in zip(
        *map(rules.values, ("antecedents", "consequents", "confidence", "lift")), strict=True
    ):
        rule = str(consequent), confidence, confidence / lift if lift > 0 else None
        rules_of[frozenset((*antecedent, consequent))].append(rule)
    return [_detail(config, one) | {"rules": rules_of[frozenset(one.items)]} for one in explained]


def figures(explanation: Explanation) -> Json:
    """What the panel takes from the table, for an itemset that has no row."""
    count, lift = explanation.partitions[0].count, explanation.lift
    has_lift = math.isfinite(lift) and lift > 0
    greatest = max(partition.expected for partition in explanation.partitions)
    return {
        "items": list(map(str, explanation.items)),
        "count": count,
        "expected": count / lift if has_lift else greatest,
        "lift": lift if has_lift else None,
    }


def _detail(config: SearchConfig, explanation: Explanation) -> Json:
    items, weakest = explanation.items, explanation.partitions[0]
    bit_of = {item: 1 << position for position, item in enumerate(items)}

    def split(partition: Partition) -> tuple[int, float, bool]:
        """One part as a bit mask, the expected count, and whether the count is well above it."""
        mask = sum(map(bit_of.__getitem__, partition.left))
        beaten = partition.passes(explanation.log10_critical_value)
        return mask, float(f"{partition.expected:.7g}"), beaten

    apart = None  # the test without the records that supersets account for, if that decided
    if explanation.verdict == "not-independently-productive":
        apart = {"count": explanation.count, "splits": [split(explanation.partition)]}
    return {
        "verdict": _verdict(config, explanation),
        "reason": str(explanation),
        "cause": explanation.cause and explanation.cause.name,
        "nKnown": weakest.n_records,
        "known": known_columns(config.data, items),
        "splits": list(map(split, explanation.partitions)),
        "supersets": [list(map(str, one)) for one in explanation.supersets[:_MOST_SUPERSETS]],
        "apart": apart,
    }


def _verdict(config: SearchConfig, explanation: Explanation) -> str:
    """The explanation's own, unless that would mislead beside the list."""
    verdict = explanation.verdict
    if verdict == "not-independently-productive" and not config.options.filter:
        return "unfiltered"
    if verdict == "outside-top-k":
        codes = config.data.encode(explanation.items)
        return "by-definition" if config.constraints.has_conflict(codes) else verdict
    return verdict
