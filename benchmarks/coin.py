"""The coin's Bayes factor for every k, against the one line of scipy that gives it."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.timing import best_time, report
from lib.checks import Floats
from lib.coin import log_bayes_factor

LEVEL = 0.8  # within a quarter of the rival's time


def one_line(n: int | np.ndarray, k: np.ndarray, b_star: float) -> Floats:
    return special.betaln(k + 1, n - k + 1) - k * np.log(b_star) - (n - k) * np.log1p(-b_star)


def main() -> None:
    cases: dict[str, tuple[int | np.ndarray, np.ndarray]] = {
        f"all k at n = {n:,}": (n, np.arange(n + 1)) for n in (10, 300, 3000, 1_000_000)
    }
    cases["all k at every n up to 500"] = np.tril_indices(501)
    for name, (n, k) in cases.items():
        ours, theirs = (partial(method, n, k, 0.5) for method in (log_bayes_factor, one_line))
        repeat = 500 if len(k) < 10_000 else 10
        report(
            f"ln B for {name}",
            best_time(ours, repeat),
            "one betaln line",
            best_time(theirs, repeat),
            LEVEL,
            f"Largest difference {np.max(abs(ours() - theirs())):.0e}.",
        )


if __name__ == "__main__":
    main()
