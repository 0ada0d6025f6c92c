"""What one file amounts to: whose id it carries, its answers, and what is in doubt."""

import re
import string
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from bayesbook.course.record import Record
from bayesbook.grading import inert
from bayesbook.grading.files import HandedIn
from bayesbook.grading.numbers import CODE_CHANGED, ID_CHANGED, TWICE, recorded_numbers
from bayesbook.grading.saved import Cell, Saved, TooLarge, read_saved
from bayesbook.grading.sections import CLOSING, OPENING, Sections, Sorter, version_1_words
from lib.practice.receipts import Receipt, normal_id, tidy_id

NOT_FINISHED, WORDS_ELSEWHERE, CHANGED = "not finished", "words elsewhere", "changed since marked"
DOUBTS = {
    CODE_CHANGED: "The saved code, or its inputs, may not be what gave the number recorded",
    ID_CHANGED: "The only number recorded is under another id, and is not counted",
    TWICE: "Two cells give different numbers",
    NOT_FINISHED: "There is working, but it failed or was not run, so no number is recorded",
    WORDS_ELSEWHERE: "There are words elsewhere in the notebook, but none in the place",
    CHANGED: "The answer has changed, so the old mark no longer counts",
}
_LONGEST_NAME = 80  # typed at the top of a notebook
_LONGEST_REMARK = 20  # words of comment in one cell, beyond which they may be an answer


@dataclass
class Submission:
    """One row of the grades. `findings` maps each status to a sentence about it.

    `typed` is the id in the notebook, which chose its numbers, and `student` is whose row it is.
    Its marks are filed under `whose`, which a replacement inherits and no other file shares.
    The statuses in `holds`, and the parts in `doubts`, keep the score blank until the marker has
    settled them. `notes` may name files and other students, so only the marker sees them.
    """

    files: list[str]
    key: str = ""
    account: str = ""
    typed: str = ""
    student: str = ""
    whose: str = ""
    name: str = ""
    sent_by_another: bool = False
    numbers: dict[str, float] = field(default_factory=dict)
    strangers: dict[str, Receipt] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    version_1_texts: dict[str, str] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, str] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)
    holds: set[str] = field(default_factory=set)
    doubts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def hold(self, status: str, why: str) -> None:
        """Leave the score blank, for this reason."""
        self.findings[status] = why
        self.holds.add(status)

    def answers(self, record: Record) -> dict[str, float | str]:
        """The numbers and the written answers, by label."""
        numbers = dict(sorted(self.numbers.items()))
        return numbers | {one: self.texts[one] for one in record.written if one in self.texts}


def read_submission(file: HandedIn, record: Record, sorter: Sorter) -> Submission:
    """A bad file is a submission too, with a status that says so."""
    try:
        if not file.status:
            return _read(file, record, sorter)
        status, why = file.status, file.reason
    except (TooLarge, MemoryError) as error:
        status, why = "too large", str(error) or "Reading it took all the memory."
    except ValueError as error:
        status = "corrupt" if file.name.lower().endswith(".ipynb") else "not a notebook"
        why = str(error)
    except Exception as error:  # whatever one file does to a library, the others must be graded
        status, why = "unreadable", f"Reading it failed with {type(error).__name__}."
    submission = Submission([file.name], file.key, file.account)
    submission.hold(status, why)
    return submission


def _read(file: HandedIn, record: Record, sorter: Sorter) -> Submission:
    saved = read_saved(file.content)
    owner = _owner(saved)
    own = Submission([file.name], file.key, file.account, typed=owner, student=owner)
    # Another assignment's receipts are proof of it, whatever set-up cell has been pasted in.
    printed = {receipt.assignment for receipt in saved.receipts}
    if record.code not in (assignments := printed or saved.assignments):
        other = min(assignments, default="none of the handouts")
        own.hold("wrong assignment", f"The notebook is {other}, not {record.code}.")
        return own

    work = sorter.own_work(saved.cells)
    _take_work(own, work)
    if record.version == 1:
        own.version_1_texts = {one: version_1_words(saved.cells, one) for one in record.written}
    _take_numbers(own, saved, record)
    _look_into_what_is_missing(own, saved, work, record)
    return own


