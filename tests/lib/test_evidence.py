import mpmath as mp
import numpy as np
import pytest
from astropy import units
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from lib.engine import function
from lib.evidence import ConvergenceError, box_log_evidence, log_evidence

UNIT = stats.uniform(0, 1)
PRIORS = {
    "uniform": stats.uniform(-3, 10),
    "normal": stats.norm(1, 2),
    "log-uniform": stats.loguniform(1e-6, 1e6),
    "beta": stats.beta(2, 5),
    "jeffreys": stats.beta(0.5, 0.5),
    "half-normal": stats.halfnorm(),
    "cauchy": stats.cauchy(),
    "half-cauchy": stats.halfcauchy(),
    "exponential": stats.expon(),
    "gamma": stats.gamma(0.3),
    "log-normal": stats.lognorm(2),
    "laplace": stats.laplace(),
}


def close_to(log_z):
    return pytest.approx(log_z, abs=1e-6, rel=0)


def covariance(rng, widths, decades=3):
    """A random orientation, with correlations up to about 1 − 10^−decades."""
    turn, _ = np.linalg.qr(rng.normal(size=(len(widths),) * 2))
    matrix = turn * 10 ** rng.uniform(-decades, 0, len(widths)) @ turn.T
    scale = widths / np.sqrt(np.diag(matrix))
    return matrix * np.outer(scale, scale)


def log_density(centre, matrix, dof=None):
    """A normalised Gaussian or, given degrees of freedom, Student's t."""
    size, whiten = len(centre), np.linalg.inv(np.linalg.cholesky(matrix))
    log_top = np.log(np.diag(whiten)).sum() - size / 2 * np.log(2 * np.pi)
    if dof:
        log_top += np.log(special.poch(dof / 2, size / 2) / (dof / 2) ** (size / 2))

    def log_likelihood(*parameters):
        chi2 = np.sum((whiten @ (np.array(parameters) - np.c_[centre])) ** 2, axis=0)
        return log_top - ((dof + size) * np.log1p(chi2 / dof) if dof else chi2) / 2

    return log_likelihood


def mixture(parts, log_weights):
    pairs = list(zip(parts, log_weights, strict=True))
    return lambda *x: np.logaddexp.reduce([part(*x) + weight for part, weight in pairs])


# Each of these draws a problem: a log-likelihood, its priors, and ln Z in closed form.


def narrow_peak(rng, size):
    matrix = covariance(rng, 10 ** rng.uniform(-4, -2, size))
    return log_density(rng.uniform(0.1, 0.9, size), matrix), [UNIT] * size, 0


def peak_in_a_corner(rng, size, dof=None):
    corner, matrix = rng.integers(0, 2, size), covariance(rng, np.full(size, 1e-4))
    inwards = 1e8 * matrix * np.outer(1 - 2 * corner, 1 - 2 * corner)
    angles = np.arcsin(inwards[np.triu_indices(size, 1)]).sum()
    orthant = (1 + 2 * angles / np.pi) / 2**size
    return log_density(corner, matrix, dof), [UNIT] * size, np.log(orthant)


def heavy_tails_in_a_corner(rng, size):
    return peak_in_a_corner(rng, size, dof=3)


def peak_beyond_an_edge(rng, size):
    centre, widths = rng.uniform(0.3, 0.7, size), 10 ** rng.uniform(-4, -2.7, size)
    axis, sigmas = rng.integers(size), rng.uniform(-2, 40)
    centre[axis] = 1 + sigmas * widths[axis]
    return log_density(centre, covariance(rng, widths)), [UNIT] * size, special.log_ndtr(-sigmas)


def lorentzians(rng, size):
    shape = stats.cauchy(rng.uniform(-0.1, 1.1, size), 10 ** rng.uniform(-4, -1, size))
    log_z = np.log(shape.cdf(1) - shape.cdf(0)).sum()
    return lambda *x: shape.logpdf(np.transpose(x)).sum(axis=1), [UNIT] * size, log_z


def far_in_a_normal_prior(rng, size):
    centre, matrix = rng.normal(0, 50, size), covariance(rng, 10 ** rng.uniform(-4, 1, size))
    log_z = stats.multivariate_normal(cov=matrix + np.eye(size)).logpdf(centre)
    return log_density(centre, matrix), [stats.norm()] * size, log_z


def banana(rng, size):
    widths, bend = np.append(1, 10 ** rng.uniform(-2, 0, size - 1)), rng.uniform(0.1, 2)
    straight, order = log_density(np.zeros(size), np.diag(widths**2)), rng.permutation(size)

    def log_likelihood(*parameters):
        x, *others = (parameters[i] for i in np.argsort(order))
        return straight(x, *(y - bend * x ** (2 - i) for i, y in enumerate(others)))

    return log_likelihood, [stats.uniform(-20, 100)] * size, -size * np.log(100)


