"""The Fisher test, plain and stratified, against exact arithmetic and SciPy."""

import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from oracles.opus import exact_log10, fisher
from scipy import special, stats

from itemsift.stats.scores import ANY_SCORE, Thresholds
from itemsift.stats.tests import FisherTest, StratifiedTest


def scored(counts, tables, thresholds=ANY_SCORE):
    """A pair's scores, from its count and its (n, y, z) in each stratum."""
    cells = np.array([[*table, count] for table, count in zip(tables, counts, strict=True)])
    test = StratifiedTest if len(tables) > 1 else FisherTest
    return test.score_counts(
        np.ascontiguousarray(cells.T[None]), int(cells[:, 0].sum()), thresholds
    )


def log_p(counts, tables):
    return float(scored(counts, tables).log_p[0])


def close(value, within=1e-11):
    """For a logarithm: the critical values allow 1e-10 for rounding."""
    return pytest.approx(value, rel=within, abs=within)


def exact_log_p(count, tables):
    return exact_log10(fisher(count, tuple(tables))) * math.log(10)


def possible_counts(n, y, z):
    return range(max(0, y + z - n), min(y, z) + 1)


def random_table(rng, n):
    """Margins that are often tiny, or nearly everything."""
    small = [int(n ** rng.random()) for _ in "yz"]
    return n, *(rng.choice([part, n - part, rng.randint(0, n)]) for part in small)


def random_count(rng, n, y, z):
    counts, mean = possible_counts(n, y, z), y * z / max(n, 1)
    deviation = math.sqrt(mean * (n - y) * (n - z)) / max(n, 1)
    count = round(mean + deviation * rng.choice([-8, -1, 0, 0.5, 2, 6, 40]))
    return min(max(count, counts[0]), counts[-1])


def test_every_small_table():
    for n in range(1, 17):
        for table in ((n, y, z) for y in range(n + 1) for z in range(n + 1)):
            for count in possible_counts(*table):
                assert log_p([count], [table]) == close(exact_log_p(count, [table]))


def test_scipy():
    rng = random.Random(0)
    for _ in range(500):
        n, y, z = table = random_table(rng, rng.choice([70, 1000, 100_000]))
        count = random_count(rng, *table)
        cells = [[count, y - count], [z - count, n - y - z + count]]
        wanted = stats.fisher_exact(cells, alternative="greater").pvalue
        assert math.exp(log_p([count], [table])) == pytest.approx(wanted, rel=1e-8, abs=1e-280)


@pytest.mark.parametrize(
    ("count", "table"),
    [(1000, (2000, 1000, 1000)), (900, (8124, 1000, 1100)), (400, (10**6, 400, 450))],
)
def test_exact_arithmetic_where_a_double_underflows(count, table):
    wanted = exact_log_p(count, [table])
    assert math.exp(wanted) == 0
    assert log_p([count], [table]) == close(wanted, 1e-13)


def log_factorial(k):
    """To 30 places, less the constant term, which `precise_log_p` cancels."""
    if k < 2000:
        return log_factorial(2000) - Decimal(math.perm(2000, 2000 - k)).ln()
    k = Decimal(k)
    series = 1 / (12 * k) - 1 / (360 * k**3) + 1 / (1260 * k**5) - 1 / (1680 * k**7)
    return (k + Decimal("0.5")) * k.ln() - k + series


def precise_log_p(count, n, y, z):
    with localcontext(prec=50, Emax=10**15):
        margins, cells = (
            (y, n - y, z, n - z, 0),
            (count, y - count, z - count, n - y - z + count, n),
        )
        first = sum(map(log_factorial, margins)) - sum(map(log_factorial, cells))
        term = tail = Decimal(1)
        while term > tail / 10**18:
            term *= Decimal((y - count) * (z - count)) / ((count + 1) * (n - y - z + count + 1))
            tail, count = tail + term, count + 1
        return float(first + tail.ln())


def test_the_precise_reference_itself():
    assert precise_log_p(900, 8124, 1000, 2100) == close(exact_log_p(900, [(8124, 1000, 2100)]))


