"""Counting the clusters, and moving the records of each into one block."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pyspark import RDD

from itemsift.arrays import Ints
from itemsift.counting.backend import Sampling
from itemsift.data.design import ClusterCount, stratify
from itemsift.kernels.csr import CSR
from itemsift.spark.block import CLUSTER_KEYS, Block
from itemsift.spark.tally import Tally, summed_by_executors


def count_clusters(blocks: RDD[Block]) -> ClusterCount:
    def sizes(block: Block) -> Tally:
        assert block.sampling
        return Tally(*np.unique(block.sampling.clusters, return_counts=True))

    def summary(total: Tally) -> Tally:
        named = total.counts[total.keys >= 0]
        figures = len(named), total.counts.sum() - named.sum()
        return Tally(np.arange(2), np.array(figures))

    n_ranges = blocks.getNumPartitions()
    ranges = summed_by_executors(blocks.map(sizes), CLUSTER_KEYS, n_ranges, summary).collect()
    named, blank = zip(*(one.counts.tolist() for one in ranges), strict=True)
    return ClusterCount(sum(named), sum(blank))


def regrouped(blocks: RDD[Block], n_blocks: int) -> RDD[Block]:
    def cut(block: Block) -> Iterator[tuple[int, Block]]:
        assert block.sampling
        clusters = block.sampling.clusters
        homes = np.where(clusters < 0, np.arange(len(clusters)), clusters) % n_blocks
        return ((home, block.among(homes == home)) for home in np.unique(homes).tolist())

    def join(pairs: Iterable[tuple[int, Block]]) -> list[Block]:
        parts = [part for _, part in pairs]
        return [_joined(parts)] if parts else []

    return blocks.flatMap(cut).partitionBy(n_blocks, int).mapPartitions(join)


def _joined(parts: list[Block]) -> Block:
    first, starts = parts[0], np.cumsum([0, *(part.n_records for part in parts)]).tolist()

    def side_by_side(covers: list[CSR]) -> CSR:
        rows: Ints = np.arange(covers[0].n_rows)
        return CSR.side_by_side(
            [(one, rows, at) for one, at in zip(covers, starts, strict=False)], len(rows)
        )

    levels = np.concatenate(list(map(_levels, parts))).T
    strata, keys = stratify(list(levels)) if len(levels) else (None, None)
    unknown = first.unknown and side_by_side([part.unknown for part in parts if part.unknown])
    columns = first.columns
    return replace(
        first,
        columns=columns._replace(n_unknown=unknown.lengths) if columns and unknown else columns,
        n_records=starts[-1],
        covers=side_by_side([part.covers for part in parts]),
        unknown=unknown,
        strata=strata,
        stratum_keys=keys,
        sampling=_combined(parts, np.concatenate),
    )


def _levels(block: Block) -> Ints:
    """By record, its stratum's key, or a row of -1."""
    if block.strata is None or block.stratum_keys is None:
        return np.empty((block.n_records, 0), np.int64)
    return np.pad(block.stratum_keys, [(0, 1), (0, 0)], constant_values=-1)[block.strata]


def _combined(blocks: list[Block], combine: Callable[[Any], Any]) -> Sampling:
    """From each of the blocks' arrays by record."""
    fields = zip(*(block.sampling for block in blocks if block.sampling), strict=True)
    return Sampling._make(combine(each) if np.ndim(each[0]) else each[0] for each in fields)
