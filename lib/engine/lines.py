"""Adaptive integration along many parallel lines at once, each with its own panels.

A panel is cut for one of three reasons: its logarithm has ripples that its nodes cannot follow; it
holds a sharp peak that may be high enough to matter; or its error is too large a share of its line's
integral. A line is done when none of its panels has any of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lib.checks import Floats
from lib.engine.panels import (
    NODES,
    Indices,
    cuts_for_accuracy,
    local_maxima,
    log_mean_and_error,
    rippled,
    sharp_peaks,
)

TOLERANCE = 1e-7  # for the error of one panel, as a fraction of its line's integral

# Given lines and positions along them, which broadcast, returns ln of the integrand there.
Integrand = Callable[[Indices, Floats], Floats]


@dataclass
class Tally:
    """What all the lines along one parameter have met so far. Each number is a logarithm.

    The floor lies `depth` below the greatest height, and nothing under it is worth refining.
    A peak may be higher than its parabola by `caution` times the parabola's misfit.
    """

    depth: float
    caution: float
    height: float = -np.inf  # the greatest
    integral: float = -np.inf  # the greatest along any one line
    end_heights: Floats = field(default_factory=lambda: np.full(2, -np.inf))
    uncuttable_error: float = -np.inf  # the greatest, in a panel as narrow as floats allow
    jump_height: float = -np.inf  # the greatest at a jump or a kink


class Panels(NamedTuple):
    """Panels in order of line, and in order along each line."""

    line: Indices
    low: Floats
    high: Floats
    samples: Floats
    log_mean: Floats
    log_error: Floats


def integrate_lines(integrand: Integrand, count: int, edges: Floats, tally: Tally) -> Floats:
    """Return ln of the integral along each of `count` lines, which start with panels at `edges`."""
    ends = edges[0], edges[-1]
    panels = _sample(integrand, np.arange(count)[:, None], edges[None, :-1], edges[None, 1:], ends)
    result = np.empty(count)
    while True:
        first = panels.samples[0, panels.low == ends[0]]
        last = panels.samples[-1, panels.high == ends[1]]
        tally.end_heights = np.maximum(tally.end_heights, [first.max(), last.max()])
        result[panels.line], cut_panel, fraction = _review(panels, tally)
        if not cut_panel.size:
            tally.integral = max(tally.integral, result.max())
            return result
        pieces = _sample(integrand, *_pieces(panels, cut_panel, fraction), ends)
        keep = np.isin(panels.line, pieces.line)  # a line with no new piece is done
        keep[cut_panel] = False
        both = Panels(*(np.hstack([a[..., keep], b]) for a, b in zip(panels, pieces, strict=True)))
        order = np.lexsort((both.low, both.line))
        panels = Panels._make(array.take(order, axis=-1) for array in both)


def _sample(
    integrand: Integrand, line: Indices, low: Floats, high: Floats, ends: tuple[float, float]
) -> Panels:
    position = low + np.multiply.outer(NODES, high - low)
    # Stay just inside the line's ends, where the function may be 0 / 0 or infinite.
    inset = 1e-9 * (high - low)
    position[0] = np.maximum(low, np.nextafter(ends[0] + inset, np.inf))
    position[-1] = np.minimum(high, np.nextafter(ends[1] - inset, -np.inf))
    samples = integrand(line, position).reshape(len(NODES), -1)
    line, low, high = (array.ravel() for array in np.broadcast_arrays(line, low, high))
    return Panels(line, low, high, samples, *log_mean_and_error(samples))


def _review(panels: Panels, tally: Tally) -> tuple[Floats, Indices, Floats]:
    """Return ln of the integral along each panel's line, and the cuts that are still needed."""
    maxima, tops = local_maxima(panels.samples, panels.line), panels.samples.max(axis=0)
    peaks = sharp_peaks(panels.samples, maxima)
    doubt = tally.caution * peaks.misfit
    tally.height = max(tops.max(), np.max(peaks.log_height - doubt, initial=tally.height))
    floor = tally.height - tally.depth

    # A peak that is surely far under the floor keeps its parabola's rough integral. That is enough
    # to show an outer line which way is uphill.
    matters = peaks.log_height + doubt >= floor - 15
    log_mean = panels.log_mean.copy()
    log_mean[peaks.panel[~matters]] = peaks.log_mean[~matters]
    width = panels.high - panels.low
    log_width = np.log(width)
    totals = _over_line(np.logaddexp, log_mean + log_width, panels.line)

    # A huge logarithm has too few decimal places for the usual tolerance.
    allowed = totals + np.log(TOLERANCE + 1e-15 * abs(totals))
    errors = panels.log_error + log_width
    inaccurate = (errors > allowed) & (panels.log_error > floor)
    can_cut = width > 3e-14 * np.maximum(abs(panels.low), abs(panels.high)) + 1e-200
    tally.uncuttable_error = errors.max(where=inaccurate & ~can_cut, initial=tally.uncuttable_error)
    ripples = rippled(panels.samples, maxima)
    ripples = ripples[can_cut[ripples]]
    can_cut[ripples] = False  # they are cut in three, and that is all for now
    followed = matters & can_cut[peaks.panel]

    # Once a line's peaks are resolved, only a jump or a kink needs panels far narrower than they.
    log_peak_width = totals - _over_line(np.maximum, tops, panels.line)
    jumps = inaccurate & can_cut & (log_width < log_peak_width + np.log(0.02))
    jumps &= ~np.isin(panels.line, panels.line[peaks.panel[followed]])
    tally.jump_height = tops.max(where=jumps, initial=tally.jump_height)

    inaccurate[peaks.panel[followed]] = False  # those have their cuts already
    refined = np.flatnonzero(inaccurate & can_cut)
    cut_panel = np.concatenate([peaks.panel[followed]] * 3 + [refined] * 2 + [ripples] * 2)
    for_accuracy = cuts_for_accuracy(panels.samples[:, refined])
    thirds = np.repeat([1 / 3, 2 / 3], ripples.size)
    return totals, cut_panel, np.concatenate([*peaks.cuts[:, followed], *for_accuracy, thirds])


def _over_line(combine: np.ufunc, values: Floats, line: Indices) -> Floats:
    """Combine the values of each line's panels, and give every panel its line's result."""
    starts = np.diff(line, prepend=-1) > 0
    return combine.reduceat(values, np.flatnonzero(starts))[np.cumsum(starts) - 1]


def _pieces(panels: Panels, panel: Indices, fraction: Floats) -> tuple[Indices, Floats, Floats]:
    """The line and the two ends of each piece into which the cuts divide their panels."""
    low, high = panels.low[panel], panels.high[panel]
    points = np.concatenate([low, np.clip(low + fraction * (high - low), low, high), high])
    panel = np.tile(panel, 3)
    order = np.lexsort((points, panel))
    panel, points = panel[order], points[order]
    piece = (panel[1:] == panel[:-1]) & (points[1:] > points[:-1])
    return panels.line[panel[1:][piece]], points[:-1][piece], points[1:][piece]
