import math

import pytest
from oracles.opus import critical_value, exact_log10

from itemsift.stats.corrections import CriticalValues


@pytest.mark.parametrize(
    ("size", "value"),
    [(2, "3.27e-10"), (3, "3.96e-14"), (5, "1.29e-21"), (6, "3.14e-25"), (8, "2.87e-32")],
)
def test_the_papers_values_for_nips(size, value):
    assert f"{math.exp(CriticalValues(0.05, 12_375).log(size)):.2e}" == value


@pytest.mark.parametrize("n_items", [2, 3, 7, 40, 5_000_000])
def test_exact_fractions(n_items):
    for size in range(2, min(n_items, 70) + 1):
        wanted = exact_log10(critical_value(size, n_items, 0.01)) * math.log(10)
        assert CriticalValues(0.01, n_items).log(size) == pytest.approx(wanted, rel=1e-14)


def test_without_correction_every_size_has_alpha():
    assert {CriticalValues(0.05, 100, False).log(size) for size in (2, 9)} == {math.log(0.05)}
