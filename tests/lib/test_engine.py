"""What the engine promises, through each function that stands on it. All data are simulated."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from lib.engine import function
from lib.evidence import ConvergenceError, log_evidence
from lib.likelihood import Edge, likelihood_interval, maximum_likelihood
from lib.posterior import equal_tail, grid_posterior, joint_posterior, laplace, probability_below

UNIT, ZERO_TO_ONE = stats.uniform(0, 1), (Edge(0), Edge(1))
# The σ, as a fraction of the range, down to which docs/engine.md says that a peak is always found.
NARROWEST = {1: 1 / 10_000, 2: 1 / 400, 3: 1 / 100}


def gaussian(centre, sigma):
    return lambda *x: stats.norm.logpdf(np.transpose(x), centre, sigma).sum(axis=-1)


def velocities(seed):
    """ln L for a planet's period and amplitude, and the best period by a periodogram."""
    rng = np.random.default_rng([seed, 1])
    t, amplitude = np.sort(rng.uniform(0, 1000, 40)), rng.choice([6, 10, 30])
    v = amplitude * np.sin(2 * np.pi * t / 10 ** rng.uniform(0.05, 1.8)) + rng.normal(0, 3, 40)

    def ln_l(period, k=None):
        k = np.full_like(period, amplitude) if k is None else k
        return -np.sum((v - k[:, None] * np.sin(2 * np.pi * t / period[:, None])) ** 2, axis=1) / 18

    periods = 1 / np.arange(0.01, 1, 1e-5)
    return ln_l, periods[ln_l(periods).argmax()]


@pytest.mark.parametrize("seed", range(12))
def test_a_period_search(seed):
    (ln_l, best), ends = velocities(seed), (Edge(1), Edge([100, 1000, 10_000][seed % 3]))
    peak, gaussian_fit = maximum_likelihood(ln_l, ends), laplace(ln_l, ends)
    assert abs(1 / peak.at - 1 / best) < 1e-5 and peak.log_value >= ln_l(np.array([best]))[0]
    [interval] = likelihood_interval(ln_l, ends)
    near = peak.at + gaussian_fit.sd * np.linspace(-9, 9, 18_001)
    heights, close = ln_l(near) - peak.log_value, {"rtol": 0, "atol": 2e-3 * gaussian_fit.sd}
    assert_allclose(interval, near[heights > -0.5][[0, -1]], **close)
    expected = np.interp([0.1, 0.9], np.cumsum(special.softmax(heights)), near)
    assert_allclose(equal_tail(grid_posterior(ln_l, ends), 0.8), expected, **close)


@pytest.mark.parametrize("seed", range(40))
def test_a_periodogram_whose_peak_has_no_foothills(seed):
    """With the amplitude and phase fitted, ln L is flat but for small ripples and the one peak."""
    rng = np.random.default_rng(seed)
    t, true = np.sort(rng.uniform(0, 1000, 60)), 10 ** rng.uniform(0.02, 1)
    v = np.sin(2 * np.pi * t / true + seed) + rng.normal(0, 0.3, t.size)

    def ln_l(period):
        return abs(np.exp(2j * np.pi * t / period[:, None]) @ v) ** 2 / (0.3**2 * t.size)

    found = maximum_likelihood(ln_l, (Edge(1), Edge(1000 if seed % 2 else 30_000))).at
    assert abs(1 / found - 1 / true) < 2e-4


@pytest.mark.parametrize("seed", range(20, 24))
def test_period_and_amplitude_in_either_order(seed):
    (ln_l, best), ranges = velocities(seed), [(Edge(1), Edge(100)), (Edge(0), Edge(50))]
    if seed % 2:
        period = maximum_likelihood(lambda k, period: ln_l(period, k), *ranges[::-1]).at[1]
    else:
        period = np.mean(equal_tail(joint_posterior(ln_l, *ranges).marginals[0], 0.5))
    assert abs(1 / period - 1 / best) < 3e-5


@pytest.mark.parametrize("seed", range(3))
def test_a_line_in_a_spectrum(seed):
    rng = np.random.default_rng(seed)
    wavelength, true = np.arange(4000.0, 5000), rng.uniform(4050, 4950)

    def line(centre):
        return 6 * np.exp(-(((wavelength - centre) / 1.2) ** 2) / 2)

    flux = line(true) + rng.normal(size=wavelength.size)
    peak = maximum_likelihood(
        lambda centre: -np.sum((flux - line(centre[:, None])) ** 2, axis=1) / 2,
        (Edge(4000), Edge(5000)),
    )
    assert abs(peak.at - true) < 1


