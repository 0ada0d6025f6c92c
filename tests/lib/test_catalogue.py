from dataclasses import replace

import numpy as np
import pytest
from astropy import units as u
from astropy.table import Table
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from lib import catalogue, data
from lib.catalogue import analysis, report
from lib.selection import CutBias, NoiseModel

MESSY = """\ufeff# saved by a spreadsheet
Source_ID;Plx;E_Plx;Gmag;r_median;name
4472832130942575872;10;1;10;1;a
4472832130942575873;;1;10;2;b

4472832130942575874;10;null;10;3;c
4472832130942575875;10;0;10;4;d
4472832130942575876;inf;1;10;5;e
4472832130942575877;-1,5;1;;6;f
4472832130942575878;-999;1;10;7;g
"""


@pytest.fixture
def messy(tmp_path):
    (tmp_path / "messy.csv").write_text(MESSY, "utf-8")
    names = {"parallax": "PLX", "error": "e_plx", "magnitude": "gmag"}
    return catalogue.analyse(tmp_path / "messy.csv", length=1000, min_parallax=5, **names)


def example(**settings):
    return catalogue.analyse(data.example_stars_path(), **{"length": 100} | settings)


def test_every_row_stays_and_only_usable_ones_get_a_distance(messy):
    assert_array_equal(messy.table["source_id"], 4472832130942575872 + np.arange(7))
    assert_array_equal(messy.table["r_median"], [1, 2, 3, 4, 5, 6, 7])
    assert_array_equal(messy.table["r_median_1"].mask, [0, 1, 1, 1, 1, 0, 1])
    assert_array_equal(messy.table["abs_mag"].mask, [0, 1, 1, 1, 1, 1, 1])
    r = np.linspace(50, 400, 100_001)
    cumulative = np.cumsum(r**2 * np.exp(-r / 1000 - (10 - 1000 / r) ** 2 / 2))
    expected = np.interp([0.5, 0.05, 0.95], cumulative / cumulative[-1], r)
    assert_allclose(list(messy.table[0]["r_median_1", "r_low", "r_high"]), expected, rtol=1e-4)
    assert_allclose(messy.table["abs_mag"][0], 15 - 5 * np.log10(expected[0]), atol=1e-3)


def test_the_summary_accounts_for_every_row(messy):
    lines = catalogue.summary(messy).splitlines()
    assert lines[0] == "Rows: 7. With a distance: 2."
    assert [line.split(": ")[-1] for line in lines[1:6]] == ["2", "3", "1", "1", "1"]
    assert "No estimate of the bias: this needs at least 50" in lines[-1]


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits"])
def test_the_results_can_be_saved(messy, tmp_path, suffix):
    messy.table.write(tmp_path / f"saved.{suffix}")
    saved = data.read_table(tmp_path / f"saved.{suffix}")
    assert_array_equal(saved["source_id"], messy.table["source_id"])
    assert_allclose(data.numeric_column(saved, "r_low", "pc"), messy.distance.low, rtol=5e-5)


@pytest.mark.parametrize(
    "cut",
    [
        {"min_parallax": 5},
        {"min_snr": 5},
        {"max_parallax": 6},
        {"min_parallax": 4, "max_parallax": 8},
        {},
    ],
)
def test_a_cut_on_quoted_values_gives_the_simulated_bias_once_calibrated(tmp_path, cut):
    rng = np.random.default_rng(1)
    true, quoted = 1000 / rng.gamma(3, 100, 12_000), rng.uniform(0.5, 1, 12_000)
    seen = rng.normal(true + 0.8, np.hypot(1.3 * quoted, 0.7))
    kept = seen > np.maximum(cut.get("min_parallax", -99), cut.get("min_snr", -99) * quoted)
    kept &= seen < cut.get("max_parallax", np.inf)
    columns = {"parallax": seen[kept] / 1000 * u.arcsec, "parallax_error": quoted[kept]}
    Table(columns).write(tmp_path / "stars.fits")
    noise = NoiseModel(0.8, 1.3, 0.7)
    bias = catalogue.analyse(tmp_path / "stars.fits", length=100, noise=noise, **cut).bias
    assert bias.stars == kept.sum()
    assert bias.parallax_error < (0.1 if "max_parallax" in cut else 0.05)
    assert abs(bias.parallax - np.mean((seen - 0.8 - true)[kept])) < 3 * bias.parallax_error


def test_an_unstated_cut_leaves_the_distances_but_gives_no_bias():
    stated, unstated = example(min_parallax=5), example()
    assert_array_equal(stated.distance.median, unstated.distance.median)
    assert "give the cut that made it" in catalogue.summary(unstated)


def test_an_unstated_cut_is_reported_in_the_files_own_numbers(tmp_path):
    rng = np.random.default_rng(2)
    quoted = rng.uniform(0.2, 1, 6000)
    seen = rng.normal(1000 / rng.gamma(3, 100, 6000) + 0.8, np.hypot(quoted, 0.7))
    for kept, cut, shown in [
        (seen > 5, "min_parallax=5", "file: 5.00 to"),
        (seen > 5 * quoted, "min_snr=5", "error in the file: 5.00"),
        (seen < 5, "max_parallax=5", "to 5.00 mas"),
    ]:
        table = Table({"parallax": seen[kept].round(2), "parallax_error": quoted[kept]})
        table = table[table["parallax"] >= 5 * quoted[kept]] if "snr" in cut else table
        table.write(tmp_path / "cut.fits", overwrite=True)
        stars = catalogue.analyse(tmp_path / "cut.fits", length=100, noise=NoiseModel(0.8, 1, 0.7))
        assert cut in stars.no_bias
        assert shown in catalogue.summary(stars)


