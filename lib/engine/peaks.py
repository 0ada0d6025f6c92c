"""The maxima of an explored function: sort its highest points into hills, and polish each top.

The integral has already put points within a fraction of a standard deviation of every top that
matters. So all that is left is to close in on each.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lib.checks import Floats
from lib.engine.function import in_words
from lib.engine.ranges import Exploration
from lib.engine.scan import climb, on_one_hill

MOST_HILLS = 16
FEWEST_POINTS, MOST_HIGH_POINTS = 6, 5000  # from which to judge the shapes of the hills
SHORTFALL = 1  # how far below its top a hill's highest point may be, in the logarithm
SAME_HEIGHT = 1e-3  # a difference in the logarithm that could not matter
_OFFSETS = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])  # nearest first, to win any tie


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
    rounding = 1e-9 + 2e-14 * abs(best.height)
    level = best._replace(at=_furthest(explored, best, rounding))
    again = _polish(explored, _furthest(explored, best, 0.5), best.axes)
    for other in (*others, level, again):
        apart = _distance(best, other.at[:, None])[0] > 0.1
        if apart and abs(best.height - other.height) < rounding:
            raise ValueError(
                f"there is no single highest point: {in_words(best.at)} and {in_words(other.at)} "
                "are equally good. The function has equal peaks, or is flat in some direction, "
                "as it is if a parameter is rounded to a whole number"
            )
    explored.require_lower_beyond(best.at, best.height - SAME_HEIGHT)
    return best, others


def maxima(explored: Exploration, margin: float) -> list[Maximum]:
    """The separate maxima within `margin` of the highest, highest first."""
    points, values = _high_points(explored, margin + 3 * SHORTFALL)
    lowest_start = values[0] - margin - SHORTFALL

    found: list[Maximum] = []
    for hills in range(MOST_HILLS):
        if not values.size or values[0] < lowest_start:
            break
        if hills == MOST_HILLS // 2:
            points, values = _highest_of_many(explored, points, values, found[0].axes)
        hill = on_one_hill(explored.surface, points[:, 0], points)
        top = _polish(explored, points[:, 0], _axes_of(explored, points[:, hill], values[hill]))
        # Two stretches of one curved ridge look like two hills, but have the same top.
        if all(_distance(other, top.at[:, None])[0] > 0.1 for other in found):
            found.append(top)
        points, values = points[:, ~hill], values[~hill]
    found.sort(key=lambda top: -top.height)
    _require_bounded(explored, found[0])
    return [top for top in found if top.height >= found[0].height - margin]


def _high_points(explored: Exploration, depth: float) -> tuple[Floats, Floats]:
    """Those within `depth` of the highest, highest first. Of too many, the crests and a sample."""
    count = np.sum(explored.values > explored.values.max() - depth)
    chosen = np.argsort(-explored.values)[:count]
    if chosen.size > MOST_HIGH_POINTS:
        along = np.argsort(explored.points[0, chosen])
        heights = explored.values[chosen[along]]
        crests = np.sort(along[heights == ndimage.maximum_filter1d(heights, 3)])
        sample = np.arange(0, chosen.size, chosen.size // MOST_HIGH_POINTS + 1)
        chosen = chosen[np.union1d(crests[:MOST_HIGH_POINTS], sample)]
    return explored.points[:, chosen], explored.values[chosen]


def _highest_of_many(
    explored: Exploration, points: Floats, values: Floats, axes: Floats
) -> tuple[Floats, Floats]:
    """There may be thousands of hills of nearly one height. Climb all at once, and rank them."""
    starts = points[:, values > values[0] - SHORTFALL]
    step = abs(axes).sum(axis=1, keepdims=True) / 10
    tops, heights = climb(explored.surface, starts, step, _interior(explored), precision=1e-9)
    return tops[:, np.argsort(-heights)], -np.sort(-heights)


def _axes_of(explored: Exploration, points: Floats, values: Floats) -> Floats:
    """The shape of a hill, from its points within 2σ of the top, which come highest first."""
    cloud = points[:, values > values[0] - 2]
    if cloud.shape[1] < FEWEST_POINTS:  # make up the number with the top's nearest neighbours
        offsets = abs(explored.points - points[:, :1]).T / (explored.high - explored.low)
        nearest = np.argpartition(offsets.max(axis=1), FEWEST_POINTS)[:FEWEST_POINTS]
        cloud = np.hstack([cloud, explored.points[:, nearest]])
    return _principal_axes(cloud)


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


def _furthest(explored: Exploration, top: Maximum, drop: float) -> Floats:
    """Of the points that are less than `drop` below a top, the one furthest from it."""
    points = np.hstack([explored.points[:, explored.values > top.height - drop], top.at[:, None]])
    return points[:, _distance(top, points).argmax()]


def _interior(explored: Exploration) -> tuple[Floats, Floats]:
    """The lowest and the highest point that lie strictly within the ranges."""
    low, high = explored.low[:, None], explored.high[:, None]
    return np.nextafter(low, high) + 1e-300, np.nextafter(high, low) - 1e-300


def _polish(explored: Exploration, start: Floats, axes: Floats) -> Maximum:
    """The top of the hill, which lies within a few of its `axes` from `start`."""

    def height_at(steps: Floats) -> Floats:
        return _height_inside(explored, start[:, None] + axes @ steps)

    with np.errstate(invalid="ignore"):
        steps, [height] = _bracket(height_at, np.empty((0, 1)), len(start))
    start = (start[:, None] + axes @ steps).clip(*_interior(explored))[:, 0]

    at, reach = start.copy(), abs(axes).sum(axis=1)
    for end in (explored.low, explored.high):
        at = np.where(abs(at - end) <= 1e-6 * reach + 2 * np.spacing(abs(end)), end, at)
    at_a_wall = np.any(_heights_beside(explored, start, axes) < height - SAME_HEIGHT)
    return Maximum(at, float(height), axes, bool(at_a_wall or np.any(at != start)))


def _bracket(
    height_at: Callable[[Floats], Floats], outer: Floats, free: int
) -> tuple[Floats, Floats]:
    """For each column of `outer` coordinates, the best `free` ones to follow them, and the height.

    Try nine values of the next coordinate, and then nine between the best one's neighbours, and so
    on. Like the integral, this takes one coordinate at a time, so a wall or a ridge cannot stop it.
    """
    if not free:
        return outer, height_at(outer)
    each, centre, step = np.arange(outer.shape[1]), np.zeros((outer.shape[1], 1)), 1.0
    while True:
        trials = np.vstack(
            [outer.repeat(_OFFSETS.size, axis=1), (centre + step * _OFFSETS).ravel()]
        )
        points, heights = _bracket(height_at, trials, free - 1)
        rows = heights.reshape(each.size, -1)
        best = each * _OFFSETS.size + rows.argmax(axis=1)
        centre, step = trials[-1, best, None], step / 4
        if step < 1e-13 or not np.any(np.ptp(rows, axis=1) > 1e-11 + 4e-15 * abs(heights[best])):
            return points[:, best], heights[best]


def _heights_beside(explored: Exploration, point: Floats, axes: Floats) -> Floats:
    """At points so close that a smooth function is no different; a row for each side."""
    steps = 1e-7 * axes + 4 * np.sign(axes) * np.spacing(abs(point))[:, None]
    return _height_inside(explored, point[:, None] + np.hstack([steps, -steps])).reshape(2, -1)


def _height_inside(explored: Exploration, points: Floats) -> Floats:
    """The function, with a wall of −inf at the ends of the ranges."""
    low, high = _interior(explored)
    inside = np.all((low <= points) & (points <= high), axis=0)
    return np.where(inside, explored.function(points.clip(low, high)), -np.inf)


def _require_bounded(explored: Exploration, top: Maximum) -> None:
    """At a wall or a jump the function levels off on one side. At a pole it does on neither."""
    beside = _heights_beside(explored, top.at, top.axes).max(axis=0)
    still_rising = np.any(abs(beside[beside > -np.inf] - top.height) > SAME_HEIGHT)
    if still_rising or np.any(abs(top.axes).sum(axis=1) < 30 * np.spacing(abs(top.at)) + 1e-190):
        raise ValueError(
            f"the function has no maximum near {in_words(top.at)}: it is unbounded there, or its "
            "peak is too narrow for floating point. Check the model, or subtract an epoch"
        )
