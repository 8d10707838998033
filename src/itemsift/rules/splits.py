"""Finding the wanted splits of itemsets, with counts by look-up or from the records."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Codes, Counts, Floats, Int32s, Int64s, Ints
from itemsift.counting.backend import with_prefixes
from itemsift.counting.tables import table_batches
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.rules.measures import ADJUSTED, WEIGHTED, Measures, WeightedMeasures
from itemsift.rules.rule_generation import CountIndex, Splits, Wanted, fill_slots, split, sum_keys
from itemsift.stats.design_based import scaled_tests
from itemsift.stats.intervals import ODDS_RATIO, estimate
from itemsift.stats.tests import exact_test

Fields = dict[str, NDArray[Any]]  # those of `Splits`, and what else is stored with each rule
Task = tuple[int, Callable[[], Fields]]  # with the size of its itemsets; tasks go by that

MOST_ITEMS = 62  # positions in a mask
_MOST_TABULATED = 1 << 20  # rules of one itemset
_SPLITS_AT_ONCE = 1 << 15  # few enough to reuse their memory, in the cache


def by_look_up(
    data: Dataset, itemsets: CSR, rows: Int32s, wanted: Wanted, family: tuple[CSR, Ints]
) -> Iterator[Task]:
    """The tasks for rows that are counted in all the records and have their subsets in `family`."""
    index = _count_index(*family, data.n_items)

    def task(part: Int32s, room: int) -> Fields:
        splits = Splits.with_room(room)
        n = split(itemsets, part, index, wanted, np.empty((2, MOST_ITEMS), np.int64), splits)
        fields = {name: field[:n] for name, field in splits._asdict().items()}
        if data.has_unknowns:
            fields["domains"] = np.full(n, data.n_records, np.uint32)
        return fields

    sizes = itemsets.lengths[rows]
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        alike, n_splits = rows[sizes == size], _n_splits(size, wanted.max_consequent)
        step = max(_SPLITS_AT_ONCE // n_splits, 1)
        for part in (alike[start : start + step] for start in range(0, len(alike), step)):
            yield size, partial(task, part, n_splits * len(part))


def _count_index(itemsets: CSR, counts: Ints, n_items: int) -> CountIndex:
    random, keys = np.random.default_rng(0), np.empty(len(counts), np.int64)
    while True:
        item_keys = random.integers(-(2**63), 2**63, n_items)
        slots = np.zeros(2 << len(counts).bit_length(), np.int64)
        sum_keys(itemsets, item_keys, keys)
        if fill_slots(keys, counts.astype(np.int64, copy=False), slots):
            return CountIndex(item_keys, slots)


def from_records(data: Dataset, itemsets: CSR, rows: Int32s, wanted: Wanted) -> Iterator[Task]:
    """The tasks for any rows. Each itemset is tabulated on its own domain."""

    def task(part: Int32s, size: int) -> Fields:
        codes, bits = itemsets.matrix(part, size), 1 << np.arange(size)
        masks, subsets, places = _plan(size, min(wanted.max_consequent, size - 1))
        by_stratum = data.backend.subset_counts(codes, subsets)
        pooled = by_stratum.sum(2)
        weights = data.backend.subset_weights(codes, subsets) if data.design.weight else None
        sums = pooled if weights is None else weights.sum(2)
        held = sums[:, -1:]
        keep = (held > 0) & (held / sums[:, places[:, 1]].clip(1) >= wanted.min_confidence)
        keep &= masks & ~(wanted.consequent[codes] @ bits)[:, None] == 0
        keep &= ~masks & (wanted.antecedent[codes] @ bits)[:, None] != 0
        row, rule = np.nonzero(keep)
        cells = row[:, None], places[rule]
        domains, antecedents, consequents, both = pooled[cells].T.astype(np.uint32, order="C")
        fields = Splits(part[row], masks[rule], both, antecedents, consequents)._asdict()
        if data.has_unknowns or data.design.covariates or data.design.weight:
            fields["domains"] = domains
        if data.backend.n_strata > 1 or data.design.is_sampled:
            lefts = (bits.sum() - masks[rule])[:, None]
            weighted = None if weights is None else weights[cells]
            fields |= _adjusted(data, codes[row], lefts, by_stratum[cells], weighted)
        return fields

    sizes = itemsets.lengths[rows]
    largest = int(sizes.max(initial=0))
    if (n_splits := _n_splits(largest, wanted.max_consequent)) > _MOST_TABULATED:
        raise InputError(
            f"An itemset of {largest} items has {n_splits:,} rules, too many to count. Use "
            "max_consequent=1 (--max-consequent 1), or mine with a smaller max_size."
        )
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        alike = rows[sizes == size]
        n_subsets = len(_plan(size, min(wanted.max_consequent, size - 1))[1])
        for batch in table_batches(data.backend, len(alike), n_subsets):
            yield size, partial(task, alike[batch], size)


def _adjusted(
    data: Dataset, itemsets: Codes, lefts: Ints, counts: Counts, weights: Floats | None
) -> Fields:
    """The measures that allow for the design, from tables by [rule, 4, stratum]."""
    design, weighted = data.design, None if weights is None else weights[:, None]
    scale = partial(scaled_tests, data.backend, itemsets, lefts, weighted=weighted)
    by_cell, test = list(counts.swapaxes(0, 1)), type(exact_test(data))
    measures = Measures(by_cell, data.n_records, test, scale if design.is_sampled else None)
    fields = {name: measures[name] for name in ADJUSTED}
    if weights is not None:
        measures = WeightedMeasures(weights, data.total_weight, measures)
        fields |= {name: measures[name] for name in WEIGHTED}
        fields["expected"] = counts[:, -1].sum(1) / fields["lift"]
    if design.is_survey:  # with an empty cell, the interval stays the widened one of the table
        tables = counts[:, None] if weighted is None else weighted
        odds = estimate(ODDS_RATIO, data.backend, itemsets, lefts, tables)
        fields["odds_ratio"], regular = odds.value[:, 0], np.isfinite(odds.error[:, 0])
        for name, ends in ("odds_ratio_low", odds.low), ("odds_ratio_high", odds.high):
            fields[name] = np.where(regular, ends[:, 0], fields[name])
    return fields


def most_splits(sizes: Ints, wanted: Wanted) -> Ints:
    """For itemsets of these sizes, the number of rules before any is filtered out."""
    by_size = [_n_splits(size, wanted.max_consequent) for size in range(sizes.max() + 1)]
    return np.array(by_size)[sizes]


def _n_splits(size: int, max_consequent: int) -> int:
    return sum(math.comb(size, moved) for moved in range(1, min(max_consequent + 1, size)))


@lru_cache(maxsize=4)
def _plan(size: int, max_consequent: int) -> tuple[Int64s, Ints, Ints]:
    """The consequents' masks, the subsets to tabulate, and each rule's four places among those."""
    bits, whole = [1 << position for position in range(size)], (1 << size) - 1
    chosen = (combinations(bits, moved) for moved in range(1, max_consequent + 1))
    masks = np.fromiter(map(sum, chain.from_iterable(chosen)), np.int64)
    cells = np.column_stack([0 * masks, whole - masks, masks, 0 * masks + whole])
    subsets = with_prefixes(cells, size)
    return masks, subsets, subsets.searchsorted(cells)
