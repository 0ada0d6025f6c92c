"""The evidence: the likelihood averaged over the prior (chapter 9)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from lib import engine
from lib.checks import Floats, finite, floats, positive, require
from lib.engine import ConvergenceError, LogDensity
from lib.numerics import gauss_nodes

__all__ = ["ConvergenceError", "box_log_evidence", "log_evidence"]

FIRST_SCORE = 7.0  # the first pass leaves out 1e-12 of the prior on each side
LAST_SCORE = 35.0  # a little beyond this, the prior's tail probability underflows
MOST_WIDENINGS = 14  # each triples a range, or adds FIRST_SCORE to a normal score


def log_evidence(
    log_likelihood: LogDensity, priors: Sequence[Any], *, hints: ArrayLike = ()
) -> float:
    """Return ln Z, to 1e-6, for a model with one to three parameters (chapter 9).

        Z = ∫ L(θ) p(θ) dθ, in the units of the likelihood L.

    `priors` lists one frozen scipy distribution per parameter. `log_likelihood` takes one array
    per parameter, all of one shape, and returns ln L in that shape; −inf means impossible.

    A peak is found from its slopes, however narrow. One whose slopes are hidden, by a floor or
    another peak, is found down to a σ of 1/10,000 of the prior's range in one parameter, 1/400 in
    two and 1/100 in three. List any narrower in `hints`, each with one value per parameter:
    `hints=[(0.3, 12.0)]`. If the integral does not converge, a `ConvergenceError` says why.

    >>> from scipy import stats
    >>> six_of_nine = lambda b: stats.binom.logpmf(6, 9, b)
    >>> print(f"{np.exp(log_evidence(six_of_nine, [stats.uniform(0, 1)])):.6f}")  # 1 / (n + 1)
    0.100000
    """
    if not isinstance(priors, Sequence):
        raise TypeError("priors must be a list, with one frozen scipy distribution per parameter")
    size = len(priors)
    require("priors", size, 1 <= size <= 3, f"1 to 3 in number (for more, {engine.USE_A_SAMPLER})")
    hints = finite("hints", hints)
    if hints.size and not (size == 1 and hints.ndim < 2) and hints.shape[-1:] != (size,):
        raise ValueError(f"hints must have one value per prior, but their shape is {hints.shape}")
    likelihood = engine.Function("log_likelihood", log_likelihood, size)

    with np.errstate(all="ignore"):  # the ends of a prior invite ln 0 and overflow
        coordinates = [_Coordinate.of(f"priors[{i}]", prior) for i, prior in enumerate(priors)]
        likelihood.require_continuous([coordinate.bulk for coordinate in coordinates])
        integral = _integrate_into_tails(likelihood, coordinates, hints.reshape(-1, size).T)
        if integral.uncuttable_error > np.log(1e-7):
            raise ConvergenceError(
                "the evidence did not converge: the likelihood has a singularity, or a feature "
                "too narrow for floating point. Shift or rescale the parameters"
            )
        likelihood.require_no_underflow(
            integral.best, lambda x: sum(prior.logpdf(x[i]) for i, prior in enumerate(priors))
        )
    return integral.log_value


def box_log_evidence(peak: ArrayLike, sigma: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    """Return ln(Z / L0) for a Gaussian likelihood and a flat prior on [low, high] (chapter 9).

        Z / L0 = sqrt(2π) sigma [Φ((high − peak) / sigma) − Φ((low − peak) / sigma)] / (high − low)

    L0 is the likelihood at its `peak`, even if that lies outside the box, and Φ is the normal
    distribution function. The arguments share the parameter's unit, and broadcast.

    >>> print(box_log_evidence([0, 5, 45], 1, -5, 5).round(2).tolist())
    [-1.38, -2.08, -805.99]
    """
    peak, sigma = finite("peak", peak), positive("sigma", sigma)
    low, high = finite("low", low), finite("high", high)
    require("low", low, low < high, "below high")

    # In units of sigma, and mirrored to put the box below the peak, where Φ keeps its digits.
    width = (high - low) / sigma
    near = np.minimum(high - peak, peak - low) / sigma
    slope = width / 2 - near  # of ln L, at the middle of the box

    # ln Φ falls across the box by at least width × slope, which rounding could hide.
    fall = np.maximum(special.log_ndtr(near) - special.log_ndtr(near - width), width * slope)
    narrow = fall < 0.1
    log_mass = special.log_ndtr(near) + np.log(-np.expm1(-np.where(narrow, 1, fall)))
    by_formula = log_mass + np.log(np.sqrt(2 * np.pi) / width)

    # In a narrow box the two values of Φ cancel, but L is nearly flat and easy to average.
    span, tilt = (np.where(narrow, x, 0)[..., None] for x in (width, slope))
    u, weights = gauss_nodes([-0.5, 0.5], 5)
    mean = np.exp(-u * span * (tilt + u * span / 2)) @ weights
    return np.where(narrow, np.log(mean) - slope**2 / 2, by_formula)[()]


@dataclass(frozen=True)
class _Coordinate:
    """What a parameter is integrated along, from `start[0]` to `start[1]` in the first pass.

    For a compact prior it is the parameter itself. A prior that spans many scales (log-uniform,
    Cauchy) or has an infinite density (Beta(1/2, 1/2)) uses the normal score instead: the z whose
    tail probability under a standard normal equals that of the parameter under the prior.
    """

    name: str
    prior: Any
    uses_score: bool
    start: tuple[float, float]
    limits: tuple[float, float]
    bulk: tuple[float, float]  # of the parameter itself

    @classmethod
    def of(cls, name: str, prior: Any) -> Self:
        if not isinstance(getattr(prior, "dist", None), stats.rv_continuous):
            raise TypeError(
                f"{name} must be a frozen continuous distribution, like stats.norm(0, 1)"
            )
        for setting in (*prior.args, *prior.kwds.values()):
            floats(f"each setting of {name}", setting)  # scipy would drop a unit
        low, high = prior.support()
        scores = np.array([-FIRST_SCORE, -0.67, 0, 0.67, FIRST_SCORE])  # ±0.67 are the quartiles
        if np.ndim(low) or not np.isfinite((quantiles := _quantile(prior, scores))[2]):
            raise ValueError(f"{name} must describe one parameter, with valid shape, loc and scale")
        first, lower, median, upper, last = quantiles
        span = last - first
        if np.any(prior.logpdf([low, median, high]) == np.inf) or not span < 30 * (upper - lower):
            limits, bulk = (-LAST_SCORE, LAST_SCORE), (first, min(last, 30 * upper))
            return cls(name, prior, True, (-FIRST_SCORE, FIRST_SCORE), limits, bulk)
        start = (low if first - low < span else first, high if high - last < span else last)
        return cls(name, prior, False, start, (low, high), start)

    def transform(self, position: Floats) -> tuple[Floats, Floats]:
        """The parameter at each position, and ln of the prior's density in this coordinate."""
        if self.uses_score:
            return _quantile(self.prior, position), -(position**2 + np.log(2 * np.pi)) / 2
        if self.prior.dist.name == "uniform":  # the usual prior, and scipy is slow to say so
            return position, np.full_like(position, -np.log(self.limits[1] - self.limits[0]))
        return position, self.prior.logpdf(position)

    def position(self, hints: Floats) -> Floats:
        if not hints.size:
            return hints
        low, high = self.prior.support()
        require(
            "hints", hints, (low <= hints) & (hints <= high), f"within the range of {self.name}"
        )
        if not self.uses_score:
            return hints
        below, above = self.prior.cdf(hints), self.prior.sf(hints)
        return np.where(below < above, special.ndtri(below), -special.ndtri(above)).clip(
            *self.limits
        )

    def widened(self, axis: engine.Axis, side: int, panels: int) -> engine.Axis:
        """Reach further into the prior's lower (`side` 0) or upper (`side` −1) tail, if it can."""
        end = axis.edges[side]
        if end != self.limits[side]:
            step = FIRST_SCORE if self.uses_score else 2 * axis.span
            further = np.clip(end + (step if side else -step), *self.limits)
            return replace(
                axis, edges=np.union1d(axis.edges, np.linspace(end, further, panels + 1))
            )
        if self.uses_score:
            raise ConvergenceError(
                f"the evidence did not converge: it comes from too far into the tail of "
                f"{self.name}, where the prior probability underflows"
            )
        return axis


