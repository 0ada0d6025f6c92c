"""What a column means: its numbers, its missing values, its unit and its identifiers."""

import re
from contextlib import suppress

import numpy as np
from astropy.table import Column, MaskedColumn, Table
from astropy.units import Unit, UnitBase, UnrecognizedUnit

from lib.checks import Floats

MISSING_TEXT = {"", "null", "NULL"}
# Among words these could be meant: NA may be a name, and Na is sodium.
MISSING_NUMBER = MISSING_TEXT | {"Null", "nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "None"}
MISSING_NUMBER |= {"-", "--", "---", "–", "—", "~", "..."}
THOUSANDS_MARKS = {".": ",\xa0\u202f", ",": ".\xa0\u202f"}
NEGATIVE_ZERO = re.compile(r"-0+(?![\w.:-])")
EXACT_IN_A_FLOAT = 2**53
SPREADSHEET_DIGITS = 15
IDENTIFIER_NAME = re.compile(
    r"(^|[\W_])(ids?|identifier|source|designation|name)([\W_]|$)|(source|obj|object|star)id"
    r"|^(gaia)?[\W_]?(e?dr\d)?$",
    re.IGNORECASE,
)
# Without brackets only these count, since the "min" of period_min need not be minutes.
UNIT_IN_NAME = re.compile(
    r"\s*[(\[](?P<bracketed>[^()\[\]]+)[)\]]$"
    r"|[\s_/]+(?P<suffix>arcsec(ond)?s?|arcmin|[muµμ]as|deg|rad|[km]?pc|mmag)$",
    re.IGNORECASE,
)
UNIT_SPELLINGS = {'"': "arcsec", "''": "arcsec", "″": "arcsec", "as": "arcsec", "µas": "uas"}
UNIT_SPELLINGS |= {"μas": "uas", "milliarcsec": "mas", "microarcsec": "uas"}


def numeric_column(table: Table, name: str, unit: str) -> Floats:
    """The column called `name`, in any case, as a plain array in `unit` (chapter 14).

    A column is converted if it has a unit, or if its name ends in one, as "plx (arcsec)" and
    "plx_arcsec" do. Any other is taken to be in `unit` already. Give `unit=""` for a pure number.
    Missing values become NaN.

    >>> stars = Table({"Plx (arcsec)": [0.25, 0.1]})
    >>> numeric_column(stars, "plx", "mas")
    array([250., 100.])
    """
    name = _find(table, name)
    column = table[name]
    if column.ndim != 1:
        raise ValueError(f"Column {name!r} holds an array in each row, not one number.")
    numbers = column if column.dtype.kind in "iuf" else _text_as_floats(column)
    values = np.where(np.ma.getmaskarray(numbers), np.nan, np.asarray(numbers, dtype=float))
    if column.dtype.kind != "f" and (abs(values) >= EXACT_IN_A_FLOAT).any():
        raise ValueError(f"Column {name!r} would lose digits as floats. Use table[{name!r}].")
    stated = column.unit if str(column.unit or "") else _unit_in_name(name, unit)
    if isinstance(stated, UnrecognizedUnit):
        stated = parse_unit(stated.name)
    try:
        return values if stated is None else stated.to(unit, values)
    except ValueError:
        raise ValueError(
            f"Column {name!r} is in {stated}, which cannot be converted to {unit!r}."
        ) from None


def _find(table: Table, name: str) -> str:
    def plain(text: str) -> str:
        return "_".join(text.lower().split())

    if name in table.colnames:
        return name
    matches = [other for other in table.colnames if plain(other) == plain(name)] or [
        other for other in table.colnames if plain(UNIT_IN_NAME.sub("", other)) == plain(name)
    ]
    if len(matches) > 1:
        raise ValueError(f"{name!r} could mean {' or '.join(matches)}. Give the exact name.")
    if not matches:
        raise ValueError(f"No column is named {name!r}. There are: {', '.join(table.colnames)}.")
    return matches[0]


def _text_as_floats(column: Column) -> np.ma.MaskedArray:
    cells = np.where(np.ma.getmaskarray(column), "", np.asarray(column).astype(str))
    numbers = np.ma.masked_all(len(column))
    for row, cell in enumerate(np.strings.strip(cells).tolist()):
        if cell in MISSING_NUMBER:
            continue
        try:  # Python would take the name 12_34 for a number.
            numbers[row] = float(cell.replace("−", "-").replace("_", "?"))
        except ValueError:
            fault = f"data row {row + 1} holds {cell[:60]!r}"
            raise ValueError(f"Column {column.name!r} must hold numbers, but {fault}.") from None
    return numbers


def as_numbers(cells: list[str], decimal: str) -> np.ma.MaskedArray | None:
    """Integers if possible, else floats. None if a cell is a word, or would lose a digit."""
    missing = np.array([cell in MISSING_NUMBER for cell in cells])
    # Respelling one long string is far quicker than respelling each cell.
    text = "\0".join(["0" if cell in MISSING_NUMBER else cell for cell in cells]).replace("−", "-")
    if "_" in text or (missing.all() and "-" in cells):  # a name like 12_34; a column of signs
        return None
    thousands = THOUSANDS_MARKS[decimal]
    if any(mark in text for mark in thousands):
        grouped = rf"[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?"
        if not re.fullmatch(rf"(?:(?:[^{thousands}\0]+|{grouped})\0)*+", text + "\0"):
            return None
        text = re.sub(f"[{thousands}]", "", text)
    spelt = text.replace(decimal, ".").split("\0")
    if not NEGATIVE_ZERO.search(text):  # Only a float keeps the sign of a declination of -00.
        with suppress(ValueError, OverflowError):
            return np.ma.array(np.array(spelt, dtype=np.int64), mask=missing)
    with suppress(ValueError):
        floats = np.array(spelt, dtype=float)
        large = np.flatnonzero(abs(floats) >= EXACT_IN_A_FLOAT)
        if not any(spelt[row].lstrip("+-").isdigit() for row in large):
            return np.ma.array(floats, mask=missing)
    return None


def parse_unit(text: str) -> UnitBase | None:
    """A unit as astropy or CDS spells it, or as a person might: "MAS", "degrees"."""
    if not text.strip("- "):
        return None
    informal = text.lower() if text.lower() in UNIT_SPELLINGS else text.lower().removesuffix("s")
    for spelling in UNIT_SPELLINGS.get(informal, text), text.lower(), informal:
        for standard in "cds", "generic":
            with suppress(ValueError):
                return Unit(spelling, format=standard)
    return UnrecognizedUnit(text)


def _unit_in_name(name: str, wanted: str) -> UnitBase | None:
    if not (match := UNIT_IN_NAME.search(name)):
        return None
    text = (match["bracketed"] or match["suffix"]).strip().removeprefix("in ")
    if text in ("mpc", "MPC"):
        raise ValueError(f"Column {name!r} could be in Mpc or mpc. Set table[{name!r}].unit.")
    unit = parse_unit(text)
    if unit is None or isinstance(unit, UnrecognizedUnit):  # plx (Gaia)
        return None
    is_band = wanted == "mag" and len(text) <= 2 and text != "pc"  # The V of mag (V) is no volt.
    return None if is_band else unit


def lower_case(name: str) -> str:
    """The name in lower case, but for a unit that this would change: Mpc is not mpc."""
    match = UNIT_IN_NAME.search(name)
    unit = (match["bracketed"] or match["suffix"]) if match else ""
    if match and len(unit) > 2 and parse_unit(unit) != parse_unit(unit.lower()):
        known = not isinstance(parse_unit(unit), UnrecognizedUnit)
        return name[: match.start()].lower() + match[0] if known else name.lower()
    return name.lower()


def masked_where_missing(column: Column) -> Column:
    """The column with NaN and empty text masked, and with no mask if nothing is missing."""
    values, missing = np.asarray(column), np.ma.getmaskarray(column)
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if values.dtype.kind == "O" and all(isinstance(cell, str) for cell in values.flat):
        values = values.astype(str)
    if values.dtype.kind == "f":
        missing = missing | np.isnan(values)
        # np.asarray drops a mask. What lies under it must not pass for a measurement.
        values = np.where(missing, np.nan, values) if missing.any() else values
    elif values.dtype.kind == "U":
        missing = missing | (values == "")
    details = {key: getattr(column, key) for key in ("name", "unit", "description", "meta")}
    if missing.any():
        return MaskedColumn(values, mask=missing, copy=False, **details)
    return Column(values, copy=False, **details)


def check_identifiers(column: Column) -> None:
    """Refuse identifiers that lost digits before we saw them. They would name other stars."""
    if not IDENTIFIER_NAME.search(column.name):
        return
    values = np.asarray(column)[~np.ma.getmaskarray(column)]
    rounded: list[object] = []
    if values.dtype.kind == "f":
        exact_below = 2.0 ** (np.finfo(values.dtype).nmant + 1)
        rounded = list(values[(abs(values) >= exact_below) & (abs(values) < 2.0**64)][:1])
    elif values.dtype.kind in "iu" and values.itemsize == 8:
        # A spreadsheet turns the digits after the 15th into zeros. One such id may be chance.
        long = values[values >= 10 ** (SPREADSHEET_DIGITS + 2)][:1000].tolist()
        if len(set(long)) > 1 and not any(int(str(n)[SPREADSHEET_DIGITS:]) for n in long):
            rounded = long
    elif values.dtype.kind == "U":
        exponents = values[np.strings.find(values, "+1") > 0]
        rounded = [text for text in exponents if re.fullmatch(r"\d([.,]\d+)?[eE]\+1[5-8]", text)]
    if rounded:
        raise ValueError(
            f"the identifiers in column {column.name!r} look rounded, as by a spreadsheet: one "
            f"is {rounded[0]}. Use the original download, or delete that column"
        )
