"""Running one search, from the choice of items to the filtered top k."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import CountingBackend
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.miners.selfsufficient.bounds import Bounds
from itemsift.miners.selfsufficient.miner import TabulatingMiner, TopMiner
from itemsift.miners.selfsufficient.pool import Entries, Pool, Ranking, rank
from itemsift.miners.selfsufficient.question import Question
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import LevelwiseSearch
from itemsift.stats.independence import independently_productive
from itemsift.stats.scoring import LEVERAGE

_PILOT_FROM = 5_000_000  # occurrences
_QUICK_SORT = 1 << 25  # bytes of the pool
_QUICK_FILTER = 1e8  # subsets times blocks: a few tenths of a second


class Answer(NamedTuple):
    top: Ranking
    passed: Flags  # the filter
    size: int  # up to which it is exact


def search(question: Question, filter: bool, budget: Budget, threads: int) -> Answer:
    """The answer for all sizes or, if `budget` stops the search, for those that were finished."""
    backend = question.data.backend
    pool = Pool(question.k, question.data.labels)

    def answer(top: Ranking, check: Callable[[], None] = lambda: None) -> tuple[Ranking, Flags]:
        if not filter:
            return top, np.ones(len(top.figures), bool)
        return top, independently_productive(
            backend, top.itemsets, question.critical, threads=threads, check=check
        )

    size, parts, ready = 1, pool.finished, None
    with budget:
        pool.bar = _pilot_bar(question, budget, threads)
        walk, miner = _start(question, _viable(question, pool.bar), pool, budget, threads)
        while not walk.exhausted:
            walk.grow(miner)
            is_large = pool.nbytes > _QUICK_SORT
            if budget.wait_for(pool.finish_size) if is_large else pool.finish_size():
                # A stop must not wait for a slow filter, so that runs now, while it can be stopped.
                if _filters_quickly(pool.finished, backend):
                    ready = None
                else:
                    top = budget.wait_for(lambda: rank(pool.finished, question.k))
                    ready = answer(top, budget.check)
            size, parts = walk.size, pool.finished
    return Answer(*(ready or answer(rank(parts, question.k))), size)


def _filters_quickly(parts: list[Entries], backend: CountingBackend) -> bool:
    subsets = sum(len(part.figures) << part.itemsets.shape[1] for part in parts)
    work = subsets * (backend.limits.records / BLOCK_BITS + 100 * backend.n_strata)
    return backend.limits.concurrent and work < _QUICK_FILTER


def _viable(question: Question, bar: float) -> Ints:
    """The codes of the items that could be in an itemset worth `bar`, by falling count."""
    counts, codes = question.data.counts, np.flatnonzero(question.constraints.allowed)
    least = Bounds(question, codes).min_counts(np.arange(len(codes), dtype=np.int32), 2, bar)
    codes = codes[counts[codes] >= least]
    return codes[np.argsort(-counts[codes], kind="stable")].astype(np.int32)


def _start(
    question: Question, order: Ints, pool: Pool, budget: Budget, threads: int
) -> tuple[LevelwiseSearch, TopMiner]:
    """A walk that visits the most promising branches first."""
    data, required, n_branches = question.data, question.constraints.required, len(order)
    if required is not None:  # an itemset's first item is then a required one
        order = order[np.argsort(~required[order], kind="stable")]
        n_branches = int(required[order].sum())
    promise = question.measure.best_possible(data.counts[order[:n_branches]], data.n_records)
    walk = LevelwiseSearch(data, order, budget, threads, np.argsort(-promise, kind="stable"))
    plain = required is None and not question.conditional
    return walk, (TopMiner if plain else TabulatingMiner)(question, order, pool, budget)


def _pilot_bar(question: Question, budget: Budget, threads: int) -> float:
    """A leverage that k pairs of frequent items reach. On large data it rules out most items."""
    data, k = question.data, question.k
    is_quick = data.backend.limits.concurrent and data.counts.sum() < _PILOT_FROM
    if k is None or question.measure.code != LEVERAGE or is_quick:
        return -math.inf
    n_frequent, allowed = 8 * math.isqrt(k) + 16, question.constraints.allowed
    while 4 * n_frequent < data.n_items:
        frequent = np.argpartition(-data.counts, n_frequent)[:n_frequent]
        frequent = frequent[allowed[frequent]].astype(np.int32)
        pool = Pool(k, data.labels)
        order = frequent[np.argsort(-data.counts[frequent])]
        walk, miner = _start(question, order, pool, budget, threads)
        walk.grow(miner)
        if pool.kth_value > -math.inf:
            return pool.kth_value
        n_frequent *= 4
    return -math.inf
