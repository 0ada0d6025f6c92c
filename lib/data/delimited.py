"""CSV and its relatives, which do not say where their names are or what their cells hold."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from statistics import multimode

import numpy as np
from astropy.io import ascii
from astropy.table import MaskedColumn, Table
from astropy.units import UnrecognizedUnit
from tqdm import tqdm

from lib.data import columns
from lib.data.columns import MISSING_NUMBER, MISSING_TEXT, as_numbers, parse_unit

SEPARATORS = "\t;|,"  # in order of preference, since a comma may be a decimal mark
BLANK = SEPARATORS + ' "\xa0'
COMMENT = re.compile(r"\s*#(?!N/A|[A-Z]+(?:/0)?[!?])")  # #N/A and #REF! are a spreadsheet's cells
RULE = re.compile(r"(?=.*(----|===|--:? ?\|))[-=+:\s;|,]+$")  # but --,-- is a row of missing values
NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,:/ \xa0-]*([eE][-+]?\d+)?")  # or a date, or 18:36:56
SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average|median", re.IGNORECASE)
QUOTED_WORDS = re.compile(r"""(?<!\S)(?:"[^"]*"|'([^'"]+)')(?!\S)""")
SAMPLE_LINES = 100
BLOCK_CELLS = 400_000
FILL_VALUES = [(word, "0") for word in MISSING_TEXT]


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    units: list[str]
    header_lines: int


def find_layout(lines: list[str]) -> tuple[list[str], Layout]:
    """The lines, with tabs put between fixed-width cells, and their separator, names and units."""
    filled = (n for n, line in enumerate(lines) if line.strip(BLANK) and not RULE.match(line))
    sample = list(islice((n for n in filled if not COMMENT.match(lines[n])), SAMPLE_LINES))
    if not sample:
        raise ValueError("it holds no table")
    layouts = [found for mark in SEPARATORS if (found := _layout(lines, sample, mark))]
    if not layouts and (tabbed := _cut_fixed_width(lines, sample)):
        return find_layout(tabbed)
    # Nearly any line can be split at its spaces, so they rival only tabs.
    if all(layout.separator == "\t" for layout in layouts):
        layouts += filter(None, [_layout(lines, sample, " ")])
    if layouts:
        return lines, max(layouts, key=lambda layout: sum(_fits(lines[n], layout) for n in sample))
    first = lines[sample[0]].strip()
    if re.fullmatch(r'"?[^\W\d][\w-]*"?', first) and " " not in lines[sample[-1]].strip():
        return lines, Layout(",", [first.strip('"')], [], sample[0] + 1)
    raise ValueError(
        "no row of column names was found that fits the data. Names must not be numbers, and if "
        "spaces separate the cells, each must be one word, quoted, or aligned under its name and "
        f"two spaces from the next; line {sample[0] + 1} is {first[:60]!r}"
    )


def _cut_fixed_width(lines: list[str], sample: list[int]) -> list[str] | None:
    """Where counting words fails, cut at the gaps that run down the whole table."""
    wordy = list(takewhile(lambda n: not _has_number(lines[n].split()), sample))
    if wordy == sample or any("\t" in line for line in lines):
        return None
    for top in (n for n in wordy if n - 1 not in wordy):  # A title must be set off.
        names, width = lines[top], len(split(lines[top], " "))
        body = {n: line for n, line in enumerate(lines) if n >= top and not COMMENT.match(line)}
        rows = [line for line in body.values() if line.strip("-=")]
        if all(len(row.split()) in (0, width) or len(split(row, " ")) == width for row in rows):
            return None
        ink = "".join(" x"[set(c) != {" "}] for c in zip_longest(*rows, fillvalue=" "))
        # Without a rule to show the columns, one space may be inside a cell.
        is_ruled = any(RULE.match(row) for row in rows[1:3])
        spans = [slice(*run.span()) for run in re.finditer("x+" if is_ruled else "x+( x+)*", ink)]
        named = [run.start() for run in re.finditer("x+", ink) if names[slice(*run.span())].strip()]
        if len(named) == len(spans) > 1 and all(names[span].strip() for span in spans):
            cut = {n: "\t".join(line[span].strip() for span in spans) for n, line in body.items()}
            return [line if RULE.match(line) else cut.get(n, line) for n, line in enumerate(lines)]
    return None


