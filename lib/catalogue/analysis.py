"""Read a table, calibrate it, and run `distances` and `cut_bias` on it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from astropy.table import MaskedColumn, Table
from numpy.typing import NDArray
from tqdm import tqdm

from lib import checks
from lib.checks import Floats
from lib.data import numeric_column, read_table
from lib.numerics import Progress
from lib.parallax import Distances, distances
from lib.selection import CutBias, NoiseModel, cut_bias
from lib.selection.guards import refuse_sharp_edge, refuse_wrong_length
from lib.selection.stars import Sample, is_placeholder

AS_QUOTED = NoiseModel(offset=0, scale=1, floor=0)
LONG_TABLE = 50_000  # rows; shorter tables take a second or so, and show no progress


@dataclass(frozen=True)
class Analysis:
    """Your `table` with the results as new columns, and the same results as arrays.

    `parallax` and `error` are calibrated; `quoted_parallax` and `quoted_error` are the file's. All
    are NaN in rows that are `missing` a value or hold an `impossible` one. `bias` is for the rows
    that are `kept` by the cut. If it cannot be estimated it is None, and `no_bias` says why.
    """

    table: Table
    parallax: Floats
    error: Floats
    quoted_parallax: Floats
    quoted_error: Floats
    distance: Distances
    absolute_magnitude: Floats | None
    missing: NDArray[np.bool_]
    impossible: NDArray[np.bool_]
    kept: NDArray[np.bool_]
    bias: CutBias | None
    no_bias: str


def analyse(
    path: str | os.PathLike[str],
    *,
    length: float,
    parallax: str = "parallax",
    error: str = "parallax_error",
    magnitude: str | None = None,
    min_parallax: float | None = None,
    min_snr: float | None = None,
    max_parallax: float | None = None,
    noise: NoiseModel = AS_QUOTED,
    decimal: str | None = None,
) -> Analysis:
    """Distances for the stars in a file, and the bias of the cut that chose them (chapter 14).

    `parallax`, `error` and `magnitude` name columns; parallaxes without a unit are taken to be in
    mas. `length` is the prior's, in pc. `min_parallax` and `max_parallax` (mas) and `min_snr`
    (parallax / error) are the cut, on the values as they stand in the file. `noise` then
    calibrates those values.
    `read_table` explains `decimal`, and sets the limit of 2,000,000 rows.

    The new columns are `r_median`, `r_low` and `r_high` (5% and 95%) and, given a magnitude,
    `abs_mag = magnitude − 5 log10(r_median / 10)`. A name that is taken gets a number added. No
    row is dropped: its results are masked if a value is missing or infinite, if the error is not
    positive, or if the parallax is over five errors below zero. A magnitude beyond ±50 is
    taken to be missing. It is an error if the parallaxes contradict a `length` that matters.

    >>> from lib.data import example_stars_path
    >>> stars = analyse(example_stars_path(), length=100, min_parallax=5)
    >>> print(f"{stars.table['r_median'][0]:.0f} pc; bias {stars.bias.parallax:.1f} mas")
    138 pc; bias 0.2 mas
    """
    length = _setting("length", length, "pc")
    checks.positive("length", length)
    offset = _setting("noise.offset", noise.offset, "mas")
    scale, floor = _setting("noise.scale", noise.scale, ""), _setting("noise.floor", noise.floor)
    checks.non_negative("noise.scale", scale)
    checks.non_negative("noise.floor", floor)
    checks.positive("noise.scale + noise.floor", scale + floor)
    lowest = -np.inf if min_parallax is None else _setting("min_parallax", min_parallax)
    snr = -np.inf if min_snr is None else _setting("min_snr", min_snr, "")
    highest = np.inf if max_parallax is None else _setting("max_parallax", max_parallax)
    if highest <= lowest:
        raise ValueError(f"max_parallax ({highest:g}) must be above min_parallax ({lowest:g})")
    if parallax.casefold() == error.casefold():
        raise ValueError(f"parallax and error both name the column {error!r}")

    table = read_table(path, decimal)
    measured, quoted = numeric_column(table, parallax, "mas"), numeric_column(table, error, "mas")
    apparent = None if magnitude is None else numeric_column(table, magnitude, "mag")
    missing = np.isnan(measured) | np.isnan(quoted)
    usable = np.isfinite(measured) & np.isfinite(quoted) & (quoted > 0)
    # No true parallax is negative, so these are bad fits, or placeholders such as −999.
    usable &= measured - offset >= -5 * np.hypot(scale * np.where(usable, quoted, 0), floor)
    if not usable.any():
        raise ValueError(f"No row has both a possible {parallax!r} and a positive {error!r}.")
    measured, quoted = np.where(usable, measured, np.nan), np.where(usable, quoted, np.nan)
    cut = np.maximum(lowest, snr * quoted)
    kept = (cut <= measured) & (measured <= highest) & (cut < highest)
    calibrated, sigma = measured - offset, np.hypot(scale * quoted, floor)

    stars = Sample.cut_at(calibrated, sigma, cut - offset, highest - offset).rows(kept)
    if kept.any():
        refuse_wrong_length(stars, length)
    with _progress(len(table)) as progress:
        distance = distances(calibrated, sigma, length, progress)
    bias, no_bias = None, ""
    try:
        # Any cut was made on the file's values, so that is where its edge is sharp.
        refuse_sharp_edge(Sample.cut_at(measured, quoted, cut, highest).rows(kept), stars.error)
        low = None if min_parallax is None and min_snr is None else stars.low
        high = None if max_parallax is None else highest - offset
        bias = cut_bias(stars.parallax, stars.error, min_parallax=low, max_parallax=high)
    except ValueError as refusal:  # the stars' distances do not depend on the cut, so they stand
        no_bias = str(refusal)

    for name in "median", "low", "high":
        _append(table, f"r_{name}", getattr(distance, name), "pc")
    absolute = None
    if apparent is not None:
        apparent = np.where(is_placeholder(apparent), np.nan, apparent)
        absolute = apparent - 5 * np.log10(distance.median / 10)
        _append(table, "abs_mag", absolute, "mag")
    impossible = ~usable & ~missing
    values, rows = (calibrated, sigma, measured, quoted), (missing, impossible, kept)
    return Analysis(table, *values, distance, absolute, *rows, bias, no_bias)


def _setting(name: str, value: float, unit: str = "mas") -> float:
    number = checks.finite(name, checks.in_unit(name, value, unit))
    if number.ndim:
        raise ValueError(f"{name} must be one number, not a list")
    return float(number)


def _append(table: Table, name: str, values: Floats, unit: str) -> None:
    column = MaskedColumn(values, name, mask=np.isnan(values), unit=unit, format="{:.5g}")
    table.add_column(column, rename_duplicate=True)


@contextmanager
def _progress(rows: int) -> Iterator[Progress]:
    layout = "{l_bar}{bar}| {remaining} left"
    with tqdm(desc="Distances", total=1, bar_format=layout, disable=rows < LONG_TABLE) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
