"""Eddington bias: measurement noise on a sloping population (chapter 11).

The closed forms come first. A window, and the errors of LSST, need an integral over the true
values, which is a Gauss–Legendre sum with narrow panels where the selection changes quickly.
Arguments broadcast, except the components of a mixture, which are summed over.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize.elementwise import find_root
from scipy.special import exprel, ndtr, ndtri, softmax

from lib import checks
from lib.checks import Floats
from lib.numerics import LN10, gauss_nodes, in_chunks, normal_density, normal_masses, power_law_peak

VARIANCE_AT_DEPTH = 0.04  # at the 5σ depth the relative error is 1/5


@dataclass(frozen=True)
class ExponentialBias:
    """What noise does to one object (`bias`) and to the counts (`count_ratio`, `curve_shift`)."""

    bias: Floats
    count_ratio: Floats
    curve_shift: Floats


def exponential_bias(sigma: ArrayLike, slope: ArrayLike = 0.6) -> ExponentialBias:
    """Gaussian errors `sigma` on an endless population `h ∝ 10^(slope x)` (chapter 11).

    With `K = slope ln 10`, the mean of `x_obs − x_true` at any `x_obs` is `bias = −K sigma²`, in
    the units of x. The counts rise by `count_ratio = exp(K² sigma² / 2)`, which is the same as
    moving their curve by `curve_shift = bias / 2`.

    >>> print(round(exponential_bias(0.2).bias, 4))
    -0.0553
    """
    sigma, rate = checks.non_negative("sigma", sigma), LN10 * checks.finite("slope", slope)
    bias = 0 - rate * sigma**2
    return ExponentialBias(bias, np.exp(-rate * bias / 2), bias / 2)


def mixture_bias(
    x_obs: ArrayLike, sigma: ArrayLike, weights: ArrayLike, means: ArrayLike, widths: ArrayLike
) -> Floats:
    """Mean of `x_obs − x_true` at `x_obs`, for a population that is a sum of Gaussians.

    This is `−sigma² f′/f` (chapter 11), in the units of x, where f is the observed density.
    `weights`, `means` and `widths` list the components of the true one, along their last axis.

    >>> print(mixture_bias(2, sigma=1, weights=[1], means=[0], widths=[1]))
    1.0
    """
    x_obs, sigma = checks.finite("x_obs", x_obs), checks.positive("sigma", sigma)
    weights = checks.non_negative("weights", weights)
    checks.positive("the sum of the weights", np.atleast_1d(weights).sum(axis=-1))
    offset = x_obs[..., None] - checks.finite("means", means)
    variance = sigma[..., None] ** 2 + checks.non_negative("widths", widths) ** 2
    with np.errstate(divide="ignore"):  # a weight may be zero
        log_share = np.log(weights) - (np.log(variance) + offset**2 / variance) / 2
    return sigma**2 * np.sum(softmax(log_share, axis=-1) * offset / variance, axis=-1)


def hogg_turner(snr: ArrayLike, q: ArrayLike = 1.5) -> Floats:
    """Flux boosting: the most probable true flux over the observed one (chapter 11).

    For cumulative counts `N(>S) ∝ S^−q` it is `1/2 + sqrt(1 − 4 (q + 1) / snr²) / 2` (Hogg and
    Turner 1998). Below `snr = 2 sqrt(q + 1)` the posterior has no peak, and the result is NaN.

    >>> print(round(hogg_turner(5), 3))
    0.887
    """
    return power_law_peak(1 / checks.positive("snr", snr), checks.finite("q", q) + 1)


@dataclass(frozen=True)
class WindowBias:
    """The `mean` of `x_obs − x_true` in the window, and the `fraction` of objects that it keeps."""

    mean: Floats
    fraction: Floats


def window_bias(
    low: ArrayLike,
    high: ArrayLike,
    x_min: ArrayLike = 2.9,
    x_max: ArrayLike = 9.1,
    slope: ArrayLike = 0.6,
    sigma_min: ArrayLike = 0.5,
    sigma_max: ArrayLike = 1.0,
) -> WindowBias:
    """Mean of `x_obs − x_true` given `low < x_obs < high`, without simulation (chapter 11).

    True values follow `10^(slope x)` from `x_min` to `x_max`. Each object has a Gaussian error,
    uniform between `sigma_min` and `sigma_max`; make them equal for a single error. `low` may be
    `-inf` and `high` may be `inf`. The defaults are those of Ivezić et al. (2014), figure 5.2.

    >>> print(round(window_bias(4.3, 5.7).mean, 3))
    -0.865
    """
    low, high = checks.floats("low", low), checks.floats("high", high)
    x_min, x_max = checks.finite("x_min", x_min), checks.finite("x_max", x_max)
    rate = LN10 * checks.finite("slope", slope)
    sigma_min = checks.positive("sigma_min", sigma_min)
    sigma_max = checks.positive("sigma_max", sigma_max)
    checks.require("low", low, low < high, "below high")
    checks.require("x_max", x_max, x_max > x_min, "above x_min")
    checks.require("sigma_max", sigma_max, sigma_max >= sigma_min, "at least sigma_min")
    decades = np.abs(rate) * (x_max - x_min) / LN10
    checks.require("|slope| (x_max − x_min)", decades, decades <= 50, "at most 50")
    arguments = low, high, x_min, x_max, rate, sigma_min, sigma_max
    shift, fraction = in_chunks(_shift_and_fraction, *arguments, size=32)
    checks.require("the fraction in the window", fraction, fraction > 1e-60, "above 1e-60")
    return WindowBias(shift / fraction, fraction)


def _shift_and_fraction(*arguments: Floats) -> tuple[Floats, Floats]:
    """Integrate over each object's error (the middle axis) and its true value (the last)."""
    low, high, x_min, x_max, rate, sigma_min, sigma_max = (a[:, None, None] for a in arguments)
    part, sigma_weights = gauss_nodes([0, 0.1, 0.7, 0.95, 1], 7)
    sigma = sigma_min + (sigma_max - sigma_min) * part[:, None]
    # The chance of being kept changes quickly only within a few errors of the window's ends.
    steps = sigma * np.array([-7, 0, 7])
    ends = np.broadcast_to([-np.inf, np.inf], (*sigma.shape[:-1], 2))
    near = [np.clip(end, x_min, x_max) + steps for end in (low, high)]
    edges = np.concatenate([*near, ends], axis=-1)
    x, weights = gauss_nodes(np.sort(np.clip(edges, x_min, x_max)), 24)
    span = x_max - x_min
    weights *= np.exp(rate * (x - x_min)) / (span * exprel(rate * span))
    z_low, z_high = (low - x) / sigma, (high - x) / sigma
    kept = normal_masses(np.stack([z_low, z_high], axis=-1))[..., 0]
    shift = sigma * (normal_density(z_low) - normal_density(z_high))
    return np.vecdot(weights, shift) @ sigma_weights, np.vecdot(weights, kept) @ sigma_weights