def _layout(lines: list[str], sample: list[int], separator: str) -> Layout | None:
    """The names are the fullest row of words. A title has fewer cells."""
    rows = {n: split(lines[n], separator) for n in sample}
    numeric = [n for n in sample if _has_number(rows[n])]
    width = max(multimode(len(rows[n]) for n in numeric or sample))
    if width < 2 and numeric:
        return None
    if separator == " ":  # Here a title can have more cells.
        rows = {n: row for n, row in rows.items() if len(row) == width}
    first_data = next((n for n in numeric or sample if len(rows.get(n, [])) == width), 0)
    header = max(rows, key=lambda n: _words(rows[n]))
    above = [sum(map(bool, rows[n])) for n in rows if n < header]
    # With no numbers below to tell, what looks like a title may well be the names.
    doubtful = header > sample[0] and not (numeric and numeric[-1] > header)
    words = 0 if doubtful or max(above, default=0) >= _words(rows[header]) else _words(rows[header])
    # numpy, TOPCAT and SIMBAD put the names in a comment.
    comments = [n for n in range(first_data) if COMMENT.match(lines[n])]
    rivals = {}
    for n in comments[:1] + comments[-2:]:
        row = split(lines[n].lstrip("# "), separator)
        tie_break = not numeric and separator != " " and separator + " " not in lines[n]
        if len(row) == width > 1 and _words(row) + tie_break > words:
            rivals[n] = row
    if len(rivals) > 1:
        first, *_, last = rivals
        raise ValueError(f"line {first + 1} or line {last + 1} could be the names. Delete one")
    for header, row in rivals.items():
        words, rows[header] = _words(row), row
    if words < 2:
        return None
    names, below = rows[header], [n for n in sample if n > header and n in rows]
    if below and not any(trailing := rows[below[0]][len(names) :]):
        names = names + trailing
    if below and len(rows[below[0]]) == len(names) and not _has_number(second := rows[below[0]]):
        units = [cell.strip("[]()") for cell in second]
        if below[1:] and RULE.match(lines[below[0] + 1]) and below[0] == header + 1:  # VizieR's
            return Layout(separator, names, second, below[0] + 1)
        under = zip(*(rows[n] for n in below if len(rows[n]) == len(names)), strict=True)
        if _are_units(units) and all(_has_number(list(c)) for c in under if c[0].strip("-[]()")):
            return Layout(separator, names, units, below[0] + 1)
        if numeric and below[0] > header + 1 and _words(second) == len(names):
            return _layout(lines, below, separator)  # It was a title, set off by a blank line.
    return Layout(separator, names, [], header + 1)


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    line = _plainly_spaced(line) if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _plainly_spaced(line: str) -> str:
    """The line with spaces for tabs, and double quotation marks for single ones."""
    if "'" in line:
        line = QUOTED_WORDS.sub(lambda cell: f'"{cell[1]}"' if cell[1] else cell[0], line)
    return line.expandtabs(1).strip()


def _fits(line: str, layout: Layout) -> bool:
    return len(split(line, layout.separator)) == len(layout.names)


def _has_number(cells: list[str]) -> bool:
    return any(NUMBER.fullmatch(cell) for cell in cells)


def _words(cells: list[str]) -> int:
    """How many columns these cells could name. pandas and R leave the first unnamed."""
    return 0 if _has_number(cells) else 1 + sum(cell not in MISSING_NUMBER for cell in cells[1:])


def _are_units(cells: list[str]) -> bool:
    stated = [cell.strip("[]()") for cell in cells if cell.strip("-[]()")]
    if not stated:  # - and --- say "no unit", but -- is how astropy prints a missing value.
        return "--" not in cells
    return not any(isinstance(parse_unit(s), UnrecognizedUnit) for s in stated)