@pytest.mark.parametrize("background", ["flat", "broad"])
@pytest.mark.parametrize(("size", "trials"), [(1, 40), (2, 20), (3, 3)])
def test_the_narrowest_hidden_peak_that_is_promised(size, trials, background):
    """It holds a tenth as much as the rest, and lies as far from the scan's points as it can."""
    cells = {1: 256, 2: 151, 3: 25}[size]
    for seed in range(trials):
        rng = np.random.default_rng([size, seed])
        centre = (rng.integers(0.1 * cells, 0.9 * cells, size) + (0.55 if size == 1 else 0)) / cells
        middle, width = rng.uniform(0.3, 0.7, size), 10 ** rng.uniform(-1.3, -0.5)
        rest = stats.norm(middle, width if background == "broad" else 1e9)
        log_rest = np.log(rest.cdf(1) - rest.cdf(0)).sum()

        def both(*x, peak=gaussian(centre, NARROWEST[size]), rest=rest, log_rest=log_rest):  # noqa: B008
            under = rest.logpdf(np.transpose(x)).sum(axis=-1) - log_rest
            return np.logaddexp(peak(*x) + np.log(0.1), under)

        assert log_evidence(both, [UNIT] * size) == pytest.approx(np.log(1.1), abs=2e-6)
        if size < 3:
            found = maximum_likelihood(both, *[ZERO_TO_ONE] * size).at
            assert np.max(abs(found - centre)) < NARROWEST[size]


@pytest.mark.parametrize(("size", "sigma", "points"), [(1, 2e-6, 200_000), (2, 3e-4, 1000)])
def test_more_points_find_a_narrower_one(size, sigma, points):
    for centre in np.random.default_rng(0).uniform(0.1, 0.9, (3, size)):

        def on_a_floor(*x, centre=centre):
            return np.logaddexp(gaussian(centre, sigma)(*x), 0)

        peak = maximum_likelihood(on_a_floor, *[ZERO_TO_ONE] * size, points=points)
        assert np.max(abs(peak.at - centre)) < sigma / 100


@pytest.mark.parametrize("decades", [2, 5, 9, 14, 20])
def test_peaks_decades_apart(decades):
    def ln_p(x):
        return np.logaddexp(*(stats.lognorm.logpdf(x, 0.3, scale=s) for s in (1, 10.0**decades)))

    posterior = grid_posterior(ln_p, (Edge(0), 10.0 ** (decades + 1)))
    assert probability_below(posterior, 10 ** (decades / 2)) == pytest.approx(0.5, abs=1e-4)


