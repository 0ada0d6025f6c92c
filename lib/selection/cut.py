"""The bias that a cut on parallax puts into a table of stars."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, in_unit
from lib.numerics import LN10, Progress, normal_density, normal_masses
from lib.selection.bins import chances_kept, complete_rows, in_errors, likelihoods, star_columns
from lib.selection.edges import MIN_STARS, refuse_unstated_cut
from lib.selection.smooth import family_for, fit_population

MAX_GROUPS = 8
GROUP_SIZE = 2500  # stars that stand for a group in its fit
# Two guesses at where the population thins out, as a parallax in units of the typical error.
HORIZONS = (1.0, 0.1)


@dataclass(frozen=True)
class CutBias:
    """Mean measured minus true `parallax` (mas) and distance `modulus` (mag) of `stars` stars.

    Each comes with its standard error.
    """

    parallax: float
    parallax_error: float
    modulus: float
    modulus_error: float
    stars: int


def cut_bias(
    parallax: ArrayLike,
    error: ArrayLike,
    min_parallax: ArrayLike | None = None,
    min_snr: float | None = None,
    max_parallax: float | None = None,
    progress: Progress | None = None,
) -> CutBias:
    """How far a sample's parallaxes and distance moduli are from the truth, on average.

    Give every cut that made the sample: `min_parallax` and `max_parallax` in mas, and `min_snr`
    (parallax / error). A magnitude limit needs none. Stars that fail a cut or lack a value are left
    out; 50 must remain. The modulus is `10 − 5 log10(parallax)`, so its bias is for the stars with
    a positive parallax. A negative bias means that they seem too near (chapter 14).

    Stars are grouped by error. Each group's true parallaxes are fitted by a smooth density h, with
    likelihood `∫ h Normal(parallax; true, error) / ∫ h P(kept | true)` for each star, and the bias
    is the mean over the stars' posteriors. Parallaxes far below the error all look alike, so the
    fit is made for a near and a far end to the population, and the standard errors include the
    difference. The errors must be right and Gaussian; a zero-point offset cannot be detected.
    `progress(done, total)` counts the groups.

    >>> rng = np.random.default_rng(1)
    >>> true = 1000 / rng.gamma(3, 100, 100_000)
    >>> seen = rng.normal(true, 1)
    >>> bias = cut_bias(seen[seen > 5], 1, min_parallax=5)
    >>> print(f"{bias.parallax:.1f} {np.mean((seen - true)[seen > 5]):.1f}")
    0.3 0.3
    """
    parallax, error = star_columns(parallax, error)
    cut = np.full_like(parallax, -np.inf)
    if min_parallax is not None:
        cut[:] = checks.finite("min_parallax", in_unit("min_parallax", min_parallax, "mas"))
    if min_snr is not None:
        cut = np.maximum(cut, checks.finite("min_snr", min_snr) * error)
    high = np.inf
    if max_parallax is not None:
        high = float(checks.finite("max_parallax", in_unit("max_parallax", max_parallax, "mas")))
    passing = np.where((cut <= parallax) & (parallax <= high), parallax, np.nan)
    parallax, error, cut = complete_rows([passing, error, cut], MIN_STARS)
    if not np.any(parallax > 0):
        raise ValueError("no parallax is positive, so there are no distance moduli")
    refuse_unstated_cut(parallax, error, cut, high, noise=error)

    count = min(MAX_GROUPS, 1 + len(error) // 1000)
    labels = np.digitize(error, np.quantile(error, np.arange(1, count) / count))
    groups, sums = np.unique(labels), []
    for done, label in enumerate(groups, start=1):
        members = labels == label
        sums.append(_group_sums(parallax[members], error[members], cut[members], high))
        if progress:
            progress(done, len(groups))
    totals, variances = np.sum(sums, axis=0)
    counted = np.array([len(parallax), np.sum(parallax > 0)])
    bias = totals.mean(axis=0) / counted
    spread = np.sqrt(variances.mean(axis=0) + np.ptp(totals, axis=0) ** 2) / counted
    return CutBias(float(bias[0]), float(spread[0]), float(bias[1]), float(spread[1]), len(error))


def _group_sums(parallax: Floats, error: Floats, cut: Floats, high: float) -> Floats:
    """The summed biases and their variances; then by horizon; then for parallax and modulus."""
    # Stars evenly spaced in rank of parallax carry nearly all that a large group has to say.
    size = min(len(parallax), GROUP_SIZE)
    repeats = len(parallax) / size
    chosen = np.argsort(parallax)[((np.arange(size) + 0.5) * repeats).astype(int)]
    parallax, error, cut = parallax[chosen], error[chosen], cut[chosen]
    # Any parallax further below zero than this says the same thing: the star is very far away.
    fitted = np.maximum(parallax, -8 * error)
    family = family_for(fitted, error)
    likelihood = likelihoods(family.edges, fitted, error) + 1e-150
    kept = chances_kept(family.edges, np.maximum(cut, -20 * error), error)
    if np.isfinite(high):
        kept = np.maximum(kept - chances_kept(family.edges, np.full_like(cut, high), error), 0)
    kept += 1e-100

    true, variance = _moments_in_bins(family.edges, fitted, error)
    positive = (parallax > 0)[:, None]
    log_ratio = np.log(true / np.where(positive, parallax[:, None], 1)) - variance / (2 * true**2)
    biases = np.array([parallax[:, None] - true, 5 / LN10 * log_ratio * positive])
    scatter = np.array([variance, (5 / LN10 / true) ** 2 * variance * positive])

    centres = np.sqrt(family.edges[1:] * family.edges[:-1])
    results = []
    for horizon in HORIZONS:
        log_base = np.log(np.diff(np.log(family.edges))) - horizon * np.median(error) / centres
        shares, covariance = fit_population(family, log_base, likelihood, kept, repeats)
        posterior = likelihood * shares / (likelihood @ shares)[:, None]
        means = np.vecdot(posterior, biases)
        deviations = biases - means[..., None]
        # Two uncertainties add: the population's, and each star's given the population.
        gradient = repeats * np.sum(posterior * deviations, axis=1)
        population = np.abs(np.vecdot(gradient @ covariance, gradient))
        stars = repeats * np.vecdot(posterior, deviations**2 + scatter).sum(axis=-1)
        results.append([repeats * means.sum(axis=-1), population + stars])
    return np.swapaxes(results, 0, 1)


def _moments_in_bins(edges: Floats, parallax: Floats, error: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each star's true parallax, given that it lies in each bin."""
    z = np.clip(in_errors(edges, parallax, error), -30, 30)
    mass, density = normal_masses(z) + 1e-250, normal_density(z)
    mean = -np.diff(density) / mass
    variance = np.maximum(1 - np.diff(z * density) / mass - mean**2, 0) * error[:, None] ** 2
    true = np.clip(parallax[:, None] + error[:, None] * mean, edges[:-1], edges[1:])
    return true, np.minimum(variance, np.diff(edges) ** 2 / 12)
