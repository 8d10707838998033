"""Limits and Ctrl-C in the steps around a search: reading, negating, rules and the export."""

import itertools
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import itemsift
from itemsift import LimitError, PartialResultWarning
from itemsift.cli import main
from itemsift.cli.options import output
from itemsift.reading.sources import files
from itemsift.results.columnar import Columnar
from itemsift.rules import splits
from itemsift.runtime import budget

DENSE = [list(range(12))] * 3 + [list(range(start, 12, 2)) for start in range(5)]
VERBS = {
    "mine": {},
    "explain": {"items": ["a", "b"]},
    "frequent": {"min_count": 1},
    "ranges": {"edges": [0.5]},
    "summarize": {},
}


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr(budget, "_GRACE", 0.01)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs signals")
@pytest.mark.parametrize("verb", VERBS)
def test_a_time_limit_stops_the_reading(verb, no_grace):
    def stalling():
        yield ["a", "b"]
        time.sleep(600)

    with pytest.raises(LimitError, match="time limit stopped the reading"):
        getattr(itemsift, verb)(stalling(), time_limit=0.05, **VERBS[verb])
    assert signal.getsignal(signal.SIGURG) is signal.SIG_DFL


def test_in_another_thread_a_file_is_stopped_between_pieces(endless_file, monkeypatch, no_grace):
    monkeypatch.setattr(files, "PIECE_BYTES", 1 << 10)
    with ThreadPoolExecutor(1) as pool, pytest.raises(LimitError, match="the reading"):
        pool.submit(itemsift.mine, endless_file, time_limit=1e-9).result()


def test_negations_count_against_the_memory_limit():
    baskets = [[row % 500, 500 + row % 2] for row in range(10_000)]  # 20 MB of negations
    with pytest.raises(LimitError, match="Negating 502 items"):
        itemsift.mine(baskets, negate=True, max_size=2, memory_limit="10MB")
    assert itemsift.mine(baskets, negate=[500], max_size=2, memory_limit="10MB").complete


def rules_of(rules):
    return [(rule.antecedents, rule.consequents, rule.count) for rule in rules]


def assert_exact_so_far(rules, whole):
    assert "stopped the rules" in str(rules) and not rules.complete
    wanted = [rule for rule in whole if len(rule[0] + rule[1]) <= rules.exact_up_to]
    assert rules_of(rules) == wanted


@pytest.mark.filterwarnings("ignore::itemsift.PartialResultWarning")
@pytest.mark.parametrize("sort_by", [None, "lift"])
@pytest.mark.parametrize("kind", ["looked up", "reversed", "counted", "both"])
def test_rules_stopped_at_every_possible_moment(monkeypatch, kind, sort_by):
    cells = np.random.default_rng(0).choice(["x", "y"], (40, 5), p=[0.8, 0.2]).astype(object)
    cells[:3, 0] = None if kind == "both" else "x"
    table = itemsift.read(pd.DataFrame(cells), layout="table")
    found = itemsift.frequent(table, min_count=6, kind="closed" if kind == "counted" else "all")
    found = found[::-1] if kind == "reversed" else found
    whole, check, sizes = rules_of(found.rules(sort_by=sort_by)), budget.Budget.check, set()

    def check_until_the_moment(self, *arguments):
        if next(checks) == moment:
            signal.raise_signal(signal.SIGINT)
        check(self, *arguments)

    monkeypatch.setattr(splits, "_SPLITS_AT_ONCE", 64)
    monkeypatch.setattr(budget.Budget, "check", check_until_the_moment)
    for moment in itertools.count():  # noqa: B007
        checks = itertools.count()
        if (rules := found.rules(sort_by=sort_by, threads=1)).complete:
            break
        assert rules.run.stopped_by == "interrupt"
        assert_exact_so_far(rules, whole)
        sizes.add(rules.exact_up_to)
    assert rules_of(rules) == whole and {1, 2, 3} <= sizes


