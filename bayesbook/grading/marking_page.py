"""The one page on which the marker works. `marking.js` shows one student's problem at a time."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from bayesbook.course.record import NumberPart, Record, WrittenPart
from bayesbook.grading.feedback import on_number
from bayesbook.grading.gathering import ASIDE
from bayesbook.grading.marks import FIELDS, SAVED_FORMAT, Marks
from bayesbook.grading.owners import IDENTITY, NOT_ON_ROSTER
from bayesbook.grading.pages import asset, page
from bayesbook.grading.scoring import TO_MARK, Result, inputs_text, is_right
from bayesbook.grading.submission import CHANGED, DOUBTS

FILE = "written.html"
_UNOWNED = {*IDENTITY, NOT_ON_ROSTER}


def marking_page(results: Sequence[Result], marks: Marks) -> bytes:
    """The page, with everybody's work as data. Their pictures lie in a folder beside it."""
    record = marks.record
    data = {
        "format": SAVED_FORMAT,
        "assignment": record.code,
        "name": record.name,
        "outOf": record.out_of,
        "problems": [
            {"title": problem.title, "parts": [_part(part) for part in problem.parts]}
            for problem in record.problems
        ],
        "rows": [_row(result, record) for result in results],
        "marks": {
            f"{code} {field}": marks.latest(code, field)[1:3]
            for code in marks.changes
            for field in FIELDS
        },
    }
    # Inside a script, only these two sequences can end it or change how it is read.
    text = json.dumps(data, check_circular=False).replace("</", "<\\/").replace("<!", "\\u003c!")
    body = [asset("marking.html"), f'<script type="application/json" id="class">{text}</script>']
    script = asset("drafts.js") + asset("marking.js")
    return page(f"{record.name}: marking", body, asset("marking.css"), script)


def _part(part: NumberPart | WrittenPart) -> dict[str, Any]:
    guide = part.question
    if isinstance(part, WrittenPart):
        guide += f"<h4>Rubric</h4>{part.rubric}<h4>Model answer</h4>{part.model_answer}"
    written = isinstance(part, WrittenPart)
    return {"label": part.label, "points": part.points, "guide": guide, "written": written}


def _row(result: Result, record: Record) -> dict[str, Any]:
    own = result.submission
    doubts = {label: f"{DOUBTS[status]}." for label, status in result.doubts.items()}
    told_elsewhere = {TO_MARK, *DOUBTS} - {CHANGED} - own.findings.keys()
    findings = own.findings | result.findings
    return {
        "id": own.key or own.student or own.name,
        "student": own.student,
        "who": " ".join(filter(None, [own.student, own.name])) or own.files[0],
        "files": own.files,
        "remarks": [
            *(
                f"{status}: {why}"
                for status, why in findings.items()
                if status not in told_elsewhere
            ),
            *own.notes,
        ],
        "needsOwner": bool(own.files and (not own.student or own.findings.keys() & _UNOWNED)),
        "needsAccepting": bool(own.holds - IDENTITY - {ASIDE}),
        "codes": result.codes,
        "automatic": result.automatic,
        "doubts": doubts,
        "verdicts": {
            label: _verdict(result, part, record) for label, part in record.numbers.items()
        },
        "inputs": [
            inputs_text(record, number, result.variants[problem.parts[0].label])
            if own.typed
            else ""
            for number, problem in enumerate(record.problems, start=1)
        ],
        "work": own.shown,
    }


def _verdict(result: Result, part: NumberPart, record: Record) -> str:
    own = result.submission
    if stranger := own.strangers.get(part.label):
        right = is_right(part, stranger.value, record.variant(part.label, stranger.student))
        return (
            f"<p>{stranger.value:.6g} was recorded under the id {escape(stranger.student)}, "
            f"and is {'right' if right else 'wrong'} for that id's inputs.</p>"
        )
    variant = result.variants[part.label]
    return on_number(part, own.numbers.get(part.label), variant) if own.typed else ""
