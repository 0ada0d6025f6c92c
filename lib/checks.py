"""Argument checks for the public functions.

scipy answers an impossible question with NaN or 0 and no complaint, so each public function
passes its arguments through these first.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def require(name: str, values: ArrayLike, valid: ArrayLike, rule: str) -> None:
    """Raise a ValueError that names the argument and its first value that is not `valid`.

    >>> require("k", [3, 12], [True, False], "at most n")
    Traceback (most recent call last):
    ValueError: k must be at most n, but got 12
    """
    if not np.asarray(valid).all():
        values, valid = np.broadcast_arrays(values, valid)
        raise ValueError(f"{name} must be {rule}, but got {values[~valid].flat[0]:.12g}")


def floats(name: str, values: ArrayLike) -> Floats:
    """Convert to a float array; masked entries become NaN. Units are refused, not dropped."""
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
    require(name, values, np.isfinite(values) & (values > 0), "positive and finite")
    return values


def non_negative(name: str, values: ArrayLike) -> Floats:
    """Return `values` as finite floats, zero or above."""
    values = floats(name, values)
    require(name, values, np.isfinite(values) & (values >= 0), "finite and not negative")
    return values


def probability(name: str, values: ArrayLike) -> Floats:
    """Return `values` as floats in [0, 1]."""
    values = floats(name, values)
    require(name, values, (values >= 0) & (values <= 1), "between 0 and 1")
    return values


def count(name: str, values: ArrayLike) -> Floats:
    """Return `values` as floats that are whole numbers, zero or above."""
    values = floats(name, values)
    whole = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    require(name, values, whole, "a whole number, zero or more")
    return values


def single(name: str, value: Floats) -> float:
    """Return `value` as a float, where an array would make no sense."""
    if value.ndim:
        raise ValueError(f"{name} must be a single number, but it has shape {value.shape}")
    return float(value)