def data_rows(lines: list[str], layout: Layout) -> list[str]:
    """The rows below the header, without blanks, rules and comments. No other line is dropped."""
    rows: list[str] = []
    after_gap = False
    quoted = r' *"[^"]*+(?:""[^"]*+)*+'
    cell = rf'(?:{quoted}" *|(?! *")[^{layout.separator}]*+)'  # 20°15'30" is not a quotation
    whole = re.compile(rf"(?:{cell}{layout.separator})*+{cell}?")
    unfinished = re.compile(rf"(?:{cell}{layout.separator})*+{quoted}")
    numbered = islice(enumerate(lines, start=1), layout.header_lines, None)
    for number, line in numbered:
        if not line[:1].isalnum():
            if "#" in line and COMMENT.match(line):
                _check_comment(line, number, layout)
                after_gap = True
                continue
            if not line.strip(BLANK) or RULE.match(line):
                after_gap = True
                continue
        # astropy would silently drop every row after a quotation mark that is never closed.
        while '"' in line and not whole.fullmatch(line):
            if not unfinished.fullmatch(line) or (rest := _up_to_quote(numbered)) is None:
                raise ValueError(f"line {number} has a stray quotation mark")
            line += rest
        if after_gap and rows:
            _check_same_table(rows[-1], lines[number - 1 : number + 2], number, layout)
        after_gap = False
        rows.append(line)
    return rows


def _up_to_quote(numbered: Iterator[tuple[int, str]]) -> str | None:
    """The next lines, up to one that might close a quotation."""
    taken = [""]
    for _, line in numbered:
        taken.append(line)
        if '"' in line:
            return "\n".join(taken)
    return None


def _check_comment(line: str, number: int, layout: Layout) -> None:
    cells = split(line, layout.separator)
    if len(cells) == len(layout.names) and _has_number(cells) and line.split()[0] != "#":
        raise ValueError(
            f"line {number} starts with # but looks like a row. Put its first cell in quotation "
            "marks to keep it, or a space after the # to skip it"
        )


def _check_same_table(previous: str, following: list[str], number: int, layout: Layout) -> None:
    """After a gap among numbers, a full row of words with more below it heads another table."""
    first, *rest = (split(line, layout.separator) for line in following)
    is_header = _words(first) == len(first) > 1 and any(len(row) == len(first) for row in rest)
    if is_header and _has_number(split(previous, layout.separator)):
        raise ValueError(f"it holds several tables: another starts at line {number}. Keep one")


def read_delimited(lines: list[str], layout: Layout, decimal: str | None) -> list[MaskedColumn]:
    """The columns of the table. Each holds numbers if that loses nothing, and otherwise text."""
    rows = data_rows(lines, layout)
    if layout.separator == " ":
        rows = [_plainly_spaced(row) for row in rows]
    if not rows:
        return [MaskedColumn([], name) for name in layout.names if name]
    try:
        as_text = decimal == "," or _may_be_misread("\n".join(rows), layout.separator)
        found = _parse(rows, layout, as_text)
    except ascii.InconsistentTableError:
        misfit = next((row for row in data_rows(lines, layout) if not _fits(row, layout)), None)
        if misfit is None:
            raise
        number = lines.index(misfit.partition("\n")[0], layout.header_lines) + 1
        cells = f"{len(split(misfit, layout.separator))} cells, but should have {len(layout.names)}"
        raise ValueError(f"line {number} has {cells}: {misfit[:60]!r}") from None
    words = {
        index: np.strings.strip(values.filled("")).tolist()
        for index, values in enumerate(found)
        if values.dtype.kind == "U"
    }
    _check_labels(words.get(0, []), rows, layout)
    decimal = decimal or _decimal_mark(words, layout.names)
    for index, text in tqdm(words.items(), "Reading columns", delay=3, leave=False):
        readings = (as_numbers(text, mark) for mark in dict.fromkeys([decimal, "."]))
        numbers = next((reading for reading in readings if reading is not None), None)
        missing = [cell in MISSING_TEXT for cell in text]
        found[index] = np.ma.array(text, mask=missing) if numbers is None else numbers
    kept, units = [], dict(enumerate(layout.units))
    for index, (name, values) in enumerate(zip(layout.names, found, strict=True)):
        if not name and values.count() == 0:
            continue
        if not name and index > 0:
            raise ValueError(f"column {index + 1} has values, but no name")
        unit = parse_unit(units.get(index, ""))
        kept.append(MaskedColumn(values, name or "col0", unit=unit, copy=False))
    return kept