def _owner(saved: Saved) -> str:
    """The id in the first cell; if that is gone or copied, the one most recently used."""
    typed = {normal_id(student) for student in saved.typed_ids}
    for receipt in reversed(saved.receipts):
        if not typed or normal_id(receipt.student) in typed:
            return tidy_id(receipt.student)
    return saved.typed_ids[-1] if typed else ""


def _take_work(own: Submission, work: Sections) -> None:
    def address_of(kind: str, data: str) -> str:
        address = f"pictures/{own.key}-{len(own.pictures)}.{kind.removeprefix('image/')}"
        own.pictures[address] = data
        return address

    for section, cells in work.items():
        own.shown[section] = inert.cells(cells, address_of)
        own.texts[section] = "\n\n".join(dict.fromkeys(map(_as_text, cells)))


def _as_text(cell: Cell) -> str:
    """What a mark is tied to. A pasted picture is part of that; a plot follows its code."""
    pasted = [] if cell.is_code else cell.pictures
    checks = (f"{zlib.crc32(data.encode(errors='replace')):x}" for _, data in pasted)
    return " ".join([cell.source, *checks])


def _take_numbers(own: Submission, saved: Saved, record: Record) -> None:
    numbers = recorded_numbers(saved, record, own.typed)
    for label, number in numbers.items():
        if number.doubt:
            own.doubts[label] = number.doubt
        if number.doubt == ID_CHANGED:
            own.strangers[label] = number.receipt
        else:
            own.numbers[label] = number.receipt.value
    if replaced := [label for label, number in numbers.items() if number.replaces_another]:
        own.findings[TWICE] = f"The latest answer counts for {listed(replaced)}."
    if own.strangers:
        own.notes.append(f"The other id: {listed({r.student for r in own.strangers.values()})}.")
    elif len(set(map(normal_id, saved.typed_ids))) > 1:
        own.hold(ID_CHANGED, "The notebook sets more than one id.")


def _look_into_what_is_missing(
    own: Submission, saved: Saved, work: Sections, record: Record
) -> None:
    missing = record.parts.keys() - own.answers(record) - own.strangers.keys()
    if missing - record.written.keys() and not saved.receipts:
        own.hold("not run", "The notebook was never run, or its outputs were cleared.")
        return
    elsewhere = {one: work[one] for one in work.keys() - record.written.keys() if record.handout}
    for label in missing:
        if label in work:
            own.doubts[label] = NOT_FINISHED
        elif label in record.written and _may_answer(label, elsewhere):
            own.doubts[label] = WORDS_ELSEWHERE
    if missing == record.parts.keys() and not own.doubts:
        own.hold("no answers", "The notebook was started, but holds no answers.")
    elif blank := missing - own.doubts.keys():
        own.findings["incomplete"] = f"No answer to {listed(blank)}."


def _may_answer(label: str, elsewhere: Sections) -> bool:
    """Whether there is text, or a comment in the code, that could be meant for this part."""
    for section, cells in elsewhere.items():
        for cell in cells:
            if not cell.is_code and (section != OPENING or len(cell.source) > _LONGEST_NAME):
                return True
            comments = " ".join(re.findall(r'#.*|"""[^"]*"""', cell.source)) if cell.is_code else ""
            nearby = section.rstrip(string.ascii_lowercase) == label[:-1]
            at_length = len(comments.split()) > (0 if section == CLOSING else _LONGEST_REMARK)
            if label in comments or (at_length and (nearby or section == CLOSING)):
                return True
    return False


def listed(labels: Iterable[str]) -> str:
    """Labels in order, for a sentence."""
    return ", ".join(sorted(labels, key=lambda label: (len(label), label)))
