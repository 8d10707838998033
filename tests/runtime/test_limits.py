"""A search that is stopped says so, and is exact up to the last size that it finished."""

import itertools
import json
import os
import signal
import subprocess
import sys
import warnings

import pytest
from selfsufficient.cases import KINDS, random_case, rows_of

import itemsift
from itemsift.cli import main
from itemsift.errors import PartialResultWarning
from itemsift.miners.selfsufficient import search
from itemsift.runtime import budget
from itemsift.search.store import TrieStore


def assert_exact_so_far(found, whole_up_to):
    assert not found.complete
    assert "Partial result" in str(found)
    size = found.exact_up_to
    if size > 1:
        assert rows_of(found) == rows_of(whole_up_to(size))
    else:  # the pairs so far, each with its true figures
        pairs = itemsift.mine(found.data, k=None, max_size=2, adjust=False, correction=False)
        assert set(rows_of(found)[0]) <= set(rows_of(pairs)[0])


@pytest.mark.parametrize(
    ("limit", "cause"),
    [({"time_limit": 0.3}, "time limit"), ({"memory_limit": "5MB"}, "memory limit")],
)
def test_a_limit(endless, limit, cause):
    with pytest.warns(PartialResultWarning, match=cause) as warned:
        found = itemsift.mine(endless, k=None, **limit)
    assert [warning.filename for warning in warned] == [__file__]
    assert_exact_so_far(found, lambda size: itemsift.mine(endless, k=None, max_size=size))
    if "memory_limit" in limit:
        assert [row.items for row in found] == [("0", "1", "2")]


def test_limits_that_are_not_reached_leave_no_mark(endless):
    with warnings.catch_warnings(action="error"):
        found = itemsift.mine(endless, max_size=3, time_limit=600, memory_limit="1GB")
    assert (found.complete, found.exact_up_to) == (True, None)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.filterwarnings("ignore::itemsift.errors.PartialResultWarning")
@pytest.mark.parametrize("kind", ["plain", "blanks and stores"])
@pytest.mark.parametrize("options", [{"k": None}, {"k": 6}, {"k": 6, "measure": "lift"}], ids=str)
@pytest.mark.parametrize("filter_as_it_goes", [False, True])
def test_a_stop_at_every_possible_moment(monkeypatch, kind, options, filter_as_it_goes):
    case, check, sizes = random_case(2, **KINDS[kind]), budget.Budget.check, set()
    whole = {size: case.check(**options, max_size=size)[0] for size in range(2, 9)}
    if filter_as_it_goes:
        monkeypatch.setattr(search, "_QUICK_FILTER", 0)

    def check_until_the_moment(self, *arguments):
        if next(checks) == moment:
            self.stop("time_limit")
        check(self, *arguments)

    monkeypatch.setattr(budget.Budget, "check", check_until_the_moment)
    for moment in itertools.count():  # noqa: B007
        checks = itertools.count()
        if (found := case.mine(**options)).complete:
            break
        assert_exact_so_far(found, whole.get)
        sizes.add(found.exact_up_to)
    assert rows_of(found) == rows_of(whole[8])
    assert {1, 2, 3} <= sizes


def test_the_default_limit_is_a_share_of_the_available_memory(endless, monkeypatch):
    monkeypatch.setattr(budget, "available_memory", lambda: 60 << 20)
    with pytest.warns(PartialResultWarning, match="memory limit"):
        assert itemsift.mine(endless, k=None).exact_up_to == 4


def test_a_failed_allocation_ends_the_search_like_the_limit(endless, monkeypatch):
    append = TrieStore.append

    def append_until_full(store, *arguments):
        if store.size == 3:
            raise MemoryError
        append(store, *arguments)

    monkeypatch.setattr(TrieStore, "append", append_until_full)
    with pytest.warns(PartialResultWarning, match="memory limit"):
        found = itemsift.mine(endless, k=None)
    assert (found.exact_up_to, len(found)) == (3, 1)


def test_explain_owns_up_to_a_stopped_search(endless):
    with pytest.warns(PartialResultWarning):
        said = itemsift.explain(endless, ["0", "1", "2"], time_limit=1e-9)
    assert "stopped before it finished size 3" in str(said)


@pytest.mark.parametrize("limit", [["--time-limit", "0.2"], ["--memory-limit", "5MB"]])
def test_the_command_exits_with_3(endless, endless_file, tmp_path, limit):
    out = tmp_path / "found.json"
    assert main(["mine", str(endless_file), "-k", "all", "-o", str(out), *limit]) == 3
    assert json.loads(out.read_text())["complete"] is False


# Says when size 4 has begun, and leaves the rest to the script or the command.
ANNOUNCE_SIZE_4 = """
import signal, sys, itemsift
from itemsift.search.levelwise import LevelwiseSearch
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
grow = LevelwiseSearch.grow
def announcing(walk, miner):
    if walk.size == 3:
        print("size 4", file=sys.stderr, flush=True)
    grow(walk, miner)
LevelwiseSearch.grow = announcing
"""


def interrupted(script, *arguments):
    command = [sys.executable, "-c", ANNOUNCE_SIZE_4 + script, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            assert "size 4\n" in process.stderr
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "Traceback" not in err
    return process.returncode, out, err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_in_a_script(endless, endless_file):
    script = """
found = itemsift.mine(sys.argv[1], k=None, memory_limit="2GB", threads=2)
print(found.complete, found.exact_up_to >= 3, *found[0].items)
print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""
    status, out, err = interrupted(script, endless_file)
    assert (status, out) == (0, "False True 0 1 2\nTrue\n")
    assert "PartialResultWarning: Partial result: Ctrl-C" in err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_in_the_command(endless, endless_file):
    options = "-k", "all", "--format", "json", "--memory-limit", "2GB"
    script = "from itemsift.cli import main; sys.exit(main())"
    status, out, err = interrupted(script, "mine", endless_file, *options)
    written = json.loads(out)
    assert (status, written["complete"]) == (130, False)
    assert [row["items"] for row in written["itemsets"]] == [["0", "1", "2"]]
    assert "Ctrl-C" in err