def _may_be_misread(text: str, separator: str) -> bool:
    """astropy reads -00 as 0 and 0x1F as 31, and knows nothing of commas in numbers."""
    hexadecimal = re.search("x(?<=0x)", text) or re.search("X(?<=0X)", text)
    commas = re.search(r'"[-+]?[\d.]*,\d', text) if separator == "," else "," in text
    return bool(not text.isascii() or hexadecimal or commas or columns.NEGATIVE_ZERO.search(text))


def _parse(rows: list[str], layout: Layout, as_text: bool) -> list[np.ma.MaskedArray]:
    """astropy splits the rows, and converts plain numbers unless all are wanted `as_text`."""
    labels = layout.separator.join(f"c{index}" for index in range(len(layout.names)))
    header = [labels] * (1 + as_text)  # A first row of words stops astropy from converting.
    step = BLOCK_CELLS // len(layout.names) + 1
    options = {"delimiter": layout.separator, "comment": None, "fill_values": FILL_VALUES}
    style = "tab" if layout.separator == "\t" else "basic"
    blocks: list[Table] = [
        ascii.read(header + rows[start : start + step], format=style, guess=False, **options)
        for start in tqdm(range(0, len(rows), step), "Reading rows", delay=3, leave=False)
    ]
    found = []
    for name in blocks[0].colnames:
        parts = [block[name].data[int(as_text) :] for block in blocks]
        values = np.ma.concatenate(parts)
        mixed = len({part.dtype.kind == "U" for part in parts}) > 1
        if mixed or (values.dtype.kind == "f" and (abs(values) >= columns.EXACT_IN_A_FLOAT).any()):
            return _parse(rows, layout, as_text=True)
        found.append(values)
    return found


def _check_labels(labels: list[str], rows: list[str], layout: Layout) -> None:
    """Refuse rows that are not stars: the names again, or a spreadsheet's totals."""
    for index, label in enumerate(labels):
        if label == layout.names[0] and split(rows[index], layout.separator) == layout.names:
            raise ValueError(f"data row {index + 1} repeats the column names. Keep one table")
        if SUMMARY.fullmatch(label):
            raise ValueError(f"data row {index + 1} is a summary ({label}). Delete it")


def _decimal_mark(words: dict[int, list[str]], names: list[str]) -> str:
    """1,234 differs in Bonn and Boston. Decide from columns that can be read only one way."""
    marked = {i: [cell for cell in text if "," in cell or "." in cell] for i, text in words.items()}
    if not any("," in cell and NUMBER.fullmatch(cell) for text in marked.values() for cell in text):
        return "."
    fitting = {
        index: "".join(mark for mark in ",." if as_numbers(words[index], mark) is not None)
        for index, text in marked.items()
        if set(text) - MISSING_NUMBER
    }
    proved = {marks for marks in fitting.values() if len(marks) == 1}
    for index, marks in fitting.items():
        # Other columns can show that 1,234 is a decimal, but not that it is thousands, since
        # columns may have been pasted from different places.
        example = next(cell for cell in marked[index] if cell not in MISSING_NUMBER)
        if len(marks) == 2 and (proved != {","} if "," in example else "," in proved):
            raise ValueError(
                f"{example} in column {names[index]!r} could be a decimal or a number of "
                'thousands. Say which mark is the decimal point, with decimal="," or decimal="."'
            )
    return "," if proved == {","} else "."