def test_whole_cells_add_up_to_a_probability():
    posterior, limits = grid_posterior(lambda s: -s, (Edge(0), 60)), np.linspace(0.1, 3, 30)
    sums = [posterior.probability[posterior.x > limit].sum() for limit in limits]
    assert_allclose(sums, np.exp(-limits), atol=1.1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_best_fit_against_a_slanting_wall(seed):
    x0, y0 = np.random.default_rng(seed).uniform(0.55, 0.8, 2)
    inside = gaussian([x0, y0], [0.05, 0.1])
    peak = maximum_likelihood(
        lambda x, y: np.where(x + y < 1, inside(x, y), -np.inf), ZERO_TO_ONE, ZERO_TO_ONE
    )
    x = x0 - (x0 + y0 - 1) * 0.05**2 / (0.05**2 + 0.1**2)
    assert peak.on_edge
    assert_allclose(peak.at, [x, 1 - x], atol=1e-4)


def test_a_curved_ridge_has_one_top():
    peak = maximum_likelihood(lambda x, y: -optimize.rosen([x, y]), (-6, 6), (-5, 40))
    assert_allclose(peak.at, [1, 1], atol=1e-5)


ROUTINES = [
    lambda f, low, high: maximum_likelihood(f, (low, high)),
    lambda f, low, high: likelihood_interval(f, (low, high)),
    lambda f, low, high: grid_posterior(f, (low, high)),
    lambda f, low, high: laplace(f, (low, high)),
    lambda f, low, high: log_evidence(f, [stats.uniform(low, high - low)]),
    lambda f, low, high: joint_posterior(lambda x, k: f(k) - x**2, (-9, 9), (low, high)),
]


@pytest.mark.parametrize("routine", ROUTINES)
@pytest.mark.parametrize(
    ("ln_l", "low", "high"),
    [
        (lambda k: stats.poisson.logpmf(k, 7.5), 0, 30),
        (lambda k: stats.poisson.logpmf(k, 3), 0, 512),
        (lambda k: stats.binom.logpmf(k, 20, 0.3), -0.5, 100_000),
        (lambda n: stats.binom.logpmf(12, n, 0.3), 12, 200),
        (lambda n: stats.hypergeom.logpmf(4, n, 20, 30), 50, 2000),
    ],
)
def test_a_whole_number_parameter_is_refused_as_such(routine, ln_l, low, high):
    with pytest.raises(ValueError, match="whole number"):
        routine(ln_l, low, high)


def test_a_rounded_parameter_has_no_peak_but_has_a_posterior():
    def stepped(k):
        return stats.poisson.logpmf(np.floor(k), 7.5)

    with pytest.raises(ValueError, match="whole number"):
        maximum_likelihood(stepped, (Edge(0), 40))
    below = probability_below(grid_posterior(stepped, (Edge(0), 40)), 8)
    assert below == pytest.approx(stats.poisson.cdf(7, 7.5), abs=1e-4)


def test_a_function_that_breaks_down_beyond_its_range():
    def ln_p(x):  # the normalisation underflows far away, which gives +inf
        return -(x**2) / 2 - np.log(special.ndtr(30 - abs(x) / 3))

    assert probability_below(grid_posterior(ln_p, (-8, 8)), 1) == pytest.approx(0.8413, abs=1e-4)
    assert maximum_likelihood(ln_p, (-8, 8)).at == pytest.approx(0, abs=1e-6)


def test_more_parameters_are_sent_to_a_sampler():
    with pytest.raises(ValueError, match=r"emcee.*dynesty"):
        log_evidence(lambda *x: -sum(x), [UNIT] * 4)
    with pytest.raises(ValueError, match=r"emcee.*dynesty"):
        maximum_likelihood(lambda *x: -sum(x), *[ZERO_TO_ONE] * 4)


@pytest.mark.parametrize("quiet", ["", "1"])
def test_long_work_reports_and_then_gives_up(monkeypatch, capsys, quiet):
    clock = iter(range(0, 10**6, 2))  # every call of the function takes two seconds
    monkeypatch.setattr(function, "time", type("Clock", (), {"monotonic": clock.__next__}))
    monkeypatch.setenv("LIB_QUIET", quiet)
    with pytest.raises(ConvergenceError, match=r"gave up after 600 s.*dynesty"):
        log_evidence(lambda x: np.sin(1e12 * x), [UNIT])
    reports = capsys.readouterr().err.splitlines()
    assert not reports if quiet else 5 < len(reports) < 20 and " in 4 s" in reports[0]


@pytest.mark.parametrize("sigma", [1e-2, 1e-4, 3e-6])
def test_a_julian_date_as_the_parameter(sigma):
    for epoch in 2459000 + np.random.default_rng(0).uniform(0.1, 0.9, 8):
        ln_l, ends = gaussian([epoch], sigma), (2459000, 2459001)
        assert abs(maximum_likelihood(ln_l, ends).at - epoch) < 1e-3 * sigma
        [interval] = likelihood_interval(ln_l, ends)
        assert_allclose(np.array(interval) - epoch, [-sigma, sigma], rtol=1e-3)


@pytest.mark.parametrize("seed", range(100, 112))
def test_a_box_shaped_transit(seed):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.uniform(0, 27, 1000))
    flux = -2 * (abs(t - 13.5) < 0.03) + rng.normal(0, 1, 1000)
    gains = np.append(0, np.cumsum(-2 * flux - 2))

    def ln_l(epoch):
        return gains[np.searchsorted(t, epoch + 0.03)] - gains[np.searchsorted(t, epoch - 0.03)]

    steps = np.unique(np.clip([*(t - 0.03), *(t + 0.03), 0, 27], 0, 27))
    areas = np.exp(ln_l((steps[1:] + steps[:-1]) / 2)) * np.diff(steps)
    assert log_evidence(ln_l, [stats.uniform(0, 27)]) == pytest.approx(
        np.log(areas.sum() / 27), abs=1e-5
    )
    below = probability_below(grid_posterior(ln_l, (Edge(0), Edge(27))), steps[1:])
    assert_allclose(below, np.cumsum(areas) / areas.sum(), atol=1e-4)


@pytest.mark.parametrize(("drop", "points"), [(0.5, None), (2, None), (4.5, None), (2, 400_000)])
@pytest.mark.parametrize("seed", range(6))
def test_every_piece_of_an_interval_among_aliases(seed, drop, points):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.choice(200, 20, replace=False) + rng.normal(0, 0.02, 20))
    y = 0.3 * np.sin(2 * np.pi * t / 3.7) + rng.normal(size=20)

    def ln_l(period):
        return -np.sum((y - 0.3 * np.sin(2 * np.pi * t / period[:, None])) ** 2, axis=1) / 2

    periods = 1 / np.linspace(1, 1 / 20, 150_000)
    heights = ln_l(periods)
    ends = np.ravel(likelihood_interval(ln_l, (Edge(1), Edge(20)), drop, points=points))
    inside = np.searchsorted(ends, periods) % 2 == 1
    clear = abs(heights - heights.max() + drop) > 1e-4
    assert np.array_equal(inside[clear][1:], (heights > heights.max() - drop)[clear][1:])


@pytest.mark.parametrize("seed", range(5))
def test_a_change_point_peaks_at_a_jump(seed):
    rng = np.random.default_rng(seed)
    events = np.sort(np.append(rng.uniform(0, 4, 20), rng.uniform(4, 10, 60)))
    just_before = np.arange(80) * np.log(0.5) + 5 * events

    def ln_l(change):
        return np.searchsorted(events, change) * np.log(0.5) + 5 * change

    peak = maximum_likelihood(ln_l, (Edge(0), Edge(10)))
    assert peak.on_edge and peak.at == pytest.approx(events[just_before.argmax()], abs=1e-9)
    highs = [high for _, high in likelihood_interval(ln_l, (Edge(0), Edge(10)), 2)]
    assert highs[-1] == pytest.approx(events[just_before > just_before.max() - 2][-1], abs=1e-9)
