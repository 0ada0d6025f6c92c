"""Summaries of a posterior on a grid. Each is in the units of the parameter."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from lib.checks import Floats, count, floats, probability, require, single
from lib.numerics import Interval
from lib.posterior.exact import credible_mass
from lib.posterior.grid import JointPosterior, Posterior


def mean(posterior: Posterior) -> float:
    """Return the posterior mean, ∫ x p(x) dx (chapter 6).

    >>> from lib.posterior import Edge, grid_posterior
    >>> print(f"{mean(grid_posterior(lambda s: -s / 2, (Edge(0), 50))):.3f}")
    2.000
    """
    _require_one_parameter(posterior)
    if posterior.heavy_tails:
        raise ValueError(
            "the tails beyond the range are too heavy to trust a mean or a standard deviation; "
            "widen the range, or use quantiles"
        )
    return float(posterior.x @ posterior.probability)


def standard_deviation(posterior: Posterior) -> float:
    """Return the square root of the posterior variance, ∫ (x − mean)² p(x) dx (chapter 6).

    >>> from lib.posterior import grid_posterior
    >>> print(f"{standard_deviation(grid_posterior(lambda x: -(x**2) / 8, (-20, 20))):.3f}")
    2.000
    """
    return float(np.sqrt((posterior.x - mean(posterior)) ** 2 @ posterior.probability))


def probability_below(posterior: Posterior, x: ArrayLike) -> Floats:
    """Return the probability that the parameter is below `x`, a number or an array (chapter 6).

    The error is absolute, so do not read a very small tail probability from this.

    >>> from lib.posterior import grid_posterior
    >>> print(f"{probability_below(grid_posterior(lambda x: -(x**2) / 2, (-9, 9)), 1):.4f}")
    0.8413
    """
    x = floats("x", x)
    require("x", x, ~np.isnan(x), "a number")
    return np.interp(x, posterior.edges, _cumulative(posterior))


def quantile(posterior: Posterior, q: ArrayLike) -> Floats:
    """Return the value with probability `q` below it; 0.5 gives the median (chapter 6).

    >>> from lib.posterior import Edge, grid_posterior
    >>> print(f"{quantile(grid_posterior(lambda s: -s, (Edge(0), 30)), 0.95):.3f}")  # no photons
    2.996
    """
    q = probability("q", q)
    _require_known_tail(posterior, np.minimum(q, 1 - q))
    return np.interp(q, _cumulative(posterior), posterior.edges)


def equal_tail(posterior: Posterior, mass: ArrayLike) -> Interval:
    """Return the credible interval that leaves (1 − `mass`)/2 on each side (chapter 6).

    >>> from lib.posterior import grid_posterior
    >>> low, high = equal_tail(grid_posterior(lambda x: -(x**2) / 2, (-9, 9)), 0.95)
    >>> print(f"{low:.2f} to {high:.2f}")
    -1.96 to 1.96
    """
    tail = (1 - credible_mass(mass)) / 2
    return Interval(*quantile(posterior, np.array([tail, 1 - tail])))


def highest_density(posterior: Posterior, mass: float) -> list[Interval]:
    """Return the region {x: p(x) ≥ level} that holds `mass`, as a list of pieces (chapter 6).

    >>> from lib.posterior import grid_posterior
    >>> two_peaks = grid_posterior(lambda x: -((abs(x) - 5) ** 2) / 2, (-15, 15))
    >>> np.round(highest_density(two_peaks, 0.95), 2).tolist()
    [[-6.96, -3.04], [3.04, 6.96]]
    """
    mass = single("mass", credible_mass(mass))
    _require_known_tail(posterior, 1 - mass)
    # The density is joined by straight lines, and drops to zero at each end of the range.
    x = np.concatenate([posterior.edges[[0, 0]], posterior.x, posterior.edges[[-1, -1]]])
    density = np.concatenate([[0], posterior.density[[0]], posterior.density])
    density = np.append(density, [density[-1], 0])
    cumulative = _cumulative(posterior)

    def pieces(log_level: float) -> Floats:
        level = np.exp(log_level)
        above = density > level
        (i,) = np.nonzero(above[:-1] != above[1:])
        fraction = (level - density[i]) / (density[i + 1] - density[i])
        return (x[i] + fraction * (x[i + 1] - x[i])).reshape(-1, 2)

    def surplus(log_level: float) -> float:
        return np.diff(np.interp(pieces(log_level), posterior.edges, cumulative)).sum() - mass

    lowest = np.log((1 - mass) / (x[-1] - x[0]) / 10)
    log_level = optimize.brentq(surplus, lowest, np.log(density.max()) + 1, maxiter=500)
    if abs(surplus(log_level + 1e-9) - surplus(log_level - 1e-9)) > 1e-3:
        raise _flat()
    return [Interval(*piece) for piece in pieces(log_level).tolist()]


def contour_level(joint: JointPosterior, mass: ArrayLike) -> Floats:
    """Return the density whose contour encloses `mass` of a joint posterior (chapter 6).

    `contour` wants rising levels, so list the largest mass first. For a Gaussian the level is
    (1 − mass) times the peak density.

    >>> from lib.posterior import joint_posterior
    >>> joint = joint_posterior(lambda x, y: -(x**2 + y**2) / 2, (-9, 9), (-9, 9))
    >>> np.round(contour_level(joint, [0.95, 0.68]) / joint.density.max(), 2).tolist()
    [0.05, 0.32]
    """
    mass = credible_mass(mass)
    _require_known_tail(joint.marginals[0], 1 - mass)
    order = np.argsort(joint.density, axis=None)
    density = joint.density.ravel()[order]
    outside = np.cumsum(joint.probability.ravel()[order])
    level = np.interp(1 - mass, outside, density)
    below, above = (np.searchsorted(density, level * (1 + e)) for e in (-1e-9, 1e-9))
    if np.any(np.diff(np.append(0, outside)[np.array([below, above])], axis=0) > 0.02):
        raise _flat()
    return level


def sample(posterior: Posterior | JointPosterior, size: int, rng: np.random.Generator) -> Floats:
    """Draw `size` independent values: pick a cell by its probability, then a point in it.

    A `JointPosterior` gives two rows, so write `x, y = sample(joint, size, rng)` (chapter 6).

    >>> from lib.posterior import Edge, grid_posterior
    >>> draws = sample(grid_posterior(lambda s: -s, (Edge(0), 30)), 10**5, np.random.default_rng(1))
    >>> print(f"{draws.mean():.1f}")
    1.0
    """
    size = int(single("size", count("size", size)))
    parts = [posterior] if isinstance(posterior, Posterior) else posterior.marginals
    chances = posterior.probability.T
    # By the cumulative probability, so that a slightly different grid gives nearly the same draws.
    cumulative = np.cumsum(chances)
    cells = np.searchsorted(cumulative, rng.random(size) * cumulative[-1], side="right")
    draws = [
        part.edges[i] + rng.random(size) * np.diff(part.edges)[i]
        for part, i in zip(parts, np.unravel_index(cells, chances.shape), strict=True)
    ]
    return draws[0] if len(draws) == 1 else np.array(draws)


def _require_one_parameter(posterior: Posterior) -> None:
    if not isinstance(posterior, Posterior):
        raise TypeError("this needs a Posterior of one parameter, such as one of joint.marginals")


def _cumulative(posterior: Posterior) -> Floats:
    _require_one_parameter(posterior)
    running = np.append(0, np.cumsum(posterior.probability))
    return running / running[-1]


def _require_known_tail(posterior: Posterior, tail: ArrayLike) -> None:
    _require_one_parameter(posterior)
    least = max(100 * posterior.missing, 1e-7)
    advice = " (a wider range would lower this limit)" if least > 1e-7 else ""
    require("the tail probability", tail, np.asarray(tail) >= least, f"{least:.2g} or more{advice}")


def _flat() -> ValueError:
    return ValueError(
        "the density is flat at this level, so no one region is highest; use equal_tail"
    )
