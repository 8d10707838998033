"""The tails that the design-based test goes through, against SciPy and quadrature."""

import math

import numba
import pytest
from oracles.design import log_t_tail as wanted_t_tail
from scipy import special, stats

from itemsift.stats.distributions.tails import log_t_tail, normal_quantile, t_quantile


@numba.njit
def both(log_p, t, df):
    return normal_quantile(log_p), log_t_tail(t, df)


@pytest.mark.parametrize("log_p", [-0.6932, -1, -3, -40, -449, -455, -800, -1e5, -1e6, -2e9])
def test_normal_quantile(log_p):
    assert both(float(log_p), 1.0, 1.0)[0] == pytest.approx(-special.ndtri_exp(log_p), 1e-11, 1e-13)


@pytest.mark.parametrize("df", [1, 2, 7, 199, 19_999, 20_001, 1e6, 1e8])
def test_t_tail(df):
    for t in -5, -0.3, 0, 1e-9, 0.4, 1.7, 1.75, 3, 9, 40, 2000:
        assert both(-1.0, float(t), float(df))[1] == pytest.approx(wanted_t_tail(t, df), 1e-7)
    assert t_quantile(0.025, float(df)) == pytest.approx(stats.t.isf(0.025, df), 1e-7)


def test_far_beyond_underflow():
    assert both(-1.0, 1e4, 1.0)[1] == pytest.approx(math.log(math.atan(1e-4) / math.pi), 1e-13)
    assert both(-1.0, 100.0, 1e12)[1] == pytest.approx(special.log_ndtr(-100), 1e-8)
