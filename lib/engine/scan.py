"""A second look for peaks, over an even grid in two or three parameters at once.

Lines can go past a peak on a flat background. And integrating over one parameter can bury
a narrow peak under the wing of a broad one. Either still raises the nearest point of a fine grid.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from lib.checks import Floats

# Takes one array of positions for each parameter, which broadcast, and returns logarithms.
Surface = Callable[[Sequence[Floats]], Floats]

SCAN_POINTS = {2: 151, 3: 25}  # along each parameter
MOST_BUMPS = 12  # of each kind
NEGLIGIBLE_DEPTH = 20  # a peak that is this far below the highest, in the logarithm, is left


class Scan:
    """The surface at the centres of equal cells, between the first and last of each `edges`."""

    def __init__(self, surface: Surface, edges: Sequence[Floats]):
        count = SCAN_POINTS[len(edges)]
        self._surface = surface
        self._low, self._high = np.transpose([along[[0, -1]] for along in edges])[..., None]
        self._cell = (self._high - self._low) / count
        self._values = surface(np.ix_(*self._position(np.arange(count))))
        self._maxima = self._position(_highest_local_maxima(self._values, above=-np.inf))
        self._bumps = self._position(_highest_local_maxima(_bumpiness(self._values), above=0.3))
        self._visited = np.full_like(self._values, -np.inf)

    def _position(self, index: NDArray) -> Floats:
        return self._low + self._cell * (index + 0.5)

    def _index(self, positions: Floats) -> tuple[NDArray, ...]:
        return tuple(
            ((positions - self._low) / self._cell).astype(int).clip(0, len(self._values) - 1)
        )

    def note(self, positions: Sequence[Floats], values: Floats) -> None:
        """Remember the highest value that the integral has met in each cell."""
        if self._maxima.shape[1] + self._bumps.shape[1] > 1:  # else there is nothing to tell apart
            high = values > values.max() - NEGLIGIBLE_DEPTH
            np.maximum.at(
                self._visited, self._index(np.array([x[high] for x in positions])), values[high]
            )

    def ripples(self) -> NDArray:
        """For each parameter, how many more peaks than one a typical line along it has."""
        counts = []
        for axis in range(self._values.ndim):
            rises = np.diff(self._values, axis=axis).swapaxes(0, axis) > 0
            counts.append(np.sum(rises[:-1] & ~rises[1:]) // rises[0].size)
        return np.maximum(np.array(counts) - 1, 0)

    def missed_peaks(self, best: Floats, height: float) -> Floats:
        """The tops that matter, and that the integral never reached, given its `best` point."""
        elsewhere = ~on_one_hill(self._surface, best, self._maxima)
        starts = np.hstack([self._maxima[:, elsewhere], self._bumps])
        if not starts.size:
            return starts
        box = self._low + 1e-9 * self._cell, self._high - 1e-9 * self._cell
        # The first step is short, so as not to leave the bump.
        tops, heights = climb(self._surface, starts, self._cell / 50, box, precision=0.05)

        missed = heights > np.maximum(
            height - NEGLIGIBLE_DEPTH, self._visited[self._index(tops)] + 1
        )
        tops, found = tops[:, missed][:, np.argsort(-heights[missed])], [best]
        while (tops := tops[:, ~on_one_hill(self._surface, found[-1], tops)]).size:
            found.append(tops[:, 0])
        return np.transpose(found)[:, 1:]


def on_one_hill(surface: Surface, top: Floats, points: Floats) -> NDArray[np.bool_]:
    """Whether each point is no higher than `top`, with no valley on the straight way there."""
    # Irrational fractions, so that no periodic function can keep step with them.
    fractions = np.sqrt([0, 1e-5, 3e-4, 0.02, 0.15, 0.5, 1])[:, None]
    here, there = points[:, None], top[:, None, None]
    between = here + fractions * (there - here)
    way = surface(list(between.clip(np.minimum(here, there), np.maximum(here, there))))
    start, end = way[0], way[-1]
    no_valley = way.min(axis=0) >= np.minimum(start - 1e-9 - 1e-12 * abs(start), end)
    # A top that is a little lower than the point is still the same one, just less well found.
    return no_valley & (end > start - 1)


def _bumpiness(values: Floats) -> Floats:
    """How far each point stands above what its neighbours predict, compared with their curvature.

    That is the fourth difference, which is zero on a parabola. So it shows a bump on a steep slope.
    """
    fourth, second = np.zeros_like(values), np.zeros_like(values)
    for axis in range(values.ndim):
        curvature = np.diff(values.swapaxes(0, axis), 2, axis=0)
        fourth.swapaxes(0, axis)[2:-2] += np.diff(curvature, 2, axis=0)
        second.swapaxes(0, axis)[2:-2] += abs(curvature[2:]) + abs(curvature[:-2])
    return np.nan_to_num(fourth / (second + 1e-3 + 1e-12 * abs(values)), posinf=0, neginf=0)


def _highest_local_maxima(values: Floats, above: float) -> NDArray:
    """Their indices, a column for each. A flat background has none."""
    if not values.max() > above:
        return np.empty((values.ndim, 0))
    is_top = (values == ndimage.maximum_filter(values, 3, mode="nearest")) & (values > above)
    index = np.array(np.nonzero(is_top & (values > values.min())))
    return index[:, np.argsort(values[*index], kind="stable")[-MOST_BUMPS:]]


def climb(
    surface: Surface, starts: Floats, step: Floats, box: tuple[Floats, Floats], precision: float
) -> tuple[Floats, Floats]:
    """Pattern search, from many starts at once. Return the tops, and their heights.

    Each looks one and two steps away in every direction, and moves to the best point that it sees.
    The step grows if that was far, and shrinks if it was near, until all that it sees is level.
    """
    size, each = len(starts), np.arange(starts.shape[1])
    pattern = np.reshape(np.meshgrid(*[[0, -1, 1, -2, 2]] * size), (size, -1, 1))
    at = starts
    for _ in range(30):
        trials = (at[:, None] + pattern * step[:, None]).clip(box[0][:, None], box[1][:, None])
        values = surface(list(trials))
        best = values.argmax(axis=0)
        at, stride = trials[:, best, each], abs(pattern[:, best, 0]).max(axis=0)
        step = step * np.choose(stride, [0.25, 0.7, 2])
        if np.all(values[best, each] - values.min(axis=0) < precision):
            break
    return at, values[best, each]
