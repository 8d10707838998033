"""Upper tails of the normal and Student's t distributions, in logarithms.

The normal tail is from Mills' ratio where `erfc` would underflow, and its inverse is by Newton's
method. The t tail is the incomplete beta function's continued fraction, by Lentz's method.
"""

import math

from itemsift.kernels.jit import kernel, routine

_LOG_HALF, _LOG_ROOT_PI = math.log(0.5), math.log(math.pi) / 2
_LOG_ROOT_TAU = math.log(math.tau) / 2


@routine
def log_normal_tail(z: float) -> float:
    """ln P(Z > z)."""
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    x = 1 / (z * z)
    series = x * (-1 + x * (3 + x * (-15 + x * (105 - x * 945))))
    return -z * z / 2 - _LOG_ROOT_TAU - math.log(z) + math.log1p(series)


@routine
def normal_quantile(log_p: float) -> float:
    """The z with ln P(Z > z) = `log_p`, for p up to a half."""
    z = math.sqrt(-2 * log_p)  # too large, and the tail is log-concave, so the steps only go down
    for _ in range(50):
        log_tail = log_normal_tail(z)
        hazard = math.exp(-z * z / 2 - _LOG_ROOT_TAU - log_tail) if z < 1000 else z
        step = (log_p - log_tail) / hazard
        z -= step
        if step < 1e-15 * (1 + z):
            break
    return z


@routine
def _beta_fraction(a: float, b: float, x: float) -> float:
    """I_x(a, b), over x^a (1 - x)^b / B(a, b)."""
    c, d = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction = d / a
    for m in range(1, 10_000):
        before = fraction
        for top in m * (b - m) / (a + 2 * m - 1), -(a + m) * (a + b + m) / (a + 2 * m + 1):
            term = top * x / (a + 2 * m)
            c, d = 1 + term / c, 1 / (1 + term * d)
            fraction *= c * d
        if abs(fraction - before) <= 1e-15 * abs(fraction):
            break
    return fraction


@routine
def log_t_tail(t: float, df: float) -> float:
    """ln P(T > t)."""
    if t == 0:
        return _LOG_HALF
    a, odds = df / 2, t * t / df
    log_gammas = math.lgamma(a + 0.5) - math.lgamma(a) if a < 1e4 else math.log(a) / 2 - 1 / (8 * a)
    log_front = log_gammas - _LOG_ROOT_PI + math.log(odds) / 2 - (a + 0.5) * math.log1p(odds)
    is_far = (
        odds * (a + 1) > 1.5
    )  # the fraction converges on one side, and symmetry gives the other
    first, second, x = (a, 0.5, 1.0) if is_far else (0.5, a, odds)
    log_beta = log_front + math.log(_beta_fraction(first, second, x / (1 + odds)))
    log_tail = _LOG_HALF + (log_beta if is_far else math.log1p(-math.exp(log_beta)))
    return log_tail if t > 0 else math.log1p(-math.exp(log_tail))


@kernel
def t_quantile(p: float, df: float) -> float:
    """The t with P(T > t) = p, by bisection, for p from 0.001 to a half."""
    low, high = 0.0, 1000.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if log_t_tail(middle, df) > math.log(p) else (low, middle)
    return high
