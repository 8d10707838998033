"""Running one search, from the choice of items to the filtered top k."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.counter import Counter
from itemsift.kernels.scoring import LEVERAGE
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.opus.bounds import Bounds
from itemsift.opus.miner import TabulatingMiner, TopMiner
from itemsift.opus.pool import Entries, Pool, Ranking, rank
from itemsift.opus.question import Question
from itemsift.runtime.watch import Watch
from itemsift.search.walk import Walk
from itemsift.stats.independence import independently_productive

_PILOT_FROM = 5_000_000  # occurrences
_QUICK_SORT = 1 << 25  # bytes of the pool
_QUICK_FILTER = 1e8  # subsets times blocks: a few tenths of a second


class Answer(NamedTuple):
    top: Ranking
    passed: Flags  # the filter
    size: int  # up to which it is exact


def search(question: Question, filter: bool, watch: Watch, threads: int) -> Answer:
    """The answer for all sizes or, if `watch` stops the search, for those that were finished."""
    counter = question.data.counter
    pool = Pool(question.k, question.data.labels)

    def answer(top: Ranking, check: Callable[[], None] = lambda: None) -> tuple[Ranking, Flags]:
        if not filter:
            return top, np.ones(len(top.figures), bool)
        return top, independently_productive(
            counter, top.itemsets, question.critical, threads=threads, check=check
        )

    size, parts, ready = 1, pool.finished, None
    with watch:
        pool.bar = _pilot_bar(question, watch, threads)
        walk, miner = _start(question, _viable(question, pool.bar), pool, watch, threads)
        while not walk.exhausted:
            walk.grow(miner)
            is_large = pool.nbytes > _QUICK_SORT
            if watch.wait_for(pool.finish_size) if is_large else pool.finish_size():
                # A stop must not wait for a slow filter, so that runs now, while it can be stopped.
                if _filters_quickly(pool.finished, counter):
                    ready = None
                else:
                    top = watch.wait_for(lambda: rank(pool.finished, question.k))
                    ready = answer(top, watch.check)
            size, parts = walk.size, pool.finished
    return Answer(*(ready or answer(rank(parts, question.k))), size)


def _filters_quickly(parts: list[Entries], counter: Counter) -> bool:
    subsets = sum(len(part.figures) << part.itemsets.shape[1] for part in parts)
    work = subsets * (counter.limits.records / BLOCK_BITS + 100 * counter.n_strata)
    return counter.limits.concurrent and work < _QUICK_FILTER


def _viable(question: Question, bar: float) -> Ints:
    """The codes of the items that could be in an itemset worth `bar`, by falling count."""
    counts, codes = question.data.counts, np.flatnonzero(question.constraints.allowed)
    least = Bounds(question, codes).min_counts(np.arange(len(codes), dtype=np.int32), 2, bar)
    codes = codes[counts[codes] >= least]
    return codes[np.argsort(-counts[codes], kind="stable")].astype(np.int32)


def _start(
    question: Question, order: Ints, pool: Pool, watch: Watch, threads: int
) -> tuple[Walk, TopMiner]:
    """A walk that visits the most promising branches first."""
    data, required, n_branches = question.data, question.constraints.required, len(order)
    if required is not None:  # an itemset's first item is then a required one
        order = order[np.argsort(~required[order], kind="stable")]
        n_branches = int(required[order].sum())
    promise = question.measure.best_possible(data.counts[order[:n_branches]], data.n_records)
    walk = Walk(data, order, watch, threads, np.argsort(-promise, kind="stable"))
    plain = required is None and not question.conditional
    return walk, (TopMiner if plain else TabulatingMiner)(question, order, pool, watch)


def _pilot_bar(question: Question, watch: Watch, threads: int) -> float:
    """A leverage that k pairs of frequent items reach. On large data it rules out most items."""
    data, k = question.data, question.k
    is_quick = data.counter.limits.concurrent and data.counts.sum() < _PILOT_FROM
    if k is None or question.measure.code != LEVERAGE or is_quick:
        return -math.inf
    n_frequent, allowed = 8 * math.isqrt(k) + 16, question.constraints.allowed
    while 4 * n_frequent < data.n_items:
        frequent = np.argpartition(-data.counts, n_frequent)[:n_frequent]
        frequent = frequent[allowed[frequent]].astype(np.int32)
        pool = Pool(k, data.labels)
        order = frequent[np.argsort(-data.counts[frequent])]
        walk, miner = _start(question, order, pool, watch, threads)
        walk.grow(miner)
        if pool.kth_value > -math.inf:
            return pool.kth_value
        n_frequent *= 4
    return -math.inf
