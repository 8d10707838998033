"""Counting candidates, on bitmaps and by occurrence deliver, against plain matrices."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from counting.matrices import covers_of, naive_counter, random_cells, spy

from itemsift.counting import bitmap_cache, support, window
from itemsift.counting.candidates import Candidates
from itemsift.counting.eclat import FRAME, Workspace
from itemsift.counting.local import LocalBackend


class Checker:
    def __init__(self, cells, strata=None, shuffle=True):
        order = np.arange(len(cells), dtype=np.int32)
        if shuffle:
            np.random.default_rng(0).shuffle(order)
        by_code = cells[order.argsort()]
        self.extend = LocalBackend(cells.shape[1], covers_of(by_code), strata).support_counter(
            order
        )
        self.count = naive_counter(cells)

    def check(self, families):
        """`families` are (parent, tails, minimum count). Returns how many reached it."""
        parents, tails, least = zip(*families, strict=True)
        lengths = np.array(list(map(len, tails)))
        stops, flat = lengths.cumsum(), np.concatenate(tails).astype(np.int32)
        counted = self.extend(
            Candidates(np.array(parents, np.int32), stops - lengths, stops, np.array(least), flat)
        )
        wanted = [
            (row, tail, count)
            for row, (parent, its_tails, its_least) in enumerate(families)
            for tail in its_tails
            if (count := self.count([*parent, tail])) >= its_least
        ]
        assert list(zip(*(column.tolist() for column in counted), strict=True)) == wanted
        return len(wanted)

    def check_random(self, rng, size, ranks, n_parents=30):
        families = []
        for parent in sorted(
            {tuple(sorted(rng.sample(ranks[:-1], size))) for _ in range(n_parents)}
        ):
            later = range(parent[-1] + 1, ranks.stop)
            tails = sorted(rng.sample(later, rng.randint(1, len(later))))
            if size == 1:
                tails = range(tails[0], tails[-1] + 1)
            exact = max(self.count([*parent, rng.choice(tails)]), 1)
            families.append((parent, tails, rng.choice([1, 1, exact, exact + 1, 1 << 40])))
        return self.check(families)


def every_family(prefix, more, n_items):
    rests = combinations(range(len(prefix), n_items - 1), more)
    return [((*prefix, *rest), range(rest[-1] + 1, n_items), 1) for rest in rests]


def deepest_frame(*arguments):
    """How many times the last parent's bitmaps had been narrowed."""
    (space,) = (value for value in arguments if isinstance(value, Workspace))
    (candidates,) = (value for value in arguments if isinstance(value, Candidates))
    return space.levels[candidates.parents.shape[1], FRAME]


@pytest.mark.parametrize("n_records", [1, 63, 64, 65, 511, 512, 513, 1024, 5000])
def test_random_batches(method, n_records):
    rng = random.Random(n_records)
    rates = [rng.choice([0, 0.05, 0.5, 0.9, 1]) for _ in range(40)]
    strata = np.arange(n_records) % 3 if n_records % 2 else None
    checker = Checker(random_cells(n_records, n_records, rates), strata)
    assert sum(checker.check_random(rng, size, range(40)) for size in (1, 2, 3, 4, 9, 2, 1)) > 50


def test_each_method_really_runs(method, monkeypatch):
    pairs = spy(monkeypatch, support, "count_pairs")
    frames = spy(monkeypatch, support, "count_extensions", deepest_frame)
    checker = Checker(random_cells(0, 100, [0.5] * 8))
    checker.check([((0,), range(1, 8), 1)])
    checker.check([((0, 1), range(2, 8), 1)])
    assert (len(pairs), frames) == ((1, [1]) if method == "walking" else (0, [0, 0]))


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("n_records", [8192, 20_011])
def test_frames_compressed_at_several_depths(method, monkeypatch, depth, n_records):
    frames = spy(monkeypatch, support, "count_extensions", deepest_frame)
    cells = random_cells(depth, n_records, [0.4] * depth + [0.3, 0.95, 1, 0.6] * 9)
    cells[0, 1000:1700], cells[0, 3000:4200] = True, False  # full words and empty ones
    Checker(cells).check(every_family(range(depth), 2, len(cells)))
    assert frames == [depth]


def test_frames_are_given_up_and_made_again_along_a_batch(method):
    cells = random_cells(0, 6000, [0.3, 0.5, 0.02] + [0.6] * 25)
    cells[1] &= ~cells[2]  # a prefix without records
    parents = [parent for parent in combinations(range(27), 4) if parent[0] < 3]
    Checker(cells).check([(parent, range(parent[-1] + 1, 28), 1) for parent in parents])


def test_a_frame_that_does_not_fit_is_not_made(monkeypatch):
    monkeypatch.setattr(support, "_NARROWING_WORDS", 0)
    Checker(random_cells(0, 3000, [0.5, 0.5] + [0.1] * 400)).check(every_family([0, 1], 1, 402))


