"""A population as a histogram of true parallaxes, flat inside each bin.

Each function takes the bins' edges along the last axis, and returns a row for each star and a
column for each bin. Multiplying by the bins' probabilities then integrates out the true parallax.
"""

import numpy as np
from scipy.special import ndtr

from lib.checks import Floats
from lib.numerics import normal_density, normal_masses


def parallax_of(absolute: Floats, apparent: Floats) -> Floats:
    """The parallax, in mas, that turns one magnitude into the other."""
    return 10 ** (absolute / 5) * 10 ** (2 - apparent / 5)


def in_errors(edges: Floats, parallax: Floats, error: Floats) -> Floats:
    """How many errors each edge lies above each star's `parallax`."""
    return (edges - parallax[:, None]) / error[:, None]


def likelihoods(edges: Floats, parallax: Floats, error: Floats) -> Floats:
    """The density of the measured parallax, per mas, given that the true one is in the bin."""
    return normal_masses(in_errors(edges, parallax, error)) / np.diff(edges)


def chances_kept(edges: Floats, cut: Floats, error: Floats) -> Floats:
    """The chance that the measured parallax exceeds `cut`, given that the true one is in the bin.

    This is the mean of Φ(z) across the bin, and the integral of Φ is `z Φ + φ`.
    """
    if np.isinf(cut).all():
        return np.broadcast_to(1.0 * (cut < 0)[:, None], edges[:, 1:].shape)
    z = in_errors(edges, cut, error)
    return np.maximum(np.diff(z * ndtr(z) + normal_density(z)) / np.diff(z), 0)