def impossible_beyond_a_plane(rng, size):
    centre, normal, sigmas = rng.uniform(0.3, 0.7, size), rng.normal(size=size), rng.normal()
    matrix = covariance(rng, 10 ** rng.uniform(-4, -2, size), decades=0)
    whole = log_density(centre, matrix)
    limit = normal @ centre + sigmas * np.sqrt(normal @ matrix @ normal)
    log_z = special.log_ndtr(sigmas)
    return lambda *x: np.where(normal @ x < limit, whole(*x), -np.inf), [UNIT] * size, log_z


def coins(rng, size):
    n = (10 ** rng.uniform(0, 6, (size, 1))).astype(int)
    k = rng.binomial(n, rng.choice([0, 1, rng.random()], (size, 1)))
    a, b = rng.choice([0.5, 1, 3], (2, size, 1))
    priors = [stats.beta(*shape) for shape in zip(a.flat, b.flat, strict=True)]
    log_z = np.sum(special.betaln(a + k, b + n - k) - special.betaln(a, b))
    return lambda *p: np.sum(k * np.log(p) + (n - k) * np.log1p(-np.array(p)), 0), priors, log_z


@pytest.mark.parametrize(("size", "draws"), [(1, 10), (2, 4), (3, 1)])
@pytest.mark.parametrize(
    "problem",
    [
        narrow_peak,
        peak_in_a_corner,
        heavy_tails_in_a_corner,
        peak_beyond_an_edge,
        lorentzians,
        far_in_a_normal_prior,
        banana,
        impossible_beyond_a_plane,
        coins,
    ],
)
def test_random_problems_with_closed_forms(problem, size, draws):
    for seed in range(draws):
        log_likelihood, priors, log_z = problem(np.random.default_rng(seed), size)
        result = log_evidence(lambda *x, f=log_likelihood: f(*x) - 1e5, priors)
        assert type(result) is float
        assert result == close_to(log_z - 1e5)


@pytest.mark.parametrize("prior", PRIORS.values(), ids=PRIORS)
def test_each_prior(prior):
    centre = prior.ppf(0.8)
    peak = stats.norm(centre, 1e-4 * centre)
    log_z = np.log(peak.expect(prior.pdf, lb=0.999 * centre, ub=1.001 * centre))
    assert log_evidence(np.zeros_like, [prior]) == close_to(0)
    assert log_evidence(peak.logpdf, [prior]) == close_to(log_z)
    assert log_evidence(lambda ignored, x: peak.logpdf(x), [prior, prior]) == close_to(log_z)
    assert log_evidence(lambda x: np.log(x > centre), [prior]) == close_to(np.log(0.2))


@pytest.mark.parametrize(
    ("prior", "centre", "log_z"),
    [
        (stats.cauchy(), 1e6, np.log(special.voigt_profile(1e6, 1, 1))),
        (stats.expon(), 1e4, 0.5 - 1e4),
        (stats.halfnorm(), 300, np.log(2) + stats.norm.logpdf(300, 0, 2**0.5)),
        (
            stats.halfnorm(),
            -30,
            np.log(2 * special.ndtr(-(450**0.5))) - 225 - np.log(4 * np.pi) / 2,
        ),
    ],
)
def test_likelihood_far_in_a_tail(prior, centre, log_z):
    assert log_evidence(stats.norm(centre).logpdf, [prior]) == close_to(log_z)


@pytest.mark.parametrize("size", [1, 2])
def test_tail_is_followed_even_where_ln_l_has_no_decimal_places(size):
    needle = log_density([100.0] * size, 1e-14 * np.eye(size))
    assert log_evidence(needle, [stats.norm()] * size) == close_to(size * stats.norm.logpdf(100))


@given(st.lists(st.tuples(st.floats(0.01, 0.99), st.floats(-10, 0)), min_size=1, max_size=5))
def test_separate_peaks_on_a_floor_in_one_parameter(peaks):
    parts = [log_density([centre], [[1e-6]]) for centre, _ in peaks] + [np.zeros_like]
    log_weights = [weight for _, weight in peaks] + [0]
    log_z = special.logsumexp(log_weights)
    assert log_evidence(mixture(parts, log_weights), [UNIT]) == close_to(log_z)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_hint_reveals_a_hidden_peak(size):
    rng = np.random.default_rng(size)
    place = rng.uniform(0.2, 0.8, size)
    hidden = log_density(place, covariance(rng, np.full(size, 1e-6), decades=1))
    both = mixture([hidden, log_density([0.5] * size, np.eye(size) / 400)], [0, 0])
    assert log_evidence(both, [UNIT] * size) == close_to(0)
    assert log_evidence(both, [UNIT] * size, hints=[place]) == close_to(np.log(2))