@pytest.mark.parametrize("limit", ["200kB", "2MB"])  # too little for the itemsets; for the rules
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -3)], ids=["all", "some"])
def test_rules_keep_to_a_memory_limit(limit, rows):
    found = itemsift.frequent(DENSE, min_count=1)[rows]
    with pytest.warns(PartialResultWarning, match="memory limit stopped the rules") as warned:
        rules = found.rules(sort_by="lift", memory_limit=limit)
    assert [warning.filename for warning in warned] == [__file__] and len(rules)
    small = found[np.array([len(items) <= rules.exact_up_to for items in found["items"]])]
    assert_exact_so_far(rules, rules_of(small.rules(sort_by="lift")))


@pytest.fixture
def dense(tmp_path):
    """The start of a command that lists 4,095 itemsets, and an old output file."""
    path, out = tmp_path / "dense.dat", tmp_path / "out.json"
    path.write_text("".join(" ".join(f"i{item}" for item in row) + "\n" for row in DENSE))
    out.write_text("old")
    return [str(path), "--layout", "baskets", "--min-count", "1", "-o", str(out)], out


def test_the_command_passes_its_limits_on_to_the_rules(dense):
    arguments, out = dense
    assert main(["rules", *arguments, "--memory-limit", "2MB"]) == 3
    written = json.loads(out.read_text())
    assert written["stopped_by"] == "memory_limit" and written["rules"]


def test_recommend_indexes_only_the_rules_that_its_limits_allow(dense):
    arguments, out = dense  # all 523,250 rules fit in the limit, and their index does not
    assert main(["recommend", *arguments, "--basket", "i0", "--memory-limit", "50MB"]) == 3
    written = json.loads(out.read_text())
    assert written["exact_up_to"] == 7 and written["recommendations"]


def slow_pieces(monkeypatch, pause):
    pieces = Columnar.pieces

    def slowly(table, *_):
        for piece in pieces(table, 100):
            pause(len(piece))
            yield piece

    monkeypatch.setattr(Columnar, "pieces", slowly)


def test_an_export_that_would_take_too_long_is_shortened_and_marked(dense, monkeypatch):
    arguments, out = dense
    monkeypatch.setattr(output, "_TRIAL_ROWS", 500)
    monkeypatch.setattr(budget.Budget, "time_to_finish", lambda _: 0.3)
    slow_pieces(monkeypatch, lambda n_rows: time.sleep(n_rows / 2000))
    assert main(["frequent", *arguments, "--time-limit", "600"]) == 3
    written = json.loads(out.read_text())
    assert (written["complete"], written["exact_up_to"]) == (False, None)
    assert f"first {len(written['itemsets']):,} of 4,095 itemsets" in written["notes"][-1]


@pytest.mark.parametrize("status", [3, 130])
def test_a_stopped_export_leaves_the_old_file_and_says_so(dense, monkeypatch, capsys, status):
    arguments, out = dense
    monkeypatch.setattr(output, "_SPARE_SECONDS", 0)
    monkeypatch.setattr(budget.Budget, "time_to_finish", lambda _: 0.1 if status == 3 else None)
    slow_pieces(
        monkeypatch,
        lambda _: time.sleep(0.05) if status == 3 else signal.raise_signal(signal.SIGINT),
    )
    assert main(["frequent", *arguments]) == status
    assert "left as it was" in capsys.readouterr().err
    assert out.read_text() == "old" and len(list(out.parent.iterdir())) == 2
    assert main(["frequent", *arguments[:-2]]) == status
    assert "output is cut short" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_a_finished_search_gives_its_address_space_back():
    script = """
import psutil, itemsift
size = lambda: psutil.Process().memory_info().vms
itemsift.frequent([range(3)], min_count=1)
before = size()
found = itemsift.frequent([range(22)], min_count=1, memory_limit="1GB", threads=1)
print(len(found), found[-1].items == tuple(range(22)), size() - before < 300e6)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == f"{2**22 - 1} True True\n", ran.stderr
