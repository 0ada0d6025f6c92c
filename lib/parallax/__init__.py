"""From a noisy parallax to a distance: Lutz–Kelker bias, and a proper prior (chapter 13)."""

from lib.checks import in_unit
from lib.parallax.classical import lutz_kelker, lutz_kelker_density, lutz_kelker_mode
from lib.parallax.distance import Distances, distance_density, distances

__all__ = [
    "Distances",
    "distance_density",
    "distances",
    "in_unit",
    "lutz_kelker",
    "lutz_kelker_density",
    "lutz_kelker_mode",
]
