"""Argument checks and unit conversion for the public functions.

scipy answers an impossible question with NaN or 0 and no complaint, so each public function
passes its arguments through these first.
"""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def require(name: str, values: ArrayLike, valid: ArrayLike, rule: str) -> None:
    """Raise a ValueError that names the argument and its first value that is not `valid`.

    >>> require("k", [3, 12], [True, False], "at most n")
    Traceback (most recent call last):
    ValueError: k must be at most n, but got 12
    """
    if valid is not np.True_ and not np.asarray(valid).all():
        values, valid = np.broadcast_arrays(values, valid)
        raise ValueError(f"{name} must be {rule}, but got {values[~valid].flat[0]:.12g}")


def floats(name: str, values: ArrayLike) -> Floats:
    """Convert to a float array; masked entries become NaN. Units are refused, not dropped."""
    if isinstance(values, int | float):  # the usual case, and ten times quicker than an array
        return cast(Floats, np.float64(values))
    if str(getattr(values, "unit", None) or ""):
        raise TypeError(f"{name} must be a plain number, but it carries a unit")
    if isinstance(values, list | tuple) and values and np.ndim(values[0]):
        values = [floats(name, row) for row in values]  # numpy would drop their units and masks
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        if (mask := np.ma.getmask(values)) is not np.ma.nomask:
            return np.where(mask, np.nan, np.asarray(values, dtype=float))
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be a number or an array of numbers: {error}") from None


def finite(name: str, values: ArrayLike) -> Floats:
    """Return `values` as floats, none of them NaN or infinite."""
    values = floats(name, values)
    require(name, values, np.isfinite(values), "finite")
    return values


def positive(name: str, values: ArrayLike) -> Floats:
    """Return `values` as finite floats above zero."""
    values = floats(name, values)
    require(name, values, (values > 0) & (values < np.inf), "positive and finite")
    return values


def non_negative(name: str, values: ArrayLike) -> Floats:
    """Return `values` as finite floats, zero or above."""
    values = floats(name, values)
    require(name, values, (values >= 0) & (values < np.inf), "finite and not negative")
    return values


def probability(name: str, values: ArrayLike) -> Floats:
    """Return `values` as floats in [0, 1]."""
    values = floats(name, values)
    require(name, values, (values >= 0) & (values <= 1), "between 0 and 1")
    return values


def count(name: str, values: ArrayLike) -> Floats:
    """Return `values` as floats that are whole numbers, zero or above."""
    values = floats(name, values)
    whole = (values >= 0) & (values < np.inf) & (values == np.floor(values))
    require(name, values, whole, "a whole number, zero or more")
    return values


def single(name: str, value: Floats) -> float:
    """Return `value` as a float, where an array would make no sense."""
    if value.ndim:
        raise ValueError(f"{name} must be a single number, but it has shape {value.shape}")
    return float(value)


def in_unit(name: str, values: Any, unit: str) -> Floats:
    """Return `values` as floats in `unit`, with NaN for masked entries (chapters 13 and 14).

    An astropy quantity or column that has a unit is converted, and so is a list of them. Plain
    numbers are taken to be in `unit` already. `name` appears in error messages.

    >>> from astropy import units
    >>> print(in_unit("parallax", [0.1 * units.arcsec, 5 * units.mas], "mas"))
    [100.   5.]
    """
    if isinstance(values, list | tuple) and not all(isinstance(v, int | float) for v in values):
        return floats(name, [in_unit(name, value, unit) for value in values])
    numbers = floats(name, np.ma.masked_array(np.asarray(values), np.ma.getmask(values)))
    given = getattr(values, "unit", None)
    if given is None:
        return numbers
    try:
        return np.asarray(given.to(unit, numbers))
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be in {unit} or a unit that converts to it, but its unit is '{given}'"
        ) from None


def measured(name: str, values: Any, unit: str, positive: bool = False) -> Floats:
    """`in_unit`, refusing impossible values. Missing ones pass, as NaN."""
    values = in_unit(name, values, unit)
    present = values[~np.isnan(values)]
    if positive:
        require(name, present, np.isfinite(present) & (present > 0), "positive and finite")
    else:
        finite(name, present)
    return values
