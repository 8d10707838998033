"""Maximal itemsets, from a search that looks ahead. `kernels.lookahead` explains how."""

from collections.abc import Callable

import numpy as np

from itemsift.arrays import Flags, Ints, Rank
from itemsift.counting.backend import SupportCounter
from itemsift.counting.candidates import Candidates
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import ItemsetFamily, by_size
from itemsift.miners.frequent.kernels.lookahead import FRAME, UNCOUNTED, Peaks, list_peaks
from itemsift.miners.frequent.kernels.subsumption import Holders, keep_maximal
from itemsift.miners.frequent.miners import LookaheadMiner
from itemsift.runtime.threads import map_in_threads

_ITEM_BYTES = 12  # in a peak, in the index of those, and in the result
_ROWS_AT_ONCE = 1 << 14


def maximal_itemsets(
    family: ItemsetFamily,
    miner: LookaheadMiner,
    depth: int,
    max_size: int | None,
    check: Callable[..., None],
    threads: int,
) -> tuple[CSR, Ints]:
    """The maximal itemsets by size, and their counts. A cut at `depth` must lie past `max_size`."""
    peaks = _peaks(family, miner, depth, check)
    kept, lengths = _are_maximal(family, peaks.rows, check), peaks.rows.lengths
    chosen = np.flatnonzero(kept)[::-1]
    chosen = chosen[by_size(lengths[chosen], max_size)]
    rows, counts = peaks.rows.take(chosen), peaks.counts[chosen]
    if miner.extend is not None:
        _count(miner.extend, rows, counts, check, threads)
    return CSR(rows.indptr, family.order.take(rows.indices)), counts


def _peaks(
    family: ItemsetFamily, miner: LookaheadMiner, depth: int, check: Callable[..., None]
) -> Peaks:
    n_items, stop = len(family.order), family.level(depth).stop
    n_peaks = n_items + int(np.count_nonzero(miner.extended[n_items:stop]))
    stack, items = np.empty((depth, len(FRAME)), np.int64), np.empty(n_items + 1, Rank)
    room, needed = -1, n_peaks * (depth + 12)
    while room < needed:
        check(_ITEM_BYTES * needed if room >= 0 else 0)  # the first room was allowed for
        room, starts = needed, np.zeros(n_peaks + 1, np.int64)
        peaks = Peaks(CSR(starts, np.empty(room, np.int32)), np.empty(n_peaks, np.int64))
        list_peaks(family.tree.trie, miner.min_count, stack, items, peaks)
        needed = int(starts[-1])
    return peaks._replace(rows=CSR(starts, peaks.rows.indices[:needed]))


def _are_maximal(family: ItemsetFamily, rows: CSR, check: Callable[..., None]) -> Flags:
    n_items = len(family.order)
    rows_with = rows.transposed(n_items)
    widths = rows_with.lengths // 64 + 1
    n_slots = np.diff(family.tree.trie.firsts[: n_items + 1]) + 2  # a root's partners, and itself
    longest = rows.lengths.max(initial=1)
    n_words = int((widths * n_slots).max(initial=0))
    check(8 * n_words + 16 * int(longest * widths.max(initial=0)))
    holders = Holders(
        np.zeros(n_items, np.int64),
        np.empty(n_words, np.int64),
        np.empty(longest, np.int64),
        *np.empty((2, longest, widths.max(initial=0) + 1), np.int64),
    )
    kept, row = np.empty(rows.n_rows, bool), 0
    while row < rows.n_rows:
        check()
        stop = min(row + _ROWS_AT_ONCE, rows.n_rows)
        row = keep_maximal(rows, row, stop, rows_with, holders, kept)
    return kept


def _count(
    extend: SupportCounter, rows: CSR, counts: Ints, check: Callable[..., None], threads: int
) -> None:
    """Fill in the counts of the rows, which go by size, that were only known to be frequent."""
    uncounted = np.flatnonzero(counts == UNCOUNTED)[::-1]
    sizes = rows.lengths[uncounted]
    cuts = {*np.flatnonzero(np.diff(sizes, prepend=0)), *range(0, len(sizes), 4 * _ROWS_AT_ONCE)}

    def work(part: Ints) -> None:
        check()
        itemsets, starts = rows.matrix(part, len(rows.row(part[0]))), np.arange(len(part) + 1)
        itemsets.sort(axis=1)
        parents, tails = itemsets[:, :-1].copy(), itemsets[:, -1].copy()
        candidates = Candidates(parents, starts[:-1], starts[1:], np.ones_like(part), tails)
        counts[part] = extend(candidates).counts

    map_in_threads(
        work, np.split(uncounted, sorted(cuts))[1:], threads if len(sizes) > _ROWS_AT_ONCE else 1
    )
