"""Credible intervals for posteriors known in closed form. Every argument broadcasts.

A shortest interval has the same density at both ends. For these posteriors such pairs of ends
can be written down, which leaves one equation to solve: that they enclose the right probability.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.optimize.elementwise import find_root

from lib.checks import Floats, count, floats, non_negative, positive, require
from lib.numerics import Interval

LARGEST = 1e12
NODES, WEIGHTS = special.roots_laguerre(12)


def beta_equal_tail(a: ArrayLike, b: ArrayLike, mass: ArrayLike) -> Interval:
    """Return the interval of Beta(`a`, `b`) that leaves (1 − `mass`)/2 on each side (chapter 5).

    A flat prior and k successes in n give a = k + 1 and b = n − k + 1. The arguments have no
    units, and broadcast.

    >>> low, high = beta_equal_tail(7, 4, 0.89)
    >>> print(f"{low:.4f} to {high:.4f}")
    0.4003 to 0.8454
    """
    a, b, mass = _beta_arguments(a, b, mass)
    tail = (1 - mass) / 2
    return Interval(special.betaincinv(a, b, tail), special.betaincinv(a, b, 1 - tail))


def beta_highest_density(a: ArrayLike, b: ArrayLike, mass: ArrayLike) -> Interval:
    """Return the shortest interval that holds `mass` of Beta(`a`, `b`) (chapter 6).

    It reaches 0 or 1 if the density peaks there. For the flat Beta(1, 1), where all are equally
    short, it is the central one. With a and b both below 1 the region is in two pieces, and is
    refused: use `highest_density`. The arguments have no units, and broadcast.

    >>> low, high = beta_highest_density(7, 4, 0.89)
    >>> print(f"{low:.4f} to {high:.4f}")
    0.4208 to 0.8620
    """
    a, b, mass = _beta_arguments(a, b, mass)
    require("a or b", a, (a >= 1) | (b >= 1), "at least 1 for the region to be in one piece")
    low, high = np.zeros(a.shape), np.ones(a.shape)
    peaked = (a > 1) & (b > 1)
    falls, rises, flat = ~peaked & (a < b), ~peaked & (a > b), ~peaked & (a == b)
    high[falls] = special.betaincinv(a[falls], b[falls], mass[falls])
    low[rises] = special.betaincinv(a[rises], b[rises], 1 - mass[rises])
    low[flat], high[flat] = (1 - mass[flat]) / 2, (1 + mass[flat]) / 2
    a, b, mass = a[peaked], b[peaked], mass[peaked]

    def ends(width: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """The two points of equal density that are `width` apart in log-odds."""
        upper = np.expm1(-width * (a - 1) / (a + b - 2)) / np.expm1(-width)
        return upper * np.exp(-width * (b - 1) / (a + b - 2)), upper

    def left_out(width: Floats, a: Floats, b: Floats) -> Floats:
        lower, upper = ends(width, a, b)
        return special.betainc(a, b, lower) + special.betainc(b, a, 1 - upper)

    width = _width(left_out, mass, np.sqrt(1 / (a - 1) + 1 / (b - 1)), a, b)
    low[peaked], high[peaked] = ends(width, a, b)
    return Interval(low[()], high[()])


def poisson_background_interval(n: ArrayLike, background: ArrayLike, mass: ArrayLike) -> Interval:
    """Return the shortest credible interval for a source over a known background (chapter 7).

    With `n` counts in all and a flat prior on the source's mean count s ≥ 0,

        p(s | n) ∝ (s + background)^n exp(−s),

    as in Kraft, Burrows and Nousek (1991). When `low` is 0, `high` is an upper limit. Everything
    but `mass` is in counts, and the arguments broadcast.

    >>> low, high = poisson_background_interval(9, 1.5, 0.99)
    >>> print(f"{low:.2f} to {high:.2f}")
    1.77 to 17.69
    """
    n, background, mass = np.broadcast_arrays(
        count("n", n), non_negative("background", background), credible_mass(mass)
    )
    for name, value in (("n", n), ("background", background)):
        require(name, value, value <= LARGEST, "at most 1e12")

    def start(width: Floats, n: Floats, background: Floats) -> Floats:
        """Where an interval of this width has the same density at both ends, or else 0."""
        return np.maximum(n / special.exprel(width / np.maximum(n, 1)) - background, 0)

    def left_out(width: Floats, n: Floats, background: Floats) -> Floats:
        low = start(width, n, background)
        return 1 - _source_above(low, n, background) + _source_above(low + width, n, background)

    width = _width(left_out, mass, np.sqrt(n + 1), n, background)
    low = start(width, n, background)
    return Interval(low, low + width)


def credible_mass(mass: ArrayLike) -> Floats:
    """Return `mass` as floats strictly between 0 and 1."""
    mass = floats("mass", mass)
    require("mass", mass, (mass > 0) & (mass < 1), "above 0 and below 1 (0.95 for 95%)")
    return mass


def _beta_arguments(a: ArrayLike, b: ArrayLike, mass: ArrayLike) -> tuple[Floats, ...]:
    a, b = positive("a", a), positive("b", b)
    require("a + b", a + b, a + b <= LARGEST, "at most 1e12")
    return np.broadcast_arrays(a, b, credible_mass(mass))


def _width(left_out: Callable[..., Floats], mass: Floats, scale: Floats, *shape: Floats) -> Floats:
    """The width, within e^±50 of `scale`, at which `left_out(width, *shape)` is 1 − `mass`."""

    def sigmas(outside: Floats) -> Floats:  # nearly proportional to the width, so quick to solve
        return -special.ndtri(np.clip(outside, 1e-300, 1 - 1e-16) / 2)

    def surplus(log_width: Floats, mass: Floats, *shape: Floats) -> Floats:
        return np.log(sigmas(left_out(np.exp(log_width), *shape)) / sigmas(1 - mass))

    bracket = np.log(scale) - 50, np.log(scale) + 50
    return np.exp(find_root(surplus, bracket, args=(mass, *shape), tolerances={"xatol": 1e-13}).x)


def _source_above(s: Floats, n: Floats, background: Floats) -> Floats:
    """P(source > s), a ratio of incomplete gamma functions."""
    total = special.gammaincc(n + 1, background)
    chance = np.array(special.gammaincc(n + 1, background + s) / np.maximum(total, 1e-100))
    faint = total < 1e-100  # far fewer counts than the background alone should give
    chance[faint] = _faint_tail(n[faint], background[faint], s[faint])
    return chance


def _faint_tail(n: Floats, background: Floats, s: Floats) -> Floats:
    """P(source > s) where the incomplete gamma functions underflow.

    Each is then its integrand at the lower limit, times the integral of a near-exponential.
    """
    x = np.stack([background + s, background])
    t = NODES[:, None, None] / (x - n)
    integral = np.tensordot(WEIGHTS, np.exp(n * (np.log1p(t) - t)), axes=1) * x / (x - n)
    return np.exp(n * np.log1p(s / background) - s) * integral[0] / integral[1]
