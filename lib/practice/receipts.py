"""What a student's notebook and the grader agree on: ids, variants and the printed receipts.

Assignments already handed out depend on every rule here. Changing one needs a new version of the
record (docs/homework-formats.md).
"""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

LONGEST_ID = 100
WRITTEN_MAGIC = "written"  # version 1 handouts took words in a code cell, below %%written
WRITTEN_PROMPT = "Replace this line with your answer."
LAST_CELL = "last"
_RECEIPT = re.compile(
    r"(?:Started|(?P<last>Finished)"
    r"|Recorded (?P<part>\d+[a-z]) = (?P<value>-?\d+(?:\.\d+)?(?:e[+-]\d+)?))"
    r' for (?P<student>"(?:[^"\\\x00-\x1f]|\\["\\]){1,400}")'
    r" in (?P<assignment>[\w-]+) at (?P<time>\d{4}-[\d:.T-]+Z)"
    r"(?: from code (?P<seal>[0-9a-f]{12}))?",
    re.ASCII,
)
_unquoted = lru_cache(maxsize=16)(json.loads)  # a notebook repeats one id many times


def tidy_id(typed: str) -> str:
    """An id as it was typed, less its spaces and invisible characters."""
    plain = unicodedata.normalize("NFKC", typed)
    return "".join(c for c in plain if unicodedata.category(c)[0] not in "CZ")


@lru_cache(maxsize=1024)
def normal_id(typed: str) -> str:
    """The one form of an id, whatever its spaces, case and leading zeros.

    >>> normal_id(" 00AB 12 ")
    'ab12'
    """
    tidy = tidy_id(typed).casefold()
    return tidy.lstrip("0") or tidy[:1]


def variant_of(assignment: str, problem: int, student: str, variants: int) -> int:
    """Which of a problem's sets of inputs a student gets, counting from 0.

    >>> variant_of("hw1-0a1b2c3d", 1, "AB12", 256) == variant_of("hw1-0a1b2c3d", 1, "ab12 ", 256)
    True
    """
    digest = hashlib.sha256(f"{assignment}\n{problem}\n{normal_id(student)}".encode()).digest()
    return int.from_bytes(digest, "big") % variants


def written_answer(text: str) -> str:
    """What a student wrote in a cell, without the prompt that it came with."""
    return text.replace(WRITTEN_PROMPT, "").strip()


@dataclass(frozen=True)
class Receipt:
    """One printed line: an answer; with no part, the start of a session; or the LAST_CELL's.

    The `seal` ties it to the code that produced it (see `lineage`).

    >>> print(Receipt("hw1-0a1b2c3d", "ab12", "2027-01-02T10:00:00.000000Z", "1a", 0.48))
    Recorded 1a = 0.48 for "ab12" in hw1-0a1b2c3d at 2027-01-02T10:00:00.000000Z
    """

    assignment: str
    student: str
    time: str
    part: str = ""
    value: float = 0.0
    seal: str = ""

    def __str__(self) -> str:
        recorded = f"Recorded {self.part} = {self.value!r}"
        what = {"": "Started", LAST_CELL: "Finished"}.get(self.part, recorded)
        who = json.dumps(self.student, ensure_ascii=False)
        sealed = f" from code {self.seal}" if self.seal else ""
        return f"{what} for {who} in {self.assignment} at {self.time}{sealed}"


def read_receipts(printed: str) -> list[Receipt]:
    """The receipts among the lines that a cell printed."""
    return [
        Receipt(
            found["assignment"],
            _unquoted(found["student"]),
            found["time"],
            LAST_CELL if found["last"] else found["part"] or "",
            float(found["value"] or 0),
            found["seal"] or "",
        )
        for found in _RECEIPT.finditer(printed)
    ]
