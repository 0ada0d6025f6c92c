"""The maxima of an explored function: sort its highest points into hills, and polish each top.

The integral has already put points within a fraction of a standard deviation of every top that
matters. So all that is left is a local step, and scipy's Nelder–Mead method takes it.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from lib.checks import Floats
from lib.engine.function import in_words
from lib.engine.ranges import Exploration
from lib.engine.scan import climb, on_one_hill

MOST_HILLS = 16
FEWEST_POINTS = 6  # from which to judge the shape of a hill
SHORTFALL = 1  # how far below its top a hill's highest point may be, in the logarithm
SAME_HEIGHT = 1e-3  # a difference in the logarithm that could not matter


class Maximum(NamedTuple):
    """A local maximum. The columns of `axes` are the hill's principal axes, each about 1σ long."""

    at: Floats
    height: float
    axes: Floats
    on_edge: bool


def highest_maximum(explored: Exploration, margin: float = 0) -> tuple[Maximum, list[Maximum]]:
    """The one highest maximum, and the others that come within `margin` of it."""
    best, *others = maxima(explored, margin + SAME_HEIGHT)
    # A flat top or a level ridge is one hill. It shows when a climb from elsewhere ends elsewhere.
    near = explored.points[:, explored.values > best.height - 0.5]
    far = np.hstack([near, best.at[:, None]])
    again = _polish(explored, far[:, _distance(best, far).argmax()], best.axes)
    for other in (*others, again):
        apart = _distance(best, other.at[:, None])[0] > 0.1
        if apart and abs(best.height - other.height) < 1e-9 + 2e-14 * abs(best.height):
            raise ValueError(
                f"there is no single highest point: {in_words(best.at)} and {in_words(other.at)} "
                "are equally good. The function has equal peaks, or is flat in some direction, "
                "as it is if a parameter is rounded to a whole number"
            )
    explored.require_lower_beyond(best.at, best.height - SAME_HEIGHT)
    return best, others


def maxima(explored: Exploration, margin: float) -> list[Maximum]:
    """The separate maxima within `margin` of the highest, highest first."""
    high = np.sum(explored.values > explored.values.max() - margin - 3 * SHORTFALL)
    order = np.argsort(-explored.values)[: max(high, FEWEST_POINTS)]
    points, values = explored.points[:, order], explored.values[order]
    lowest_start = values[0] - margin - SHORTFALL

    found: list[Maximum] = []
    for hills in range(MOST_HILLS):
        if not values.size or values[0] < lowest_start:
            break
        if (
            hills == MOST_HILLS // 2
        ):  # there may be thousands, so find which of the rest are highest
            step, box = abs(found[0].axes).sum(axis=1, keepdims=True) / 10, _interior(explored)
            tops, values = climb(
                explored.surface, points[:, values > lowest_start], step, box, 1e-9
            )
            points, values = tops[:, np.argsort(-values)], -np.sort(-values)
        hill = on_one_hill(explored.surface, points[:, 0], points)
        near_the_top = max(np.sum(values[hill] > values[0] - 2), FEWEST_POINTS)
        axes = _principal_axes(points[:, hill][:, :near_the_top])
        top = _polish(explored, points[:, 0], axes)
        # Two stretches of one curved ridge look like two hills, but have the same top.
        if all(_distance(other, top.at[:, None])[0] > 0.1 for other in found):
            found.append(top)
        points, values = points[:, ~hill], values[~hill]
    found.sort(key=lambda top: -top.height)
    _require_bounded(explored, found[0])
    return [top for top in found if top.height >= found[0].height - margin]


def _principal_axes(points: Floats) -> Floats:
    """Axes in which these points make a round cloud, whatever the units and however thin it is."""
    least = 4 * np.spacing(abs(points[:, 0])) + 1e-250
    offsets = np.hstack([points - points.mean(axis=1, keepdims=True), np.diag(least)])
    scale = abs(offsets).max(axis=1, keepdims=True)
    directions, lengths, _ = np.linalg.svd(offsets / scale, full_matrices=False)
    return scale * directions * lengths / np.sqrt(points.shape[1])


def _distance(top: Maximum, points: Floats) -> Floats:
    """How far points are from a top, in its hill's standard deviations."""
    return abs(np.linalg.solve(top.axes, points - top.at[:, None])).max(axis=0)


def _interior(explored: Exploration) -> tuple[Floats, Floats]:
    """The lowest and the highest point that lie strictly within the ranges."""
    low, high = explored.low[:, None], explored.high[:, None]
    return np.nextafter(low, high) + 1e-300, np.nextafter(high, low) - 1e-300


def _polish(explored: Exploration, start: Floats, axes: Floats) -> Maximum:
    box = _interior(explored)

    def point(steps: Floats) -> Floats:
        return (start + axes @ steps)[:, None].clip(*box)

    def depth(steps: Floats) -> float:
        return min(-explored.function(point(steps))[0], 1e300)

    # A simplex can jam against a wall, so start afresh while that still gains anything.
    height, size = -np.inf, len(start)
    for attempt in range(8):
        simplex = np.vstack([np.zeros(size), np.eye(size) * (-0.3) ** (attempt + 1)])
        settings = {"initial_simplex": simplex, "xatol": 1e-13, "fatol": np.inf}
        fit = optimize.minimize(depth, simplex[0], method="Nelder-Mead", options=settings)
        start, gain, height = point(fit.x)[:, 0], -fit.fun - height, -fit.fun
        if gain < 1e-12:
            break

    at, reach = start.copy(), abs(axes).sum(axis=1)
    for end in (explored.low, explored.high):
        at = np.where(abs(at - end) <= 1e-6 * reach + 2 * np.spacing(abs(end)), end, at)
    walled = explored.function(_neighbours(explored, start, axes)).min() == -np.inf
    return Maximum(at, float(height), axes, bool(walled or np.any(at != start)))


def _neighbours(explored: Exploration, point: Floats, axes: Floats) -> Floats:
    """Points so close to this one that a smooth function has the same value there."""
    steps = 1e-7 * axes + 4 * np.sign(axes) * np.spacing(abs(point))[:, None]
    return (point[:, None] + np.hstack([steps, -steps])).clip(*_interior(explored))


def _require_bounded(explored: Exploration, top: Maximum) -> None:
    values = explored.function(_neighbours(explored, top.at, top.axes))
    still_rising = np.any(abs(values[values > -np.inf] - top.height) > SAME_HEIGHT)
    if still_rising or np.any(abs(top.axes).sum(axis=1) < 30 * np.spacing(abs(top.at)) + 1e-190):
        raise ValueError(
            f"the function has no maximum near {in_words(top.at)}: it is unbounded there, or it "
            "jumps, or its peak is too narrow for floating point. Return -inf for impossible values"
        )
