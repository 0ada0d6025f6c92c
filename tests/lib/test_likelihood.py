import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from lib.likelihood import (
    Edge,
    binomial_coverage,
    binomial_interval,
    likelihood_interval,
    maximum_likelihood,
    poisson_limits,
)


def normal(x, centre=0.0, width=1.0):
    return -(((x - centre) / width) ** 2) / 2


@pytest.mark.parametrize(
    ("n", "k", "drop", "expected"),
    [
        (9, 6, 0.5, [0.501624092422895, 0.807839901460024]),
        (10, 0, 1.92, [0.0, 0.174693131508318]),
        (1000, 3, 1.92, [0.000747148764894922, 0.00775953242525324]),
    ],
)
def test_binomial_interval_by_both_routes(n, k, drop, expected):
    assert_allclose(binomial_interval(n, k, drop), expected, rtol=1e-13)
    searched = likelihood_interval(lambda b: k * np.log(b) + (n - k) * np.log(1 - b), (0, 1), drop)
    assert_allclose(searched, [expected], rtol=1e-10)


@pytest.mark.parametrize("drop", [1e-6, 0.5, 30])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (10**12, 1), (10**12, 3 * 10**11), (1000, 990)])
def test_binomial_interval_ends_are_at_the_right_height(n, k, drop):
    def fall(b):
        return k * mpmath.log(k / (n * b)) + (n - k) * mpmath.log((n - k) / (n * (1 - b)))

    with mpmath.workdps(50):
        for end in binomial_interval(n, k, drop):
            falls = sorted(fall(mpmath.mpf(end) * (1 + error)) for error in (-1e-14, 1e-14))
            assert falls[0] < drop < falls[1]


@pytest.mark.parametrize(
    ("n", "b_true", "drop", "expected"),
    [(10, 0.5, 0.5, 0.65625), (10, 0.2, 1.92, 0.85983232), (300, 0.5, 0.5, 0.673646008074954)],
)
def test_coverage_reference_values(n, b_true, drop, expected):
    assert_allclose(binomial_coverage(n, b_true, drop), expected, rtol=1e-13)


@given(st.integers(1, 300), st.integers(0, 1000), st.floats(0.001, 30))
def test_coverage_is_the_sum_that_defines_it(n, thousandths, drop):
    b, k = thousandths / 1000, np.arange(n + 1)
    low, high = binomial_interval(n, k, drop)
    expected = stats.binom.pmf(k, n, b) @ ((low <= b) & (b <= high))
    assert_allclose(binomial_coverage(n, b, drop), expected, atol=1e-13)
    assert_allclose(low, 1 - high[::-1], atol=1e-14)


def test_coverage_reaches_its_gaussian_limit():
    assert_allclose(binomial_coverage(10**10, 0.3), special.erf(0.5**0.5), atol=2e-5)


def test_poisson_limits_match_gehrels():
    low, high = poisson_limits([0, 1, 6])
    assert_allclose(low, [0, 0.173, 3.620], atol=5e-4)
    assert_allclose(high, [1.841, 3.300, 9.584], atol=5e-4)


def test_poisson_limits_reference_values():
    low, high = poisson_limits([0, 6, 5], [0.8413, 0.8413, 0.95])
    assert_allclose(low, [0, 3.62039109956482, 1.97014956805953], rtol=1e-13)
    assert_allclose(high, [1.84073965144977, 9.58303762848515, 10.5130349087415], rtol=1e-13)


def test_closed_forms_broadcast_and_keep_scalars_scalar():
    n, levels = np.array([[5], [9], [5]]), [0.6, 0.9]
    assert binomial_interval(n, 2, levels).high.shape == (3, 2)
    assert binomial_coverage(n, levels).shape == (3, 2)
    assert_allclose(poisson_limits(n, levels).low[:, 1:], poisson_limits(n, 0.9).low)
    for value in (*binomial_interval(5, 2), binomial_coverage(5, 0.2), *poisson_limits(2)):
        assert isinstance(value, float)


@given(st.integers(-15, 30), st.floats(-1, 1), st.integers(-7, -1), st.sampled_from([0, -1e5]))
def test_gaussian_at_any_scale(power, centre, sharpness, height):
    scale = 10.0**power
    centre, width = centre * scale, 10.0**sharpness * scale
    model = (lambda x: height + normal(x, centre, width)), (-3 * scale, 3 * scale)
    peak = maximum_likelihood(*model)
    assert abs(peak.at - centre) < 1e-4 * width
    assert not peak.on_edge
    expected = [(centre - width, centre + width)]
    assert_allclose(likelihood_interval(*model), expected, rtol=0, atol=1e-6 * width)


def test_a_tiny_parameter_in_a_range_of_one():
    peak = maximum_likelihood(lambda s: 3 * np.log(s) - s / 1e-15, (0, 1))
    assert_allclose(peak.at, 3e-15, rtol=1e-6)


def test_mean_and_scatter_of_simulated_data():
    data = np.random.default_rng(0).normal(5, 2, 50)
    peak = maximum_likelihood(
        lambda mu, sigma: stats.norm.logpdf(data, mu[:, None], sigma[:, None]).sum(axis=-1),
        (-100, 100),
        (0, 100),
    )
    assert_allclose(peak.at, [data.mean(), data.std()], rtol=1e-6)


def test_a_narrow_peak_under_the_wing_of_a_broad_one():
    def masked(x, y):
        broad = normal(x, -0.5, 0.55) + normal(y, 2, 0.5)
        return np.maximum(broad, 6 + normal(x, -0.31, 0.06) + normal(y, -2.22, 0.015))

    assert_allclose(maximum_likelihood(masked, (-12, 12), (-15, 15)).at, [-0.31, -2.22], atol=1e-6)