@dataclass(frozen=True)
class RepeatBias:
    """Summaries of `m1 − m2`, in mag: three for `m1 < limit`, and the mean at `m1 = limit`."""

    median: Floats
    sigma_g: Floats
    mean: Floats
    mean_at_limit: Floats


def lsst_sigma(m: ArrayLike, m5: ArrayLike = 24, gamma: ArrayLike = 0.039) -> Floats:
    """The photometric error, in mag, at magnitude `m` for a 5σ depth `m5` (chapter 11).

    `sigma² = (0.04 − gamma) x + gamma x²`, where `x = 10^(0.4 (m − m5))`.

    >>> print(lsst_sigma([23, 24]).round(4))
    [0.0811 0.2   ]
    """
    gamma = checks.non_negative("gamma", gamma)
    checks.require("gamma", gamma, gamma <= VARIANCE_AT_DEPTH, "at most 0.04")
    x = 10 ** (0.4 * (checks.finite("m", m) - checks.finite("m5", m5)))
    return np.sqrt((VARIANCE_AT_DEPTH - gamma) * x + gamma * x**2)


def repeat_bias(
    limit: ArrayLike,
    m_min: ArrayLike = 20,
    m_max: ArrayLike = 25,
    slope: ArrayLike = 0.6,
    m5: ArrayLike = 24,
    gamma: ArrayLike = 0.039,
) -> RepeatBias:
    """How two measurements of each star differ when the first picks the sample (chapter 11).

    True magnitudes follow `10^(slope m)` from `m_min` to `m_max`, and `m1` and `m2` each add a
    Gaussian error `lsst_sigma(m)`. Returns the median, `sigma_g = 0.7413 (q75 − q25)` and mean
    of `m1 − m2` given `m1 < limit`, and its mean given `m1 = limit`: in mag, without simulation.
    `limit` must lie between `m_min` and `m_max`, which may be 20 mag apart at most.

    >>> bias = repeat_bias(24)
    >>> print(f"{bias.median:.4f} {bias.sigma_g:.4f} {bias.mean_at_limit:.3f}")
    -0.0393 0.1929 -0.213
    """

    def summarise(limit: Floats, *model: Floats) -> list[Floats]:
        m, weights, sigma = _true_magnitudes(limit, *model)
        z = (limit[:, None] - m) / sigma
        weights /= np.vecdot(weights, ndtr(z))[:, None]
        # The second error averages to zero, so the mean of m1 − m2 is that of m1 − m.
        mean = -np.vecdot(weights, sigma * normal_density(z))
        mean_at_limit = np.vecdot(_posterior(weights, z, sigma), sigma * z)
        q25, median, q75 = _quartiles(weights, z, np.sqrt(2) * sigma)
        return [median, (q75 - q25) / (2 * ndtri(0.75)), mean, mean_at_limit]

    arguments = _checked("limit", limit, m_min, m_max, slope, m5, gamma)
    return RepeatBias(*in_chunks(summarise, *arguments, size=64))


