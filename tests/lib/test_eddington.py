import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, optimize, special, stats

from lib import eddington

LN10 = np.log(10)


def draw_exponential(rng, low, high, n, slope=0.6):
    return np.log10(rng.uniform(10 ** (slope * low), 10 ** (slope * high), n)) / slope


def test_exponential_reference_values():
    result = eddington.exponential_bias([0.2, 0.5], [0.6, -0.4])
    assert_allclose(result.bias, [-0.0552620422318571, 0.230258509299405])
    assert_allclose(result.count_ratio, [1.03891164125253, 1.11186408452276])
    assert_allclose(result.curve_shift, [-0.0276310211159286, 0.115129254649702])


def test_mixture_reference_values():
    bias = eddington.mixture_bias([-2, 3], 0.8, [0.7, 0.3], [0, 4], [1, 0.5])
    assert_allclose(bias, [-0.78048781633779, -0.412177778933115])


@given(st.floats(-1e3, 1e3), st.floats(0.01, 10), st.floats(0, 10))
def test_one_gaussian_shrinks_linearly_even_far_in_its_tail(x, sigma, width):
    bias = eddington.mixture_bias(x, sigma, [2, 0], [1, 50], [width, 1])
    assert bias == pytest.approx((x - 1) * sigma**2 / (sigma**2 + width**2))


def test_hogg_turner_reference_values_and_vanishing_peak():
    assert_allclose(eddington.hogg_turner([5, 4, 3], [1.5, 3, 3]), [0.887298334620742, 0.5, np.nan])


@given(st.floats(0, 5))
def test_flux_peak_survives_at_its_threshold(q):
    assert eddington.hogg_turner(2 * np.sqrt(q + 1), q) == pytest.approx(0.5, abs=1e-7)


def test_window_reference_values():
    result = eddington.window_bias(4.3, 5.7)
    assert_allclose([result.mean, result.fraction], [-0.865016814956442, 0.0138927210832847], 1e-8)


@given(st.floats(-1, 1), st.floats(0.001, 0.8), st.floats(0.01, 3))
def test_window_far_from_the_ends_has_the_exponential_bias(slope, sigma, width):
    result = eddington.window_bias(0, width, -12, 12, slope, sigma, sigma)
    assert result.mean == pytest.approx(-slope * LN10 * sigma**2, abs=1e-6)


def test_one_sided_window_matches_a_simulation():
    rng = np.random.default_rng(1)
    true = draw_exponential(rng, 2.9, 9.1, 1_000_000)
    noise = rng.normal(0, rng.uniform(0.05, 1.5, len(true)))
    kept = true + noise < 7
    result = eddington.window_bias(-np.inf, 7, sigma_min=0.05, sigma_max=1.5)
    assert result.mean == pytest.approx(noise[kept].mean(), abs=4 * stats.sem(noise[kept]))
    assert result.fraction == pytest.approx(kept.mean(), abs=4 * stats.sem(kept))


def test_window_outside_the_population_holds_only_large_errors():
    x = np.linspace(2.9, 3, 20_001)
    density = 0.6 * LN10 * 10 ** (0.6 * x) / (10 ** (0.6 * 9.1) - 10 ** (0.6 * 2.9))
    expected = integrate.simpson(density * special.ndtr((2.8 - x) / 0.01), x=x)
    result = eddington.window_bias(-np.inf, 2.8, sigma_min=0.01, sigma_max=0.01)
    assert_allclose(result.fraction, expected, rtol=1e-5)


def test_lsst_reference_values():
    assert_allclose(eddington.lsst_sigma([20, 24]), [0.0070516807039048, 0.2])
    result = eddington.repeat_bias([22, 23.5, 24], m_max=[25, 25, 26])
    expected = {
        "median": [-0.000956739177982964, -0.0120935489454825, -0.136375834285519],
        "sigma_g": [0.0286147029467167, 0.10312422489464, 0.715814290163478],
        "mean": [-0.00169663844115864, -0.0343818653593973, -0.639261264203568],
        "mean_at_limit": [-0.00357921690200291, -0.09983779970387, -0.713851989939629],
    }
    for name, values in expected.items():
        assert_allclose(getattr(result, name), values, rtol=0, atol=1e-6)


def owen_quartiles(limit, m_min, m_max, slope, m5):
    """Quartiles of m1 − m2 from Owen's T function on a dense grid of true magnitudes."""
    m = np.linspace(m_min, m_max, 4001) + 1e-11
    sigma = eddington.lsst_sigma(m, m5)
    k, stars = (limit - m) / sigma, 10 ** (slope * (m - limit))
    total = integrate.simpson(stars * special.ndtr(k))

    def excess(d, level):
        h = d / (np.sqrt(2) * sigma)
        joint = (special.ndtr(h) + special.ndtr(k) - (h * k < 0)) / 2
        joint -= special.owens_t(h, np.sqrt(2) * k / h - 1)
        joint -= special.owens_t(k, np.sqrt(2) * h / k - 1)
        return integrate.simpson(stars * joint) / total - level

    return [optimize.brentq(excess, -50, 51, (level,), xtol=1e-10) for level in (0.25, 0.5, 0.75)]


