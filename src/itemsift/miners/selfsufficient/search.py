"""Running one search, from the choice of items to the filtered top k."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Flags, Rank
from itemsift.counting.backend import CountingBackend
from itemsift.data.labels import by_label
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.miner import TopKMiner
from itemsift.miners.selfsufficient.topk import Entries, Ranking, TopK, rank
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import LevelwiseSearch
from itemsift.stats.self_sufficiency import independently_productive

_PILOT_FROM = 5_000_000  # occurrences
_QUICK_SORT = 1 << 25  # bytes of the top k
_QUICK_FILTER = 1e8  # subsets times blocks: a few tenths of a second


class SearchResult(NamedTuple):
    top: Ranking
    passed: Flags  # the filter
    size: int  # up to which it is exact
    is_cut: bool  # whether the next size was left out as too much work


def search(config: SearchConfig, budget: Budget, threads: int) -> SearchResult:
    """The answer for all sizes or, if `budget` stops the search, for those that were finished.

    If that is none, it is the best of the pairs that were searched.
    """
    backend = config.data.backend
    pilot, top_k = (TopK(config.options.k, config.data.labels) for _ in range(2))

    def filtered(top: Ranking, check: Callable[[], None] = lambda: None) -> tuple[Ranking, Flags]:
        if not config.options.filter:
            return top, np.ones(len(top.figures), bool)
        return top, independently_productive(
            config.test, top.itemsets, config.critical, threads=threads, check=check
        )

    size, parts, ready, work_left = 1, top_k.finished, None, config.options.work_budget
    with budget:
        for order in _pilot_items(config):
            pilot = TopK(config.options.k, config.data.labels)
            levelwise, miner = _start(config, order, pilot, budget, threads)
            miner.prepare(levelwise, math.inf)
            levelwise.grow(miner)
            if pilot.kth_value > -math.inf:
                break
        top_k.min_value = pilot.kth_value
        levelwise, miner = _start(config, _viable(config, top_k, budget), top_k, budget, threads)
        while not levelwise.exhausted:
            if (work_left := work_left - miner.prepare(levelwise, work_left)) < 0:
                break
            levelwise.grow(miner)
            is_large = top_k.nbytes > _QUICK_SORT
            if budget.wait_for(top_k.finish_size) if is_large else top_k.finish_size():
                # A stop must not wait for a slow filter, so that runs now, while it can be stopped.
                if _filters_quickly(top_k.finished, backend):
                    ready = None
                else:
                    top = budget.wait_for(lambda: rank(top_k.finished, config.options.k))
                    ready = filtered(top, budget.check)
            size, parts = levelwise.size, top_k.finished
    if size == 1:
        best = max(top_k, pilot, key=lambda found: (found.kth_value, found.nbytes))
        best.finish_size()
        parts, ready = best.finished, None
    return SearchResult(*(ready or filtered(rank(parts, config.options.k))), size, work_left < 0)


def _filters_quickly(parts: list[Entries], backend: CountingBackend) -> bool:
    subsets = sum(len(part.figures) << part.itemsets.shape[1] for part in parts)
    work = subsets * (backend.limits.records / BLOCK_BITS + 100 * backend.n_strata)
    return backend.limits.concurrent and work < _QUICK_FILTER


def _viable(config: SearchConfig, top_k: TopK, budget: Budget) -> Codes:
    """The items that could be in the top k, by falling count."""
    counts, codes = config.data.counts, np.flatnonzero(config.constraints.allowed).astype(Code)
    least = TopKMiner(config, codes, top_k, budget).min_counts(np.arange(len(codes), dtype=Rank), 2)
    codes = codes[counts[codes] >= least]
    if config.options.work_budget < math.inf:  # then row order must not change the work
        codes = by_label(codes, config.data.labels)
    return codes[np.argsort(-counts[codes], kind="stable")]


def _start(
    config: SearchConfig, order: Codes, top_k: TopK, budget: Budget, threads: int
) -> tuple[LevelwiseSearch, TopKMiner]:
    """A search that visits the most promising branches first."""
    data, required, n_branches = config.data, config.constraints.required, len(order)
    if required is not None:  # an itemset's first item is then a required one
        order = order[np.argsort(~required[order], kind="stable")]
        n_branches = int(required[order].sum())
    miner = TopKMiner(config, order, top_k, budget)
    estimates = config.options.measure.estimates(*miner.bounds.optimistic_estimates())
    branches = np.argsort(-estimates[:n_branches], kind="stable")
    return LevelwiseSearch(data, order, budget, threads, branches), miner


def _pilot_items(config: SearchConfig) -> Iterator[Codes]:
    """Ever more of the frequent items. On large data, k of their pairs rule out most others."""
    data, k = config.data, config.options.k
    is_quick = data.backend.limits.concurrent and data.counts.sum() < _PILOT_FROM
    if k is None or config.options.measure.thresholds(1).min_leverage < 0 or is_quick:
        return
    n_frequent, allowed = 8 * math.isqrt(k) + 16, config.constraints.allowed
    while 4 * n_frequent < data.n_items:
        frequent = np.argpartition(-data.counts, n_frequent)[:n_frequent].astype(Code)
        frequent = frequent[allowed[frequent]]
        yield frequent[np.argsort(-data.counts[frequent])]
        n_frequent *= 4
