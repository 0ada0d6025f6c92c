"""Read a table of your own. astropy parses it, and is not allowed to lose anything on the way."""

import csv
import gzip
import io
import os
import re
import sys
import warnings
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from astropy.io import ascii, fits, votable
from astropy.io.votable import exceptions
from astropy.table import Column, Table

from lib.data import columns, delimited

MAX_ROWS = 2_000_000
MAX_CELLS = 40_000_000
MAX_BYTES = 500_000_000
HEADER_ALLOWANCE = 10_000  # lines, for comments and column descriptions
TOO_LARGE = "it is over the limit of {}. Select fewer rows or columns, and save it again"
# The text formats that declare their columns, by astropy's names, and how each begins. Left to
# guess, astropy tries other formats after a fault, and can take a row of data for the names.
SIGNATURES = {
    "ecsv": r"\A\s*#\s*%ECSV",
    "cds": r"^(?i:Byte-by-byte Description)",
    "ipac": r"\A(\\.*\n)++\||\A(\\.*\n|\s*\n)*+(\|.*\| *\n){1,4}+\n*(?!\||\+-|\Z)",
    "daophot": r"^#N .*\n#U ",
    "sextractor": r"\A# +1 +\w.*\n# +\d+ +\w",
    "rdb": r"\A(#.*\n|\n)*+.*\n\d*[NS](\t\d*[NS])+$",
    "aastex": r"^\\begin\{deluxetable",
    "latex": r"^\s*\\begin\{tabular",
}
TABLE_HEADING = r"\n(?:#Table\s|Byte-by-byte Description|\\startdata| *\\begin\{tabular)"
FLOATS_OR_TEXT = [ascii.convert_numpy(float), ascii.convert_numpy(str)]
# By default astropy clips or blanks a value that does not fit its column, and carries on.
VOTABLE_DAMAGE = (exceptions.W30, exceptions.W31, exceptions.W46, exceptions.W51, exceptions.E02)
VOTABLE_PARAM = rb"""(?s)<PARAM\s(?:"[^"]*"|'[^']*'|[^"'>])*+>(?:(?<=/>)|.*?</PARAM>)"""


