"""Distances from parallaxes, with a space density that falls exponentially (Bailer-Jones 2015)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, measured
from lib.numerics import Progress, in_chunks
from lib.parallax.shape import Shape, integrate, peaks

LEVELS = np.array([0.5, 0.05, 0.95])
CHUNK = 4096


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

    def summarise(snr: Floats, reach: Floats, length: Floats) -> Floats:
        known = ~np.isnan(snr + reach)
        snr, reach = snr[known], reach[known]
        x = np.full((4, len(known)), np.nan)
        x[0, known] = peaks(snr, reach, power=2)[0]
        x[1:, known] = integrate(snr, reach, LEVELS)[2]
        return x * length

    stars = _pure_numbers(parallax, error, length)
    return Distances(*in_chunks(summarise, *stars, size=CHUNK, progress=progress))


def distance_density(
    r: ArrayLike, parallax: ArrayLike, error: ArrayLike, length: ArrayLike
) -> Floats:
    """The normalised posterior that `distances` summarises, per pc, at `r` in pc (chapter 13).

    >>> print(distance_density([0, 100], parallax=10, error=1, length=1000).round(4))
    [0.     0.0361]
    """

    def normalise(snr: Floats, reach: Floats) -> Floats:
        known = ~np.isnan(snr + reach)
        result = np.full((2, len(known)), np.nan)
        result[:, known] = integrate(snr[known], reach[known], levels=np.empty(0))[:2]
        return result

    r = measured("r", r, "pc")
    snr, reach, length = _pure_numbers(parallax, error, length)
    centre, total = in_chunks(normalise, snr, reach, size=CHUNK)
    r = np.maximum(r, 1e-100 * length)  # the density is zero there, and at any r below
    log_density = Shape(snr, reach, centre).log_density(np.log(r / (length * centre)))
    return np.exp(log_density) / (total * r)


def _pure_numbers(
    parallax: ArrayLike, error: ArrayLike, length: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """Check the arguments; return `snr` and `reach` (see `shape`), and the length in pc."""
    error = measured("error", error, "mas", positive=True)
    length = measured("length", length, "pc", positive=True)
    snr, product = measured("parallax", parallax, "mas") / error, error * length
    checks.require("parallax / error", snr, ~(np.abs(snr) > 1e12), "within ±1e12")
    too_extreme = (product < 1e-9) | (product > 1e15)
    checks.require("error × length", product, ~too_extreme, "between 1e-9 and 1e15 mas pc")
    return snr, 1000 / product, length