def test_long_records_and_large_counts(method):
    checker = Checker(random_cells(0, 70_000, [1] * 3 + [0.97] * 37))
    for size in 1, 2:
        assert checker.check_random(random.Random(0), size, range(40), 6)
    checker = Checker(random_cells(0, 9, [1] * 3 + [0.8] * 9000))
    assert checker.check([((0,), range(1, 9003), 7), ((1,), range(50, 8000), 1)])
    assert checker.check([((0, 1), range(2, 9003), 7), ((1, 2), range(50, 8000, 3), 1)])


def test_sparse_pairs_among_many_items(method):
    checker = Checker(random_cells(0, 300, [0.02] * 10 + [0.001] * 6000))
    assert checker.check([((first,), range(20, 5000), 1) for first in range(20)]) > 500
    assert checker.check([((first,), range(first + 1, 6010), 2) for first in range(20)])


@pytest.mark.parametrize("method", ["walking"], indirect=True)
def test_more_pairs_than_one_answer_has_room_for(method, monkeypatch):
    calls = spy(monkeypatch, support, "count_pairs")
    checker = Checker(random_cells(0, 10, [0.9] * 500))
    assert checker.check([((first,), range(first + 1, 500), 1) for first in range(499)]) > 120_000
    assert len(calls) > 1


def test_batches_that_move_about_among_the_ranks(method):
    rng, checker = random.Random(0), Checker(random_cells(0, 700, [0.3] * 400))
    for start in 200, 205, 190, 230, 100, 390, 0, 200:
        for size in 1, 3:
            assert checker.check_random(rng, size, range(start, start + 10))


def clustered_cells(seed, n_records, n_items):
    """Items that are absent from long stretches of records, so that whole blocks are empty."""
    stretches = random_cells(seed, n_records // 700 + 1, [0.65] * n_items).repeat(700, axis=1)
    return random_cells(seed, n_records, [0.5] * n_items) & stretches[:, :n_records]


def test_empty_blocks_are_skipped(method, monkeypatch):
    frames = spy(monkeypatch, support, "count_extensions", deepest_frame)
    checker = Checker(clustered_cells(0, 30_000, 39))
    for size in 1, 2, 4, 12:
        checker.check_random(random.Random(size), size, range(39))
    assert checker.check(every_family([0, 1], 2, 39))
    assert frames[-1] == 2


@pytest.mark.parametrize("method", ["bitmaps"], indirect=True)
@pytest.mark.parametrize("blocks", [1, 7])
def test_long_bitmaps_in_stripes(method, monkeypatch, blocks):
    monkeypatch.setattr(support, "_CACHED_WORDS", 0)
    monkeypatch.setattr(support, "_LEAST_STRIPE", 8 * blocks)
    frames = spy(monkeypatch, support, "count_extensions", deepest_frame)
    checker = Checker(clustered_cells(0, 9000, 39))
    for size in 1, 2, 4:
        assert checker.check_random(random.Random(size), size, range(39), 80)
    assert checker.check(every_family([0], 2, 39))
    assert len(frames) >= 4 * 3
    assert max(frames) > 0 or blocks == 1


@pytest.mark.parametrize("method", ["walking"], indirect=True)
def test_records_that_several_threads_list_in_pieces(method, monkeypatch):
    monkeypatch.setattr(window, "_PIECE", 1)
    pieces = spy(monkeypatch, window, "list_records")
    checker = Checker(clustered_cells(0, 5001, 120))

    def check(seed):
        rng = random.Random(seed)
        start = rng.randrange(110)
        checker.check_random(rng, 1 + seed % 3, range(start, start + 10), 8)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(40)))
    assert len(pieces) > 20


@pytest.fixture
def small_cache(monkeypatch):
    """Room for about 64 bitmaps, if the data is sparse. Lists the times that it was emptied."""
    monkeypatch.setattr(bitmap_cache, "_LEAST_BUDGET", 0)
    return spy(monkeypatch, bitmap_cache.BitmapCache, "_start_afresh")


@pytest.mark.parametrize("method", ["bitmaps"], indirect=True)
@pytest.mark.parametrize("threads", [1, 4])
def test_a_bitmap_cache_that_overflows(method, small_cache, threads):
    cells = random_cells(0, 3000, [0.002] * 600)
    cells[:, :4] = True
    checker = Checker(cells)

    def check(seed):
        rng = random.Random(seed)
        start = rng.randrange(550)
        return checker.check_random(rng, 1 + seed % 3, range(start, start + 50), 10)

    with ThreadPoolExecutor(threads) as pool:
        assert all(pool.map(check, range(60)))
    assert len(small_cache) > 10


def test_a_batch_too_wide_for_the_cache_is_walked_in_parts(small_cache, monkeypatch):
    calls = spy(monkeypatch, support, "count_extensions")
    cells = random_cells(0, 3000, [0.4] * 3 + [0.002] * 600)
    checker = Checker(cells)
    parents = [(0, 1), (0, 2), (0, 40), (1, 2), (2, 9)]
    assert checker.check([(parent, range(parent[-1] + 1, 603), 1) for parent in parents]) > 500
    assert len(calls) > 1