def read_table(path: str | os.PathLike[str], decimal: str | None = None) -> Table:
    """Read a CSV, plain text, ECSV, IPAC, CDS, VOTable or FITS table, gzipped or not (chapter 14).

    Column names are put in lower case, units are kept, missing values are masked, and 19-digit
    identifiers stay exact. The limit is 2,000,000 rows, 40,000,000 cells and 500 MB unzipped.
    Where a file leaves the meaning of 1,234 open, `decimal` ("." or ",") says which mark is the
    decimal point. A file that cannot be read faithfully raises a ValueError naming the cause.

    >>> from lib.data import example_stars_path
    >>> read_table(example_stars_path()).colnames
    ['hip', 'parallax', 'parallax_error', 'hp_mag']
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but got {decimal!r}')
    path = Path(path).expanduser()
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # remarks on style
        try:
            return _tidy(_parse(_contents(file), decimal))
        except UnicodeDecodeError:
            cause = "it is not FITS, VOTable or UTF-8 text. Save it as CSV UTF-8"
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            cause = f"it is damaged or incomplete ({error}). Download it again"
        except (ValueError, csv.Error) as error:
            cause = str(error).rstrip(".")
        except (OSError, TypeError, LookupError, OverflowError, Warning, fits.VerifyError) as error:
            cause = f"it breaks the rules of its format ({error})"
    raise ValueError(f"Cannot read {path.name}: {cause}.")


def _contents(file: io.BufferedReader) -> bytes:
    # A small gzipped file can hold any amount, so stop just past the limit.
    source = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
    too_large = os.fstat(file.fileno()).st_size > MAX_BYTES and source is file
    if too_large or len(contents := source.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise ValueError(TOO_LARGE.format(f"{MAX_BYTES / 1e6:g} MB, unzipped"))
    return contents


def _check_shape(rows: int, width: int = 1) -> None:
    if rows > MAX_ROWS:
        raise ValueError(TOO_LARGE.format(f"{MAX_ROWS:,} rows"))
    if rows * width > MAX_CELLS:
        raise ValueError(TOO_LARGE.format(f"{MAX_CELLS:,} cells"))


def _check_one(tables: int) -> None:
    if tables == 0:
        raise ValueError("it holds no table")
    if tables > 1:
        raise ValueError(f"it holds {tables} tables. Save the one you want by itself")


def _parse(contents: bytes, decimal: str | None) -> Table:
    if contents.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("it is a workbook or a zip archive. Save the sheet as CSV, or unzip it")
    if contents.startswith((b"BZh9", b"\xfd7zXZ", b"\x1f\x9d")):
        raise ValueError("it is compressed, but not by gzip. Unpack it")
    if contents.startswith(b"SIMPLE  ="):
        return _read_fits(contents)
    if re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|[\w:]+(>\s*<|\s+[\w:]+=)|(?i:html))", contents):
        return _read_votable(contents)
    _check_shape((contents.count(b"\n") or contents.count(b"\r")) - HEADER_ALLOWANCE)
    return _read_text(io.TextIOWrapper(io.BytesIO(contents), "utf-8-sig").read(), decimal)


def _read_fits(contents: bytes) -> Table:
    with fits.open(io.BytesIO(contents), character_as_bytes=False) as parts:
        tables = [part for part in parts if isinstance(part, fits.BinTableHDU | fits.TableHDU)]
        _check_one(len(tables))
        part = tables[0]
        _check_shape(part.header["NAXIS2"], part.header["TFIELDS"])
        if part.fileinfo()["datLoc"] + part.size > len(contents):
            raise ValueError("it ends before its last row. Download it again")
        table = Table.read(part, unit_parse_strict="silent")
        for column in part.columns:
            # astropy looks for the null value after scaling, though the standard puts it before.
            if isinstance(column.null, int) and (column.bscale or column.bzero):
                table[column.name].mask = np.asarray(part.data)[column.name] == column.null
        return table


def _read_votable(contents: bytes) -> Table:
    if not (root := re.search(rb"<(\w+:)?VOTABLE", contents)):
        raise ValueError("it is a web page or other XML, not a VOTable. Download it again")
    if prefix := root[1]:
        contents = contents.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
    # A PARAM is no part of the result, so a fault in one is no cause to refuse the rows.
    contents = re.sub(VOTABLE_PARAM, lambda param: b"\n" * param[0].count(b"\n"), contents)
    if re.search(rb"(STREAM|PARQUET)\s[^<>]*href", contents):
        raise ValueError("it only links to its data. Save it with the rows included")
    declared = [int(rows) for rows in re.findall(rb"nrows=[\"'](\d+)", contents)]
    _check_shape(rows := max([contents.count(b"<TR>"), *declared]))
    if contents.count(b"</TABLE>") == 1:
        _check_shape(rows, contents.count(b"<FIELD "))
    if b"STREAM" not in contents:
        text_field = rb"<FIELD\s[^>]*datatype=.(?:char|unicodeChar)[^>]*>"
        contents = re.sub(text_field, _any_length, contents)
        contents = contents.replace(b"<TD>null</TD>", b"<TD/>")  # as IRSA writes a gap
    for damage in VOTABLE_DAMAGE:
        warnings.simplefilter("error", damage)
    gap = "|".join(map(re.escape, columns.MISSING_NUMBER))
    warnings.filterwarnings("ignore", f".* for float '({gap})'", exceptions.W30)
    # After ten gaps astropy would stop warning, even of real damage.
    with exceptions.conf.set_temp("max_warnings", sys.maxsize):
        document = votable.parse(io.BytesIO(contents), verify="warn")
    tables = list(document.iter_tables())
    tables = [table for table in tables if len(table.array)] or tables[:1]
    is_empty = not any(table.array.size for table in tables)
    for info in document.iter_info():
        if "ERROR" in (str(info.name).upper(), info.value) and is_empty:
            raise ValueError(f"it is the archive's error report: {info.content or info.value}")
    _check_one(len(tables))
    return tables[0].to_table(use_names_over_ids=True)


def _any_length(field: re.Match[bytes]) -> bytes:
    """SIMBAD and IRSA understate the length of their text, and astropy would cut it to fit."""
    unsized = re.sub(rb"""\sarraysize\s*=\s*("[^"]*"|'[^']*')""", b"", field[0])
    return unsized.replace(b"<FIELD", b'<FIELD arraysize="*"')


