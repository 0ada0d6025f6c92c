"""The closed-form modules say that their arguments broadcast."""

from dataclasses import astuple, is_dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lib import coin, eddington, malmquist, parallax


def mixture_bias(x_obs, sigma):
    return eddington.mixture_bias(x_obs, sigma, [0.7, 0.3], [0, 4], [1, 0.5])


def population_bias(slope):
    return malmquist.population_bias([4, 5, 7], [1, 2, 1], slope)


CALLS = {
    coin.log_bayes_factor: (20, 10, 0.5, 1, 1, 0.1, 0.9),
    coin.log_bayes_factor_gaussian: (20, 10, 0.5),
    eddington.exponential_bias: (0.2, 0.6),
    mixture_bias: (2, 1),
    eddington.hogg_turner: (5, 1.5),
    eddington.window_bias: (4, 5, 3, 9, 0.6, 0.5, 1),
    eddington.lsst_sigma: (23, 24, 0.03),
    eddington.repeat_bias: (22, 18, 25, 0.6, 24, 0.03),
    eddington.flux_noise_bias: (22, 18, 25, 0.6, 24, 0.03),
    malmquist.magnitude_bias: (0.5, 0.6),
    population_bias: (0.6,),
    malmquist.bias_at_distance: (100, 10, 5, 0.5),
    malmquist.distance_factor: (0.2, 1),
    parallax.lutz_kelker: (0.1, 4, 0.2),
    parallax.lutz_kelker_mode: (0.1, 4),
    parallax.lutz_kelker_density: (1, 0.1, 4, 0.2),
    parallax.distances: (10, 1, 1000),
    parallax.distance_density: (100, 10, 1, 1000),
}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_an_array_gives_what_its_entries_give(function):
    def results(index, value):
        result = function(*CALLS[function][:index], value, *CALLS[function][index + 1 :])
        return np.stack(astuple(result), axis=-1) if is_dataclass(result) else result

    for index, value in enumerate(CALLS[function]):
        column = [[value], [0.9 * value]]
        expected = np.array([[results(index, entry)] for [entry] in column])
        assert_allclose(results(index, column), expected, rtol=1e-6, strict=True)
