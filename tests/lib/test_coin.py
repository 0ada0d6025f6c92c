import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lib.coin import log_bayes_factor, log_bayes_factor_gaussian


def log_beta_integral(a, b, low, high):
    """ln of the integral of p^(a-1) (1-p)^(b-1) from low to high, at mpmath's precision."""
    if (low, high) == (0, 1):
        return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
    if a + b < 100:
        with mp.workdps(400):
            return mp.log(mp.betainc(a, b, low, high))
    low, high = mp.mpf(low), mp.mpf(high)
    peak = min(max(a / (a + b), low), high)

    def log_height(p):
        return (a - 1) * mp.log(p) + (b - 1) * mp.log(1 - p)

    steps = [side * mp.mpf(4) ** i / (a + b) for i in range(-1, 24) for side in (-1, 1)]
    knots = sorted({min(max(peak + step, low), high) for step in steps})
    top = log_height(peak)
    with mp.workdps(30):
        area = mp.quad(lambda p: mp.exp(log_height(p) - top), knots, method="gauss-legendre")
    return top + mp.log(area)


@mp.workdps(50)
def exact(n, k, b_star, a=1, b=1, low=0, high=1):
    a, b, b_star = map(mp.mpf, (a, b, b_star))
    free = log_beta_integral(a + k, b + (n - k), low, high) - log_beta_integral(a, b, low, high)
    return float(free - mp.log(b_star**k * (1 - b_star) ** (n - k)))


def close_to(value, tolerance=1e-10):
    return pytest.approx(value, rel=tolerance, abs=tolerance)


def test_published_results():
    # MacKay (2003), exercise 3.15; Jefferys (1990); Bartoš et al. (2023).
    assert np.exp(log_bayes_factor(250, 140, 0.5)) == pytest.approx(0.48, abs=0.005)
    assert np.exp(-log_bayes_factor(104_490_000, 52_263_471, 0.5)) == pytest.approx(12, abs=0.5)
    same_side = log_bayes_factor(350_757, 178_079, 0.5, a=5100, b=4900, low=0.5)
    assert np.exp(same_side) == pytest.approx(1.76e17, abs=0.005e17)


@pytest.mark.parametrize("n", [0, 1, 10, 300, 1100, 4900, 10**5, 10**9])
@pytest.mark.parametrize("b_star", [0.5, 0.1, 1e-9, 1 - 1e-9])
@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 0.5), (1e-8, 1e-3), (50, 3), (1e10, 1e10)])
def test_agrees_with_mpmath(n, b_star, a, b):
    # ln B is small near k = n b_star, so that is where cancellation would show.
    k = [0, n, n // 3, int(n * b_star), min(n, int(n * b_star + n**0.5))]
    expected = [exact(n, heads, b_star, a, b) for heads in k]
    assert log_bayes_factor(n, k, b_star, a, b) == close_to(expected)
    # Beside a huge n, every entry is worked out by both routes, and must take the right one.
    assert log_bayes_factor([[n], [10**12]], k, b_star, a, b)[0] == close_to(expected)


@pytest.mark.parametrize(
    "case",
    [
        (10, 3, 0.5, 1, 1, 0.5, 1),
        (10, 0, 0.5, 0.5, 0.5, 0, 1e-12),
        (10, 10, 0.5, 0.01, 0.01, 1 - 1e-12, 1),
        (20, 0, 0.5, 1e-6, 1e-6, 1e-30, 0.9),
        (10**5, 10**4, 0.5, 1, 1, 0.5, 1),  # far in the posterior's tail
        (10**5, 0, 0.5, 1, 1, 0.5, 1),
        (10**5, 10**5, 0.5, 1, 1, 0, 0.5),
        (10**9, 10**8, 0.5, 1, 1, 0.5, 1),
        (10**9, 500_010_000, 0.5, 1, 1, 0.5, 1),
        (10**9, 499_900_000, 0.5, 1, 1, 0.5, 1),
        (100, 90, 0.9, 5100, 4900, 0.9, 1),  # far in the prior's tail
        (100, 20, 0.5, 1e9, 1e9, 0.1, 0.2),
        (300, 100, 0.5, 2, 3, 0.3, 0.3 + 1e-13),  # very narrow
        (10**5, 50_000, 0.5, 1, 1, 0.5 - 1e-9, 0.5 + 1e-9),
        (30, 1, 0.5, 1, 1, 1e-5, np.nextafter(1e-5, 1)),
    ],
)
def test_cut_prior_agrees_with_mpmath(case):
    assert log_bayes_factor(*case) == close_to(exact(*case))


@pytest.mark.parametrize("n", [0, 1, 10, 300, 4900])
@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 0.5), (50, 3)])
def test_a_cut_that_removes_nothing_changes_nothing(n, a, b):
    k = np.arange(n + 1)
    assert log_bayes_factor(n, k, 0.3, a, b, low=1e-300) == close_to(
        log_bayes_factor(n, k, 0.3, a, b)
    )


