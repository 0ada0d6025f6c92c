import csv
import gzip
import io
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from hypothesis import given
from hypothesis import strategies as st

from lib.data import numeric_column, read_table, reading

BARNARD, OTHER = 4472832130942575872, 5853498713190525697
EXPECTED = {
    "source_id": [BARNARD, None, OTHER],
    "parallax": [546.98, -0.25, None],
    "parallax_error": [0.04, 1.234, 0.05],
}
CLEAN = f"source_id,parallax,parallax_error\n{BARNARD},546.98,0.04\n,-0.25,1.234\n{OTHER},,0.05\n"
HEADER, BODY = CLEAN.split("\n", 1)
VIZIER = f"""#
#Title: A catalogue; with "odd, text
#Column\tparallax\t(F9.4)\tParallax

Source_ID;Parallax;Parallax_Error
 ;mas;mas
-------------------;------;-----
{BARNARD};546.98;0.040
                   ; -0.25;1.234
{OTHER};      ;0.050

"""
GAIA_ECSV = f"""# %ECSV 1.0
# ---
# delimiter: ','
# datatype:
# -
#   name: source_id
#   datatype: int64
# -
#   name: parallax
#   datatype: float64
#   unit: mas
#   meta:
#     ucd: pos.parallax.trig
# -
#   name: parallax_error
#   datatype: float64
#   unit: mas
{HEADER}
{BARNARD},546.98,0.04
null,-0.25,1.234
{OTHER},null,0.05
"""
LINE = "-" * 60
CDS_HEADER = (
    f"Byte-by-byte Description of file: t.dat\n{LINE}\n Bytes Format Units Label Notes\n"
    f"{LINE}\n  1-  5 F5.2 mas Plx Parallax\n{LINE}\n"
)
CDS_README = f"{CDS_HEADER}\n{'=' * 60}\n(End)  A. Person  1-Jan-2000\n"


@pytest.fixture
def read(tmp_path):
    def read(contents, **options):
        path = tmp_path / "stars"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_table(path, **options)

    return read


def values(table):
    return {name: table[name].tolist() for name in table.colnames}


def saved(format, table=None, **options):
    if table is None:
        table = Table()
        for name, cells in EXPECTED.items():
            table[name.upper()] = MaskedColumn(
                [cell or 0 for cell in cells],
                mask=[cell is None for cell in cells],
                unit="mas" if "parallax" in name else None,
            )
    file = io.StringIO() if format.startswith("ascii") else io.BytesIO()
    table.write(file, format=format, **options)
    return file.getvalue().encode() if format.startswith("ascii") else file.getvalue()


def votable(datatype, *cells):
    rows = "".join(f"<TR><TD>{cell}</TD></TR>" for cell in cells)
    return (
        f'<VOTABLE version="1.4"><RESOURCE><TABLE><FIELD name="x" datatype="{datatype}"/>'
        f"<DATA><TABLEDATA>{rows}</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>"
    )


def two_fits_tables():
    file, table = io.BytesIO(), Table({"x": [1]})
    fits.HDUList([fits.PrimaryHDU(), fits.BinTableHDU(table), fits.BinTableHDU(table)]).writeto(
        file
    )
    return file.getvalue()


WITHOUT_UNITS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "comments": f'# a, b, c\n{HEADER}\n# one,"two\n{BODY}# 3 rows\n',
    "names in a comment": "# " + CLEAN,
    "title": "My stars, nearby\n\n" + CLEAN,
    "padded title": "My stars,,\nRows,3,\n,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the names": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "null": CLEAN.replace("\n,", "\nnull,").replace(",,", ",NULL,"),
    "NaN": CLEAN.replace("\n,", "\nNaN,").replace(",,", ",nan,"),
    "#N/A": CLEAN.replace("\n,", "\n#N/A,"),
    "capitals and spaces": CLEAN.upper().replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "row of no units": f"{HEADER}\n,-,-\n{BODY}",
    "typeset minus": CLEAN.replace("-", "−"),
}
WITH_UNITS = {
    "VizieR semicolons": VIZIER.encode(),
    "VizieR tabs": VIZIER.replace(";", "\t").encode(),
    "row of units": f"{HEADER}\n-,[mas],mas\n{BODY}".encode(),
    "Gaia ECSV": GAIA_ECSV.encode(),
    "ECSV": saved("ascii.ecsv"),
    "ECSV in aligned columns": saved("ascii.ecsv").replace(b" 546.98", b"   546.98"),
    "ECSV with mask columns": saved("ascii.ecsv", serialize_method="data_mask"),
    "ECSV with byte-order mark": b"\xef\xbb\xbf" + saved("ascii.ecsv"),
    "FITS": saved("fits"),
    "VOTable": saved("votable"),
    "binary VOTable": saved("votable", tabledata_format="binary2"),
}


