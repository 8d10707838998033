"""What lies behind an itemset that would pass, had the test allowed for less; and deficits."""

import math
from dataclasses import replace

import numpy as np

from itemsift.arrays import Codes, Counts
from itemsift.counting.tables import partition_counts
from itemsift.data.dataset import Dataset
from itemsift.design.resolve import with_design
from itemsift.design.wording import alike_in, cluster_noun
from itemsift.miners.designed import choice_columns
from itemsift.miners.pairs import may_meet
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.explanation import Cause, Deficit, Explanation
from itemsift.stats.avoidance import AvoidanceTest
from itemsift.stats.design_based import scaled_tests
from itemsift.stats.tests import FisherTest, StratifiedTest
from itemsift.text import plural


def with_cause(test: FisherTest, codes: Codes, explanation: Explanation) -> Explanation:
    """For an itemset that is not productive. Allowances are dropped in turn until it passes."""
    data, design, partition = test.data, test.data.design, explanation.partition
    if not (design.given or design.is_sampled):
        return explanation
    lefts = np.arange(1, (1 << len(codes)) - 1, 2)
    pairs = partition_counts(test.backend, codes[None], lefts)
    mask = sum(1 << explanation.items.index(item) for item in partition.left)
    place = slice(mask // 2, mask // 2 + 1)

    def cause(name: str, reason: str, counts: Counts) -> Cause | None:
        exact = StratifiedTest if counts.shape[-1] > 1 else FisherTest
        scores = exact.score_counts(np.ascontiguousarray(counts[0]), data.n_records)
        worst = replace(partition, log10_p=float(scores.log_p.max()) / math.log(10))
        if not worst.passes(explanation.log10_critical_value):
            return None
        log10_p = float(scores.log_p[place][0]) / math.log(10)
        return Cause(name, reason, float(scores.expected[place][0]), log10_p)

    if design.weight and (found := cause("the weights", "", pairs)):
        if partition.count - partition.expected < (partition.count - found.expected) / 2:
            reason = "its excess in the sample comes from records that have low weights"
        else:
            reason = "the sample's design leaves too little precision"
        name = "the sample's design" if design.cluster else found.name
        return replace(explanation, cause=replace(found, name=name, reason=reason))
    if design.cluster and (found := cause(design.cluster, "", pairs)):
        log_p = np.array([[found.log10_p * math.log(10)]])
        scaled = scaled_tests(test.backend, codes[None], lefts[None, place], pairs[:, place], log_p)
        noun, records = cluster_noun(data), plural(partition.count, "record")
        holders = plural(int(scaled.n_holding[0, 0]), noun)
        reason = f"the excess comes from too few {noun}s, as its {records} belong to {holders}"
        return replace(explanation, cause=replace(found, reason=reason))
    together = "both" if len(codes) == 2 else "its parts"
    reason = f"its items occur together because {together} are found in big baskets"
    if design.size and (found := cause("basket size", reason, _without_size(data, pairs))):
        return replace(explanation, cause=found)
    names = " and ".join(alike_in(data))
    reason = f"its items occur together because {together} depend on {names}"
    if design.covariates and (found := cause(names, reason, pairs.sum(-1, keepdims=True))):
        return replace(explanation, cause=found)
    return explanation


def with_deficit(config: SearchConfig, codes: Codes, explanation: Explanation) -> Explanation:
    """For an itemset that is not productive: whether `substitutes` would pass it."""
    data, design = config.data, config.data.design
    if len(codes) != 2 or data.derivation or design.is_survey:
        return explanation
    if explanation.count >= explanation.expected or not may_meet(choice_columns(data), *codes):
        return explanation
    if config.options.adjust and data.layout != "table" and not design.size:
        data = with_design(data, given=[*design.given, "basket size"], cluster=design.cluster)
    tested = AvoidanceTest(data).score(codes[None], config.critical.passing(2))
    if (log_p := float(tested.log_p[0])) == math.inf:
        return explanation
    return replace(explanation, deficit=Deficit(float(tested.expected[0]), log_p / math.log(10)))


def _without_size(data: Dataset, counts: Counts) -> Counts:
    """By the covariates alone. Size is the last part of a stratum's key."""
    keys = data.strata_found.keys[:, :-1]
    firsts = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]).any(1)))
    return np.add.reduceat(counts, firsts, -1)