def test_the_highest_of_thousands_of_aliases():
    def aliases(x):
        return 9 * np.cos(5000 * (x - 1)) + normal(x, 1)

    assert_allclose(maximum_likelihood(aliases, (-5, 5)).at, 1)


def test_a_thin_ridge_is_followed():
    def ridge(x, y):
        return normal(y, 0.7 * x, 1e-6) + normal(x, 1.234)

    assert_allclose(maximum_likelihood(ridge, (-9, 9), (-9, 9)).at, [1.234, 0.8638], atol=1e-5)
    for ranges in ([(-9, 1), (-9, 9)], [(-9, 9), (-9, 0.5)]):
        with pytest.raises(ValueError, match="too narrow"):
            maximum_likelihood(ridge, *ranges)


def test_the_narrower_higher_peak_wins_and_the_interval_is_in_pieces():
    def two_peaks(x):
        return np.maximum(normal(x, -5) - 1.5, normal(x, 5.0031, 1e-3))

    def apart(x):
        return np.maximum(normal(x, -5, 1e-2) - 1.5, normal(x, 5.0031, 1e-4))

    assert_allclose(maximum_likelihood(two_peaks, (-10, 10)).at, 5.0031)
    assert_allclose(maximum_likelihood(apart, (-10, 10)).at, 5.0031)
    assert_allclose(likelihood_interval(two_peaks, (-10, 10), 2), [(-6, -4), (5.0011, 5.0051)])


@pytest.mark.parametrize(
    ("log_likelihood", "ends", "expected"),
    [
        (lambda s: -s, (Edge(0), 10), 0),
        (lambda s: 0 * np.log(s) - s, (0, 10), 0),
        (lambda s: stats.poisson.logpmf(0, s), (0, 10), 0),
        (lambda b: stats.binom.logpmf(9, 9, b), (0, 1), 1),
        (lambda top: np.where(top >= np.pi, -5 * np.log(top), -np.inf), (0, 10), np.pi),
    ],
)
def test_a_peak_on_a_true_edge(log_likelihood, ends, expected):
    peak = maximum_likelihood(log_likelihood, ends)
    assert peak.on_edge
    assert_allclose(peak.at, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("log_likelihood", "ranges", "message"),
    [
        (lambda s: -s, [(0, 10)], r"too narrow.*Edge\(0\)"),
        (lambda x: normal(x, -1e-15, 1e-15), [(0, 1)], "too narrow"),
        (lambda x: np.maximum(normal(x) - 9, normal(x, 30, 5)), [(-5, 5)], "too narrow"),
        (lambda x: np.full_like(x, -np.inf), [(0, 1)], "zero at every point"),
        (lambda x, y: np.full_like(x, -np.inf), [(0, 1)] * 2, "zero at every point"),
        (lambda x: np.log(x) - x, [(-1, 5)], r"NaN at \(-0\."),
        (lambda x: -np.log(x), [(0, 1)], "unbounded"),
        (lambda x: -np.log(x) - 0 / x, [(0, 1)], "unbounded"),
        (lambda x: -np.log(abs(x - 0.1 * np.pi)), [(0, 1)], "unbounded"),
        (lambda mu, sigma: stats.norm.logpdf(1, mu, sigma), [(0, 2), (0, 2)], "unbounded"),
        (lambda mu, sigma: normal(np.e, mu, sigma) - np.log(sigma), [(0, 5), (0, 2)], "unbounded"),
        (lambda x: normal(abs(x), 2), [(-9, 7)], "no single highest"),
        (lambda x: 0 * x, [(Edge(0), Edge(1))], "no single highest"),
        (lambda x, y: normal(x + y), [(-5, 5)] * 2, "no single highest"),
        (lambda x, y: normal(x), [(-5, 5)] * 2, "no single highest"),
        (lambda x: 9 * np.cos(1e7 * x) + normal(x), [(-5, 5)], "too many peaks"),
        (lambda x: normal(x) - 1e17, [(-5, 5)], "rounding"),
        (lambda x: np.sum(normal(x)), [(-5, 5)], "one value per point"),
        (normal, [(5, -5)], "below its end"),
        (normal, [(0, np.inf)], "finite"),
        (normal, [0, 1], "one range"),
        (normal, [], "one range"),
    ],
)
def test_no_answer_is_better_than_a_wrong_one(log_likelihood, ranges, message):
    with pytest.raises(ValueError, match=message):
        maximum_likelihood(log_likelihood, *ranges)


def test_an_interval_stops_only_at_a_true_edge():
    with pytest.raises(ValueError, match="too narrow"):
        likelihood_interval(normal, (-5, 0.5))
    assert_allclose(likelihood_interval(normal, (-5, Edge(0.5))), [(-1, 0.5)])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (binomial_interval, (5, 6), "k must be at most n"),
        (binomial_interval, (0, 0), "n must be"),
        (binomial_interval, (5, 2, -1), "drop must be"),
        (binomial_coverage, (5, 1.2), "b_true must be"),
        (poisson_limits, (2.5,), "n must be"),
        (poisson_limits, (2, 95), "cl must be"),
        (likelihood_interval, (normal, (-5, 5), [0.5, 2]), "single number"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize("ends", [(0, 10**31), np.int8([-100, 100]), np.float32([0.1, 9])])
def test_a_range_of_any_numeric_type(ends):
    end = float(ends[1])
    assert_allclose(maximum_likelihood(lambda x: normal(x, end / 2, end / 50), ends).at, end / 2)


@pytest.mark.parametrize("end", [1e-200, 1e200])
def test_a_range_whose_square_is_out_of_reach_is_refused(end):
    with pytest.raises(ValueError, match="range's width"):
        maximum_likelihood(normal, (0, end))
