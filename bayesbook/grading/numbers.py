"""Decide which recorded number counts for each part, and whether the saved code vouches for it."""

from collections import defaultdict
from dataclasses import dataclass

from bayesbook.course.record import Record
from bayesbook.grading.saved import Cell, Saved
from lib.practice.lineage import UNANSWERED, Lineage, seal_of_run
from lib.practice.receipts import LAST_CELL, Receipt, normal_id
from lib.practice.statements import read_statements

ID_CHANGED, CODE_CHANGED, TWICE = "id changed", "code changed", "answered twice"


@dataclass(frozen=True)
class Number:
    """The receipt that counts, and the status that says why it is in doubt, if it is."""

    receipt: Receipt
    doubt: str = ""
    replaces_another: bool = False


def recorded_numbers(saved: Saved, record: Record, student: str) -> dict[str, Number]:
    """Each part that has a receipt, under any id."""
    own: dict[str, list[Receipt]] = defaultdict(list)
    numbers = {}
    for receipt in saved.receipts:  # oldest first
        if receipt.assignment == record.code and receipt.part in record.numbers:
            if normal_id(receipt.student) == normal_id(student):
                own[receipt.part].append(receipt)
            else:
                numbers[receipt.part] = Number(receipt, ID_CHANGED)

    code = [cell for cell in saved.cells if cell.is_code and cell.source.strip()]
    if record.version == 1 and not any(receipt.seal for receipt in saved.receipts):
        return numbers | {label: _unsealed(receipts, code) for label, receipts in own.items()}
    if all(_agree(receipts) for receipts in own.values()) and _ran_from_the_top(code, student):
        return numbers | {label: Number(receipts[-1]) for label, receipts in own.items()}
    calls = _answer_calls(code, student)
    return numbers | {label: _sealed(receipts, calls, record) for label, receipts in own.items()}


def _agree(receipts: list[Receipt]) -> bool:
    return len({receipt.value for receipt in receipts}) == 1


def _ran_from_the_top(code: list[Cell], student: str) -> bool:
    """Whether a fresh kernel ran exactly these cells, in this order, and printed every receipt."""
    answering = [
        place for place, cell in enumerate(code) if cell.receipts or "answer" in cell.source
    ]
    if not answering or not code[answering[-1]].receipts:
        return False
    *answers, last = code[answering[-1]].receipts
    parts = {receipt.part for cell in code for receipt in cell.receipts} - {"", LAST_CELL}
    return (
        (last.part, normal_id(last.student)) == (LAST_CELL, normal_id(student))
        and last.seal == seal_of_run(cell.source for cell in code[: answering[-1] + 1])
        and parts == {answer.part for answer in answers}
    )


def _answer_calls(code: list[Cell], student: str) -> dict[str, list[str]]:
    """The seals that each part would get from top to bottom; under "" if its label is computed."""
    lineage, calls = Lineage(student), defaultdict(list)
    for cell in code:
        for statement in read_statements(cell.source):
            seal = lineage.follow(statement)
            for method, label, name in statement.calls:
                if method == "answer" and lineage.seal(name) != UNANSWERED:
                    calls[label].append(seal)
    return calls


def _sealed(receipts: list[Receipt], calls: dict[str, list[str]], record: Record) -> Number:
    part = record.numbers[receipts[0].part]
    latest = {receipt.seal: receipt for receipt in receipts}
    seals = [*(seal for seal in calls[""] if seal in latest), *calls[part.label]]
    vouched = [latest[seal] for seal in seals if seal in latest]
    if not vouched:
        return Number(receipts[-1], CODE_CHANGED)
    expected = part.expected[record.variant(part.label, receipts[0].student)]
    verdicts = {part.near(receipt.value, expected) for receipt in vouched}
    if len(vouched) < len(seals):
        return Number(vouched[-1], CODE_CHANGED)
    return Number(vouched[-1], TWICE if len(verdicts) > 1 else "")


def _unsealed(receipts: list[Receipt], code: list[Cell]) -> Number:
    """Version 1 has no seals, so the only signs are its own warning and a cell that failed."""
    latest = receipts[-1]
    warned = any(latest in cell.receipts and "\nCareful: " in cell.output for cell in code)
    cells = [cell for cell in code if f'.answer("{latest.part}"' in cell.source]
    failed = any(cell.error and latest not in cell.receipts for cell in cells)
    return Number(latest, CODE_CHANGED if warned or failed else "", not _agree(receipts))