def test_certain_coins():
    assert log_bayes_factor(9, [0, 1, 9], 0) == close_to([-np.log(10), np.inf, np.inf])
    assert log_bayes_factor(9, [0, 8, 9], 1) == close_to([np.inf, np.inf, -np.log(10)])
    assert log_bayes_factor(0, 0, [0, 1], low=0.2) == close_to([0, 0])
    assert log_bayes_factor_gaussian(9, 4, 0) == np.inf


def test_every_argument_broadcasts_and_scalars_give_a_scalar():
    lows, heads = [0, 0.4, 0.99], [3, 150]
    expected = [[log_bayes_factor(300, k, 0.5, low=low) for k in heads] for low in lows]
    assert all(isinstance(value, float) for row in expected for value in row)
    assert log_bayes_factor(300, heads, 0.5, low=np.c_[lows]) == close_to(np.array(expected))
    assert log_bayes_factor(300, 3, 0.5, high=[1, 1]).shape == (2,)
    assert log_bayes_factor(300, [], 0.5, low=0.5).shape == (0,)
    assert isinstance(log_bayes_factor_gaussian(10, 5, 0.5), float)


counts, shapes, chances = st.integers(0, 10**5), st.floats(0.01, 1e5), st.floats(0.01, 0.99)


@given(counts, counts, chances, shapes, shapes, chances)
def test_swapping_heads_and_tails_changes_nothing(heads, tails, b_star, a, b, cut):
    swapped = log_bayes_factor(heads + tails, tails, 1 - b_star, b, a, high=1 - cut)
    assert log_bayes_factor(heads + tails, heads, b_star, a, b, low=cut) == close_to(swapped, 1e-9)


@given(counts, counts, chances, shapes, shapes, chances)
def test_two_batches_give_the_same_as_one(heads, tails, b_star, a, b, cut):
    first = log_bayes_factor(heads, heads, b_star, a, b, low=cut)
    second = log_bayes_factor(tails, 0, b_star, a + heads, b, low=cut)
    together = log_bayes_factor(heads + tails, heads, b_star, a, b, low=cut)
    assert together - first == close_to(second, 1e-9)


def test_gaussian_approximation():
    expected = [-0.925501193852295, -2.62609988468337]
    assert log_bayes_factor_gaussian([10, 300], [5, 150], 0.5) == close_to(expected)
    assert log_bayes_factor_gaussian(10**9, 10**8, 0.1) == close_to(exact(10**9, 10**8, 0.1), 1e-9)


@pytest.mark.parametrize("k", [0, 10])
def test_gaussian_approximation_refuses_a_peak_with_no_width(k):
    with pytest.raises(ValueError, match=r"^k must be above 0 and below n"):
        log_bayes_factor_gaussian(10, k, 0.5)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n", value) for value in (-1, 10.5, np.inf)],
        *[("k", value) for value in (11, -1, 0.5, [1, np.nan])],
        *[("b_star", value) for value in (-0.1, 1.1, np.nan)],
        *[("a", 0), ("b", -1), ("low", -0.1), ("low", 1), ("high", 2)],
    ],
)
def test_impossible_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        log_bayes_factor(**{"n": 10, "k": 5, "b_star": 0.5, name: value})