@pytest.mark.parametrize("form", WITHOUT_UNITS)
def test_untidy_text_gives_the_clean_result(read, form):
    assert values(read(WITHOUT_UNITS[form])) == EXPECTED


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", WITH_UNITS)
def test_archive_formats_give_the_clean_result_with_units(read, form, pack):
    table = read(pack(WITH_UNITS[form]))
    assert values(table) == EXPECTED
    assert table["parallax"].unit == "mas"
    assert np.isnan(np.asarray(table["parallax"])[2])


REFUSED = {
    "empty": ("", "no table"),
    "only names": (HEADER, "no rows"),
    "no names": (BODY, "no row of column names"),
    "title but no names": ("My stars,,\n" + BODY, "no row of column names"),
    "spaces within cells": ("name plx\nStar C 1\nStar D 2\n", "each must be one word"),
    "two comments that fit": ("# a b\n# my stars\n1 2\n", "line 1 or line 2 could be"),
    "second table": (CLEAN + "\na,b,c\n1,2,3\n", "several tables.* line 6"),
    "VizieR tables": ("#\n#Table\ta\nx;y\n1;2\n#Table\tb\nz\n3\n", "2 tables"),
    "sign under a bar": ("|  a |  b |\n   1 -2.5\n", "line 2 .* not between"),
    "short row": (CLEAN + "1,2\n", "line 5 has 2 cells"),
    "bare decimal commas": ("a,b\n1,5,2,5\n", "line 2 has 4 cells"),
    "open quote": ('a,b\n1,"x\n2,y\n', "line 2 has a stray quotation mark"),
    "text after a quote": ('a,b\n1,"x"y\n', "line 2 has a stray quotation mark"),
    "short row below a comment": ("a;b\n# c\n\n1;2\n3", "line 5 has 1 cells"),
    "enormous row": ("a,b\n1," + "x" * 3_000_000 + "\n", "row of 3,000,002 characters"),
    "not UTF-8 far down": (b"a,b\n" + b"1,2\n" * 9000 + b"\xe9,2\n", "CSV UTF-8"),
    "two tables": (CLEAN + CLEAN, "data row 4 repeats the column names"),
    "totals": (CLEAN + "Total,546.73,1.324\n", "data row 4 is a summary"),
    "commas among decimal points": ("a;b\n0.5;1,234\n", "1,234 in column 'b' could be"),
    "repeated name": ("a,a\n1,2\n", "2 columns are named 'a'"),
    "unnamed column": ("a,,c\n1,2,3\n", "column 2 has values, but no name"),
    "row or comment": ("a,b\nx,1\n#2,5\n", "line 3 starts with #"),
    "thousands or decimal": ("a;b\n1,234;5\n", "1,234 in column 'a' could be"),
    "points among decimal commas": ("a;b\n0,5;1.234\n", "1.234 in column 'b' could be"),
    "rounded id": ("source_id,b\n4.47E+18,1\n", "'source_id' look rounded"),
    "one rounded id": (CLEAN + "4.47E+18,1,1\n", "rounded"),
    "rounded id, decimal comma": ("Source;b\n4,47E+18;1,5\n", "rounded"),
    "ids cut to 15 digits": ("id,b\n4472832130942570000,1\n5853498713190520000,2\n", "rounded"),
    "float ids in FITS": (saved("fits", Table({"source_id": [float(BARNARD)]})), "rounded"),
    "not UTF-8": ("név,b\n1,2\n".encode("latin-1"), "CSV UTF-8"),
    "UTF-16": (CLEAN.encode("utf-16"), "CSV UTF-8"),
    "workbook": (b"PK\x03\x04", "workbook"),
    "web page": ("<!DOCTYPE html><html>Sign in</html>", "web page"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-12], "incomplete"),
    "cut FITS": (saved("fits")[:5790], "ends before its last row"),
    "cut VOTable": (saved("votable")[:-60], "no element found|unclosed"),
    "two FITS tables": (two_fits_tables(), "2 tables"),
    "VOTable overflow": (votable("int", BARNARD), "out of range"),
    "VOTable word": (votable("double", 1.5, "oops"), "oops"),
    "VOTable link": ('<VOTABLE><STREAM href="rows.bin"/></VOTABLE>', "only links"),
    "ECSV word": (GAIA_ECSV.replace("-0.25", "oops"), "'parallax'.* 'oops' .data row 2"),
    "ReadMe": (CDS_README, "ReadMe, with no rows"),
    "VOTable word after many gaps": (votable("double", *"-" * 30, "oops"), "oops"),
    "names that fit no row of words": ("star name type\nC G\nD K\n", "no row of column names"),
    "unclear fixed width": (
        "name    ra de\nStar C  10 20\nD       11 21\n",
        "two spaces from the next",
    ),
    "ECSV header": ("# %ECSV 1.0\n# ---\n# a: 1\nx\n1\n", "ECSV"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_file_that_cannot_be_read_faithfully_names_the_cause(read, fault):
    contents, cause = REFUSED[fault]
    with pytest.raises(ValueError, match=f"Cannot read stars: .*({cause})"):
        read(contents)


@pytest.mark.parametrize(
    ("contents", "decimal", "expected"),
    [
        ("a;b\n1,234;5\n", ",", [1.234]),
        ("a;b\n1,234;5\n", ".", [1234]),
        ("a;b\n1.234;5\n", ",", [1234]),
        ("a;b\n1.234,5;5\n", ",", [1234.5]),
        ("a;b\n1,234;0,5\n", None, [1.234]),
        ("a;b\n1,2;0.5\n", None, ["1,2"]),
        ("a;b\n1,234.5;1\n2,345;1\n", None, [1234.5, 2345]),
        ("a;b\n1.234,5;1\n1\xa0234,5;1\n", None, [1234.5, 1234.5]),
        ("a,b\n0.5,1.5\n,\nnull,2.5\n", None, [0.5, None]),
        ("a,b\nK,\nG,1\n", None, ["K", "G"]),
        ("a;b\nBarnard, E.;0,5\n", None, ["Barnard, E."]),
        ("a,b\n12_34,1\n", None, ["12_34"]),
        ("a,b\nNA,1\nVega,2\n", None, ["NA", "Vega"]),
        ("a,b\nα Cen #2,1\n", None, ["α Cen #2"]),
        ('a,b\n"one\n\n# two",1\n', None, ["one\n\n# two"]),
        ('b,a\n,"x"";,x"\n,x;x\n', None, ['x";,x', "x;x"]),
        ("a,b\n0x1F,1\n", None, ["0x1F"]),
        ("a,b\n2020-01-01,1\n", None, ["2020-01-01"]),
        (f"a,b\n+{OTHER},1\n", None, [OTHER]),
        ('b,a\n1, "x, y"\n', None, ["x, y"]),
        ('a,b\n20°15\'30",1\n5",2\n', None, ["20°15'30\"", '5"']),
        ("a,|b|,c\n1,2,3\n", None, [1]),
        ("a;b\n0.5;1\n", ",", [0.5]),
        ("a,b\n3.8e26,1\n", None, [3.8e26]),
        ("a,b\n99999999999999999999,1\n", None, ["99999999999999999999"]),
        ("a\n1.5\n2\n", None, [1.5, 2]),
        (",a,b\n0,1.5,2\n", None, [1.5]),
    ],
)
def test_cells_mean_what_they_say(read, contents, decimal, expected):
    assert read(contents, decimal=decimal)["a"].tolist() == expected


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (0.5, "null", None),
        (0.5, "1_2", "1_2"),
        (1, 2.5, 2.5),
        (1, "", None),
        (1, "oops", "oops"),
        (0.5, OTHER, str(OTHER)),
    ],
)
def test_a_surprise_in_the_last_row_is_not_forced_into_the_type_of_the_first(
    read, first, last, expected
):
    assert read("a,b\n" + f"{first},1\n" * 500 + f"{last},1\n")["a"].tolist()[-1] == expected


