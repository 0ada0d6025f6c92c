"""All that the marker has decided, as a list of changes that only ever grows.

A change belongs to a code, made from the student, the part and the answer itself. So it survives
whatever a spreadsheet does to ids, and does not pass to an answer that has since changed.
"""

import hashlib
import json
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from bayesbook.course.record import Record
from bayesbook.errors import BookError
from bayesbook.grading.sheets import LARGEST_SHEET
from lib.practice.receipts import LONGEST_ID, tidy_id

SAVED_FORMAT = "bayesbook marks"
SAVED_FILES = "marks-*.json"
FIELDS = ("mark", "comment")
# What can be decided about a whole row. Each stands where a part's label would.
ACCEPT, SET_ASIDE, OWNER, TOTAL = "accept", "aside", "owner", "total"


class Change(NamedTuple):
    """A new mark or comment, and its time in milliseconds. A sheet's row gives its `revision`."""

    field: str
    value: str
    time: int
    revision: int | None = None


def code_for(record: Record, whose: str, label: str, answer: str = "") -> str:
    """Two digests: of whose answer to what, and of the answer. It begins with a letter."""
    halves = (f"{record.code}\n{whose}\n{label}", " ".join(answer.split()))
    digests = (hashlib.sha256(half.encode(errors="replace")).hexdigest()[:12] for half in halves)
    return "w" + "-".join(digests)


class Marks:
    """The changes under each code, oldest first."""

    def __init__(self, record: Record, changes: dict[str, list[Change]]):
        self.record, self.changes = record, changes

    def latest(self, code: str, field: str = "mark", revision: int | None = None) -> Change:
        """The change in force: now, or when the code had had `revision` changes."""
        for change in reversed(self.changes.get(code, ())[:revision]):
            if change.field == field:
                return change
        return Change(field, "", 0)

    def value(self, code: str, field: str = "mark") -> str:
        """The mark or the comment; empty if there is none."""
        return self.latest(code, field).value if code in self.changes else ""

    def points(self, code: str) -> float | None:
        """The mark as a number."""
        return float(mark) if (mark := self.value(code)) else None

    def add(self, code: str, change: Change) -> None:
        """Take a change, unless the same field has been changed since."""
        if change.time > self.latest(code, change.field).time:
            self.changes.setdefault(code, []).append(change)

    def checked(self, label: str, field: str, typed: str) -> str:
        """What was typed, in its standard form; or a ValueError that says what is wrong."""
        typed = typed.replace("\r\n", "\n").strip()
        if field == "comment" or not typed or label in (ACCEPT, SET_ASIDE):
            return typed
        if label == OWNER:
            return tidy_id(typed)[:LONGEST_ID]
        out_of = self.record.out_of if label == TOTAL else self.record.parts[label].points
        # Does 2/3 mean two points, or two thirds of one? Do not guess.
        plain = re.fullmatch(
            r"'?\+?((?:\d+[.,]?\d*|[.,]\d+)(?:E[+-]\d\d)?)", unicodedata.normalize("NFKC", typed)
        )
        points = float(plain[1].replace(",", ".")) if plain else math.nan
        if not 0 <= points <= out_of + 1e-9:
            raise ValueError(f"the mark {typed!r} is not a plain number from 0 to {out_of:g}")
        return f"{points:.10g}"

    def take_saved(self, path: Path) -> None:
        """Take in a file that the marking page saved. Taking it again changes nothing."""
        try:
            if path.stat().st_size > LARGEST_SHEET:
                raise ValueError(f"it is over the limit of {LARGEST_SHEET // 1_000_000} MB")
            saved = json.loads(path.read_bytes())
            if (saved["format"], saved["assignment"]) != (SAVED_FORMAT, self.record.code):
                raise ValueError(f"it is for {saved['assignment']}, not {self.record.code}")
            for one in saved["changes"]:
                value = self.checked(one["part"], one["field"], one["value"])
                self.add(str(one["code"]), Change(str(one["field"]), value, int(one["time"])))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise BookError(
                f"{path} cannot be used: {error}. Take it out of the folder, and save from the "
                "marking page again"
            ) from None
