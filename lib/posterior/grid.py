"""Bayes' theorem on a grid, for one parameter or two."""

from dataclasses import dataclass

import numpy as np

from lib import engine
from lib.checks import Floats
from lib.engine import LogDensity, Range, centres

MOST_MISSING = 1e-4


@dataclass(frozen=True)
class Posterior:
    """The posterior of one parameter, on cells of unequal width.

    `x` holds the cells' centres and `edges` their boundaries. Plot `density` against `x`.
    `probability` is each cell's share, so the mean of any g is `sum(g(x) * probability)`.
    `log_evidence` is ln of the function's integral: the evidence, if the prior and likelihood kept
    their constants. `missing` estimates the probability beyond the ranges, and `heavy_tails` says
    whether that would change the variance by 1%.
    """

    x: Floats
    edges: Floats
    density: Floats
    probability: Floats
    log_evidence: float
    missing: float
    heavy_tails: bool


@dataclass(frozen=True)
class JointPosterior:
    """The posterior of two parameters, on cells of unequal size.

    `density` and `probability` have a row for each `y` and a column for each `x`, as
    `contour(x, y, density)` expects. `marginals` holds a `Posterior` for x and one for y, each
    with the other parameter integrated out.
    """

    x: Floats
    y: Floats
    density: Floats
    probability: Floats
    log_evidence: float
    marginals: tuple[Posterior, Posterior]


def grid_posterior(log_density: LogDensity, ends: Range, *, points: int | None = None) -> Posterior:
    """Return the `Posterior` of one parameter, given ln(prior × likelihood) (chapter 5).

        p(x | D) = exp(log_density(x)) / Z,  where Z = ∫ exp(log_density(x)) dx.

    Peaks are found as by `lib.likelihood.maximum_likelihood`, which also explains `points`.
    Probabilities are good to about 1e-4, and it is an error if more than that is found beyond the
    range. The density is per unit of x.

    >>> globe = grid_posterior(lambda w: np.log(84) + 6 * np.log(w) + 3 * np.log(1 - w), (0, 1))
    >>> print(f"{np.exp(globe.log_evidence):.4f}")  # six of nine pokes hit water
    0.1000
    """
    (posterior,) = _marginals(engine.Exploration(log_density, [ends], points))[1]
    return posterior


def joint_posterior(
    log_density: LogDensity, x_range: Range, y_range: Range, *, points: int | None = None
) -> JointPosterior:
    """Return the `JointPosterior` of two parameters, given ln(prior × likelihood) (chapter 6).

    It works as `grid_posterior` does, and probabilities are good to about 2e-3. A ridge too thin
    for three million cells (a correlation beyond about 0.997) is an error. The marginal of x is

        p(x | D) = ∫ p(x, y | D) dy.

    >>> joint = joint_posterior(lambda x, y: -(x**2 + (y - x) ** 2) / 2, (-9, 9), (-9, 9))
    >>> x_alone, y_alone = joint.marginals
    >>> print(f"{np.sum(y_alone.x**2 * y_alone.probability):.2f}")  # the variance of y
    2.00
    """
    grid, (x, y) = _marginals(engine.Exploration(log_density, [x_range, y_range], points))
    density = grid.probability / engine.cell_sizes(grid.edges)
    return JointPosterior(x.x, y.x, density.T, grid.probability.T, x.log_evidence, (x, y))


def _marginals(explored: engine.Exploration) -> tuple[engine.Grid, list[Posterior]]:
    grid, log_evidence = engine.resolved_grid(explored), explored.integral.log_value
    tails = [(axis, *_tail(explored, grid, axis, side)) for axis, side in explored.open_ends()]
    missing = float(sum(beyond.sum() for *_, beyond in tails))
    marginals = []
    for axis, edges in enumerate(grid.edges):
        x, probability = centres(edges), grid.marginal(axis)
        mean = x @ probability
        lost = sum((far - mean) ** 2 @ beyond for along, far, beyond in tails if along == axis)
        heavy = bool(lost > 0.01 * (x - mean) ** 2 @ probability)
        density = probability / np.diff(edges)
        marginals.append(Posterior(x, edges, density, probability, log_evidence, missing, heavy))
    return grid, marginals


def _tail(
    explored: engine.Exploration, grid: engine.Grid, axis: int, side: int
) -> tuple[Floats, Floats]:
    """Coarse cells beyond one end of a range, and the probability in each, which must be small."""
    edges = list(grid.edges)
    edges[axis] = np.sort(explored.strides_beyond(axis, side, np.diff(edges[axis])[side] / 8))
    values = explored.surface_beyond(np.ix_(*map(centres, edges)))
    with np.errstate(over="ignore"):
        cells = np.exp(values - grid.log_total + np.log(engine.cell_sizes(edges)))
        beyond = cells.sum(axis=tuple(set(range(cells.ndim)) - {axis}))
        if beyond.sum() > MOST_MISSING:
            share = 1 - 1 / (1 + beyond.sum())
            reason = f"about {100 * share:.3g}% of the probability lies"
            raise explored.too_narrow(axis, side, reason)
    return centres(edges[axis]), beyond
