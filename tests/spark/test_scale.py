"""Sizes that no test cluster could hold."""

import pyarrow as pa
import pytest
from spark.samples import SAMPLES

import itemsift
from itemsift.spark import pieces
from itemsift.spark.block import Block
from itemsift.spark.dataset import SparkTransactions
from itemsift.spark.reading import MOST_RECORDS


class Copies:
    """Stands in for a cache that holds one block many times."""

    def __init__(self, block, times):
        self._block, self._times, once = block, times, block.census
        self.census = once._replace(
            n_records=(n := once.n_records * times), counts=once.counts * times, strata={(): n}
        )

    def sum(self, count, n_keys, most_counts, keep=None):
        once = count(self._block)
        total = once._replace(counts=once.counts * self._times)
        return total.take(keep(total)) if keep else total


@pytest.mark.parametrize("measure", ["leverage", "lift"])
def test_three_billion_records_overflow_nothing(measure):
    local = itemsift.read([[*record, 0] for record in SAMPLES["arrays"].records.values()])

    def copied(times):
        n_records, cached = local.n_records * times, Copies(Block.of(local), times)
        return SparkTransactions(
            n_records=n_records, labels=local.labels, cached=cached, origin=None
        )

    times = MOST_RECORDS // local.n_records
    options = {"k": 4, "measure": measure, "filter": False, "adjust": False}
    few, many = (itemsift.mine(copied(n), **options) for n in (100, times))
    assert [row.items for row in many] == [row.items for row in few] != []
    for large, small in zip(many, few, strict=True):
        assert large.count == local.count(large.items) * times
        assert (large.leverage, large.lift) == pytest.approx((small.leverage, small.lift))
        assert large.log10_p / times == pytest.approx(small.log10_p / 100, rel=0.05)
    commonest = itemsift.frequent(copied(times), min_support=0.2)
    assert {row.items: row.count for row in commonest} == {
        row.items: row.count * times for row in itemsift.frequent(local, min_support=0.2)
    }


def test_a_long_partition_is_cut_into_pieces_unless_records_span_rows(monkeypatch):
    monkeypatch.setattr(pieces, "_CELLS_A_PIECE", 8)
    batches = pa.table({"0": range(18)}).to_batches(4)
    assert list(map(len, pieces._tables(batches, is_whole=False))) == [8, 8, 2]
    assert list(map(len, pieces._tables(batches, is_whole=True))) == [18]
