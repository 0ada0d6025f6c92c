"""A table of stars and the cuts that chose it, checked and ready to fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats

PLACEHOLDER = 50  # mag; catalogues write 99 or −99 for a magnitude that they lack


@dataclass(frozen=True)
class Sample:
    """Each star's `parallax` and `error`, and the `low` and `high` cuts that it passed, in mas.

    Where there was no cut, `low` is −∞ or `high` is +∞.
    """

    parallax: Floats
    error: Floats
    low: Floats
    high: Floats

    @classmethod
    def cut_at(
        cls, parallax: Floats, error: Floats, low: ArrayLike = -np.inf, high: ArrayLike = np.inf
    ) -> Self:
        """A `Sample` whose cuts are each one value, or one a star."""
        return cls(*np.broadcast_arrays(parallax, error, low, high))

    def __len__(self) -> int:
        return len(self.parallax)

    def rows(self, index: np.ndarray | slice) -> "Sample":
        """The stars that `index` picks out."""
        return Sample(self.parallax[index], self.error[index], self.low[index], self.high[index])

    def in_errors(self) -> tuple[Floats, Floats, Floats]:
        """The parallax and the two cuts, each divided by the star's error."""
        return self.parallax / self.error, self.low / self.error, self.high / self.error


def star_columns(parallax: ArrayLike, error: ArrayLike, *more: Floats) -> list[Floats]:
    """Parallaxes and errors in mas, and any `more` columns: one value a star, NaN if missing."""
    parallax = np.atleast_1d(checks.measured("parallax", parallax, "mas"))
    error = checks.measured("error", error, "mas", positive=True)
    columns = np.broadcast_arrays(parallax, error, *more)
    if columns[0].ndim != 1:
        raise ValueError(f"give one value for each star, not an array of shape {columns[0].shape}")
    return list(columns)


def complete_rows(columns: list[Floats], at_least: int) -> list[Floats]:
    """Leave out the stars that lack a value."""
    known = ~np.isnan(columns).any(axis=0)
    if known.sum() < at_least:
        raise ValueError(f"this needs at least {at_least} usable stars, but got {known.sum()}")
    return [column[known] for column in columns]


def stated_cuts(min_parallax: ArrayLike | None, max_parallax: float | None) -> tuple[Floats, float]:
    """The lower cut (one value, or one a star) and the upper, in mas; infinite if None."""
    low, high = np.array(-np.inf), np.array(np.inf)
    if min_parallax is not None:
        low = checks.measured("min_parallax", min_parallax, "mas")
    if max_parallax is not None:
        high = checks.finite("max_parallax", checks.in_unit("max_parallax", max_parallax, "mas"))
    checks.require("max_parallax", high, ~(low >= high), "above min_parallax")
    return low, checks.single("max_parallax", high)


def is_placeholder(magnitude: Floats) -> np.ndarray:
    """Whether each magnitude is one that no star has, and so stands for a missing value."""
    return np.abs(magnitude) >= PLACEHOLDER


def magnitudes(values: ArrayLike) -> Floats:
    """Apparent magnitudes as floats, NaN if missing. Placeholders are refused."""
    values = checks.measured("magnitude", values, "mag")
    rule = "a measurement or NaN, not a placeholder"
    checks.require("magnitude", values, ~is_placeholder(values), rule)
    return values
