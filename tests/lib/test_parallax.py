import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from astropy import units as u
from astropy.table import Column, MaskedColumn
from astropy.utils.masked import Masked
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate

from lib.parallax import (
    distance_density,
    distances,
    lutz_kelker,
    lutz_kelker_density,
    lutz_kelker_mode,
)


def test_lutz_and_kelkers_table():
    assert lutz_kelker([0.05, 0.10, 0.15, 0.175]).round(2).tolist() == [-0.02, -0.11, -0.28, -0.43]


@pytest.mark.parametrize(
    ("f", "p", "mean", "mode"),
    [
        (0.05, 4, -0.0249160368031421, -0.0220478788466087),
        (0.15, 4, -0.275827709794105, -0.228787452803376),
        (0.2, 4, -0.667482337306202, -0.484550065040282),
        (0.1, 2, -0.0570686657216346, -0.0447934641661894),
        (0.3, 2, -0.777621074918945, -0.582899160664757),
        (0, 4, 0, 0),
    ],
)
def test_lutz_kelker_reference_values(f, p, mean, mode):
    assert_allclose([lutz_kelker(f, p), lutz_kelker_mode(f, p)], [mean, mode], rtol=1e-8)


@given(st.floats(-2, 1), st.floats(0, 10), st.floats(-12, -0.01))
def test_lutz_kelker_matches_a_dense_sum_for_any_cut_off(log_f, p, log_z_min):
    f, z_min = 10**log_f, 10**log_z_min
    z = np.geomspace(z_min, 1 + 12 * f, 40_001)
    weights = z ** (1 - p) * np.exp(-((z - 1) ** 2) / (2 * f**2))
    expected = integrate.simpson(weights * 5 * np.log10(z)) / integrate.simpson(weights)
    assert lutz_kelker(f, p, z_min) == pytest.approx(expected, abs=1e-6)
    density = lutz_kelker_density(z, f, p, z_min)
    assert integrate.simpson(density * z, x=np.log(z)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("star", "expected"),
    [
        ((10, 1, 1000), (101.973687909, 104.266425094, 88.7504465431, 126.49478923)),
        ((10, 3.6, 1000), (1528.09986459, 2199.78900362, 354.760778097, 5841.41065445)),
        ((0, 0.5, 1350), (3220.61451109, 4144.80305044, 1747.77171507, 8953.35712858)),
        ((-5, 0.1, 1000), (23477.9739149, 23994.1797122, 18800.1495585, 30591.0354631)),
        ((768.0665, 0.0499, 1350), (1.30197060858, 1.30197061957, 1.30183150143, 1.30210976745)),
    ],
)
def test_distance_reference_values(star, expected):
    assert_allclose(astuple(distances(*star)), expected, rtol=1e-6)


def test_the_higher_of_two_peaks_is_the_mode():
    assert_allclose(distances(10, [3.3, 3.6], 1000).mode, [139.3, 1528.1], atol=0.05)


def test_a_flat_topped_posterior_has_a_mode():
    # At these values the two peaks and the valley between them merge, at 2/3 of the length.
    jitter = 1 + 2e-16 * np.arange(-20, 21)
    length = 1000 / np.sqrt(8 / 27) * jitter
    assert_allclose(distances(np.sqrt(6) * jitter[:, None], 1, length).mode / length, 2 / 3, 1e-4)


def dense_summary(parallax, error, length):
    """Mode and quantiles from a grid in ln r that is very fine near every stationary point."""
    roots = np.roots([1 / length, -2, 1000 * parallax / error**2, -1e6 / error**2]).real
    offsets = 1e-8 * np.sinh(np.linspace(-21.5, 21.5, 8001))
    centres = np.log([2 * length, *roots[roots > 0]])
    even = np.linspace(centres.min() - 4, centres.max() + 4, 20_001)
    t = np.unique(np.append(centres[:, None] + offsets, even))
    r = np.exp(t)
    log_density = 2 * t - r / length - ((parallax - 1000 / r) / error) ** 2 / 2
    cdf = integrate.cumulative_trapezoid(r * np.exp(log_density - log_density.max()), t, initial=0)
    peak = r[log_density.argmax()]
    mode = roots[np.abs(roots - peak).argmin()]
    return mode, *np.exp(np.interp([0.5, 0.05, 0.95], cdf / cdf[-1], t))


def random_stars(kind, n, rng):
    error, length = 10 ** rng.uniform(-4, 2, n), 10 ** rng.uniform(0, 6, n)
    if kind == "rival peaks":  # the far peak holds about as much probability as the near one
        error, length = 10 ** rng.uniform(-1, 3, n), 10 ** rng.uniform(4.5, 7, n)
        snr = np.sqrt(6 * np.log(error * length / 1000) + 14) + rng.uniform(-0.7, 0.7, n)
    else:
        snr = {
            "negative": -(10 ** rng.uniform(-3, 4, n)),
            "zero": np.zeros(n),
            "noisy": rng.uniform(0, 12, n),
            "precise": 10 ** rng.uniform(1, 7, n),
        }[kind]
    return snr * error, error, length


