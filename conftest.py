"""Settings that the unit tests, the doctests and nbval share."""

import os

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
os.environ["LIB_QUIET"] = "1"  # or what a cell prints would depend on how fast it ran


def pytest_collectstart(collector):
    # The references keep text alone. Each HTML output has a plain twin that is compared.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
