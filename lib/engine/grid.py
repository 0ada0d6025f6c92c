"""A rectangular grid of cells for an explored function, fine enough to plot and to add up.

The cells start from the integral's own points, so every peak is on the grid. They are split until
the density hardly changes from one to the next, and their total must then equal the integral.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats
from lib.engine.function import USE_A_SAMPLER, ConvergenceError
from lib.engine.ranges import Exploration

# By the number of parameters:
FIRST_CELLS = {1: 2000, 2: 40}  # this many of equal width, and as many again from the points
ROUGHNESS = {1: 1e-4, 2: 5e-3}  # allowed √(a cell's probability) × fractional change across it
ACCURACY = {1: 1e-4, 2: 2e-3}  # of a probability
MOST_CELLS = 3_000_000
MOST_PIECES = 9


@dataclass(frozen=True)
class Grid:
    """The cells' `edges` along each parameter, and the `probability` in each cell."""

    edges: list[Floats]
    probability: Floats
    log_total: float

    def marginal(self, axis: int) -> Floats:
        """The probability in each cell of one parameter."""
        return _sum_others(self.probability.swapaxes(0, axis))


def centres(edges: Floats) -> Floats:
    """The middle of each cell."""
    return (edges[:-1] + edges[1:]) / 2


def cell_sizes(edges: list[Floats]) -> Floats:
    """The length, or the area, of each cell."""
    return reduce(np.multiply.outer, map(np.diff, edges))


def resolved_grid(explored: Exploration) -> Grid:
    """The first grid that is smooth enough, and that agrees with the integral."""
    size, integral = len(explored.ranges), explored.integral
    if integral.uncuttable_error > np.log(ACCURACY[size] / 10):
        raise ConvergenceError(
            "the posterior has a spike that no grid resolves: it is improper (its integral is "
            "infinite), or too narrow for floating point. Check the prior, or use a logarithm or "
            "an offset as the parameter"
        )
    edges = [_first_edges(explored, axis) for axis in range(size)]
    coarser_total = -np.inf
    while np.prod([along.size for along in edges]) <= MOST_CELLS:
        grid = _evaluate(explored, edges)
        finer = [_split(along, _pieces_needed(grid, axis)) for axis, along in enumerate(edges)]
        if all(new.size == old.size for new, old in zip(finer, edges, strict=True)):
            # A grid may hold more than the integral, by a narrow step, if a finer one does too.
            target = max(integral.log_value, coarser_total)
            if abs(grid.log_total - target) < ACCURACY[size] / 2:
                return grid
            coarser_total = grid.log_total
            finer = [np.union1d(along, centres(along)) for along in edges]
        edges = finer
    raise ConvergenceError(
        "no grid of a workable size resolves this posterior. If it is a thin diagonal ridge, use "
        "parameters that lie along and across it (centre x before fitting a line). If it has many "
        f"peaks, narrow the ranges, or {USE_A_SAMPLER}"
    )


def _first_edges(explored: Exploration, axis: int) -> Floats:
    count = FIRST_CELLS[len(explored.ranges)]
    even = np.linspace(*explored.ranges[axis], count + 1)
    placed = np.unique(explored.points[axis])
    if len(explored.ranges) > 1:  # too many, so take some of those within about 5σ of the top
        placed = np.unique(explored.points[axis, explored.values > explored.values.max() - 15])
        placed = placed[np.linspace(0, placed.size - 1, count).astype(int)]
    # Where the points are no closer than the even cells, those will do alone.
    crowded = np.diff(placed, prepend=-np.inf) < (even[1] - even[0]) / 2
    return np.union1d(even, placed[crowded | np.roll(crowded, -1)])


def _evaluate(explored: Exploration, edges: list[Floats]) -> Grid:
    middles = [
        centres(along).clip(*np.nextafter(along[[0, -1]], along[[-1, 0]])) for along in edges
    ]
    values = explored.surface(np.ix_(*middles))
    top = max(values.max(), -1e300)
    weights = np.exp(values - top) * cell_sizes(edges) + 1e-310
    return Grid(edges, weights / weights.sum(), float(top + np.log(weights.sum())))


def _pieces_needed(grid: Grid, axis: int) -> NDArray:
    """The number of pieces into which each cell of one parameter should be split."""
    sizes = cell_sizes(grid.edges).swapaxes(0, axis)
    density = grid.probability.swapaxes(0, axis) / sizes
    steps = abs(np.diff(density, axis=0, prepend=density[:1], append=density[-1:]))
    change = _sum_others(np.maximum(steps[:-1], steps[1:]) * sizes)
    # The root keeps the tails resolved, although they hold little probability.
    probability, edges = grid.marginal(axis), grid.edges[axis]
    roughness = change / np.sqrt(probability + change + 1e-300)
    # And distant cells get extra weight, since they may hold much of the variance.
    offset = centres(edges) - centres(edges) @ probability
    spread = np.sqrt((offset**2 + np.diff(edges) ** 2) @ probability)
    excess = roughness * np.maximum(1, abs(offset) / (4 * spread)) / ROUGHNESS[len(grid.edges)]

    # Roughness goes as a cell's width to the power 3/2. Splitting a little more saves passes.
    pieces = np.where(excess > 1, np.ceil(1.2 * excess ** (2 / 3)), 1)
    if len(grid.edges) == 1:  # so that adding up whole cells is accurate too
        pieces = np.maximum(pieces, np.ceil(probability / (2 * ACCURACY[1])))
    room = np.diff(edges) // (8 * np.spacing(np.maximum(abs(edges[:-1]), abs(edges[1:]))) + 1e-200)
    return np.minimum(pieces, room).clip(1, MOST_PIECES).astype(int)


def _split(edges: Floats, pieces: NDArray) -> Floats:
    position = np.append(0, np.cumsum(pieces))
    return np.unique(np.interp(np.arange(position[-1] + 1), position, edges))


def _sum_others(values: Floats) -> Floats:
    return values.reshape(len(values), -1).sum(axis=1)
