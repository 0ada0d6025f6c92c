"""The luminosity function of standard candles, fitted through noise and selection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import RectBivariateSpline

from lib import checks
from lib.checks import Floats, in_unit, measured
from lib.malmquist import magnitude_bias
from lib.numerics import normal_density
from lib.selection.bins import chances_kept, complete_rows, likelihoods, parallax_of, star_columns

# The flat prior, in mag: the mean of the stars that are seen, and the spread.
PRIOR_BOX = np.array([[-25.0, 25.0], [0.02, 3.0]])
COARSE, FINE = 17, 101  # grid points a side: where the likelihood is computed, and interpolated
NEGLIGIBLE = -10  # ln of a posterior density, relative to the peak


@dataclass(frozen=True)
class Interval:
    """A posterior median, and the ends of an equal-tail credible interval."""

    median: float
    low: float
    high: float


@dataclass(frozen=True)
class CandleFit:
    """Intervals for `mean` and `spread`, and their joint `density[i, j]` on a grid.

    Row i is at `spreads[i]` and column j at `means[j]`, as a contour plot expects.
    """

    mean: Interval
    spread: Interval
    means: Floats
    spreads: Floats
    density: Floats


def fit_candles(
    parallax: ArrayLike,
    error: ArrayLike,
    magnitude: ArrayLike,
    min_parallax: ArrayLike | None = None,
    slope: float = 0.6,
    mass: float = 0.9,
) -> CandleFit:
    """The posterior of a luminosity function `Normal(mean, spread)`, in mag (chapter 14).

    In a magnitude-limited survey whose counts go as `10^(slope m)`, a star of apparent `magnitude`
    m has `M ~ Normal(mean − slope ln(10) spread², spread)`, wherever the limit lies. Its likelihood
    is the integral of that times `Normal(parallax; 10^((M − m + 10) / 5), error)` over M, in mas.
    If the sample was also cut at `min_parallax` (one value, or one a star), the likelihood is
    divided by the chance of passing that cut. `slope=0` ignores the magnitude limit.

    Priors are flat, with `spread` from 0.02 to 3. The intervals hold `mass` of the posterior.
    Keep negative parallaxes in. Stars with a missing value are left out, and one that is over 25
    standard deviations from the rest carries no weight. Check that the Gaussian suits your stars:
    a few giants among dwarfs widen `spread`, and so move `mean` a long way.

    >>> from lib.selection import simulate_candles
    >>> stars = simulate_candles(2000, 0.6, 0.5, limit=11, error=0.2, rng=np.random.default_rng(1))
    >>> fit = fit_candles(stars.parallax, stars.error, stars.magnitude)
    >>> print(f"{fit.mean.median:.1f} {fit.spread.median:.1f}")
    0.6 0.5
    """
    checks.require("mass", mass, 0 < checks.finite("mass", mass) <= 0.999, "in (0, 0.999]")
    more = [measured("magnitude", magnitude, "mag")]
    if min_parallax is not None:
        more.append(in_unit("min_parallax", min_parallax, "mas"))
    stars = complete_rows(star_columns(parallax, error, *more), at_least=5)
    if min_parallax is not None:
        checks.finite("min_parallax", stars[3])
        checks.require("parallax", stars[0], stars[0] >= stars[3], "at least min_parallax")

    seen, spreads, log_posterior = _zoom(stars)
    spline = RectBivariateSpline(spreads, seen, log_posterior)
    spreads = np.linspace(spreads[0], spreads[-1], FINE)
    bias = magnitude_bias(spreads, slope)[:, None]
    means = np.linspace(seen[0] - bias.max(), seen[-1] - bias.min(), 2 * FINE)
    fine_seen = np.linspace(seen[0], seen[-1], FINE)
    rows = zip(bias, np.exp(spline(spreads, fine_seen)), strict=True)
    density = np.array([np.interp(means + shift, fine_seen, row, 0, 0) for shift, row in rows])
    density /= np.trapezoid(np.trapezoid(density, means), spreads)
    mean = _interval(means, np.trapezoid(density, axis=0), mass)
    return CandleFit(mean, _interval(spreads, np.trapezoid(density), mass), means, spreads, density)


def _interval(grid: Floats, density: Floats, mass: float) -> Interval:
    cumulative = cumulative_trapezoid(density, initial=0)
    levels = np.array([1, 1 - mass, 1 + mass]) / 2
    return Interval(*np.interp(levels * cumulative[-1], cumulative, grid).tolist())


def _zoom(stars: list[Floats]) -> tuple[Floats, Floats, Floats]:
    """Move and shrink a grid of (mean of the stars seen, spread) until the posterior fills it."""
    parallax, error, magnitude = stars[:3]
    guess = np.median(magnitude + 5 * np.log10(np.maximum(parallax, error) / 100))
    box = np.array([[guess - 0.8, guess + 0.8], [0.1, 1.0]])
    for _ in range(50):
        box = np.clip(box, PRIOR_BOX[:, :1], PRIOR_BOX[:, 1:])
        seen, spreads = np.linspace(box[:, 0], box[:, 1], COARSE, axis=-1)
        log_posterior = _log_likelihood(seen, spreads, stars)
        log_posterior -= log_posterior.max()
        settled = True
        for axis, grid in enumerate([seen, spreads]):
            first, last = np.flatnonzero(log_posterior.max(axis=axis) > NEGLIGIBLE)[[0, -1]]
            spills = np.array([first == 0, last == COARSE - 1])
            at_prior_edge = box[axis] == PRIOR_BOX[axis]
            if axis == 0 and any(spills & at_prior_edge):
                raise ValueError("these parallaxes are too noisy to fix the mean magnitude")
            settled &= last - first >= COARSE // 2 and not any(spills & ~at_prior_edge)
            margin = np.where(spills, COARSE // 3, 1.2) * (grid[1] - grid[0])
            box[axis] = grid[first] - margin[0], grid[last] + margin[1]
        if settled:
            return seen, spreads, log_posterior
    raise ValueError("no Gaussian luminosity function fits these stars: look for outliers")


def _log_likelihood(seen: Floats, spreads: Floats, stars: list[Floats]) -> Floats:
    """ln L for each spread (rows) and each mean of the stars seen (columns)."""
    parallax, error, magnitude = stars[:3]
    # Bins in M cover every trial population, and any star that clearly lies outside them all.
    clear = parallax > 5 * error
    naive = magnitude[clear] + 5 * np.log10(parallax[clear] / 100)
    low = naive.min(initial=seen[0] - 5 * spreads[-1])
    high = naive.max(initial=seen[-1] + 5 * spreads[-1])
    # A bin this narrow moves the answer by under a tenth of its uncertainty.
    step = max(spreads[0], spreads[-1] / 8) / max(3, len(parallax) ** 0.25)
    edges = np.linspace(low - step, high + step, min(int((high - low) / step) + 3, 2000))
    centres = (edges[1:] + edges[:-1]) / 2
    z = (centres - seen[:, None]) / spreads[:, None, None]
    populations = normal_density(np.minimum(np.abs(z), 25)).reshape(-1, len(centres))
    populations /= populations.sum(axis=-1, keepdims=True)

    total = np.zeros(len(populations))
    for first in range(0, len(parallax), 1000):
        parallax_part, error_part, magnitude_part, *cut = (c[first : first + 1000] for c in stars)
        bins = parallax_of(edges, magnitude_part[:, None])
        # The floor keeps ln L finite where a trial population cannot explain a star at all.
        likelihood = populations @ (likelihoods(bins, parallax_part, error_part).T + 1e-150)
        if cut:
            likelihood /= populations @ (chances_kept(bins, cut[0], error_part).T + 1e-100)
        total += np.log(likelihood).sum(axis=-1)
    return total.reshape(len(spreads), len(seen))
