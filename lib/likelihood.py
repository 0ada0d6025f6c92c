"""Maximum likelihood, likelihood intervals and confidence limits (chapter 4).

For a model of your own, pass a function and one `(low, high)` range for each of its one or two
parameters. The function takes one 1-D array per parameter, and returns ln L for each entry.

A range says where to look. If the answer runs on past it you get an error, unless that end is
a true edge: you wrote it as `Edge(0)`, or the function is −inf or NaN beyond it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.optimize.elementwise import find_minimum, find_root

from lib import engine
from lib.checks import Floats, count, floats, positive, probability, require, single
from lib.engine import Edge, LogDensity, Range
from lib.numerics import Interval

__all__ = [
    "Edge",
    "Interval",
    "Peak",
    "binomial_coverage",
    "binomial_interval",
    "likelihood_interval",
    "maximum_likelihood",
    "poisson_limits",
]

ONE_SIGMA = float(special.ndtr(1))


@dataclass(frozen=True)
class Peak:
    """Where a log-density is highest.

    `at` is a number for one parameter and an array for two. `log_value` is the height there.
    `on_edge` is true if the parameters can go no further, or ln L jumps there, so that the
    slope need not be zero.
    """

    at: Floats
    log_value: float
    on_edge: bool


def maximum_likelihood(
    log_likelihood: LogDensity, *ranges: Range, points: int | None = None
) -> Peak:
    """Return the `Peak` at which ln L is greatest, for one or two parameters (chapter 4).

    A peak is found from its slopes, however narrow it is. One whose slopes are hidden, by a floor
    or another peak, is found down to a σ of 1/10,000 of the range in one parameter, and 1/400 in
    two. For a narrower one, ask for more `points` along each parameter in the first pass. Equal
    peaks, a flat ridge, an unbounded ln L and a best fit that runs past the ranges are errors.

    >>> peak = maximum_likelihood(lambda rate: 3 * np.log(rate) - rate, (0, 20))  # three photons
    >>> print(f"{peak.at:.4f}")
    3.0000
    """
    best, _ = engine.highest_maximum(engine.Exploration(log_likelihood, ranges, points))
    return Peak(best.at.squeeze()[()], best.height, best.on_edge)


def likelihood_interval(
    log_likelihood: LogDensity, ends: Range, drop: float = 0.5, *, points: int | None = None
) -> list[Interval]:
    """Return the values of one parameter for which ln L ≥ ln L_max − `drop` (chapter 4).

    The result is a list, because several peaks may reach that level. With much data, drops of
    0.5 and 1.92 cover the truth 68.3% and 95% of the time. `ends` is the range to search, and
    `points` is as for `maximum_likelihood`.

    >>> [(low, high)] = likelihood_interval(lambda rate: 3 * np.log(rate) - rate, (0, 20))
    >>> print(f"{low:.3f} to {high:.3f}")
    1.584 to 5.080
    """
    drop = single("drop", positive("drop", drop))
    explored = engine.Exploration(log_likelihood, [ends], points, drop)
    best = engine.maxima(explored, margin=0)[0]
    level = best.height - drop
    explored.require_lower_beyond(best.at, level)

    x, order = np.unique(np.append(explored.points, best.at), return_index=True)
    heights = np.append(explored.values, best.height)[order]
    # A peak may just reach the level between two points, or a valley just dip under it.
    turns = np.hstack([_turning_points(explored, x, heights, level, sign) for sign in (1, -1)])
    x, order = np.unique(np.append(x, turns), return_index=True)
    fits = np.append(heights, explored.surface([turns]))[order] >= level
    (before,) = np.nonzero(fits[:-1] != fits[1:])
    crossings = find_root(
        lambda x: np.maximum(explored.surface([x]) - level, -1), (x[before], x[before + 1])
    ).x
    limits = np.concatenate([explored.low[fits[:1]], crossings, explored.high[fits[-1:]]])
    return [Interval(*pair) for pair in limits.reshape(-1, 2).tolist()]


def binomial_interval(n: ArrayLike, k: ArrayLike, drop: ArrayLike = 0.5) -> Interval:
    """Return the likelihood interval for a probability b, from `k` successes in `n` (chapter 4).

    It holds every b with ln L(b) ≥ ln L(k/n) − `drop`, where L = b^k (1 − b)^(n − k). The
    arguments have no units, and broadcast.

    >>> low, high = binomial_interval(9, 6)
    >>> print(f"{low:.4f} to {high:.4f}")
    0.5016 to 0.8078
    """
    n, k, drop = _trials(n), count("k", k), positive("drop", drop)
    require("k", k, k <= n, "at most n")
    low = k / n * np.exp(_log_shrinkage(k, n - k, drop))
    high = k / n - (n - k) / n * np.expm1(_log_shrinkage(n - k, k, drop))
    return Interval(low, np.minimum(high, 1))


def binomial_coverage(n: ArrayLike, b_true: ArrayLike, drop: ArrayLike = 0.5) -> Floats:
    """Return the exact chance that `binomial_interval` will contain `b_true` (chapter 4).

    This is the sum of Binomial(k; n, b_true) over the k whose interval contains it. The arguments
    have no units, and broadcast.

    >>> print(f"{binomial_coverage(10, 0.2, drop=1.92):.3f}")  # not the promised 0.95
    0.860
    """
    n, b, drop = np.broadcast_arrays(
        _trials(n), probability("b_true", b_true), positive("drop", drop)
    )
    # The k that cover form one run about n b, so bisect for the last before it and the last in it.
    centre = np.floor(n * b)
    covers = np.stack([centre + 1, centre])
    misses = np.stack([np.full_like(n, -1), n + 1])
    while np.any(undecided := np.abs(covers - misses) > 1):
        k = np.floor((covers + misses) / 2)
        inside = special.kl_div(k, n * b) + special.kl_div(n - k, n * (1 - b)) <= drop
        covers = np.where(undecided & inside, k, covers)
        misses = np.where(undecided & ~inside, k, misses)
    k = np.stack([misses[0], covers[1]])
    chance_of_more = np.where(k < 0, 1, np.where(k < n, special.betainc(k + 1, n - k, b), 0))
    return chance_of_more[0] - chance_of_more[1]


def poisson_limits(n: ArrayLike, cl: ArrayLike = ONE_SIGMA) -> Interval:
    """Return confidence limits on the mean count, given `n` counts and no background (chapter 4).

    As in Gehrels (1986), each limit is one-sided at level `cl`:

        P(N ≥ n | low) = P(N ≤ n | high) = 1 − cl,

    and low = 0 if n = 0. Together they make a central interval of level 2 cl − 1. The default is
    the Gaussian 1σ level, 0.8413. The limits are in counts, and the arguments broadcast. For a
    source over a background, see `lib.posterior.poisson_background_interval`.

    >>> low, high = poisson_limits(3)
    >>> print(f"{low:.3f} to {high:.3f}")
    1.367 to 5.918
    """
    n, cl = count("n", n), floats("cl", cl)
    require("cl", cl, (cl >= 0.5) & (cl < 1), "at least 0.5 and below 1")
    # A catalogue repeats the same few counts, and each need be solved only once.
    n, back = np.unique(n, return_inverse=True) if cl.ndim == 0 else (n, ())
    low = np.where(n > 0, special.gammaincinv(n, 1 - cl), 0)
    return Interval(low[back], special.gammainccinv(n + 1, 1 - cl)[back])


def _turning_points(
    explored: engine.Exploration, x: Floats, heights: Floats, level: float, sign: int
) -> Floats:
    """The minima of `sign` × ln L whose lowest sample misses the level by less than 1."""
    gap = sign * (heights - level)
    lowest = (gap[1:-1] < gap[:-2]) & (gap[1:-1] <= gap[2:]) & (gap[1:-1] >= 0) & (gap[1:-1] < 1)
    if not lowest.any():
        return np.empty(0)
    bracket = x[:-2][lowest], x[1:-1][lowest], x[2:][lowest]
    found = find_minimum(
        lambda x: sign * np.maximum(explored.surface([x]) - level, -100),
        bracket,
        tolerances={"xrtol": 1e-15, "fatol": 1e-9},
    )
    return np.where(np.isfinite(found.x), found.x, bracket[1])


def _trials(n: ArrayLike) -> Floats:
    n = count("n", n)
    require("n", n, (n >= 1) & (n <= 1e12), "from 1 to 1e12")
    return n


def _log_shrinkage(wins: Floats, losses: Floats, drop: Floats) -> Floats:
    """u = ln(b / best b) at the interval's lower end. Working with the ratio keeps every digit."""

    def excess_fall(u: Floats, k: Floats, losses: Floats, drop: Floats) -> Floats:
        return -k * u - special.xlog1py(losses, -k / np.maximum(losses, 1) * np.expm1(u)) - drop

    k = np.maximum(wins, 1)  # with no wins the lower end is 0, whatever this gives
    # The losses can raise ln L by less than k, so it has fallen far enough by u = −1 − drop / k.
    return find_root(excess_fall, (-1 - drop / k, 0), args=(k, losses, drop)).x
