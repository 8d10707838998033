"""`max_size="auto"`: a default run ends, at a size that only the data decides."""

import random
from itertools import count

import numpy as np
import pytest
from counting.matrices import spy
from selfsufficient.cases import KINDS, random_case, rows_of

import itemsift
from itemsift.cli import main
from itemsift.counting.local import LocalBackend
from itemsift.miners import options
from itemsift.miners.selfsufficient import miner
from itemsift.stats.pruning.screens import StrataScreen


@pytest.fixture
def allow(monkeypatch):
    def allow(work):
        monkeypatch.setattr(options, "WORK_BUDGET", work)
        monkeypatch.setattr("itemsift.search.work._SLIGHT", work / 20)

    return allow


@pytest.fixture(scope="module")
def shop():
    """Uneven baskets with a planted pair, and many items that tie in count."""
    rng = np.random.default_rng(0)
    cells = rng.random((3000, 150)) < rng.choice([0.02, 0.08, 0.2], (3000, 1))
    cells[:, 1] |= cells[:, 0]
    return [[f"item {i}" for i in np.flatnonzero(row)] for row in cells]


@pytest.mark.parametrize("kind", KINDS)
def test_the_result_is_that_of_the_size_that_was_chosen(allow, kind):
    chosen = set()
    for seed in range(3):
        case = random_case(seed, **KINDS[kind])
        for work in 1, 3e3, 6e3, 1e4, 2e4, 1e9:
            allow(work)
            found = itemsift.mine(case.data, given=case.given, k=20)
            chosen.add(size := found.run.options["max_size"])
            same = itemsift.mine(case.data, given=case.given, k=20, max_size=size)
            assert found.complete and rows_of(found) == rows_of(same)
            assert found.run.options == same.run.options
            assert (f"up to {size} items" in found.run.method) == (size is not None)
    assert {2, None} < chosen


@pytest.mark.parametrize("measure", ["leverage", "lift"])
@pytest.mark.parametrize("k", [1, 100])
def test_the_work_is_the_same_however_it_is_done(allow, monkeypatch, shop, measure, k):
    allow(1e8)
    prepare, works = miner.TopKMiner.prepare, []
    monkeypatch.setattr(
        miner.TopKMiner, "prepare", lambda *given: works[-1].append(w := prepare(*given)) or w
    )
    shop = [[x for x in basket if x != "item 1" or k > 1] for basket in shop]
    create = LocalBackend.__init__
    for seed, threads in enumerate([1, 4, 2]):
        rng = random.Random(seed)

        def create_other(backend, *arguments, most_work=10.0 ** (7 - seed)):
            create(backend, *arguments)
            backend.limits = backend.limits._replace(least_work=1e4, most_work=most_work)

        monkeypatch.setattr(LocalBackend, "__init__", create_other)
        works.append([])
        rows = [rng.sample(basket, len(basket)) for basket in rng.sample(shop, len(shop))]
        itemsift.mine(rows, k=k, measure=measure, threads=threads)
    totals = [sum(work) for work in works]
    assert totals == pytest.approx([totals[0]] * 3, rel=1e-12)
    assert totals[0] > 1e6


def test_what_lifts_the_budget(allow, shop):
    allow(1)
    shop = [basket[:6] for basket in shop]
    assert itemsift.mine(shop).run.options["max_size"] == 2
    for lifted in {"max_size": None}, {"time_limit": 600}, {"k": None}, {"adjust": False}:
        assert itemsift.mine(shop, **lifted).run.options["max_size"] is None
    assert itemsift.mine(shop, max_size=3).run.options["max_size"] == 3


def test_explain_names_the_bound(allow):
    allow(1)
    found = itemsift.mine(
        [["a", "b", "c"]] * 60
        + [["a"], ["b"], ["c"], ["a", "b"], []] * 20
        + [["a", "c"], ["b", "c"]] * 20
        + [[]] * 200
    )
    assert "it has more than 2 items" in str(found.explain(["a", "b", "c"]))


def test_the_command_says_how_to_go_further_and_exits_with_0(allow, shop, tmp_path, capsys):
    allow(1)
    path = tmp_path / "shop.csv"
    path.write_text("".join(",".join(basket[:6]) + "\n" for basket in shop))
    assert main(["mine", str(path), "--layout", "baskets"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "up to 2 items" in printed and "--max-size 3" in printed
    assert main(["mine", str(path), "--layout", "baskets", "--max-size", "all"]) == 0
    assert "up to" not in capsys.readouterr().out


def test_a_stop_during_the_pairs_gives_those_found_so_far(monkeypatch, shop):
    data = itemsift.read(shop)
    whole = itemsift.mine(data, k=None, max_size=2, adjust=False)
    data.backend.limits = data.backend.limits._replace(least_work=1, most_work=1)
    batches, evaluate = count(), miner.TopKMiner.evaluate

    def interrupted(self, batch):
        if next(batches) == 5:
            raise KeyboardInterrupt
        return evaluate(self, batch)

    monkeypatch.setattr(miner.TopKMiner, "evaluate", interrupted)
    with pytest.warns(itemsift.PartialResultWarning):
        found = itemsift.mine(data, k=None, adjust=False, threads=1)
    assert (found.complete, found.exact_up_to) == (False, 1)
    assert 0 < len(found) < len(whole)
    assert set(rows_of(found)[0]) < set(rows_of(whole)[0])
    assert "pairs that were searched" in repr(found)


@pytest.mark.parametrize("measure", ["leverage", "lift"])
def test_nips_ends_by_default(shared, measure):
    found = itemsift.mine(shared / "data/benchmark/nips.dat.gz", measure=measure)
    assert found.complete and found.run.options["given"] == ["size"]
    assert len(found) + len(found.rejected) == 100


def test_no_margins_are_stored_for_a_size_that_is_too_much_work(allow, monkeypatch, shop):
    allow(2e7)
    stored = spy(monkeypatch, StrataScreen, "store", lambda _, search, *__: search.size)
    assert itemsift.mine(shop).run.options["max_size"] == 2 and stored == [1]
