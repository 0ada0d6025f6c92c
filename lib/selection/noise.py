"""Calibrating a catalogue's errors against a much better catalogue."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from lib.checks import Floats, measured
from lib.selection.stars import complete_rows, star_columns


@dataclass(frozen=True)
class NoiseModel:
    """Measured minus true parallax is `Normal(offset, hypot(scale × error, floor))`, in mas."""

    offset: float
    scale: float
    floor: float


def fit_noise(parallax: ArrayLike, error: ArrayLike, reference: ArrayLike) -> NoiseModel:
    """The maximum-likelihood `NoiseModel`, taking the `reference` parallaxes as true (chapter 13).

    All are in mas. Use stars that were not selected on `parallax`, or the selection's bias will
    pass for an offset. Only a range of quoted errors can tell `scale` from `floor`. Stars with a
    missing value are left out.

    >>> rng = np.random.default_rng(1)
    >>> error = rng.uniform(0.2, 2, 20_000)
    >>> noise = fit_noise(rng.normal(5.1, np.hypot(1.2 * error, 0.5)), error, reference=5)
    >>> print(f"{noise.offset:.1f} {noise.scale:.1f} {noise.floor:.1f}")
    0.1 1.2 0.5
    """
    columns = star_columns(parallax, error, measured("reference", reference, "mas"))
    parallax, error, reference = complete_rows(columns, at_least=10)
    difference, typical = parallax - reference, np.median(error)
    if np.ptp(error) == 0:
        raise ValueError("the errors are all equal, so a scale cannot be told from a floor")
    if np.ptp(difference) == 0:
        raise ValueError("parallax − reference is the same for every star: there is no noise")

    # Write the variance as size × shape. Given the floor's share of the shape, the best offset
    # and size have closed forms, which leaves a search in one dimension.
    def best_at(share: float) -> tuple[float, float, Floats]:
        shape = (1 - share) * error**2 + share * typical**2
        offset = np.average(difference, weights=1 / shape)
        return float(offset), float(np.mean((difference - offset) ** 2 / shape)), shape

    def cost(share: float) -> float:
        _, size, shape = best_at(share)
        return float(np.log(size * shape).mean())

    share = minimize_scalar(cost, bounds=(0, 1), options={"xatol": 1e-9}).x
    offset, size, _ = best_at(share)
    scale, floor = np.sqrt([size * (1 - share), size * share * typical**2]).tolist()
    return NoiseModel(offset, scale, floor)
