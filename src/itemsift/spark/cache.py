"""Blocks that executors keep between rounds."""

import gc
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np
from pyspark import RDD, StorageLevel

from itemsift.arrays import Flags, Floats
from itemsift.errors import InputError
from itemsift.runtime.budget import active_budget
from itemsift.spark.block import CHANGED, Block, Census
from itemsift.spark.jobs import run_jobs, running
from itemsift.spark.tally import KEYS_A_TASK, Tally, subtotals, summed_by_executors

_SUMMED_BY_DRIVER = 1 << 22  # counts in one round, from all the tasks together
_RANGES_A_TASK = 8
_CHECKSUM = -1  # its key in a tally


class CachedBlocks:
    """They are released when this is dropped or a search is stopped, and return on the next use."""

    def __init__(self, blocks: RDD[Block], parent: CachedBlocks | None = None) -> None:
        self.blocks = blocks
        self._family: weakref.WeakSet[CachedBlocks] = (
            parent._family if parent else weakref.WeakSet()
        )
        self._family.add(self)
        weakref.finalize(self, _release_aside, blocks).atexit = False
        self.census = self._run(
            lambda: self._by_core().map(lambda block: block.census).treeReduce(Census.plus)
        )

    def release(self) -> None:
        """Also the blocks that were made from the same reading."""
        for member in list(self._family):
            _release(member.blocks)

    def map(self, step: Callable[[Block], Block]) -> CachedBlocks:
        return CachedBlocks(self.blocks.map(step), self)

    def sum(
        self,
        count: Callable[[Block], Tally],
        n_keys: int,
        most_counts: int,
        keep: Callable[[Tally], Flags] | None = None,
    ) -> Tally:
        """One job: the sum of `count` over the blocks, without what `keep` turns down.

        Keys are below `n_keys`, and at most `most_counts` of them are used.
        """

        def count_all(blocks: Iterable[Block]) -> Iterator[Tally]:
            yield from subtotals(_signed(shipped.value[0](block), block) for block in blocks)
            _spare_the_collector()

        def finish(total: Tally) -> Tally:
            keep = shipped.value[1]
            return total.take(keep(total) | (total.keys == _CHECKSUM)) if keep else total

        def job() -> Tally:
            tallies = self._by_core().mapPartitions(count_all)
            n_tasks = tallies.getNumPartitions()
            if most_counts * n_tasks <= _SUMMED_BY_DRIVER:
                return finish(Tally.sum(tallies.collect()))
            n_ranges = n_tasks * min(most_counts // (KEYS_A_TASK * n_tasks) + 1, _RANGES_A_TASK)
            return Tally.join(summed_by_executors(tallies, n_keys, n_ranges, finish).collect())

        shipped = running(self.blocks.context).broadcast((count, keep))
        try:
            keys, counts = self._run(job)
        finally:
            shipped.destroy()
        if counts[:1].tolist() != [self.census.checksum]:
            raise InputError(CHANGED)
        return Tally(keys[1:], counts[1:])

    def total(self, measure: Callable[[Block], Floats]) -> Floats:
        """One job: the sum of an array over the blocks."""

        def signed(block: Block) -> tuple[Floats, int]:
            return shipped.value(block), int(block.census.checksum)

        def job() -> tuple[Floats, int]:
            return self._by_core().map(signed).treeReduce(lambda a, b: (a[0] + b[0], a[1] + b[1]))

        shipped = running(self.blocks.context).broadcast(measure)
        try:
            total, checksum = self._run(job)
        finally:
            shipped.destroy()
        if (checksum - int(self.census.checksum)) % (1 << 64):
            raise InputError(CHANGED)
        return total

    def _by_core(self) -> RDD[Block]:
        """One task for each core, so that less has to be summed between them."""
        return self.blocks.coalesce(self.blocks.context.defaultParallelism)

    def _run[Outcome](self, action: Callable[[], Outcome]) -> Outcome:
        def on_cached_blocks() -> Outcome:
            self.blocks.persist(StorageLevel.MEMORY_AND_DISK)
            return action()

        if budget := active_budget.get():
            budget.cleanups.add(self.release)
        try:
            return run_jobs(self.blocks.context, on_cached_blocks)
        except KeyboardInterrupt:
            self.release()
            raise


def _signed(tally: Tally, block: Block) -> Tally:
    """With the block's checksum, which shows if lost blocks were rebuilt from other records."""
    return Tally.join([Tally(np.array([_CHECKSUM]), np.array([block.census.checksum])), tally])


@cache
def _spare_the_collector() -> None:
    """PySpark collects garbage after each task, which Numba's many lasting objects slow down."""
    gc.collect()
    gc.freeze()


def _release_aside(blocks: RDD[Block]) -> None:
    """A finalizer may run in the middle of a call to the JVM, so it needs its own connection."""
    thread = threading.Thread(target=_release, args=[blocks], daemon=True)
    thread.start()
    thread.join(timeout=5)


def _release(blocks: RDD[Block]) -> None:
    if blocks.is_cached and blocks.context._jsc is not None:
        blocks.unpersist()