@pytest.mark.parametrize("n", [10**7, 10**9, 3 * 10**9])
def test_billions_of_records(n):
    rng = random.Random(n)
    tables = [random_table(rng, n) for _ in range(15)]
    cases = [(random_count(rng, *table), table) for table in tables]
    cases += [(n // 2, (n, n // 2, n // 2)), (n - 9, (n, n - 9, n - 8)), (1, (n, 1, 1))]
    for count, (_, y, z) in cases:
        scores = scored([count], [(n, y, z)])
        assert scores.log_p[0] == close(precise_log_p(count, n, y, z)), (count, y, z)
        assert scores.leverage[0] == pytest.approx((count * n - y * z) / n**2, rel=1e-15, abs=0)


def test_strata_against_exact_arithmetic():
    rng = random.Random(0)
    for _ in range(400):
        tables = [
            random_table(rng, rng.choice([1, 2, 5, 30, 90])) for _ in range(rng.randint(2, 7))
        ]
        push = rng.choice([min, max, None, None])
        counts = [push(possible_counts(*t)) if push else random_count(rng, *t) for t in tables]
        scores = scored([*counts, 0], [*tables, (0, 0, 0)])
        assert scores.log_p[0] == close(exact_log_p(sum(counts), tables)), (counts, tables)
        expected = sum(Fraction(y * z, n) for n, y, z in tables)
        leverage = (sum(counts) - expected) / sum(n for n, _, _ in tables)
        assert scores.leverage[0] == pytest.approx(float(leverage), rel=1e-15, abs=1e-25)


def convolved_log_p(count, tables):
    """By whole distributions in logarithms, with no term left out."""
    *others, last = sorted(tables, key=lambda table: len(possible_counts(*table)))
    sums, least = np.zeros(1), 0
    for n, y, z in others:
        counts = possible_counts(n, y, z)
        merged = np.full(len(sums) + len(counts) - 1, -np.inf)
        for shift, term in enumerate(stats.hypergeom.logpmf(counts, n, y, z)):
            part = merged[shift : shift + len(sums)]
            np.logaddexp(part, sums + term, out=part)
        sums, least = merged, least + counts[0]
    counts = possible_counts(*last)
    tails = np.logaddexp.accumulate(stats.hypergeom.logpmf(counts, *last)[::-1])[::-1]
    needed = count - least - np.arange(len(sums)) - counts[0]
    return special.logsumexp(sums + np.append(tails, -np.inf)[needed.clip(0, len(tails))])


@pytest.mark.parametrize(
    "sizes", [(300_000, 3), (100_000, 1500, 40, 2, 1), (1500,) * 3, (2,) * 400, (50_000, *[6] * 60)]
)
def test_large_and_uneven_strata(sizes):
    rng, underflows = random.Random(len(sizes)), 0
    for trial in range(8):
        tables = [random_table(rng, n) if trial % 2 else (n, n // 2, (n + 1) // 2) for n in sizes]
        counts = [min(t[1:]) if trial < 2 else random_count(rng, *t) for t in tables]
        wanted = convolved_log_p(sum(counts), tables)
        assert log_p(counts, tables) == close(wanted, 1e-8), (counts, tables)
        underflows += wanted < -745
    assert underflows or max(sizes) == 2


@pytest.mark.parametrize("n", [10**6, 10**9])
def test_a_huge_stratum_beside_one_that_says_nothing(n):
    rng = random.Random(n)
    for table in [(n, n // 2, n // 2), *(random_table(rng, n) for _ in range(20))]:
        for count in random_count(rng, *table), min(table[1:]):
            wanted = log_p([count], [table])
            assert log_p([count, 3], [table, (5, 5, 3)]) == close(wanted, 1e-9), (count, table)


@pytest.mark.parametrize("n_strata", [1, 3, 40])
def test_the_quick_screens_reject_nothing_that_passes(n_strata):
    rng = random.Random(n_strata)
    for _ in range(300):
        tables = [random_table(rng, rng.choice([3, 40, 5000])) for _ in range(n_strata)]
        counts = [random_count(rng, *table) for table in tables]
        exact = log_p(counts, tables)
        for limit, wanted in (exact + 1e-10, exact), (exact - 1e-6, math.inf):
            assert scored(counts, tables, Thresholds(max_log_p=limit)).log_p[0] == wanted


@pytest.mark.parametrize("n_strata", [1, 3])
def test_the_two_parts_can_swap_without_changing_a_bit(n_strata):
    """Which part comes first depends on the order of the rows, so p must not."""
    rng = random.Random(0)
    for _ in range(300):
        tables = [random_table(rng, 400) for _ in range(n_strata)]
        counts = [random_count(rng, *table) for table in tables]
        assert log_p(counts, tables) == log_p(counts, [(n, z, y) for n, y, z in tables])


def test_a_count_equal_to_its_expectation_has_a_leverage_of_exactly_0():
    rng, n_equal = random.Random(0), 0
    for _ in range(4000):
        tables = [(n, rng.randint(1, n), rng.randint(1, n)) for n in (3, 3, 6, 9)]
        counts = [rng.choice(possible_counts(*table)) for table in tables]
        if sum(counts) == sum(Fraction(y * z, n) for n, y, z in tables):
            scores, n_equal = scored(counts, tables), n_equal + 1
            assert (scores.leverage[0], scores.lift[0]) == (0, 1), (counts, tables)
    assert n_equal > 100


@pytest.mark.parametrize("n_strata", [1, 2, 30])
def test_the_lower_bound_on_p_is_one_and_is_close(n_strata):
    def gap(tables):
        counts = [random_count(rng, *table) for table in tables]
        quick = scored(counts, tables, Thresholds(max_log_p=-1e-300, with_p=False)).log_p[0]
        return log_p(counts, tables), log_p(counts, tables) - quick

    rng, strata = random.Random(n_strata), range(n_strata)
    for _ in range(400):
        assert gap([random_table(rng, rng.choice([2, 9, 300, 20_000])) for _ in strata])[1] >= 0
    shops = ([(2000, rng.randint(5, 200), rng.randint(5, 200)) for _ in strata] for _ in range(300))
    assert 0 < np.median([by for exact, by in map(gap, shops) if -60 < exact < -10]) < 4


def test_thousands_of_small_strata_that_are_alike():
    tables = [(2, 1, 1)] * 9000 + [(3, 1, 2)] * 4000 + [(1, 1, 1), (4, 0, 2), (5, 5, 2)] * 50
    flips = stats.binom.pmf(range(9001), 9000, 1 / 2)
    for extra in -200, 0, 300, 1000:
        counts = [1] * (4500 + extra) + [0] * (4500 - extra) + [1, 1, 0, 1] * 1000 + [1, 0, 2] * 50
        wanted = flips @ stats.binom.sf(7500 + extra - 1 - np.arange(9001), 4000, 2 / 3)
        assert log_p(counts, tables) == close(math.log(wanted), 1e-9)
