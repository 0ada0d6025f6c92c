"""From a noisy parallax to a distance: Lutz–Kelker bias, and a proper prior (chapter 13).

Lutz and Kelker put a power-law prior on the parallax, which needs a cut-off. Bailer-Jones (2015)
lets the density of stars fall exponentially with distance, which needs none. Arguments broadcast.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root

from lib import checks
from lib.checks import Floats, in_unit
from lib.numerics import LN10, Progress, gauss_nodes, in_chunks, power_law_peak

__all__ = [
    "Distances",
    "distance_density",
    "distances",
    "in_unit",
    "lutz_kelker",
    "lutz_kelker_density",
    "lutz_kelker_mode",
]


def lutz_kelker(f: ArrayLike, p: ArrayLike = 4, z_min: ArrayLike = 0.2) -> Floats:
    """Posterior mean of `M_true − M_naive = 5 log10 Z`, in mag (chapter 13).

    Z is the true parallax over the observed one, and `f` the error over the observed parallax.
    The posterior is `Z^−p exp(−(Z − 1)² / 2f²)`; `p = 4` is uniformly filled space. It cannot be
    normalised down to zero, so it is cut at `z_min`, and for large `f` the cut decides the answer.

    >>> print(lutz_kelker([0.05, 0.10, 0.15, 0.175]).round(2))
    [-0.02 -0.11 -0.28 -0.43]
    """
    f = checks.non_negative("f", f)
    tiny = 1e-100  # gives the limit as f → 0
    mean, _ = _mean_and_log_norm(np.maximum(f, tiny), *_checked_power_law(p, z_min))
    return np.where(f > tiny, mean, 0.0)[()]


def lutz_kelker_mode(f: ArrayLike, p: ArrayLike = 4) -> Floats:
    """`5 log10 Z`, in mag, at the peak `Z = (1 + sqrt(1 − 4 p f²)) / 2` (chapter 13).

    The posterior of `lutz_kelker` has no peak for `f > 1 / (2 sqrt p)`; the result is then NaN.

    >>> print(lutz_kelker_mode([0.1, 0.3]).round(3))
    [-0.093    nan]
    """
    return 5 * np.log10(power_law_peak(checks.non_negative("f", f), checks.finite("p", p)))


def lutz_kelker_density(
    z: ArrayLike, f: ArrayLike, p: ArrayLike = 4, z_min: ArrayLike = 0.2
) -> Floats:
    """The posterior `Z^−p exp(−(Z − 1)² / 2f²)` at `z`, normalised above `z_min` (chapter 13).

    >>> print(lutz_kelker_density([0.1, 1], f=0.1).round(2))
    [0.   3.59]
    """
    z, f = checks.finite("z", z), checks.positive("f", f)
    p, z_min = _checked_power_law(p, z_min)
    _, log_norm = _mean_and_log_norm(f, p, z_min)
    log_z = np.log(np.maximum(z, z_min))
    return (z >= z_min) * np.exp(_log_density_of_z(log_z, f, p) - log_norm)


def _checked_power_law(p: ArrayLike, z_min: ArrayLike) -> tuple[Floats, Floats]:
    p, z_min = checks.floats("p", p), checks.floats("z_min", z_min)
    checks.require("p", p, (p >= 0) & (p <= 10), "between 0 and 10")
    checks.require("z_min", z_min, (z_min >= 1e-12) & (z_min < 1), "at least 1e-12 and below 1")
    return p, z_min


def _log_density_of_z(log_z: Floats, f: Floats, p: Floats) -> Floats:
    return -p * log_z - (np.expm1(log_z) / f) ** 2 / 2


def _mean_and_log_norm(f: Floats, p: Floats, z_min: Floats) -> Floats:
    """The posterior mean of `5 log10 Z`, and ln of the integral that normalises the posterior."""

    def integrate(f: Floats, p: Floats, z_min: Floats) -> list[Floats]:
        # Three panels in ln Z: the spike at the cut-off, and the two sides of the peak.
        valley = np.maximum(np.log1p(-np.minimum(9 * f, 0.8)), np.log(z_min))
        edges = np.column_stack([np.log(z_min), valley, 0 * f, np.log1p(8 * f)])
        log_z, weights = gauss_nodes(edges, 32)
        weights *= np.exp(log_z + _log_density_of_z(log_z, f[:, None], p[:, None]))
        norm = weights.sum(axis=-1)
        return [5 / LN10 * np.vecdot(weights, log_z) / norm, np.log(norm)]

    checks.require("f", f, f <= 1000, "at most 1000")
    return in_chunks(integrate, f, p, z_min, size=512)


@dataclass(frozen=True)
class Distances:
    """The highest peak, the median, and the 5% and 95% points of each posterior, in pc."""

    mode: Floats
    median: Floats
    low: Floats
    high: Floats


def distances(
    parallax: ArrayLike, error: ArrayLike, length: ArrayLike, progress: Progress | None = None
) -> Distances:
    """Summarise `p(r) ∝ r² exp(−r / length) Normal(parallax; 1000 / r, error)` (chapter 13).

    `parallax` and `error` are in mas, `length` and the results in pc; astropy units are converted.
    Zero and negative parallaxes are valid. A star with a NaN or masked value gets NaN.
    `progress(done, total)` is called every few thousand stars.

    Results are good to 1 part in 10,000 or better. `|parallax| / error` may be up to 1e12, and
    `error × length` from 1e-9 to 1e15 mas pc.

    >>> star = distances(10, 1, length=1000)
    >>> print(f"{star.median:.1f} pc, from {star.low:.1f} to {star.high:.1f}")
    104.3 pc, from 88.8 to 126.5
    """

    def summarise(snr: Floats, w: Floats, length: Floats) -> Floats:
        near, far = _peaks(snr, w)
        u = np.log(far / near)
        mode = np.where(_log_density_of_u(u, snr, w, near) > u, far, near)  # p(x) = p(u) / x
        return length * np.vstack([mode, _quantiles([0.5, 0.05, 0.95], snr, w, near)])

    stars = _dimensionless(parallax, error, length)
    return Distances(*in_chunks(summarise, *stars, size=4096, progress=progress))


def distance_density(
    r: ArrayLike, parallax: ArrayLike, error: ArrayLike, length: ArrayLike
) -> Floats:
    """The normalised posterior that `distances` summarises, per pc, at `r` in pc (chapter 13).

    >>> print(distance_density([0, 100], parallax=10, error=1, length=1000).round(4))
    [0.     0.0361]
    """

    def normalise(snr: Floats, w: Floats) -> list[Floats]:
        near, _ = _peaks(snr, w)
        _, cumulative = _panels(snr, w, near)
        return [near, cumulative[-1]]

    r = checks.measured("r", r, "pc")
    snr, w, length = _dimensionless(parallax, error, length)
    near, total = in_chunks(normalise, snr, w, size=4096)
    r = np.maximum(r, 1e-100 * length)  # the density is zero there, and at any r below
    return np.exp(_log_density_of_u(np.log(r / (length * near)), snr, w, near)) / (total * r)


def _dimensionless(
    parallax: ArrayLike, error: ArrayLike, length: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """Check the arguments, and return `snr`, `w` and the length in pc.

    `snr` is the measured parallax, and `w` that of a star at `length`, both over the error. With
    `x = r / length`, the posterior is then `x² exp(−x − (snr − w / x)² / 2)`.
    """
    error = checks.measured("error", error, "mas", positive=True)
    length = checks.measured("length", length, "pc", positive=True)
    snr, product = checks.measured("parallax", parallax, "mas") / error, error * length
    checks.require("parallax / error", snr, ~(np.abs(snr) > 1e12), "within ±1e12")
    too_extreme = (product < 1e-9) | (product > 1e15)
    checks.require("error × length", product, ~too_extreme, "between 1e-9 and 1e15 mas pc")
    return snr, 1000 / product, length


def _peaks(snr: Floats, w: Floats) -> tuple[Floats, Floats]:
    """x at the posterior's near peak and at its far one. A lone peak is both.

    They are the outer roots of the cubic `x³ − 2x² + snr w x − w²`.
    """

    def cubic(x: Floats, snr: Floats, w: Floats) -> Floats:
        return x**2 * (x - 2) + w * (snr * x - w)

    # The cubic rises up to its first turning point, and again after its second.
    second = (2 + np.sqrt(np.maximum(4 - 3 * snr * w, 0))) / 3
    first = np.clip(snr * w / (3 * second), 0, second)
    second = np.where(cubic(first, snr, w) < 0, first, second)  # so rounding cannot hide a root
    beyond = 3 + 2 * np.cbrt(w**2) + 2 * np.sqrt(np.maximum(-snr * w, 0))
    brackets = np.stack([0 * first, second]), np.stack([first, beyond])
    roots = find_root(cubic, brackets, args=(snr, w)).x  # NaN where a bracket holds none
    return np.fmin(*roots), np.fmax(*roots)


def _log_density_of_u(u: Floats, snr: Floats, w: Floats, near: Floats) -> Floats:
    """ln of the posterior of `u = ln(x / near)`, less its value at u = 0.

    The subtraction is done by algebra, since snr² can be large enough to swamp the difference.
    """
    change = w / near * np.expm1(-u)  # in w / x
    return 3 * u - near * np.expm1(u) - change * (change / 2 + (w / near - snr))


def _mass(start: Floats, end: Floats, *star: Floats) -> Floats:
    """The integral of that density across one panel."""
    width = end - start
    nodes = zip(*gauss_nodes([0, 1], 6), strict=True)
    return width * sum(
        weight * np.exp(_log_density_of_u(start + node * width, *star)) for node, weight in nodes
    )


def _panels(snr: Floats, w: Floats, near: Floats) -> tuple[Floats, Floats]:
    """Edges of panels in u, and the mass below each edge: one column for each star.

    The mass lies about the near peak, which may have any width, or about the prior's peak at
    x = 3. So each of the two gets panels that widen outwards, to 27 times its own width.
    """
    steps = 4 * np.sinh(np.linspace(-2.6, 2.6, 16))[:, None]
    curvature = near + w / near * (2 * w / near - snr)
    # However broad a peak, the density beside it can fall away within 0.3 in u.
    width = 1 / np.sqrt(np.maximum(curvature, 0.3**-2))
    edges = np.sort(np.vstack([width * steps, np.log(3 / near) + 0.3 * steps]), axis=0)
    masses = _mass(edges[:-1], edges[1:], snr, w, near)
    return edges, np.cumulative_sum(masses, axis=0, include_initial=True)


def _quantiles(levels: list[float], snr: Floats, w: Floats, near: Floats) -> Floats:
    """x below which each of these fractions of the posterior lies: one row for each level."""
    edges, cumulative = _panels(snr, w, near)
    targets = np.outer(levels, cumulative[-1])
    panel = np.sum(cumulative[1:] < targets[:, None], axis=1)
    column = np.arange(len(snr))
    start, end = edges[panel, column], edges[panel + 1, column]

    def excess(u: Floats, start: Floats, wanted: Floats, *star: Floats) -> Floats:
        return _mass(start, u, *star) - wanted

    arguments = start, targets - cumulative[panel, column], snr, w, near
    root = find_root(
        excess, (start, end), args=arguments, tolerances={"xatol": 1e-14, "xrtol": 1e-8}
    )
    return near * np.exp(root.x)
