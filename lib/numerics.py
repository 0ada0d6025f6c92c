"""Integrating and solving for many objects at once. The bias modules share these tools."""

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


def solve_rising(
    value_and_slope: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    low: Floats,
    high: Floats,
    tolerance: ArrayLike,
) -> Floats:
    """Where each rising function crosses zero: Newton's method, bisecting if it leaves the bracket.

    Stops once no step exceeds `tolerance`; the error left is usually near the square of that.
    """
    x = start
    for attempt in range(200):
        value, slope = value_and_slope(x)
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        with np.errstate(all="ignore"):  # a flat spot gives a wild step, which is then rejected
            newton = x - value / slope
        inside = ((newton > low) & (newton < high)) | (newton == x)
        if attempt >= 15:  # Newton's method can hop back and forth for ever
            inside &= np.abs(newton - x) <= tolerance
        previous, x = x, np.where(inside, newton, (low + high) / 2)
        if np.all(np.abs(x - previous) <= tolerance):
            return x
    raise RuntimeError("the search for a root did not converge")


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
