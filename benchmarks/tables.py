"""Time `read_table` beside astropy's own reader, on simulated catalogues."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from astropy.table import MaskedColumn, Table

from benchmarks.timing import best_time, report
from lib.data import read_table
from lib.data.datasets import EXTRACTS

FORMATS = {"csv": "ascii.csv", "ecsv": "ascii.ecsv", "fits": "fits", "vot": "votable"}
CSV_FORMS = ["complete", "gaps", "gaps and text", "gaps and quoted text", "gaps and decimal commas"]
LEVEL = 0.8  # astropy does the parsing, so the goal is to be about level with it
CASES = [
    ("csv", 1_000, "complete"),
    *(("csv", rows, form) for rows in (100_000, 1_000_000) for form in CSV_FORMS),
    ("ecsv", 100_000, "complete"),
    ("ecsv", 100_000, "gaps and text"),
    ("fits", 1_000_000, "gaps"),
    ("vot", 10_000, "gaps"),
]


def simulated_catalogue(rows: int, form: str, rng: np.random.Generator) -> Table:
    missing = rng.random(rows) < (0.1 if "gaps" in form else 0)
    catalogue = Table(
        {
            "source_id": rng.integers(10**18, 7 * 10**18, rows),
            "parallax": MaskedColumn(rng.normal(1, 1, rows), mask=missing),
            "parallax_error": rng.uniform(0.02, 0.5, rows).round(7),
            "phot_g_mean_mag": rng.uniform(8, 20, rows).round(6),
        }
    )
    if "text" in form:
        # A comma makes the writer put the cell in quotation marks.
        catalogue["name"] = [f"Star{',' if 'quoted' in form else ''} {n}" for n in range(rows)]
    return catalogue


def fastest_ecsv_time(path: Path) -> float:
    """astropy has several ECSV readers. The one that uses pyarrow needs astropy 7.2."""
    readers = [partial(Table.read, path, format="ascii.ecsv")]
    readers += [partial(Table.read, path, format="ecsv", engine=e) for e in ("io.ascii", "pyarrow")]
    return min(best_time(read, repeat=3) for read in readers)


def main() -> None:
    pairs = EXTRACTS / "hipparcos_gaia.ecsv.gz"
    theirs = fastest_ecsv_time(pairs)
    ours = best_time(partial(read_table, pairs), repeat=3)
    report("Hipparcos–Gaia pairs", ours, "astropy", theirs, goal=LEVEL)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for suffix, rows, form in CASES:
            path = Path(folder) / f"stars.{suffix}"
            simulated_catalogue(rows, form, rng).write(path, format=FORMATS[suffix], overwrite=True)
            astropy_read, note = partial(Table.read, path, format=FORMATS[suffix]), ""
            if "decimal commas" in form:
                path.write_bytes(path.read_bytes().replace(b",", b";").replace(b".", b","))
                astropy_read = partial(astropy_read, delimiter=";")
                note = "astropy leaves these numbers as text."
            ours = best_time(partial(read_table, path), repeat=3)
            theirs = fastest_ecsv_time(path) if suffix == "ecsv" else best_time(astropy_read, 3)
            report(f"{suffix}, {rows:,} rows, {form}", ours, "astropy", theirs, LEVEL, note)


if __name__ == "__main__":
    main()
