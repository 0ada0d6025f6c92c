"""Read and write the CSV files that pass through an instructor's spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from bayesbook.errors import BookError

LARGEST_SHEET = 20_000_000
FOR_EXCEL = "\ufeff"  # without which it misreads accents
_MOST_TITLE_ROWS = 30
_FORMULA = re.compile(r"\s*(?:[=+@]|-(?!$))|[\t\r]")


@dataclass(frozen=True)
class Sheet:
    """A table's column names, in lower case, and its rows by their line in the file.

    `headings`, `cells` and the `title` lines above them are the file's own text, to write it back.
    """

    columns: list[str]
    rows: dict[int, dict[str, str]]
    delimiter: str
    headings: list[str]
    cells: dict[int, list[str]]
    title: list[str]


def column_name(heading: str) -> str:
    """A heading without its case and punctuation.

    >>> column_name(" SIS_User  ID ")
    'sis user id'
    """
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> Sheet:
    """The rows below the header, as text. Commas, semicolons or tabs may separate the cells."""
    if path.stat().st_size > LARGEST_SHEET:
        raise BookError(f"{path} is over the limit of {LARGEST_SHEET // 1_000_000} MB")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise BookError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None

    # A title can look like a header of one column, so the widest candidate wins.
    lines = text.split("\n")
    candidates = [
        (names, start, delimiter)
        for start, line in enumerate(lines[:_MOST_TITLE_ROWS])
        for delimiter in ",;\t"
        if len(line) < csv.field_size_limit()
        and is_header(names := [*map(column_name, next(csv.reader([line], delimiter=delimiter)))])
    ]
    if not candidates:
        raise BookError(f"{path} has no row of column names with {needs}")
    columns, start, delimiter = max(candidates, key=lambda found: sum(map(bool, found[0])))

    body = io.StringIO("\n".join(lines[start + 1 :]))
    reader = csv.reader(body, delimiter=delimiter, strict=True)
    rows, raw = {}, {}
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise csv.Error("it has more cells than there are columns")
            row = dict.fromkeys(columns, "")
            for column, cell in zip(columns, cells, strict=False):
                row[column] = row[column] or _as_typed(cell.strip())
            if any(row.values()) and [column_name(cell) for cell in cells] != columns:
                rows[start + 1 + reader.line_num] = row
                raw[start + 1 + reader.line_num] = (cells + [""] * len(columns))[: len(columns)]
    except csv.Error as error:
        raise BookError(f"{path}, line {start + 1 + reader.line_num}: {error}") from None
    headings = next(csv.reader([lines[start]], delimiter=delimiter))
    return Sheet(columns, rows, delimiter, headings, raw, lines[:start])


def csv_text(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    """Rows of cells as CSV."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_cell(value: str | float | None) -> str:
    """A value for a sheet. An apostrophe goes before text that would be run as a formula."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    # A spreadsheet that splits at another delimiter would start a cell there too.
    guarded = re.sub(r"(?<=[,;\t\n])(?=[=+\-@])", "'", value)
    return f"'{guarded}" if _FORMULA.match(guarded) else guarded


def _as_typed(cell: str) -> str:
    return re.sub(r"(?:^|(?<=[,;\t\n]))'(?=[=+\-@])", "", cell)
