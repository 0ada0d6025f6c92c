"""Formulas that several topics share, and tools to integrate for many objects at once."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, roots_legendre

from lib.checks import Floats

LN10 = float(np.log(10))
Progress = Callable[[int, int], object]
_legendre = cache(roots_legendre)


class Interval(NamedTuple):
    """The two ends of an interval, in the parameter's units: numbers, or arrays of one shape."""

    low: Floats
    high: Floats


def normal_density(z: Floats) -> Floats:
    """The standard normal density, without the overhead of `scipy.stats`."""
    return np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi)


def normal_masses(z: Floats) -> Floats:
    """Standard normal probability between neighbours along the last axis, exact in both tails."""
    above = z > 0
    tail = ndtr(-np.abs(z))
    return np.diff(np.where(above, -tail, tail)) + np.diff(above)


def power_law_peak(f: Floats, p: Floats) -> Floats:
    """The local maximum of `Z^−p exp(−(Z − 1)² / 2f²)`, or NaN if there is none."""
    discriminant = 1 - 4 * p * f**2
    # Rounding must not remove the peak when it is exactly on the point of vanishing.
    root = np.sqrt(np.where(discriminant > -1e-15, np.maximum(discriminant, 0), np.nan))
    return (1 + root) / 2


def gauss_nodes(edges: ArrayLike, order: int) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights: `order` in each panel between `edges` (last axis).

    >>> x, weights = gauss_nodes([0, 1, 3], 2)
    >>> print(round(weights @ x**2, 9))
    9.0
    """
    edges = np.asarray(edges, dtype=float)
    nodes, weights = _legendre(order)
    half = np.diff(edges)[..., None] / 2
    shape = (*edges.shape[:-1], (edges.shape[-1] - 1) * order)
    x = edges[..., :-1, None] + half * (nodes + 1)
    return x.reshape(shape), (half * weights).reshape(shape)


def in_chunks(
    work: Callable[..., ArrayLike], *arrays: Floats, size: int, progress: Progress | None = None
) -> Floats:
    """Broadcast `arrays` and pass them to `work`, `size` elements at a time, to bound the memory.

    `work` returns one row for each of its results; each row comes back in the broadcast shape.
    """
    broadcast = np.broadcast_arrays(*arrays)
    total = broadcast[0].size
    parts = []
    for first in range(0, max(total, 1), size):
        parts.append(np.asarray(work(*(array.flat[first : first + size] for array in broadcast))))
        if progress:
            progress(min(first + size, total), total)
    return np.concatenate(parts, axis=-1).reshape(len(parts[0]), *broadcast[0].shape)
