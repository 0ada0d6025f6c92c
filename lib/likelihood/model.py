"""A reader's own model: calling its log-density safely, and looking past its ranges."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lib.calls import Caller
from lib.checks import Floats, count, finite, require, single
from lib.numerics import Interval as Interval

LogDensity = Callable[..., ArrayLike]
Range = tuple[float, float]

BATCH = 1024


class Edge(float):
    """Marks the end of a range as one that the parameter cannot pass (chapter 4).

    `(Edge(0), 30)` says that a flux cannot be negative, and that 30 is only where to stop looking.

    >>> Edge(0) == 0
    True
    """


class Model:
    """A log-density of one or two parameters, with the range in which to look for each."""

    def __init__(self, log_density: LogDensity, ranges: Sequence[Range]) -> None:
        if len(ranges) not in (1, 2) or any(not np.iterable(r) or len(r) != 2 for r in ranges):
            raise ValueError(
                "give one range (low, high) for each parameter, and one or two parameters"
            )
        self.anywhere = Caller("the function", log_density, BATCH)  # leaves NaN in
        self.ranges = [(_end(low), _end(high)) for low, high in ranges]
        for low, high in self.ranges:
            require("the start of a range", low, low < high, "below its end")
            # Beyond these, a variance or an area would overflow or underflow.
            width = high - low
            require("a range's width", width, 1e-100 <= width <= 1e100, "from 1e-100 to 1e100")

    def inside(self, *parameters: ArrayLike) -> Floats:
        """The log-density within the ranges, where it must be a number or −inf."""
        values = self.anywhere(*parameters)
        if np.all(values < np.inf):
            return values
        arrays = np.broadcast_arrays(*parameters)
        for array, (low, high) in zip(arrays, self.ranges, strict=True):
            # 0 × ln 0 at the very end of a range is no fault in the model.
            values[np.isnan(values) & ((array == low) | (array == high))] = -np.inf
        for bad, fault in (
            (np.isnan(values), "NaN at {}; mend it, or return -inf for impossible values"),
            (values == np.inf, "+inf at {}, so it is unbounded"),
        ):
            if bad.any():
                where = ", ".join(f"{array[bad][0]:.6g}" for array in arrays)
                raise ValueError("the function is " + fault.format(f"({where})"))
        return values

    def open_ends(self) -> Iterator[tuple[int, int]]:
        """Each (parameter, side) that is not marked as an `Edge`. Side 0 is low and −1 is high."""
        for axis, ends in enumerate(self.ranges):
            yield from ((axis, side) for side in (0, -1) if not isinstance(ends[side], Edge))

    def beyond(self, axis: int, side: int, first_step: float) -> Floats:
        """An end of a range, then ever longer strides away from it, out to 100 ranges."""
        low, high = self.ranges[axis]
        end = self.ranges[axis][side]
        start = np.log(max(first_step, 16 * np.spacing(abs(end))))
        distances = np.exp(np.arange(start, np.log(100 * (high - low)), 0.3))
        return end + (1 if side else -1) * np.append(0, distances)

    def too_narrow(self, axis: int, side: int, reason: str) -> ValueError:
        """The error for a range that stops short of the answer."""
        end = self.ranges[axis][side]
        return ValueError(
            f"the range of parameter {axis + 1} is too narrow: {reason} beyond {end:g}. Widen it "
            f"or, if the parameter cannot pass that value, write that end as Edge({end:g})"
        )

    def scan_size(self, points: int | None) -> int:
        """How many values of each parameter to try first."""
        default, most = (2001, 1_000_001) if len(self.ranges) == 1 else (101, 1001)
        size = count("points", default if points is None else points)
        require("points", size, (size >= default) & (size <= most), f"from {default} to {most}")
        return int(size)


def _end(value: float) -> float:
    name = "each end of a range"
    number = single(name, finite(name, value))
    return Edge(number) if isinstance(value, Edge) else number


def require_usable_peak(highest: float) -> None:
    """Refuse a log-density that is −inf everywhere, or so large that rounding hides its shape."""
    if highest == -np.inf:
        raise ValueError(
            "the probability is zero at every point tried. Check the model and the ranges, and "
            "add logarithms instead of taking the logarithm of a product, which underflows"
        )
    if abs(highest) > 1e11:
        raise ValueError(
            f"the function peaks at {highest:.3g}, where rounding hides its shape. Check the "
            "ranges, and that it returns a logarithm; drop any huge constant"
        )
