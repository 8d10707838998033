"""Closed itemsets, as the closures of the generators."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from itemsift.apriori.family import Family, by_size
from itemsift.apriori.miners import ClosureMiner
from itemsift.arrays import Ints
from itemsift.kernels.closing import Extras, Scratch, close
from itemsift.kernels.condensing import Implications
from itemsift.kernels.distinct import complete
from itemsift.kernels.ragged import Ragged
from itemsift.kernels.trie import PRUNED, new_links
from itemsift.runtime.threads import map_in_threads
from itemsift.runtime.watch import Watch

_CLOSED_AT_ONCE = 1 << 13


class Closures(NamedTuple):
    """Generators of one size, and the further items of their closures."""

    nodes: Ints
    extras: Ragged


class Closer:
    """Finds the closures size by size. `kernels.closing` explains how."""

    def __init__(self, generators: Family, miner: ClosureMiner, watch: Watch, threads: int) -> None:
        self._generators, self._watch, self._threads = generators, watch, threads
        self._pending = Implications.join(miner.implications)

    def levels(self, last_size: int) -> Iterator[Closures]:
        # A single item's one subset is the empty set, which `relink` leaves as PRUNED.
        extras = Extras(Ragged.from_lists([[]]), np.zeros(1, np.int32), PRUNED)
        for size in range(1, last_size + 1):
            level, inherited = self._generators.level(size), extras
            self._watch.report(size, 1.0, "finding closures")
            nodes = np.arange(level.start, level.stop)
            seeds = self._due(level)
            rows = self._close(size, nodes, inherited, seeds)
            row_of = np.arange(len(level), dtype=np.int32)
            # Exchanges within the size came too late for their targets, which go round again.
            if len((late := self._due(level)).nodes):
                again = np.flatnonzero(np.bincount(late.nodes - level.start))
                seeds = Implications.join([seeds, late])
                row_of[again] = rows.n_rows + np.arange(len(again))
                rows = Ragged.stack([rows, self._close(size, nodes[again], inherited, seeds)])
                self._due(level)
            extras = Extras(rows, row_of, level.start)
            nodes = nodes[::-1]
            yield Closures(nodes, rows.take(row_of[nodes - level.start]))

    def _due(self, level: range) -> Implications:
        """Take from the pending implications those that are about this level."""
        due = self._pending.nodes < level.stop
        taken, self._pending = self._pending.take(due), self._pending.take(~due)
        return taken

    def _close(self, size: int, nodes: Ints, inherited: Extras, seeds: Implications) -> Ragged:
        level = self._generators.level(size)
        singles = Ragged(np.arange(len(seeds.nodes) + 1), seeds.nodes - np.int32(level.start))
        by_node = singles.transposed(len(level))
        rows = Ragged(by_node.starts, seeds.items[by_node.values])
        seeded = Extras(rows, np.arange(len(level), dtype=np.int32), level.start)
        pieces = np.split(nodes, range(_CLOSED_AT_ONCE, len(nodes), _CLOSED_AT_ONCE))
        work = partial(self._close_piece, size, inherited, seeded)
        found, implied = zip(*map_in_threads(work, pieces, self._threads), strict=True)
        self._pending = Implications.join([self._pending, *implied])
        return Ragged.stack(found)

    def _close_piece(
        self, size: int, inherited: Extras, seeds: Extras, nodes: Ints
    ) -> tuple[Ragged, Implications]:
        self._watch.check()
        tree, n_items = self._generators.tree, len(self._generators.order)
        sources, extras = np.zeros((2, n_items + 1), np.int64)
        scratch = Scratch(
            tree.new_path(),
            new_links(size),
            np.empty((1, size), np.int32),
            sources,
            extras,
            np.empty((n_items, 2), np.int64),
            np.empty((self._generators.depth + 3, 4), np.int64),
        )
        room, needed = 0, 32 * len(nodes) + 1
        while room < needed:
            room, implied = needed, Implications.empty(needed)
            found = Ragged(np.zeros(len(nodes) + 1, np.int64), np.empty(room, np.int32))
            n = close(tree, nodes, inherited, seeds, scratch, found, implied)
            needed = max(n, int(found.starts[-1]))
        return Ragged(found.starts, found.values[: found.starts[-1]].copy()), implied.first(n)


def closed_itemsets(
    generators: Family, levels: list[Closures], everywhere: Ints, max_size: int | None
) -> tuple[Ragged, Ints]:
    """The distinct closures by size, and their counts. Each gains the items in `everywhere`."""
    nodes = np.concatenate([np.empty(0, np.int64), *(level.nodes for level in levels)])
    extras = Ragged.stack([level.extras for level in levels])
    levels.clear()
    extras = Ragged(extras.starts, generators.order[extras.values])
    lengths = generators.sizes(nodes) + extras.lengths + len(everywhere)
    which = by_size(lengths)
    if max_size is not None:
        which = which[: np.count_nonzero(lengths <= max_size)]
    nodes = nodes[which]
    rows = generators.codes(nodes, lengths[which])

    n_codes = max(generators.order.max(initial=0), everywhere.max(initial=0)) + 1
    keys = np.random.default_rng(0).integers(1 << 62, size=n_codes)
    slots = np.full(1 << int(1.5 * np.count_nonzero(extras.lengths) + 1).bit_length(), -1)
    kept = np.empty(len(which), np.int64)
    n = complete(rows, extras, which, everywhere, keys, slots, np.full(n_codes, -1), kept)
    rows = Ragged(rows.starts[: n + 1], rows.values[: rows.starts[n]])
    return rows, generators.counts(nodes[kept[:n]])
