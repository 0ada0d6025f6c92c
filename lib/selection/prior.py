"""Learning a prior from the catalogue itself, and using it on each star."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import checks
from lib.checks import Floats
from lib.numerics import Progress, in_chunks, normal_density, normal_masses
from lib.selection.bins import in_errors, likelihoods, parallax_of
from lib.selection.guards import refuse_quasars, refuse_sharp_edge
from lib.selection.stars import Sample, complete_rows, magnitudes, star_columns

CHUNK = 512
MAX_CELLS = 30_000_000  # stars in one group × bins: 240 MB


@dataclass(frozen=True)
class LearnedPrior:
    """`weights[i, k]`: the share of group `groups[i]` in bin k of absolute magnitude `edges`."""

    edges: Floats
    groups: Floats
    weights: Floats


@dataclass(frozen=True)
class Parallaxes:
    """Each star's posterior `mean`, and its equal-tail interval from `low` to `high`, in mas."""

    mean: Floats
    low: Floats
    high: Floats


def learn_prior(
    parallax: ArrayLike,
    error: ArrayLike,
    magnitude: ArrayLike,
    group: ArrayLike = 0,
    edges: ArrayLike | None = None,
    steps: int = 200,
) -> LearnedPrior:
    """Fit a histogram of true absolute magnitudes to noisy parallaxes, in mas (chapter 14).

    Each step of expectation–maximisation finds every star's posterior under the current histogram,
    and makes their average the new histogram. One extra star, shared among all the bins, keeps
    any from emptying. Each `group` (a number, such as a bin of colour) gets its own histogram.

    `edges` default to −10 to 17 mag in steps of 0.25, which allows 277,000 stars a group. With
    `magnitude=10` for every star, the prior is on `5 log10(parallax)` alone. Stars with a
    missing value are left out. It is an error if the sample shows a cut on parallax, or quasars.

    >>> prior = learn_prior([9.9, 10.1, 10.2], 0.1, magnitude=10, edges=[2, 4, 6, 8])
    >>> print(prior.weights.round(2))
    [[0.08 0.83 0.08]]
    """
    edges = np.linspace(-10, 17, 109) if edges is None else checks.finite("edges", edges)
    if edges.ndim != 1 or len(edges) < 2 or np.any(np.diff(edges) <= 0):
        raise ValueError("edges must be a rising list of at least two absolute magnitudes")
    steps, bins = int(checks.count("steps", steps)), len(edges) - 1
    *stars, group = complete_rows(_stars(parallax, error, magnitude, group, edges), at_least=1)
    groups, sizes = np.unique(group, return_counts=True)
    checks.require("the number of groups", len(groups), len(groups) <= 1000, "at most 1000")
    most = MAX_CELLS // bins
    checks.require("the number of stars in a group", sizes, sizes <= most, f"at most {most}")

    uncut = Sample.cut_at(stars[0], stars[1])
    refuse_sharp_edge(uncut, advice="a prior can be learned only from stars that were not so cut")
    refuse_quasars(uncut, tolerated=0.03)  # a few only fill the most luminous bins

    weights = np.full((len(groups), bins), 1 / bins)
    for label, size, histogram in zip(groups, sizes, weights, strict=True):
        parallax, error, magnitude = (column[group == label] for column in stars)
        likelihood = np.empty((size, bins))
        for first in range(0, size, CHUNK):
            part = slice(first, first + CHUNK)
            in_mas = parallax_of(edges, magnitude[part, None])
            likelihood[part] = likelihoods(in_mas, parallax[part], error[part])
        likelihood += 1e-250  # numbers near underflow make arithmetic very slow
        for _ in range(steps):
            counts = histogram * ((1 / (likelihood @ histogram)) @ likelihood)
            histogram[:] = (counts + 1 / bins) / (size + 1)
    return LearnedPrior(edges, groups, weights)


def posterior_parallaxes(
    prior: LearnedPrior,
    parallax: ArrayLike,
    error: ArrayLike,
    magnitude: ArrayLike,
    group: ArrayLike = 0,
    mass: ArrayLike = 0.9,
    progress: Progress | None = None,
) -> Parallaxes:
    """Each star's true parallax, in mas, under a prior from `learn_prior` (chapter 14).

    The posterior is the prior, moved to the star's `magnitude`, times `Normal(parallax; true,
    error)`. Give a list as `mass` for several intervals: `low` and `high` then have a row for each.
    A star with a missing value gets NaN. `progress(done, total)` is called as the work goes on.

    >>> prior = learn_prior([9.9, 10.1, 10.2], 0.1, magnitude=10, edges=[2, 4, 6, 8])
    >>> print(posterior_parallaxes(prior, [10, 6], 1, magnitude=10).mean.round(1))
    [10.   6.5]
    """
    mass = checks.finite("mass", mass)
    checks.require("mass", mass, (mass > 0) & (mass < 1), "above 0 and below 1")
    levels = np.append((1 - mass) / 2, (1 + mass) / 2)
    stars = _stars(parallax, error, magnitude, group, prior.edges)
    learned = np.isin(stars[3], prior.groups) | np.isnan(stars[3])
    checks.require("group", stars[3], learned, "one that the prior was learned for")

    def summarise(*columns: Floats) -> Floats:
        known = ~np.isnan(sum(columns))
        parallax, error, magnitude, group = (column[known] for column in columns)
        z = in_errors(parallax_of(prior.edges, magnitude[:, None]), parallax, error)
        heights = prior.weights[np.searchsorted(prior.groups, group)] / np.diff(z)
        result = np.full((1 + len(levels), len(known)), np.nan)
        result[:, known] = parallax + error * _mean_and_quantiles(z, heights, levels)
        return result

    result = in_chunks(summarise, *stars, size=CHUNK, progress=progress)
    low, high = result[1:].reshape(2, *mass.shape, result.shape[-1])
    return Parallaxes(result[0], low, high)


def _mean_and_quantiles(z: Floats, heights: Floats, levels: Floats) -> Floats:
    """Summarise a standard normal density times a histogram with edges `z`, row by row."""
    cumulative = np.cumsum(heights * normal_masses(z), axis=-1)
    total = cumulative[:, -1]
    mean = -np.vecdot(heights, np.diff(normal_density(z))) / total
    targets, rows = levels[:, None] * total, np.arange(len(z))
    k = np.sum(cumulative < targets[..., None], axis=-1)
    # Work back from the top of bin k, using whichever tail of the normal keeps its precision.
    above, top = (cumulative[rows, k] - targets) / heights[rows, k], z[rows, k + 1]
    side = np.where(z[rows, k] > 0, -1, 1)
    quantiles = side * ndtri(np.clip(ndtr(side * top) - side * above, 0, 1))
    return np.vstack([mean, np.clip(quantiles, z[rows, k], top)])


def _stars(
    parallax: ArrayLike, error: ArrayLike, magnitude: ArrayLike, group: ArrayLike, edges: Floats
) -> list[Floats]:
    """Check the columns, and that the histogram can hold every star."""
    stars = star_columns(parallax, error, magnitudes(magnitude), checks.floats("group", group))
    parallax, error, magnitude, _ = stars
    below, above = in_errors(parallax_of(edges[[0, -1]], magnitude[:, None]), parallax, error).T
    outside = (above < -5) | ((below > 5) & (parallax > 0)) | (below > 30)
    rule = f"consistent with an absolute magnitude from {edges[0]:g} to {edges[-1]:g} (the edges)"
    checks.require("parallax", parallax, ~outside, rule)
    return stars