def _read_text(text: str, decimal: str | None) -> Table:
    if "\0" in text:
        raise ValueError("it is binary, not text. Save it as CSV UTF-8")
    if re.match(r'\s*(\{\s*["}]|\[\s*[\[{"\]])', text):
        raise ValueError("it is JSON. Download it as CSV or a VOTable")
    _check_one(len(re.findall(TABLE_HEADING, text)) or 1)
    lines, start = text.rstrip("\n").split("\n"), text[:200_000]
    # Every cell in a column of text takes the room of the longest.
    longest = max(map(len, lines))
    if longest > 1_000_000 or longest * len(lines) > 10 * len(text) + 100_000_000:
        raise ValueError(f"it has a row of {longest:,} characters, too long for a table this size")
    style = next((name for name, sign in SIGNATURES.items() if re.search(sign, start, re.M)), None)
    if style:
        return _read_declared(lines, style)
    lines, layout = delimited.find_layout(lines)
    _check_shape(len(lines) - HEADER_ALLOWANCE, len(layout.names))
    found = delimited.read_delimited(lines, layout, decimal)
    _check_unique([column.name for column in found])
    return Table(found, copy=False)


def _read_declared(lines: list[str], style: str) -> Table:
    if style == "ecsv":
        return _read_ecsv(lines)
    if style == "cds" and re.search(r"\n\(End\).*[-=\s]*\Z", "\n".join(lines[-5:])):
        raise ValueError("it is a catalogue's ReadMe, with no rows. Download the table from VizieR")
    if style == "ipac":
        _check_between_bars(lines)
    if len(lines) > HEADER_ALLOWANCE:
        width = len(_read_as(lines[:HEADER_ALLOWANCE], style).columns)
        _check_shape(len(lines) - HEADER_ALLOWANCE, width)
    return _read_as(lines, style)


def _read_as(lines: list[str], style: str) -> Table:
    options: dict[str, object] = {"fill_values": list(delimited.FILL_VALUES)}
    if style != "ecsv":
        options["converters"] = {"*": [(_integers, ascii.IntType), *FLOATS_OR_TEXT]}
    filled = [line for line in lines if line.strip()]
    try:
        return ascii.read(filled, format=style, guess=False, fast_reader=False, **options)
    except (ValueError, LookupError) as error:
        raise ValueError(f"it starts as {style.upper()}, but: {error}") from None


def _read_ecsv(lines: list[str]) -> Table:
    end = next((n + 1 for n, line in enumerate(lines) if line[:1] not in ("", "#")), len(lines))
    header = lines[:end]
    separator = "," if any(re.match("# delimiter: .?,", line) for line in header) else " "
    layout = delimited.Layout(separator, delimited.split(header[-1], separator), [], end)
    rows = delimited.data_rows(lines, layout)
    _check_shape(len(rows), len(layout.names))
    try:
        return _read_as(header + rows, "ecsv")
    except ValueError as error:
        fault = error
    _read_as(header, "ecsv")  # A fault here belongs to no row.
    # astropy does not say which row failed, so halve the suspects until one is left.
    good, bad = 0, len(rows)
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            _read_as(header + rows[good:middle], "ecsv")
            good = middle
        except ValueError:
            bad = middle
    try:
        _read_as(header + rows[good:bad], "ecsv")
    except ValueError as error:
        raise ValueError(f"{error} (data row {bad})") from None
    raise fault


def _integers(cells: list[str]) -> np.ndarray:
    """astropy's own conversion would make a declination of -00 northern."""
    signed_zero = columns.NEGATIVE_ZERO.search(" ".join(cells))
    return np.array(cells, dtype=float if signed_zero else np.int64)


def _check_between_bars(lines: list[str]) -> None:
    """astropy drops whatever stands under an IPAC header's bars, even a minus sign."""
    header = next(line for line in lines if line.startswith("|"))
    bars = [bar.start() for bar in re.finditer(r"\|", header)]
    for number, line in enumerate(lines, start=1):
        if line[:1] not in "\\|" and any(line[bar : bar + 1].strip() for bar in bars):
            raise ValueError(f"line {number} has a value that is not between the header's bars")


def _check_unique(names: list[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"{times} columns are named {name!r}. Rename all but one")


def _tidy(table: Table) -> Table:
    _check_shape(len(table), len(table.columns))
    if len(table) == 0:
        raise ValueError(f"it has columns ({', '.join(table.colnames)[:200]}) but no rows")
    names = [name.strip() for name in table.colnames]
    _check_unique(names)
    # VizieR's b_rgeo and B_rgeo are a lower and an upper bound: such names keep their case.
    spellings = Counter(name.lower() for name in names)
    names = [columns.lower_case(name) if spellings[name.lower()] == 1 else name for name in names]
    tidied = list(table.itercols())
    for index, column in enumerate(tidied):
        if isinstance(column, Column):  # not a Time or a SkyCoord
            tidied[index] = columns.masked_where_missing(column)
            columns.check_identifiers(tidied[index])
    return Table(tidied, names=names, meta=table.meta, copy=False)
