"""What a saved notebook holds, read as text. None of it is run, and no metadata is needed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lib.practice.receipts import LONGEST_ID, Receipt, read_receipts, tidy_id

# Far above any homework, and low enough that no file can exhaust the memory.
MOST_BRACKETS = 1_000_000
MOST_CELLS = 5000
MOST_TYPED = 1_000_000
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_TYPED_ID = re.compile(
    r"""^STUDENT_ID *= *(?:"([^"\\\n]*)"|'([^'\\\n]*)'|(\d+)) *(?:#.*)?$""", re.M
)
_SET_UP = re.compile(r'Homework\(STUDENT_ID, "([\w-]{1,300})"')
_PASTED = re.compile(r"data:(image/(?:png|jpeg|gif|webp));base64,([A-Za-z0-9+/=]+)")


class TooLarge(ValueError):
    """The file is within the limit on bytes, but holds more than any homework could."""


@dataclass
class Cell:
    """One cell. Its `pictures` are types with their data, and `error` is what it last raised."""

    is_code: bool
    source: str
    output: str = ""
    error: str = ""
    pictures: list[tuple[str, str]] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    sets_up: bool = False


@dataclass
class Saved:
    """A notebook's cells, with its receipts from oldest to newest."""

    cells: list[Cell]
    receipts: list[Receipt]
    typed_ids: list[str]
    assignments: set[str]


def read_saved(content: bytes) -> Saved:
    """Read a notebook's file. Anything else is a ValueError."""
    if len(content) > MOST_BRACKETS and content.count(b"[") + content.count(b"{") > MOST_BRACKETS:
        raise TooLarge(f"It holds more than {MOST_BRACKETS:,} lists and objects.")
    try:
        stored = json.loads(content)["cells"]
        if not isinstance(stored, list):
            raise TypeError
        cells = [_read_cell(cell) for cell in stored[: MOST_CELLS + 1]]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("It is damaged, or is not a Jupyter notebook.") from None

    typed_ids, assignments = [], set()
    for cell in cells:
        if cell.is_code and "STUDENT_ID" in cell.source:
            typed = (tidy_id("".join(forms)) for forms in _TYPED_ID.findall(cell.source[:10_000]))
            typed_ids += [student for student in typed if 0 < len(student) <= LONGEST_ID]
            if set_up := _SET_UP.search(cell.source):
                assignments.add(set_up[1])
                cell.sets_up = True
    # The set-up cell carries everybody's inputs, so it may well be long.
    lengths = sorted(len(cell.source) for cell in cells if cell.sets_up)
    if (
        len(cells) > MOST_CELLS
        or sum(len(c.source) for c in cells) - sum(lengths[-1:]) > MOST_TYPED
    ):
        raise TooLarge(f"The limits are {MOST_CELLS:,} cells and {MOST_TYPED:,} typed characters.")
    receipts = dict.fromkeys(receipt for cell in cells for receipt in cell.receipts)
    return Saved(cells, sorted(receipts, key=lambda receipt: receipt.time), typed_ids, assignments)


def _text(lines: str | list[str]) -> str:
    """A notebook keeps text whole or as lines. JSON allows half a character, and UTF-8 does not."""
    text = lines if isinstance(lines, str) else "".join(lines)
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace(
        "\r\n", "\n"
    )


def _read_cell(stored: dict) -> Cell:
    cell = Cell(stored.get("cell_type") == "code", _text(stored.get("source", "")))
    if not cell.is_code:
        # Jupyter attaches a pasted picture to the cell, and Colab writes it into the text.
        for bundle in (stored.get("attachments") or {}).values():
            cell.pictures += _picture(bundle)
        if ";base64," in cell.source:
            cell.pictures += _PASTED.findall(cell.source)
            cell.source = _PASTED.sub("attachment:pasted", cell.source)
    if outputs := stored.get("outputs"):
        _read_outputs(cell, outputs)
    return cell


def _read_outputs(cell: Cell, outputs: list[dict]) -> None:
    printed, shown = [], []
    for output in outputs:
        if output.get("name") == "stdout":  # a kernel may send one line in two pieces
            printed.append(_text(output.get("text", "")))
        elif "ename" in output:
            cell.error = f"{_text(output['ename'])}: {_text(output.get('evalue', ''))}"[:300]
        elif bundle := output.get("data"):
            cell.pictures += (picture := list(_picture(bundle)))
            if not picture:
                shown.append(_text(bundle.get("text/markdown") or bundle.get("text/plain", "")))
    text = "".join(printed)
    cell.receipts = read_receipts(text) if ' for "' in text else []
    cell.output = "\n".join([text.rstrip(), *shown]).strip("\n")


def _picture(bundle: dict) -> Iterator[tuple[str, str]]:
    if kind := next((kind for kind in PICTURES if kind in bundle), None):
        data = bundle[kind]
        yield kind, data if isinstance(data, str) else "".join(data)