@pytest.mark.parametrize("name", ["stars[1].csv", "stars*.csv", "file://stars1.csv", "stars.gz"])
def test_a_name_is_only_ever_a_local_file(tmp_path, monkeypatch, name):
    if sys.platform == "win32" and set(name) & set("*:"):
        pytest.skip("Windows does not allow this name")
    monkeypatch.chdir(tmp_path)
    Path("stars1.csv").write_text("a,b\n1,2\n")
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(CLEAN)
    assert values(read_table(name)) == EXPECTED


def test_a_long_table_keeps_its_quoted_lines_and_loses_its_comments(read):
    table = read("a,b\n" + '"one\n# two",1\n# "three\n' * 100_000)
    assert values(table) == {"a": ["one\n# two"] * 100_000, "b": [1] * 100_000}


def test_names_that_differ_only_in_case_keep_it(read):
    table = read("b_rgeo,B_rgeo,Plx\n1,2,3\n")
    assert table.colnames == ["b_rgeo", "B_rgeo", "plx"]
    assert numeric_column(table, "B_rgeo", "pc") == [2]
    with pytest.raises(ValueError, match="could mean b_rgeo or B_rgeo"):
        numeric_column(table, "B_RGEO", "pc")


def test_numeric_column_takes_a_space_for_an_underscore(read):
    assert numeric_column(read("Parallax Error,b\n1.5,2\n"), "parallax_error", "mas") == [1.5]


