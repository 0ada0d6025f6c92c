"""One cure for the three biases: the population in the prior, the selection in the likelihood.

Chapter 14 uses all of it.
"""

from lib.selection.candles import CandleFit, Estimate, fit_candles
from lib.selection.cut import CutBias, cut_bias
from lib.selection.noise import NoiseModel, fit_noise
from lib.selection.prior import LearnedPrior, Parallaxes, learn_prior, posterior_parallaxes
from lib.selection.survey import Survey, simulate_candles

__all__ = [
    "CandleFit",
    "CutBias",
    "Estimate",
    "LearnedPrior",
    "NoiseModel",
    "Parallaxes",
    "Survey",
    "cut_bias",
    "fit_candles",
    "fit_noise",
    "learn_prior",
    "posterior_parallaxes",
    "simulate_candles",
]