@pytest.mark.parametrize(
    "survey",
    [
        (21, 20, 25, 0.6, 24),
        (24, 20, 25, 0.6, 24),
        (25, 20, 25, 0.6, 24),
        (20, 20, 25, 0.6, 24),
        (22.3, 20, 27, 0.6, 24),
        (24.2, 18, 26, 0, 24.7),
        (23, 21, 26, -0.4, 22.5),
    ],
)
def test_lsst_quartiles_match_owens_t(survey):
    q25, median, q75 = owen_quartiles(*survey)
    result = eddington.repeat_bias(*survey)
    expected = [median, (q75 - q25) / 1.3489795003921634]
    assert_allclose([result.median, result.sigma_g], expected, rtol=1e-6, atol=1e-6)


def test_quartiles_of_a_sample_that_is_all_wild_errors():
    # The counts rise so steeply that most of the sample has scattered in from 15 mag away.
    limit, m_min, m_max, slope, m5, gamma = 15, 12.7, 29.6, 1.44, 24.8, 5e-5
    rng = np.random.default_rng(3)
    m = np.linspace(m_min, m_max, 100_001)
    sigma = eddington.lsst_sigma(m, m5, gamma)
    seen = special.softmax(slope * LN10 * m + special.log_ndtr((limit - m) / sigma))
    star = rng.choice(len(m), 200_000, p=seen)
    first = stats.truncnorm.rvs(-np.inf, (limit - m[star]) / sigma[star], random_state=rng)
    difference = sigma[star] * (first - rng.normal(size=len(star)))
    result = eddington.repeat_bias(limit, m_min, m_max, slope, m5, gamma)
    expected = np.median(difference), stats.iqr(difference, scale="normal")
    assert_allclose([result.median, result.sigma_g], expected, rtol=0.02)


def test_lsst_curve_matches_a_simulation():
    rng = np.random.default_rng(2)
    m = draw_exponential(rng, 20, 25, 1_000_000)
    first, second = rng.normal(m, eddington.lsst_sigma(m), (2, len(m)))
    difference, result = (first - second)[first < 24], eddington.repeat_bias(24)
    expected = np.median(difference), stats.iqr(difference, scale="normal"), difference.mean()
    assert_allclose([result.median, result.sigma_g, result.mean], expected, atol=0.002)


@given(st.floats(20, 25), st.floats(25, 30), st.floats(-1, 1), st.floats(22, 27))
def test_selected_stars_always_fade(limit, m_max, slope, m5):
    result = eddington.repeat_bias(limit, 20, m_max, slope, m5)
    assert result.mean <= 0 < result.sigma_g
    assert result.median <= 1e-9


@pytest.mark.parametrize(("m_obs", "m_max"), [(24, 25), (24, 30), (21, 25), (24.9, 27)])
def test_flux_noise_matches_a_dense_sum(m_obs, m_max):
    m = np.linspace(20, m_max, 20_001)
    flux = 10 ** (-0.4 * (m - 24))
    seen = stats.norm.pdf(10 ** (-0.4 * (m_obs - 24)), flux, np.sqrt(0.039 + 0.001 * flux))
    weights = 10 ** (0.6 * m) * seen
    expected = integrate.simpson(weights * (m_obs - m)) / integrate.simpson(weights)
    assert eddington.flux_noise_bias(m_obs, m_max=m_max) == pytest.approx(expected, abs=1e-5)


def test_arguments_broadcast():
    grid = eddington.repeat_bias(np.linspace(21, 24, 70), m5=[[24], [25]]).median
    assert grid.shape == (2, 70)
    assert grid[1, -1] == pytest.approx(eddington.repeat_bias(24, m5=25).median)
    assert eddington.repeat_bias([]).median.shape == eddington.window_bias([], 5).mean.shape == (0,)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (eddington.exponential_bias, (-1,), "sigma"),
        (eddington.mixture_bias, (0, 1, [0], [0], [1]), "weights"),
        (eddington.mixture_bias, (0, 1, [[1], [0]], [0], [1]), "weights"),
        (eddington.hogg_turner, (0,), "snr"),
        (eddington.window_bias, (5, 4), "below high"),
        (eddington.window_bias, (np.nan, 4), "low"),
        (eddington.window_bias, (100, 101), "fraction in the window"),
        (eddington.lsst_sigma, (24, 24, 0.05), "gamma"),
        (eddington.repeat_bias, (19,), "limit must be between"),
        (eddington.repeat_bias, (24, 25, 20), "m_max"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