def test_ecsv_keeps_declared_types(read):
    original = {"name": ["007", "a b"], "flag": [True, False], "x": [0.5, 2.0]}
    assert values(read(saved("ascii.ecsv", Table(original)))) == original


def test_a_null_in_a_scaled_fits_column_is_missing(read):
    part = fits.BinTableHDU.from_columns([fits.Column("x", "I", null=-99, array=[4, -99])])
    part.header["TSCAL1"] = 0.5
    file = io.BytesIO()
    part.writeto(file)
    assert read(file.getvalue())["x"].tolist() == [2, None]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_too_many_rows_are_refused_before_they_are_parsed(read, pack):
    # The faulty first row would be reported instead, were it reached.
    with pytest.raises(ValueError, match="limit of 2,000,000 rows"):
        read(pack(b"a,b\n1,2,3\n" + b"1,2\n" * 2_100_000))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS", "MAX_BYTES"])
@pytest.mark.parametrize("form", WITH_UNITS)
def test_limits_hold_in_every_format(read, monkeypatch, limit, form):
    monkeypatch.setattr(reading, limit, 2)
    with pytest.raises(ValueError, match="over the limit"):
        read(gzip.compress(WITH_UNITS[form]))


@given(
    rows=st.lists(
        st.tuples(
            st.none() | st.integers(-(2**63), 2**63 - 1),
            st.none() | st.floats(-1e15, 1e15),
            st.text('ab ,;\t"#é').map(lambda text: f"x{text}x"),
        ),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_comes_back_exactly(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("n", "x", "text"), *rows])
    assert list(zip(*values(read_table(path)).values(), strict=True)) == rows


def test_numeric_column_converts_units_and_gives_nan_for_missing(read):
    parallax = numeric_column(read(VIZIER), " PARALLAX", "arcsec")
    assert type(parallax) is np.ndarray
    np.testing.assert_allclose(parallax, [0.54698, -0.00025, np.nan])


@pytest.mark.parametrize(
    ("contents", "name", "cause"),
    [
        (CLEAN, "plx", "There are: source_id, parallax, parallax_error"),
        ("a,b\n1,1\n,1\n<0.5,1\n?,1\n", "a", "data row 3 holds '<0.5'"),
        (CLEAN, "source_id", "lose digits"),
        (VIZIER.replace("mas", "km/s"), "parallax", "km / s, which cannot be converted"),
        (VIZIER.replace("mas", "ticks"), "parallax", "ticks, which cannot be converted"),
        (saved("fits", Table({"a": [[1, 2]]})), "a", "an array in each row"),
    ],
    ids=["absent", "word", "identifier", "wrong unit", "unknown unit", "array"],
)
def test_numeric_column_names_the_cause(read, contents, name, cause):
    with pytest.raises(ValueError, match=cause):
        numeric_column(read(contents), name, "mas")


TWO_STARS = {
    "spaces": "My two nearest stars\nname  plx\nC  4.5\nD\t-1.25\n",
    "fixed width between rules": "n    plx\n--------\nC 1  4.5\nD 2  -1.25\n--------\n",
    "names in a comment": "# name plx\nC 4.5\nD -1.25\n",
    "boxed": "+---+-------+\n| n | plx |\n+----+----+\n| C | 4.5 |\n| D | -1.25 |\n+----+----+\n",
    "IPAC": "\\made = up\n|    plx |\n| double |\n| arcsec |\n  0.0045\n -0.00125\n",
    "CDS": f"{CDS_HEADER} 4.50\n-1.25\n\n",
    "CDS below its ReadMe": f"{CDS_README}{LINE}\n 4.50\n-1.25\n",
    "SIMBAD": "Objects : 2\n\n#|name|plx|V\n-|----|---|-\n1|C 1|4.5|~\n2|D 2|-1.25|3\n=======\n",
    "unit in brackets": "n,Plx [ARCSEC]\nC,0.0045\nD,-0.00125\n",
    "unit as a suffix": "n,plx_uas\nC,4500\nD,-1250\n",
    "remark in brackets": "n,plx (Gaia)\nC,4.5\nD,-1.25\n",
}


@pytest.mark.parametrize("layout", TWO_STARS)
def test_layouts_give_the_same_parallaxes(read, layout):
    np.testing.assert_allclose(numeric_column(read(TWO_STARS[layout]), "plx", "mas"), [4.5, -1.25])


def test_megaparsecs_in_a_name_do_not_become_milliparsecs(read):
    assert numeric_column(read("n,Dist (Mpc)\nC,2\n"), "dist", "kpc") == pytest.approx([2000])


def test_an_untidy_votable_loses_no_text_and_masks_null(read):
    assert read(votable("char", "SB*", "V"))["x"].tolist() == ["SB*", "V"]
    assert read(votable("double", 1.5, "null"))["x"].tolist() == [1.5, None]


@pytest.mark.parametrize("text", ["#n,ra\nC,01:02:03\nD,04:05:06\n", "a;b\n--;--\n1;2\n"])
def test_the_first_row_is_not_taken_for_part_of_the_header(read, text):
    assert len(read(text)) == 2


@pytest.mark.parametrize("text", ["d,m\n-00,5\n00,5\n", "|  d |\n|int |\n  -00\n   00\n"])
def test_minus_zero_degrees_stays_southern(read, text):
    assert np.signbit(read(text)["d"]).tolist() == [True, False]


def test_single_quotes_hold_words_together_between_spaces(read):
    table = read("""'star name' note\n'Star C' "a 'b' c"\nD Barnard's\n""")
    assert values(table) == {"star name": ["Star C", "D"], "note": ["a 'b' c", "Barnard's"]}


@pytest.mark.parametrize(
    "text",
    [
        "name      plx  dec\nStar C    4.5  -00 30\nStar D         +01 15\n",
        "My stars\n\n  name  plx     dec\n# a remark\nStar C  4.5  -00 30\nStar D       +01 15\n",
        " name  plx  dec\n       mas\n------ --- ------\nStar C 4.5 -00 30\nStar D  -- +01 15\n",
    ],
)
def test_fixed_width_cells_may_hold_spaces_or_nothing(read, text):
    table = read(text)
    assert values(table) == {
        "name": ["Star C", "Star D"],
        "plx": [4.5, None],
        "dec": ["-00 30", "+01 15"],
    }
    assert table["plx"].unit == ("mas" if "mas" in text else None)


def test_a_dash_in_a_votable_is_a_gap_among_floats_but_a_sign_among_text(read):
    assert read(votable("double", -1.5, "-"))["x"].tolist() == [-1.5, None]
    assert read(votable("char", "+", "-"))["x"].tolist() == ["+", "-"]


@pytest.mark.parametrize("prefix", ["", "vot:"])
@pytest.mark.parametrize(
    "param",
    [
        '<PARAM name="p" datatype="double" arraysize="3" value=""/>',
        '<PARAM name="p" datatype="double" arraysize="2" value="[0. 0.]"/>',
        '<PARAM name="p" datatype="char" value="a/>b"><DESCRIPTION>c</DESCRIPTION></PARAM>',
    ],
)
def test_a_faulty_votable_parameter_does_not_cost_the_rows(read, param, prefix):
    text = votable("char", "Star C", "Star D").replace("<TABLE>", param + "<TABLE>")
    assert values(read(re.sub("(</?)", rf"\1{prefix}", text))) == {"x": ["Star C", "Star D"]}


@pytest.mark.parametrize("row", [1, 7, 12_000])
@pytest.mark.parametrize("cells", ["1,oops,1", f"{2**64},1,1", "1,1"])
def test_a_bad_ecsv_row_is_named(read, row, cells):
    header = GAIA_ECSV.partition(str(BARNARD))[0]
    with pytest.raises(ValueError, match=rf"\(data row {row}\)"):
        read(header + "1,1,1\n" * (row - 1) + f"# a remark\n{cells}\n" + "1,1,1\n" * 5)