@pytest.mark.parametrize("seed", range(8))
def test_a_hint_need_only_touch_a_correlated_peak(seed):
    rng = np.random.default_rng(seed)
    place, matrix = rng.uniform(0.1, 0.9, 2), covariance(rng, np.full(2, 3e-4))
    on_a_floor = mixture([log_density(place, matrix), lambda x, y: 0 * x], [0, 0])
    hint = rng.multivariate_normal(place, matrix)
    assert log_evidence(on_a_floor, [UNIT, UNIT], hints=[hint]) == close_to(np.log(2))


@pytest.mark.parametrize("prior", [stats.norm(), stats.cauchy()])
def test_a_hint_reaches_into_a_tail(prior):
    log_z = np.log(prior.sf(20 - 1e-4) - prior.sf(20 + 1e-4))
    assert log_evidence(lambda x: np.log(abs(x - 20) < 1e-4), [prior], hints=20) == close_to(log_z)


def test_lines_that_graze_an_island_are_not_lost():
    def disc(x, y):
        return np.log(np.hypot(x - 0.43, y - 0.61) < 0.1)

    assert log_evidence(disc, [UNIT, UNIT]) == close_to(np.log(np.pi / 100))


@pytest.mark.parametrize("seed", range(3))
def test_a_tilted_island(seed):
    rng = np.random.default_rng(seed)
    centre, matrix = rng.uniform(0.3, 0.7, 2), covariance(rng, rng.uniform(0.03, 0.3, 2), decades=1)
    density, area = log_density(centre, matrix), np.pi * np.sqrt(np.linalg.det(matrix))
    rim = -np.log(2 * area) - 0.5
    log_z = log_evidence(lambda x, y: np.log(density(x, y) > rim), [UNIT, UNIT])
    assert log_z == close_to(np.log(area))


def test_a_thin_curved_thread_in_three_parameters():
    def thread(z, y, x):
        return -(x**2 + ((y - 0.63 * x**2) / 0.01) ** 2 + ((z - 1.27 * x) / 0.0014) ** 2) / 2

    priors = [stats.uniform(-47, 100), stats.uniform(-10, 150), stats.uniform(-9, 20)]
    log_z = np.log((2 * np.pi) ** 1.5 * 0.01 * 0.0014 / (100 * 150 * 20))
    assert log_evidence(thread, priors) == close_to(log_z)


def test_a_ridge_that_constrains_only_a_sum():
    ridge = stats.norm(0.6, 1e-4)
    assert log_evidence(lambda x, y: ridge.logpdf(x + y), [UNIT, UNIT]) == close_to(np.log(0.6))


def test_quadratic_fit_to_simulated_data():
    rng = np.random.default_rng(0)
    design = np.vander(np.linspace(5, 10, 20), 3)
    y = design @ [0.3, -2, 1] + rng.normal(0, 0.1, 20)

    def log_likelihood(*coefficients):
        return -np.sum((design @ coefficients - y[:, None]) ** 2, axis=0) / 0.02

    marginal = stats.multivariate_normal(cov=0.01 * np.eye(20) + 100 * design @ design.T)
    log_z = marginal.logpdf(y) + 10 * np.log(0.02 * np.pi)
    assert log_evidence(log_likelihood, [stats.norm(0, 10)] * 3) == close_to(log_z)


def test_unknown_mean_and_scatter_with_a_prior_that_reaches_zero():
    y = np.array([0.3, 1.1, -0.4, 2.0])

    def marginal(sigma):
        return stats.multivariate_normal(cov=sigma**2 * np.eye(4) + 25).pdf(y) / 10

    def log_likelihood(mean, sigma):
        return stats.norm.logpdf(y[:, None], mean, sigma).sum(axis=0)

    log_z = np.log(integrate.quad(marginal, 0.05, 10, epsabs=0)[0])
    assert log_evidence(log_likelihood, [stats.norm(0, 5), stats.uniform(0, 10)]) == close_to(log_z)


