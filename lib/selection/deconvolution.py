"""The distribution of true parallax / error, fitted through the noise and the cuts.

Divide each parallax by its own error. Then the measured u is `Normal(s, 1)` about the true s, for
every star, however the errors depend on distance. So all the stars that have the same cuts, when
those too are measured in errors, are described by one density g(s):

    p(u | kept) ∝ ∫ g(s) Normal(u; s, 1) ds,  for low < u < high.

With no cut, or a cut on parallax / error, that is the whole sample. A cut on parallax splits it
into groups of similar error, and g may change smoothly from one group to the next.

This is Efron's g-modelling. ln g is a cubic spline with a prior against roughness (a P-spline).
It is fitted to a histogram of u, so a million stars cost little more than a thousand.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from lib.checks import Floats
from lib.numerics import gauss_nodes
from lib.selection.stars import Sample

REACH = 7  # errors; noise never moves a star further than this
CELLS = 150  # in each group's histogram
KNOT = 0.5  # the spline's spacing, in ln(true parallax); it is closer near a cut

# The prior on ln g. Where the data say nothing, g carries on as a broad log-normal, which may bend.
HORIZON = 0.05  # errors; g is cut off by exp(−HORIZON / s), so that it can be normalised
CURVATURE = 0.6  # the log-normal's 1 / variance
VAGUE = 30  # the standard deviation of each coefficient, which leaves height and slope free


class Smoothness(NamedTuple):
    """How much ln g may wiggle, and how quickly it may change from one group to the next."""

    roughness: float  # the standard deviation of each second difference of the spline
    correlation_length: float  # in ln error and ln(cut / error)


SMOOTH, FLEXIBLE = Smoothness(0.5, 6), Smoothness(1.5, 2)


@dataclass(frozen=True)
class Deconvolution:
    """Histograms of measured parallax / error, and the posterior of a star in each cell.

    The axes are group, cell, and value of the true parallax / error. `snr` holds the stars' own
    values, as they were counted. At `true[g, k]`, ln g is `basis[g, k] @ (trend[g] @ x)`, where the
    matrix x of parameters has the posterior `covariance` given.
    """

    snr: Floats
    centres: Floats
    counts: Floats
    true: Floats
    posterior: Floats
    basis: Floats
    trend: Floats
    covariance: Floats

    def total(self, values: ArrayLike) -> float:
        """The posterior mean of a quantity that has `values` at `true`, summed over the stars."""
        return float(np.sum(self.counts * np.vecdot(self.posterior, values)))

    def variances(self, values: Floats) -> tuple[float, float]:
        """The two parts of that sum's variance: the stars' given g, and the part due to g."""
        deviations = values - np.vecdot(self.posterior, values)[..., None]
        weighted = self.counts[..., None] * self.posterior * deviations
        gradient = (self.trend.T @ np.einsum("gkn,gknp->gp", weighted, self.basis)).ravel()
        return float(np.sum(weighted * deviations)), float(gradient @ self.covariance @ gradient)


def true_values(snr: Floats) -> tuple[Floats, Floats]:
    """Nodes s and ln weights for `∫ g(s) Normal(snr; s, 1) ds`, along a new last axis."""
    ends = np.stack([np.maximum(snr - REACH, HORIZON / 5), np.maximum(snr, 0) + REACH], axis=-1)
    roots, weights = gauss_nodes(np.sqrt(ends), 32)  # even in √s, to resolve small values
    return roots**2, np.log(2 * roots * weights) - (snr[..., None] - roots**2) ** 2 / 2


def deconvolve(stars: Sample, prior: Smoothness = SMOOTH) -> Deconvolution:
    """Fit g, taking its posterior to be Gaussian about the peak (Laplace's approximation)."""
    places, groups = _similar_cuts(stars)
    snr, edges, histograms = zip(*map(_histogram, groups), strict=True)
    widths, counts = np.diff(edges), np.array(histograms)
    centres = np.array(edges)[:, 1:] - widths / 2
    true, log_weights = true_values(centres)
    parallax = true * np.array([group.error.mean() for group in groups])[:, None, None]
    typical = np.median(np.hypot(stars.parallax, stars.error))
    log_prior = -CURVATURE / 2 * np.log(parallax / typical) ** 2 - HORIZON / true
    log_weights += np.log(widths[..., None] / true) + log_prior
    basis = _spline_basis(parallax, stars, prior.roughness)
    trend = _trend_basis(places, prior.correlation_length)
    posterior, covariance = _fit(counts, log_weights, basis, trend)
    counted = np.concatenate(snr)
    return Deconvolution(counted, centres, counts, true, posterior, basis, trend, covariance)


def _fit(
    counts: Floats, log_weights: Floats, basis: Floats, trend: Floats
) -> tuple[Floats, Floats]:
    """Maximise the multinomial likelihood of the `counts`, with a unit Gaussian prior on x."""

    def model(x: Floats) -> tuple[Floats, Floats, Floats]:
        """ln of each cell's share of its group, the gradient of that, and the cell's posterior."""
        coefficients = trend @ x.reshape(trend.shape[1], -1)
        log_joint = log_weights + (basis @ coefficients[:, None, :, None])[..., 0]
        posterior = softmax(log_joint, axis=-1)
        log_p = log_softmax(log_joint.max(axis=-1) - np.log(posterior.max(axis=-1)), axis=-1)
        slopes = (posterior[..., None, :] @ basis)[..., 0, :]
        return log_p, slopes - np.exp(log_p)[:, None] @ slopes, posterior

    def cost(x: Floats) -> tuple[float, Floats]:
        log_p, slopes, _ = model(x)
        pull = trend.T @ np.einsum("gk,gkp->gp", counts, slopes)
        return float(x @ x / 2 - np.sum(counts * log_p)), x - pull.ravel()

    def information(x: Floats) -> Floats:
        log_p, slopes, _ = model(x)
        expected = counts.sum(axis=-1, keepdims=True) * np.exp(log_p)
        fisher = slopes.mT @ (expected[..., None] * slopes)
        blocks = np.einsum("gi,gj,gpq->ipjq", trend, trend, fisher, optimize=True)
        return np.eye(len(x)) + blocks.reshape(len(x), len(x))

    start = np.zeros(trend.shape[1] * basis.shape[-1])
    best = minimize(cost, start, jac=True, hess=information, method="trust-exact", tol=0.05)
    return model(best.x)[2], np.asarray(np.linalg.inv(information(best.x)), dtype=float)


def _similar_cuts(stars: Sample) -> tuple[Floats, list[Sample]]:
    """Groups whose cuts, in errors, are nearly the same; and their places in ln error and ln cuts.

    Treating the cuts as equal errs by the square of a group's width, so that narrows as n^(−1/4).
    """
    cuts = np.nan_to_num(stars.in_errors()[1:], posinf=0, neginf=0)
    if np.ptp(cuts, axis=1).max() < 1e-6:
        return np.zeros((1, 1)), [stars]
    places = np.vstack([np.log(stars.error), np.arcsinh(cuts / 0.3)])  # asinh allows a cut at zero
    steps = np.round(places / (0.3 * min(1, (3000 / len(stars)) ** 0.25))).astype(int)
    steps -= steps.min(axis=1, keepdims=True)
    labels = np.ravel_multi_index(tuple(steps), steps.max(axis=1) + 1)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    centres = np.array([places[:, rows].mean(axis=1) for rows in members])
    return centres, [stars.rows(rows) for rows in members]


def _histogram(group: Sample) -> tuple[Floats, Floats, Floats]:
    """A group's parallax / error, and the edges and counts of cells that narrow near its cuts."""
    snr, low, high = group.in_errors()
    # Slide each star so that its cuts fall on the group's. Sliding leaves the noise as it was.
    shift = low.mean() - low if np.isfinite(low).all() else 0
    if np.isfinite(high).all():
        across = np.clip((snr - np.maximum(low, 0)) / (high - np.maximum(low, 0)), 0, 1)
        shift += (high.mean() - high - shift) * across**2 * (3 - 2 * across)
    snr, low, high = snr + shift, low.mean(), high.mean()

    first, last = max(low, -REACH), high if np.isfinite(high) else 2 * max(snr.max(), 0) + REACH
    steps = np.geomspace(1e-3, 1, 300) ** 2 * (last - first)
    x = np.unique([*(first + steps), *(last - steps)])
    y = np.arcsinh((x - max(low, 0)) / 2) + (np.arcsinh((x - high) / 2) if high < np.inf else 0)
    edges = np.interp(np.linspace(y[0], y[-1], CELLS + 1), y, x)
    if first < -1:  # only positive parallaxes have a modulus, so no cell may straddle zero
        edges[np.argmin(np.abs(edges))] = 0
    return snr, edges, np.histogram(np.clip(snr, edges[0], edges[-1]), edges)[0]


def _spline_basis(parallax: Floats, stars: Sample, roughness: float) -> Floats:
    """Cubic B-splines at each true `parallax`, combined to have independent unit priors."""
    low, high, near = np.median(stars.low), np.median(stars.high), 3 * np.median(stars.error)
    y = np.log(parallax)
    if low > 0:
        y += np.arcsinh((parallax - low) / near) - np.arcsinh(parallax / near)
    if np.isfinite(high):
        y += np.arcsinh((parallax - high) / near)
    size = int(np.ptp(y) / KNOT) + 4
    differences = np.diff(np.eye(size), 2, axis=0) / roughness
    precision = differences.T @ differences + np.eye(size) / VAGUE**2
    knots = y.min() + KNOT * np.arange(-3, size + 1)
    return BSpline(knots, np.linalg.inv(np.linalg.cholesky(precision)).T, 3)(y)


def _trend_basis(places: Floats, correlation_length: float) -> Floats:
    """Smooth functions of the groups' `places`: the principal components of a Matérn process."""
    gaps = np.linalg.norm(places - places[:, None], axis=-1) / correlation_length
    variances, shapes = np.linalg.eigh((1 + gaps) * np.exp(-gaps))
    kept = variances > 1e-5 * variances.max()
    return shapes[:, kept] * np.sqrt(variances[kept])
