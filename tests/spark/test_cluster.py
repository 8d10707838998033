"""What only happens on Spark: lost executors, cancelled jobs, caches and shuffled sums."""

import gc
import signal
import threading
import time

import numpy as np
import pytest
from pyspark.sql import functions as sql
from spark.cluster import cached_rdds, executor_jvms, jobs_started
from spark.samples import SAMPLES, on_spark

import itemsift
from itemsift.spark import cache

LINES = SAMPLES["order_lines"]


@pytest.fixture(scope="module")
def data(spark):
    with itemsift.read(on_spark(spark, LINES.table), **LINES.options) as data:
        yield data


@pytest.fixture(scope="module")
def local():
    return itemsift.read(LINES.table, **LINES.options)


class Stall:
    """Unpickling it keeps an executor busy for ten minutes."""

    def __reduce__(self):
        return time.sleep, (600,)


def pairs(spark, n_records):
    """Four kinds of basket in equal numbers."""
    kind = sql.col("id") % 4
    return spark.range(n_records).select(sql.array(kind, kind + 10, kind % 2 + 20).alias("items"))


def test_executors_do_the_sum_when_it_is_large(data, local, monkeypatch):
    monkeypatch.setattr(cache, "_SUMMED_BY_DRIVER", 0)
    assert itemsift.mine(data).to_json() == itemsift.mine(local).to_json()


def test_more_records_take_no_more_jobs(spark):
    def jobs_for(n_records):
        before = jobs_started(spark)
        found = itemsift.mine(itemsift.read(pairs(spark, n_records), item="items"))
        assert found[0].count == n_records // 4
        return jobs_started(spark) - before

    assert jobs_for(4000) == jobs_for(400_000)


def test_caches_last_as_long_as_the_result(spark):
    gc.collect()
    before = cached_rdds(spark)
    found = itemsift.mine(pairs(spark, 400), given="size")
    assert len(cached_rdds(spark) - before) == 1
    del found
    assert cached_rdds(spark) <= before


def test_records_that_change_when_read_again_are_noticed(spark, tmp_path):
    path = tmp_path / "baskets.csv"
    path.write_text("items\n" + "a b\nc d\n" * 50)
    data = itemsift.read(path, item="items", split=" ", spark=spark)
    data.release()
    path.write_text("items\n" + "a b\nc d\n" * 49 + "a b\na b\n")
    with pytest.raises(itemsift.InputError, match="got other records"):
        itemsift.mine(data)


@pytest.mark.parametrize("how", ["time_limit", "interrupt"])
def test_a_stop_cancels_the_job_and_frees_the_cache(spark, data, local, monkeypatch, how):
    def stall_after_pairs(count, *arguments, **options):
        if count.func.__name__ == "_extend" and count.args[1].parents.shape[1] > 1:
            count = Stall()
            stalled.append(count)
            threading.Timer(1, stop, [cache.active_budget.get()]).start()
        return real_sum(count, *arguments, **options)

    def stop(budget):
        if how == "interrupt":
            signal.raise_signal(signal.SIGINT)
        else:
            budget._deadline = 0

    stalled, real_sum = [], data.cached.sum
    monkeypatch.setattr(data.cached, "sum", stall_after_pairs)
    with pytest.warns(itemsift.PartialResultWarning):
        found = itemsift.mine(data)
    assert len(stalled) == 1 and (found.complete, found.exact_up_to) == (False, 2)
    assert list(found) == list(itemsift.mine(local, max_size=2))
    assert data.cached.blocks.id() not in cached_rdds(spark)
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    assert not spark.sparkContext.statusTracker().getActiveJobsIds()


def test_an_executor_lost_in_mid_search_changes_nothing(spark, data, local):
    def kill_an_executor(progress):
        if not killed:
            killed.append((progress.size, victim := executor_jvms(spark)[0]))
            victim.kill()

    killed = []
    found = itemsift.mine(data, progress=kill_an_executor)
    assert killed[0][0] == 2 and killed[0][1] not in executor_jvms(spark)
    assert found.to_json() == itemsift.mine(local).to_json()
    assert np.any(found.codes.lengths > 2)