@pytest.mark.parametrize("kind", ["negative", "zero", "noisy", "precise", "rival peaks"])
def test_distances_over_many_decades(kind):
    stars = random_stars(kind, 120, np.random.default_rng(1))
    expected = [dense_summary(*star) for star in zip(*stars, strict=True)]
    assert_allclose(np.transpose(astuple(distances(*stars))), expected, rtol=1e-4)


@given(st.floats(-27, 27), st.floats(-8.9, 14.9))
def test_distances_are_ordered_up_to_the_stated_limits(asinh_snr, log_length):
    star = distances(np.sinh(asinh_snr), 1, 10**log_length)
    assert 0 < star.low <= star.median <= star.high < np.inf
    assert 0 < star.mode < np.inf


def test_intervals_hold_nine_stars_in_ten_drawn_from_the_prior():
    rng = np.random.default_rng(2)
    true = rng.gamma(3, 500, 100_000)
    result = distances(rng.normal(1000 / true, 0.4), 0.4, 500)
    below = [np.mean(true < r) for r in (result.low, result.median, result.high)]
    assert_allclose(below, [0.05, 0.5, 0.95], atol=0.005)


@pytest.mark.parametrize("parallax", [-3, 0, 10, 40])
def test_density_is_the_normalised_formula(parallax):
    r = np.geomspace(1, 1e5, 20_001)
    formula = r**2 * np.exp(-r / 1000 - ((parallax - 1000 / r) / 3.3) ** 2 / 2)
    expected = formula / integrate.simpson(formula, x=r)
    assert_allclose(distance_density(r, parallax, 3.3, 1000), expected, rtol=1e-6, atol=1e-200)


def test_density_broadcasts_and_keeps_gaps():
    density = distance_density([-1, 0, np.nan], [[10], [np.nan]], 1, 1000)
    assert_allclose(density, [[0, 0, np.nan], [np.nan] * 3])


@pytest.mark.parametrize(
    "parallax",
    [
        [10, np.nan],
        [10, None],
        [10, np.ma.masked],
        np.ma.masked_array([10, 3], [False, True]),
        [0.01, np.nan] * u.arcsec,
        [0.01 * u.arcsec, np.nan * u.mas],
        [1e4 * u.uas, Masked(3 * u.mas, True)],
        Column([0.01, np.nan], unit="arcsec"),
        MaskedColumn([10, 3], mask=[False, True]),
        MaskedColumn([10_000, 3], mask=[False, True], unit="uas"),
        Masked([0.01, 3] * u.arcsec, [False, True]),
    ],
)
def test_units_are_converted_and_a_gap_stays_a_gap(parallax):
    result = np.array(astuple(distances(parallax, 1000 * u.uas, 1 * u.kpc)))
    assert_allclose(result[:, 0], astuple(distances(10, 1, 1000)))
    assert np.isnan(result[:, 1]).all()


def test_a_gap_in_any_argument_affects_that_star_only():
    error = np.ma.masked_array([1, -999, 1], [False, True, False])
    assert np.isnan(distances(10, error, [1000, 1000, np.nan]).median).tolist() == [0, 1, 1]
    assert np.isnan(distances(np.nan, 1, 1000).mode)
    assert distances([], 1, 1000).low.shape == (0,)


def test_progress_and_bounded_memory():
    parallax, calls = np.linspace(-1, 10, 100_000), []
    tracemalloc.start()
    distances(parallax, 1, 1000, progress=lambda *call: calls.append(call))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(parallax)
    assert len(calls) > 10
    assert calls == sorted(calls)
    assert calls[-1] == (100_000, 100_000)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (distances, (10 * u.pc, 1, 1000), "parallax must be in mas.*'pc'"),
        (distances, (10, 1 * u.one, 1000), "error must be in mas"),
        (distances, (10, Column([1], unit="mas/yr"), 1000), "error must be in mas"),
        (distances, (10, 1, [1 * u.mas]), "length must be in pc"),
        (distances, (np.inf, 1, 1000), "parallax must be finite"),
        (distances, (10, [1, 0], 1000), "error must be positive"),
        (distances, (10, 1, -5), "length must be positive"),
        (distances, (1e20, 1, 1000), "parallax / error"),
        (distances, (1, 1, 1e20), "error × length"),
        (distances, ("ten", 1, 1000), "parallax must be a number"),
        (lutz_kelker, (-0.1,), "f must be"),
        (lutz_kelker, (0.1, 4, 0), "z_min"),
        (lutz_kelker, (0.1, np.nan), "p must be"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        function(*arguments)