@pytest.mark.parametrize(("length", "need"), [(60, "over"), (100_000, "under")])
@pytest.mark.parametrize("min_snr", [None, 2])
def test_a_length_that_the_parallaxes_contradict_is_refused(tmp_path, length, need, min_snr):
    rng = np.random.default_rng(3)
    error = rng.uniform(0.05, 0.3, 900)
    parallax = rng.normal(1000 / rng.gamma(3, 900, 900), error)
    Table({"parallax": parallax, "parallax_error": error}).write(tmp_path / "field.csv")
    with pytest.raises(ValueError, match=f"length={length} pc.*need a length {need}"):
        catalogue.analyse(tmp_path / "field.csv", length=length, min_snr=min_snr)
    for fair in 450, 900, 1800:
        assert catalogue.analyse(tmp_path / "field.csv", length=fair, min_snr=min_snr).bias


def test_a_wrong_length_that_changes_no_distance_is_accepted(tmp_path):
    parallax = np.random.default_rng(3).normal(7.4, 0.05, 200)
    Table({"parallax": parallax, "parallax_error": np.full(200, 0.05)}).write(tmp_path / "a.csv")
    stars = catalogue.analyse(tmp_path / "a.csv", length=5000)
    assert_allclose(stars.distance.median, 1000 / parallax, rtol=1e-3)


def test_quasars_are_named_in_place_of_a_bias(tmp_path):
    rng = np.random.default_rng(4)
    true = np.append(1000 / rng.gamma(3, 400, 2700), np.zeros(300))
    columns = {"parallax": rng.normal(true, 0.15), "parallax_error": np.full(3000, 0.15)}
    Table(columns).write(tmp_path / "sky.csv")
    with pytest.raises(ValueError, match="quasars"):
        catalogue.analyse(tmp_path / "sky.csv", length=40)
    assert "quasars" in catalogue.analyse(tmp_path / "sky.csv", length=600).no_bias


def test_a_placeholder_is_not_a_magnitude(tmp_path):
    (tmp_path / "g.csv").write_text("parallax,parallax_error,g\n9,1,99.99\n9,1,-99\n9,1,-1.4\n")
    stars = catalogue.analyse(tmp_path / "g.csv", length=100, magnitude="g")
    assert_array_equal(stars.table["abs_mag"].mask, [1, 1, 0])
    assert "no absolute magnitude: 2" in catalogue.summary(stars)


@pytest.mark.parametrize(("low", "high"), [(7.2, 7.5), (0.5, 1), (0.15, 8), (1, 700)])
def test_every_axis_has_a_few_labels(tmp_path, low, high):
    parallax = np.geomspace(low, high, 20)
    Table({"parallax": parallax, "parallax_error": parallax / 50}).write(tmp_path / "few.csv")
    left, right = Figure(figsize=(7, 3)).subplots(1, 2)
    catalogue.draw(catalogue.analyse(tmp_path / "few.csv", length=500), left, right)
    for axis in left.xaxis, left.yaxis, right.xaxis:
        start, end = axis.get_view_interval()
        assert 2 <= sum(start <= at <= end for at in axis.get_majorticklocs()) <= 9
        assert not any(label.get_text() for label in axis.get_minorticklabels())


def test_a_small_error_is_not_rounded_to_zero():
    precise = replace(example(), bias=CutBias(0.01688, 0.00021, -0.0391, 0.032, 60))
    assert "+0.01688 ± 0.00021 mas" in catalogue.summary(precise)
    assert "-0.039 ± 0.032 mag" in catalogue.summary(precise)


def test_settings_with_units_are_converted():
    converted = example(length=0.1 * u.kpc, min_parallax=0.006 * u.arcsec)
    assert catalogue.summary(converted) == catalogue.summary(example(min_parallax=6))


def test_only_a_long_table_shows_progress(capsys, monkeypatch):
    example(min_parallax=5)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(analysis, "LONG_TABLE", 100)
    example(min_parallax=5)
    shown = capsys.readouterr().err
    assert "Distances: 100%" in shown


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"length": 0}, "length"),
        ({"length": np.nan}, "length"),
        ({"min_parallax": [1, 2]}, "min_parallax must be one number"),
        ({"min_parallax": 5, "max_parallax": 2}, "must be above min_parallax"),
        ({"error": "Parallax"}, "both name the column"),
        ({"min_snr": np.nan}, "min_snr"),
        ({"noise": NoiseModel(0, -1, 2)}, "noise.scale"),
        ({"noise": NoiseModel(0, 0, 0)}, "noise.scale"),
        ({"magnitude": "g"}, "No column is named 'g'"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        example(**settings)


def test_a_table_with_nothing_usable_is_refused(tmp_path):
    (tmp_path / "none.csv").write_text("parallax,parallax_error\n1,0\n,1\n")
    with pytest.raises(ValueError, match="No row has both"):
        catalogue.analyse(tmp_path / "none.csv", length=100)


def test_the_plot_keeps_negative_parallaxes_and_puts_bright_stars_on_top(messy):
    left, right = Figure().subplots(1, 2)
    catalogue.draw(messy, left, right)
    assert left.get_xlim()[0] < -1.5
    assert right.yaxis_inverted()


def test_the_plot_thins_the_points_but_not_the_histogram(monkeypatch):
    monkeypatch.setattr(report, "MOST_DRAWN", 100)
    left, right = Figure().subplots(1, 2)
    catalogue.draw(example(min_parallax=5), left, right)
    assert len(left.collections[1].get_offsets()) == 97
    assert right.patches[0].get_data().values.sum() == 388
