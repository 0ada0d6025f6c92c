"""lib.likelihood and lib.posterior, beside the obvious way to do each job with scipy.

The searches are compared with scipy's global search on as many points, and with quicker rivals
that do less. Each of those has a note that says what it leaves out. All data are simulated.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import integrate, optimize, stats

from benchmarks.timing import best_time, report
from lib import likelihood, posterior
from lib.checks import Floats

Work = Callable[[], object]
RANGE, SCATTER_RANGE = (-5.0, 15.0), (0.0, 20.0)
MASS = 0.9
PERIOD = 4.2308
LOCAL = "The rival climbs one peak from a given start, and looks for no other."


def compare(task: str, ours: Work, rival: str, theirs: Work, note: str = "") -> None:
    report(task, best_time(ours), rival, best_time(theirs, repeat=2), goal=2, note=note)


def shortest(distribution: stats.rv_continuous, start: float = 0) -> object:
    """The shortest interval, by sliding its lower tail probability from `start`."""
    mass = MASS * (1 - start)
    return optimize.minimize_scalar(
        lambda tail: np.diff(distribution.ppf([tail, tail + mass]))[0],
        bounds=(start, 1 - mass),
        method="bounded",
    )


def closed_forms(size: int, rng: np.random.Generator) -> None:
    n = rng.integers(10, 200, size)
    k, b, background = rng.integers(1, n), rng.uniform(0.1, 0.9, size), rng.uniform(0, 10, size)
    counts = rng.poisson(8, size)

    def fall(b: float, n: int, k: int) -> float:
        return k * np.log(k / n / b) + (n - k) * np.log((n - k) / n / (1 - b)) - 0.5

    def coverage(n: int, b: float) -> float:
        k = np.arange(n + 1)
        at_truth = stats.binom.logpmf(k, n, b)
        return np.exp(at_truth) @ (stats.binom.logpmf(k, n, k / n) - at_truth <= 0.5)

    compare(
        f"binomial_interval, {size} states",
        lambda: likelihood.binomial_interval(n, k),
        "brentq",
        lambda: [
            optimize.brentq(fall, end, wins / trials, args=(trials, wins))
            for trials, wins in zip(n, k, strict=True)
            for end in (1e-12, 1 - 1e-12)
        ],
    )
    compare(
        f"binomial_coverage, {size} states",
        lambda: likelihood.binomial_coverage(n, b),
        "a sum of binom.pmf",
        lambda: list(map(coverage, n, b)),
    )
    compare(
        f"poisson_limits, {size} states",
        lambda: likelihood.poisson_limits(counts, MASS),
        "gamma.ppf",
        lambda: (stats.gamma.ppf(1 - MASS, counts), stats.gamma.ppf(MASS, counts + 1)),
    )
    compare(
        f"beta_equal_tail, {size} states",
        lambda: posterior.beta_equal_tail(k + 1, n - k + 1, MASS),
        "beta.interval",
        lambda: stats.beta.interval(MASS, k + 1, n - k + 1),
        "For many states, both spend their time in the same scipy routine.",
    )
    compare(
        f"beta_highest_density, {size} states",
        lambda: posterior.beta_highest_density(k + 1, n - k + 1, MASS),
        "minimize_scalar",
        lambda: [shortest(beta) for beta in map(stats.beta, k + 1, n - k + 1)],
    )
    compare(
        f"poisson_background_interval, {size} states",
        lambda: posterior.poisson_background_interval(counts, background, MASS),
        "minimize_scalar",
        lambda: [
            shortest(gamma, gamma.cdf(level))
            for gamma, level in zip(map(stats.gamma, counts + 1), background, strict=True)
        ],
    )


def one_parameter(data: Floats, rng: np.random.Generator) -> None:
    def log_l(mu: Floats | float) -> Floats:
        return stats.norm.logpdf(data, np.asarray(mu)[..., None], 2).sum(axis=-1)

    def local() -> optimize.OptimizeResult:
        return optimize.minimize(lambda mu: -log_l(mu[0]), [1.0], bounds=[RANGE])

    best, sigma = data.mean(), 2 / np.sqrt(data.size)
    top = log_l(best)

    def integral(g: Callable[[float], float] = lambda _: 1, high: float = RANGE[1]) -> float:
        hints = best + sigma * np.array([-5, 0, 5])
        return integrate.quad(
            lambda mu: g(mu) * np.exp(log_l(mu) - top), RANGE[0], high, points=hints
        )[0]

    def by_brentq() -> object:
        peak = local()
        return [optimize.brentq(lambda x: log_l(x) + peak.fun + 0.5, peak.x[0], e) for e in RANGE]

    total = integral()

    def percentile(q: float) -> float:
        ends = best - 5 * sigma, best + 5 * sigma
        return optimize.brentq(lambda x: integral(high=x) / total - q, *ends, xtol=1e-5 * sigma)

    label = f"1 parameter, {data.size} data"
    for search in (likelihood.maximum_likelihood, posterior.maximum_a_posteriori):
        ours = partial(search, log_l, RANGE)
        task = f"{search.__name__}, {label}"
        compare(
            task, ours, "brute", lambda: optimize.brute(lambda x: -log_l(x[0]), [RANGE], Ns=4352)
        )
        compare(task, ours, "minimize (local)", local, LOCAL)
    compare(
        f"likelihood_interval, {label}",
        lambda: likelihood.likelihood_interval(log_l, RANGE),
        "minimize and brentq (local)",
        by_brentq,
        LOCAL,
    )
    compare(
        f"laplace, {label}",
        lambda: posterior.laplace(log_l, RANGE),
        "BFGS's inverse Hessian (local)",
        lambda: optimize.minimize(lambda mu: -log_l(mu[0]), [1.0]).hess_inv,
        LOCAL,
    )
    compare(
        f"grid_posterior, {label}",
        lambda: posterior.grid_posterior(log_l, RANGE),
        "quad, told where the peak is",
        integral,
        "The rival is given the peak and its width, and returns the evidence alone.",
    )
    grid = posterior.grid_posterior(log_l, RANGE)
    histogram = stats.rv_histogram((grid.density, grid.edges), density=True)
    summaries: list[tuple[Callable, tuple, str, Work]] = [
        (posterior.mean, (), "quad", lambda: integral(lambda x: x)),
        (posterior.standard_deviation, (), "quad", lambda: integral(lambda x: (x - best) ** 2)),
        (posterior.probability_below, (best,), "quad", lambda: integral(high=best)),
        (posterior.quantile, (0.3,), "brentq on quad", lambda: percentile(0.3)),
        (posterior.equal_tail, (MASS,), "rv_histogram", lambda: histogram.interval(MASS)),
        (posterior.highest_density, (MASS,), "minimize_scalar", lambda: shortest(histogram)),
        (
            posterior.sample,
            (1000 * data.size, rng),
            "rv_histogram",
            lambda: histogram.rvs(size=1000 * data.size, random_state=rng),
        ),
    ]
    for summary, arguments, rival, theirs in summaries:
        compare(f"{summary.__name__}, {label}", partial(summary, grid, *arguments), rival, theirs)


def two_parameters(data: Floats) -> None:
    def log_l(mu: Floats, sigma: Floats) -> Floats:
        return stats.norm.logpdf(data, mu[..., None], sigma[..., None]).sum(axis=-1)

    ranges, label = (RANGE, SCATTER_RANGE), f"2 parameters, {data.size} data"
    top = log_l(data.mean(), data.std())
    compare(
        f"maximum_likelihood, {label}",
        lambda: likelihood.maximum_likelihood(log_l, *ranges),
        "brute, 151 a side",
        partial(optimize.brute, lambda p: -log_l(*p), [RANGE, (0.01, 20)], Ns=151),
    )
    compare(
        f"joint_posterior, {label}",
        lambda: posterior.joint_posterior(log_l, (-30, 40), SCATTER_RANGE),
        "cubature (evidence only)",
        lambda: integrate.cubature(
            lambda p: np.exp(log_l(*p.T) - top), [-30, 0], [40, 20], rtol=1e-3
        ),
        "The rival is given the peak's height, makes no grid, and does not look past the ranges.",
    )
    joint = posterior.joint_posterior(log_l, (-30, 40), SCATTER_RANGE)
    compare(
        f"contour_level, {label}",
        lambda: posterior.contour_level(joint, [0.95, 0.68]),
        "brentq",
        lambda: [
            optimize.brentq(
                lambda level, mass: joint.probability[joint.density > level].sum() - mass,
                0,
                joint.density.max(),
                args=(mass,),
            )
            for mass in (0.95, 0.68)
        ],
    )


def period_search(seed: int) -> None:
    """Forty velocities over 1,000 days, searched from 1 to 100 days and up to 30 m/s."""
    rng = np.random.default_rng(seed)
    t = np.sort(rng.uniform(0, 1000, 40))
    v = 10 * np.sin(2 * np.pi * t / PERIOD) + rng.normal(0, 3, 40)
    ranges = [(likelihood.Edge(low), likelihood.Edge(high)) for low, high in ((1, 100), (0, 30))]

    def log_l(period: Floats, k: Floats) -> Floats:
        model = k[..., None] * np.sin(2 * np.pi * t / period[..., None])
        return -np.sum((v - model) ** 2, axis=-1) / 18

    def ours() -> Floats:
        return likelihood.maximum_likelihood(log_l, *ranges).at

    def scan(periods: Floats, amplitudes: Floats) -> Floats:
        grid = np.reshape(np.meshgrid(periods, amplitudes), (2, -1))
        batches = np.array_split(grid, grid.size // 4096, axis=1)
        return grid[:, np.concatenate([log_l(*batch) for batch in batches]).argmax()]

    def scan_and_polish(periods: Floats) -> Floats:
        start = scan(periods, np.linspace(2.5, 27.5, 6))
        options = {"initial_simplex": start + np.array([[0, 0], [2e-3, 0], [0, 1]])}
        fit = optimize.minimize(lambda p: -log_l(*p), start, method="Nelder-Mead", options=options)
        return fit.x

    sd = posterior.laplace(log_l, *ranges).sd
    # A peak is 1/1,000 wide in frequency. With fewer than two points across that, it can be missed.
    rivals = {
        "a scan in steps of one σ": partial(
            scan, np.arange(1, 100, sd[0]), np.arange(0, 30, sd[1])
        ),
        "a coarse scan, polished": partial(scan_and_polish, np.arange(1, 100, 5e-4)),
        "the same, even in frequency": partial(scan_and_polish, 1 / np.arange(0.01, 1, 5e-4)),
    }
    for rival, theirs in rivals.items():
        assert np.all(abs(theirs() - ours()) < sd)
        note = "The rival is told how wide the peaks are."
        compare(f"period and amplitude, seed {seed}", ours, rival, theirs, note)


def main() -> None:
    for seed in range(3):
        period_search(seed)
    rng = np.random.default_rng(0)
    for states in (1, 1000):
        closed_forms(states, rng)
    for size in (10, 300):
        data = rng.normal(5, 2, size)
        one_parameter(data, rng)
        two_parameters(data)


if __name__ == "__main__":
    main()
