"""One panel: a stretch of a line, sampled at its two ends and at 15 Gauss–Legendre nodes.

`samples` hold logarithms, with a row for each node and a column for each panel. A cut is given as
a fraction of the way across its panel.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.checks import Floats

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

ORDER = 15
_INNER_NODES, WEIGHTS = special.roots_sh_legendre(ORDER)
NODES = np.concatenate([[0], _INNER_NODES, [1]])
LAST = ORDER + 1

# Weights that give, at each end, the polynomial through the inner samples minus the end's sample.
_BASIS = np.polynomial.legendre.legvander(2 * NODES - 1, ORDER - 1)
_END_MISFIT = np.insert(_BASIS[[0, -1]] @ np.linalg.inv(_BASIS[1:-1]), [0, ORDER], -np.eye(2), 1)

# For each node: the five nodes around it, and weights that fit a parabola to their samples.
_WINDOW = np.clip(np.arange(LAST + 1) - 2, 0, LAST - 4)[:, None] + np.arange(5)
_POWERS = (NODES[_WINDOW] - NODES[:, None])[..., None] ** np.arange(3)
_FIT = np.linalg.pinv(_POWERS)

MOST_MAXIMA = 2  # in a panel; 17 unrelated samples have more, all but once in a thousand times
SHARP = 2  # a peak is sharp if the logarithm falls this much on both sides, within two nodes
SEVEN_SIGMA = 25  # how far the logarithm of a Gaussian has fallen there
GOOD_FIT = 0.5  # a parabola that misses no sample by more than this can be trusted


class SharpPeaks(NamedTuple):
    """Local maxima too sharp for their panels to resolve, as parabolas in the logarithm."""

    panel: Indices
    log_height: Floats  # of the parabola's top
    misfit: Floats  # the furthest that a nearby sample lies from the parabola
    log_mean: Floats  # a rough mean of the integrand over the panel
    cuts: Floats  # three for each peak


def log_mean_and_error(samples: Floats) -> tuple[Floats, Floats]:
    """ln of the integrand's mean over each panel, and ln of the error in that mean.

    The error is an estimate and not a bound. The tests hold the results to closed forms.
    """
    top = samples.max(axis=0)
    below_top = np.fmax(samples - top, -100)
    heights = np.exp(below_top)
    # The ends play no part in the mean. They test it: a jump, a kink or a missed peak anywhere in
    # the panel spoils the inner samples' prediction of them.
    misfit = abs(_END_MISFIT @ heights).sum(axis=0)
    # So does a smooth peak. But there the error is about misfit², since Gauss's rule is exact for
    # polynomials of twice the degree of the prediction. To tell the cases apart, try again on the
    # eighth root: that makes a peak broad and easy to predict, and leaves an eighth of any jump.
    roughness = 8 * abs(_END_MISFIT @ np.exp(below_top / 8)).sum(axis=0)
    error = np.minimum(misfit, roughness + misfit**2) / 10  # a fault spoils about one gap in ten
    return top + np.log(WEIGHTS @ heights[1:-1]), top + np.log(error)


def rippled(samples: Floats, maxima: tuple[Indices, Indices]) -> Mask:
    """The panels whose logarithm goes up and down faster than their nodes can follow.

    So it does in a search for a period. Between such samples there could be a peak of any height.
    """
    many = np.bincount(maxima[1], minlength=samples.shape[1]) > MOST_MAXIMA
    own = samples[:, many]
    many[many] = np.ptp(own, axis=0) > 0.1 + 1e-9 * abs(own[0])  # and they are not rounding errors
    return many


def sharp_peaks(samples: Floats, maxima: tuple[Indices, Indices]) -> SharpPeaks:
    """Find them however low their samples are, since a narrow peak shows only its feet."""
    node, panel = maxima

    def fall(distance: int) -> Floats:
        """To the higher of the two nodes that are this far away, if they are in the panel."""
        sides = np.array([node - distance, node + distance])
        inside = (sides >= 0) & (sides <= LAST)
        heights = np.where(inside, samples[sides.clip(0, LAST), panel], -np.inf)
        return samples[node, panel] - heights.max(axis=0)

    sharp = np.maximum(fall(1), fall(2)) > SHARP
    node, panel = node[sharp], panel[sharp]

    # Fit level + slope × u − bend × u², where u is the distance from the highest node.
    top = samples[node, panel]
    window = np.maximum(samples[_WINDOW[node], panel[:, None]] - top[:, None], -1e100)
    fit = np.einsum("pij,pj->pi", _FIT[node], window)
    misfit = abs(np.einsum("pji,pi->pj", _POWERS[node], fit) - window).max(axis=1)
    level, slope, bend = fit[:, 0], fit[:, 1], np.maximum(-fit[:, 2], 1e-100)

    left, right = NODES[np.maximum(node - 1, 0)], NODES[np.minimum(node + 1, LAST)]
    centre = np.clip(NODES[node] + slope / (2 * bend), left, right)
    u = centre - NODES[node]
    log_height = top + level + u * (slope - bend * u)
    # How far from there the parabola has fallen by SEVEN_SIGMA. At a panel's end it still slopes.
    steepness = abs(slope - 2 * bend * u)
    reach = 2 * SEVEN_SIGMA / (steepness + np.sqrt(steepness**2 + 4 * SEVEN_SIGMA * bend))
    reach = np.minimum(reach, 0.5)

    # Go straight to a peak that is a parabola. Close in on any other, between its neighbours.
    start = np.where(centre > 1.1 * reach, centre - reach, 0)  # a short tail needs no panel
    end = np.where(1 - centre > 1.1 * reach, centre + reach, 1)
    cuts = np.where(misfit < GOOD_FIT, [start, centre, end], [left, left, right])  # one is spare
    width = reach / 4  # between that of a whole Gaussian, reach / 2.8, and that of half of one
    return SharpPeaks(panel, log_height, misfit, log_height + np.log(width), cuts)


def local_maxima(samples: Floats, line: Indices) -> tuple[Indices, Indices]:
    """The node and the panel of each. At a panel's end, the next panel says if the rise goes on."""
    rises = samples[1:] > samples[:-1]
    joined = line[1:] == line[:-1]
    rises_to = np.vstack([np.append(True, rises[-1, :-1] | ~joined), rises])
    rises_from = np.vstack([rises, np.append(rises[0, 1:] & joined, False)])
    return np.divmod(np.flatnonzero(rises_to & ~rises_from), len(line))


def cuts_for_accuracy(samples: Floats) -> Floats:
    """Two cuts for each panel: around a jump, towards a steep end, or else both in the middle."""
    changes = abs(np.diff(np.exp(samples - samples.max(axis=0)), axis=0))
    steepest = changes.argmax(axis=0)
    jumps = changes.max(axis=0) > 0.6 * changes.sum(axis=0)
    inside = np.where(jumps, [NODES[steepest], NODES[steepest + 1]], 0.5)
    from_end = np.where(jumps, [[1 / 36], [1 / 6]], 1 / 5)
    return np.where(steepest < 2, from_end, np.where(steepest >= LAST - 2, 1 - from_end, inside))