@pytest.mark.parametrize(
    ("log_likelihood", "prior", "cause"),
    [
        (lambda x: -np.log(x), UNIT, "singularity"),
        (lambda x: -(((x - 0.3) / 1e-17) ** 2), UNIT, "too narrow"),
        (lambda x: np.sin(1e12 * x), UNIT, "too rough"),
        (lambda x: np.full_like(x, -np.inf), UNIT, "-inf at all"),
        (lambda x: x**2, stats.norm(), "tail"),
        (lambda x: np.log1p(abs(x)), stats.cauchy(), r"tail of priors\[0\]"),
    ],
)
def test_raises_when_it_does_not_converge(log_likelihood, prior, cause, monkeypatch):
    monkeypatch.setitem(function.MOST_POINTS, 1, 1_000_000)
    with pytest.raises(ConvergenceError, match=cause):
        log_evidence(log_likelihood, [prior])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"log_likelihood": lambda x: np.log(x - 0.5)}, ValueError, "log_likelihood is NaN at"),
        ({"log_likelihood": lambda x: x + np.inf}, ValueError, "log_likelihood is \\+inf, .* at"),
        ({"log_likelihood": np.sum}, ValueError, "log_likelihood must return one value per"),
        ({"log_likelihood": 0.0}, TypeError, "log_likelihood must be a function"),
        ({"priors": UNIT}, TypeError, "priors must be a list"),
        ({"priors": []}, ValueError, "priors must be 1 to 3"),
        ({"priors": [UNIT] * 4}, ValueError, "priors must be 1 to 3"),
        ({"priors": [UNIT, (0, 1)]}, TypeError, r"priors\[1\] must be a frozen"),
        ({"priors": [stats.beta]}, TypeError, r"priors\[0\] must be a frozen"),
        ({"priors": [stats.poisson(3)]}, TypeError, r"priors\[0\] must be a frozen continuous"),
        ({"priors": [stats.norm(0, -1)]}, ValueError, r"priors\[0\] must describe"),
        ({"priors": [stats.norm(0, np.inf)]}, ValueError, r"priors\[0\] must describe"),
        ({"priors": [stats.norm([0, 1])]}, ValueError, r"priors\[0\] must describe"),
        ({"hints": [2]}, ValueError, "hints must be within"),
        ({"hints": [np.nan]}, ValueError, "hints must be finite"),
        ({"hints": [(0.1, 0.2)]}, ValueError, "hints must have one value per prior"),
        ({"priors": [UNIT] * 2, "hints": [0.5]}, ValueError, "hints must have one value per prior"),
    ],
)
def test_impossible_arguments_are_named(change, error, message):
    with pytest.raises(error, match=message):
        log_evidence(**{"log_likelihood": np.zeros_like, "priors": [UNIT], **change})


def test_box_broadcasts_and_scalars_give_a_scalar():
    expected = [-3.68623165278342, -7.99137278129972, -805.992088573543]
    result = box_log_evidence([0, 8, -45], 1, [-50, -5, -5], [50, 5, 5])
    assert result == pytest.approx(expected, rel=1e-13)
    assert isinstance(box_log_evidence(0, 1, -5, 5), float)


@pytest.mark.parametrize("low", [-1e9, -40, -1, -1e-9, 0, 3, 1e4])
@pytest.mark.parametrize("width", [1e-6, 0.01, 0.12, 1, 1e9])
@mp.workdps(60)
def test_box_agrees_with_mpmath(low, width):
    ends = mp.mpf(low), mp.mpf(low + width)
    mass = mp.ncdf(ends[1]) - mp.ncdf(ends[0]) if low < 0 else mp.ncdf(-ends[0]) - mp.ncdf(-ends[1])
    expected = float(mp.log(mp.sqrt(2 * mp.pi) * mass / (ends[1] - ends[0])))
    assert box_log_evidence(0, 1, low, low + width) == pytest.approx(expected, rel=1e-11, abs=1e-12)


@given(st.floats(-1, 2), st.floats(1e-4, 10))
def test_box_agrees_with_the_integral(peak, sigma):
    log_z = log_evidence(lambda x: -(((x - peak) / sigma) ** 2) / 2, [UNIT])
    assert box_log_evidence(peak, sigma, 0, 1) == close_to(log_z)


@pytest.mark.parametrize(("name", "value"), [("peak", np.nan), ("sigma", 0), ("low", 1)])
def test_box_names_impossible_arguments(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        box_log_evidence(**{"peak": 0, "sigma": 1, "low": 0, "high": 1, name: value})


@pytest.mark.parametrize(("size", "seed"), [(2, 0), (2, 6), (3, 2), (3, 6)])
def test_a_narrow_peak_beside_a_broad_one_needs_no_hint(size, seed):
    centres = np.random.default_rng(seed).uniform(0.2, 0.8, (2, size))
    widths = [3e-3, {2: 2e-4, 3: 6e-4}[size]]
    pairs = zip(centres, widths, strict=True)
    broad, narrow = (log_density(centre, width**2 * np.eye(size)) for centre, width in pairs)
    log_z = log_evidence(lambda *x: np.logaddexp(broad(*x), narrow(*x) - 5), [UNIT] * size)
    assert log_z == close_to(np.log1p(np.exp(-5)))


def test_a_prior_with_units_is_refused():
    with pytest.raises(TypeError, match=r"priors\[0\] must be a plain number"):
        log_evidence(np.zeros_like, [stats.uniform(0 * units.m, 1 * units.km)])