def flux_noise_bias(
    m_obs: ArrayLike,
    m_min: ArrayLike = 20,
    m_max: ArrayLike = 25,
    slope: ArrayLike = 0.6,
    m5: ArrayLike = 24,
    gamma: ArrayLike = 0.039,
) -> Floats:
    """Mean of `m_obs − m_true` at `m_obs`, in mag, if the noise is Gaussian in flux (chapter 11).

    The population is that of `repeat_bias`. The flux F is 1 at `m5`, and its variance is
    `gamma + (0.04 − gamma) F`. Unlike Gaussian magnitude errors, this holds for faint sources.

    >>> print(flux_noise_bias(24, m_max=[25, 26, 27]).round(3))
    [-0.159 -0.176 -0.18 ]
    """

    def mean_shift(m_obs: Floats, *model: Floats) -> list[Floats]:
        m, weights, sigma = _true_magnitudes(m_obs, *model)
        shift = m_obs[:, None] - m
        z = (10 ** (-0.4 * shift) - 1) / sigma
        flux_error = sigma * 10 ** (0.4 * shift)
        return [np.vecdot(_posterior(weights, z, flux_error), shift)]

    arguments = _checked("m_obs", m_obs, m_min, m_max, slope, m5, gamma)
    return in_chunks(mean_shift, *arguments, size=256)[0]


def _checked(name: str, *arguments: ArrayLike) -> list[Floats]:
    """Check a measured magnitude, called `name`, and the five numbers of the model."""
    names = name, "m_min", "m_max", "slope", "m5", "gamma"
    checked = [checks.finite(*pair) for pair in zip(names, arguments, strict=True)]
    m, m_min, m_max, slope = checked[:4]
    span = m_max - m_min
    checks.require("m_max − m_min", span, (span > 0) & (span <= 20), "above 0 and at most 20")
    checks.require(name, m, (m >= m_min) & (m <= m_max), "between m_min and m_max")
    checks.require("slope", slope, np.abs(slope) <= 2, "between −2 and 2")
    return checked


def _true_magnitudes(*arguments: Floats) -> tuple[Floats, Floats, Floats]:
    """True magnitudes to sum over, with the number of stars and the error at each."""
    m_obs, m_min, m_max, slope, m5, gamma = (a[:, None] for a in arguments)
    # Even panels follow the population; narrow ones follow the edge of the selection.
    even = np.linspace(0, 1, int(np.max(m_max - m_min, initial=1) / 0.7) + 2)
    near = m_obs + lsst_sigma(m_obs, m5, gamma) * np.array([-6, -2.5, 0, 2.5, 6])
    edges = np.hstack([m_min + (m_max - m_min) * even, np.clip(near, m_min, m_max)])
    m, weights = gauss_nodes(np.sort(edges), 7)
    return m, weights * np.exp(LN10 * slope * (m - m_obs)), lsst_sigma(m, m5, gamma)


def _posterior(weights: Floats, z: Floats, error: Floats) -> Floats:
    """The probability of each true magnitude, given a measurement that is `z` errors from it."""
    with np.errstate(divide="ignore"):  # an empty panel has no weight
        return softmax(np.log(weights / error) - z**2 / 2, axis=-1)


def _quartiles(weights: Floats, z: Floats, scatter: Floats) -> Floats:
    """Quartiles of `d = m1 − m2` among the stars whose first error is below `z` sigma.

    For one star, `h = d / scatter` and the first error are normal with correlation `sin(π/4)`.
    Their joint distribution function is `Φ(h) Φ(z)` plus the integral, over θ from 0 to π/4, of
    `exp(−(h² + z² − 2 h z sin θ) / 2cos²θ) / 2π`.
    """
    angles, angle_weights = gauss_nodes([0, np.pi / 4], 5)
    kept, at_limit = weights * ndtr(z), weights * normal_density(z) / np.sqrt(2 * np.pi)
    typical = np.exp(np.vecdot(kept, np.log(scatter)))

    # Errors span decades, so the search is over y = asinh(d / typical).
    def excess(y: Floats, level: Floats, row: NDArray[np.intp]) -> Floats:
        h = (typical[row] * np.sinh(y))[..., None] / scatter[row]
        below = np.vecdot(kept[row], ndtr(h))
        for angle, weight in zip(angles, angle_weights, strict=True):
            exponent = (h - z[row] * np.sin(angle)) ** 2 / (-2 * np.cos(angle) ** 2)
            # exp is slow where it underflows.
            below += weight * np.vecdot(at_limit[row], np.exp(np.maximum(exponent, -50)))
        return below - level

    # A star beyond the limit is seen only if its first error is at least |z| sigma.
    bound = np.arcsinh(np.max(scatter * (5 - np.minimum(z, 0)), axis=-1) / typical)
    levels, rows = np.array([[0.25], [0.5], [0.75]]), np.arange(len(z))
    root = find_root(excess, (-bound, bound), args=(levels, rows), tolerances={"xatol": 1e-9})
    return typical * np.sinh(root.x)
