"""Threads inside a search, and searches inside threads and forked processes."""

import multiprocessing
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import pytest
from selfsufficient.cases import rows_of

import itemsift
from itemsift.runtime.threads import map_in_threads, run_in_order

RUNS = [
    {"k": k, "measure": measure, "max_size": 3, "correction": False, "threads": 2} | more
    for k in (10, 200)
    for measure in ("leverage", "lift")
    for more in ({}, {"including": "5"})
]


def answers(data):
    return [rows_of(itemsift.mine(data, **options)) for options in RUNS]


def test_outcomes_are_committed_in_order():
    def work(task):
        time.sleep(task % 3 / 1000)
        return task, threading.get_ident()

    tasks, threads = zip(*map_in_threads(work, range(60), 4), strict=True)
    assert tasks == tuple(range(60))
    assert len(set(threads)) > 1


def test_a_failure_stops_endless_tasks_and_leaves_no_thread():
    before, committed = set(threading.enumerate()), []
    with pytest.raises(ZeroDivisionError):
        run_in_order(iter(range(10**18)), lambda task: 1 / (task - 20), committed.append, 4)
    assert len(committed) <= 20
    assert set(threading.enumerate()) <= before


def test_searches_from_several_threads_share_one_data_set(endless):
    untouched = replace(endless)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, [untouched] * 4)) == [answers(endless)] * 4


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_searches_from_processes_forked_after_a_search(endless):
    wanted, context = answers(endless), multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()
    for _ in range(2):
        child = context.Process(target=lambda: sender.send(answers(endless)), daemon=True)
        child.start()
        assert receiver.poll(120)
        assert receiver.recv() == wanted
        child.join()


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_data_and_results_pass_through_a_process_pool(endless):
    wanted = itemsift.mine(endless, max_size=3)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        found = pool.submit(itemsift.mine, endless, max_size=3).result(120)
    assert rows_of(found) == rows_of(wanted)
    assert found.explain(["0", "1"]).verdict == "not-independently-productive"