def _integrate_into_tails(
    likelihood: engine.Function, coordinates: list[_Coordinate], hints: Floats
) -> engine.Integral:
    """Integrate, and widen the range on each side where the integrand has not died away."""
    edges = engine.first_edges([coordinate.start for coordinate in coordinates])
    axes = [
        engine.Axis(first, coordinate.transform).with_hints(coordinate.position(own))
        for first, coordinate, own in zip(edges, coordinates, hints, strict=True)
    ]
    for _ in range(MOST_WIDENINGS):
        integral, spans = engine.integrate(likelihood, axes), [axis.span for axis in axes]
        for i, side in product(range(len(axes)), (0, -1)):
            if integral.beyond_ends[i, side] > np.log(1e-9):
                axes[i] = coordinates[i].widened(axes[i], side, len(edges[i]) - 1)
        if spans == [axis.span for axis in axes]:
            return integral
    raise ConvergenceError("the evidence did not converge: it keeps growing in a prior's tail")


def _quantile(prior: Any, score: Floats) -> Floats:
    """The parameter at each normal score, strictly inside the prior."""
    parameter, tail, upper = np.empty_like(score), special.ndtr(-abs(score)), score > 0
    with warnings.catch_warnings():
        # scipy gives up on the quantiles of Beta(1/2, 3) that lie within 1e-15 of its end.
        warnings.filterwarnings("ignore", "Error in function boost::math::ibeta")
        parameter[upper], parameter[~upper] = prior.isf(tail[upper]), prior.ppf(tail[~upper])
    low, high = prior.support()
    return parameter.clip(np.nextafter(low, high), np.nextafter(high, low))
