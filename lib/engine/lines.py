"""Adaptive integration along many parallel lines at once, each with its own panels.

A panel is cut for the first of these reasons that it has:

1. Its logarithm has ripples that its nodes cannot follow.
2. It holds a sharp peak that may be high enough to matter.
3. Its error is too large a share of its line's integral, and is above the cut-off.

A line is done when no panel has one, or when those that do are as narrow as floats allow.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lib.checks import Floats
from lib.engine.panels import (
    NODES,
    Indices,
    Mask,
    SharpPeaks,
    cuts_for_accuracy,
    local_maxima,
    log_mean_and_error,
    rippled,
    sharp_peaks,
)

TOLERANCE = 1e-7  # for the error of one panel, as a fraction of its line's integral
PEAK_MARGIN = 15  # peaks are followed this far under the cut-off, lest one near it be left rough

# Given lines and positions along them, which broadcast, returns ln of the integrand there.
Integrand = Callable[[Indices, Floats], Floats]


@dataclass
class Tally:
    """What all the lines along one parameter have met so far, as logarithms.

    The cut-off lies `depth` below the greatest height, and errors under it are left alone.
    A peak may be higher than its parabola by `caution` times the parabola's misfit.
    """

    depth: float
    caution: float
    height: float = -np.inf  # the greatest that was sampled, or that a parabola makes sure of
    integral: float = -np.inf  # the greatest along any one line
    end_heights: Floats = field(default_factory=lambda: np.full(2, -np.inf))
    uncuttable_error: float = -np.inf  # the greatest, in a panel as narrow as floats allow
    jump_height: float = -np.inf  # the greatest at a jump or a kink

    @property
    def cut_off(self) -> float:
        return self.height - self.depth


class Panels(NamedTuple):
    """Panels in order of line, and in order along each line."""

    line: Indices
    low: Floats
    high: Floats
    samples: Floats
    log_mean: Floats
    log_error: Floats

    @property
    def log_width(self) -> Floats:
        return np.log(self.high - self.low)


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
    """Return ln of the integral along each panel's line, and the panel and place of each cut."""
    maxima = local_maxima(panels.samples, panels.line)
    peaks = sharp_peaks(panels.samples, maxima)
    matters = _peaks_that_matter(panels, peaks, tally)
    # Any other peak keeps its parabola's rough integral, which shows an outer line the way uphill.
    log_mean = panels.log_mean.copy()
    log_mean[peaks.panel[~matters]] = peaks.log_mean[~matters]
    totals = _over_line(np.logaddexp, log_mean + panels.log_width, panels.line)

    can_cut = panels.high - panels.low > 3e-14 * np.maximum(-panels.low, panels.high) + 1e-200
    has_ripples = rippled(panels.samples, maxima) & can_cut
    followed = matters & (can_cut & ~has_ripples)[peaks.panel]
    has_peak = np.bincount(peaks.panel[followed], minlength=len(totals)) > 0
    inaccurate = _inaccurate(panels, totals, can_cut, tally) & ~has_ripples & ~has_peak
    _note_jumps(panels, totals, inaccurate & ~np.isin(panels.line, panels.line[has_peak]), tally)

    reasons = [  # the panels, and a row of fractions for each cut in them
        (np.flatnonzero(has_ripples), np.outer([1 / 3, 2 / 3], np.ones(has_ripples.sum()))),
        (peaks.panel[followed], peaks.cuts[:, followed]),
        (np.flatnonzero(inaccurate), cuts_for_accuracy(panels.samples[:, inaccurate])),
    ]
    cut_panel = np.concatenate([panel for panel, cuts in reasons for _ in cuts])
    return totals, cut_panel, np.concatenate([cuts.ravel() for _, cuts in reasons])


def _peaks_that_matter(panels: Panels, peaks: SharpPeaks, tally: Tally) -> Mask:
    """Those that could reach the cut-off, which first rises with the highest that is certain."""
    doubt = tally.caution * peaks.misfit
    tally.height = max(panels.samples.max(), np.max(peaks.log_height - doubt, initial=tally.height))
    return peaks.log_height + doubt >= tally.cut_off - PEAK_MARGIN


def _inaccurate(panels: Panels, totals: Floats, can_cut: Mask, tally: Tally) -> Mask:
    """The panels to cut for their errors. Of those too narrow to cut, the worst is noted."""
    # A huge logarithm has too few decimal places for the usual tolerance.
    allowed = totals + np.log(TOLERANCE + 1e-15 * abs(totals))
    errors = panels.log_error + panels.log_width
    too_large = (errors > allowed) & (panels.log_error > tally.cut_off)
    tally.uncuttable_error = errors.max(where=too_large & ~can_cut, initial=tally.uncuttable_error)
    return too_large & can_cut


def _note_jumps(panels: Panels, totals: Floats, inaccurate: Mask, tally: Tally) -> None:
    """Once a line's peaks are resolved, only a jump or a kink needs far narrower panels."""
    if inaccurate.any():
        tops = panels.samples.max(axis=0)
        log_peak_width = totals - _over_line(np.maximum, tops, panels.line)
        jumps = inaccurate & (panels.log_width < log_peak_width + np.log(1 / 50))
        tally.jump_height = tops.max(where=jumps, initial=tally.jump_height)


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
