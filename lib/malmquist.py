"""Malmquist bias: a spread in luminosity, seen through a magnitude limit (chapter 12).

No measurement error appears here. `sigma` is the real scatter of absolute magnitudes.
Arguments broadcast, except the luminosity function of `population_bias`, which is summed over.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfcx, softmax

from lib import checks
from lib.checks import Floats
from lib.numerics import LN10


def magnitude_bias(sigma: ArrayLike, slope: ArrayLike = 0.6) -> Floats:
    """Mean absolute magnitude of a magnitude-limited sample, minus the population's (chapter 12).

    For a Gaussian luminosity function of width `sigma` and counts `∝ 10^(slope m)` it is
    `−slope ln(10) sigma²`, in mag: `−1.382 sigma²` in uniformly filled space.

    >>> print(round(magnitude_bias(0.5), 4))
    -0.3454
    """
    return 0 - LN10 * checks.finite("slope", slope) * checks.non_negative("sigma", sigma) ** 2


def population_bias(
    magnitudes: ArrayLike, weights: ArrayLike = 1, slope: ArrayLike = 0.6
) -> Floats:
    """The same bias for any luminosity function, in mag (chapter 12).

    `magnitudes` are the absolute magnitudes M of a volume-limited sample, or a grid of them with
    the luminosity function as `weights`. A magnitude limit weights each by a further
    `10^(−slope M)`; the result is the change in the mean, taken along the last axis.

    >>> print(round(population_bias([4, 5]), 3))
    -0.299
    """
    magnitudes, weights = np.broadcast_arrays(
        np.atleast_1d(checks.finite("magnitudes", magnitudes)),
        checks.non_negative("weights", weights),
    )
    total = checks.positive("the sum of the weights", weights.sum(axis=-1, keepdims=True))
    with np.errstate(divide="ignore"):  # a weight may be zero
        log_seen = np.log(weights) - LN10 * checks.finite("slope", slope)[..., None] * magnitudes
    return np.vecdot(softmax(log_seen, axis=-1) - weights / total, magnitudes)


def bias_at_distance(
    distance: ArrayLike, limit: ArrayLike, mean: ArrayLike, sigma: ArrayLike
) -> Floats:
    """Mean of `M − mean`, in mag, for the stars seen at one true `distance`, in pc (chapter 12).

    The apparent magnitude `limit` cuts the luminosity function `Normal(mean, sigma)` at
    `z = (limit − 5 log10(distance / 10) − mean) / sigma`, and the bias is `−sigma φ(z) / Φ(z)`.

    >>> print(bias_at_distance([10, 100], limit=10, mean=5, sigma=0.5).round(3))
    [-0.    -0.399]
    """
    sigma = checks.positive("sigma", sigma)
    modulus = 5 * np.log10(checks.positive("distance", distance) / 10)
    z = (checks.finite("limit", limit) - modulus - checks.finite("mean", mean)) / sigma
    return -sigma * np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))


def distance_factor(delta: ArrayLike, alpha: ArrayLike = 0) -> Floats:
    """Mean true distance over estimated distance, at a fixed estimate (chapter 12).

    It is `exp((3.5 + alpha) delta²)` for a scatter `delta` in ln r and a space density
    `∝ r^alpha`. A scatter of `sigma` mag is `delta = 0.4605 sigma`.

    >>> print(round(distance_factor(0.21), 3))
    1.167
    """
    return np.exp((3.5 + checks.finite("alpha", alpha)) * checks.non_negative("delta", delta) ** 2)
