"""Real data: the book's own small tables, and a reader for yours."""

from lib.data.columns import numeric_column
from lib.data.datasets import (
    LandMask,
    example_stars_path,
    hipparcos_gaia,
    hubble_1929,
    k2_24,
    k2_24_planets,
    land_mask,
    malmquist_stars,
    tycho_gaia,
    tycho_histogram,
    union3,
)
from lib.data.reading import read_table

__all__ = [
    "LandMask",
    "example_stars_path",
    "hipparcos_gaia",
    "hubble_1929",
    "k2_24",
    "k2_24_planets",
    "land_mask",
    "malmquist_stars",
    "numeric_column",
    "read_table",
    "tycho_gaia",
    "tycho_histogram",
    "union3",
]
