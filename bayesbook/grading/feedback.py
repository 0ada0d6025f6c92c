"""What one student is told. Without a score, the page gives the reason and no answers."""

import hashlib
import re
from collections.abc import Iterator
from html import escape

from bayesbook.course.record import NumberPart, WrittenPart
from bayesbook.grading import inert
from bayesbook.grading.marks import TOTAL, Marks
from bayesbook.grading.owners import IDENTITY
from bayesbook.grading.pages import page
from bayesbook.grading.scoring import Result, inputs_text, is_right, slip_of
from lib.practice.receipts import normal_id

_PICTURE = re.compile(r'<img src="pictures/[^>]*>')


def feedback_file(student: str) -> str:
    """A name that is safe on any system, whatever the id holds, and is no other student's."""
    own = normal_id(student)
    plain = re.sub(r"[^a-z0-9_-]", "", own)[:40]
    if plain != own:
        plain += "." + hashlib.sha256(own.encode()).hexdigest()[:12]
    return f"feedback/student-{plain}.html"


def feedback_page(result: Result, marks: Marks) -> bytes:
    """The page, which needs no other file."""
    title = f"{marks.record.name}: feedback for {result.submission.student}"
    return page(title, _no_score(result) if result.score is None else _scored(result, marks))


def _no_score(result: Result) -> Iterator[str]:
    yield "<p><b>This has no score yet.</b> Please speak to your instructor.</p>"
    # If the owner is in doubt, the rest may describe somebody else's file.
    for status in sorted(result.findings.keys() & IDENTITY) or result.findings:
        yield f"<p>{escape(result.findings[status])}</p>"


def _scored(result: Result, marks: Marks) -> Iterator[str]:
    record = marks.record
    yield f"<p><b>Score: {result.score:g} out of {record.out_of:g}.</b></p>"
    yield from (f"<p>{escape(sentence)}</p>" for sentence in result.findings.values())
    if marks.value(result.codes[TOTAL]):
        yield "<p>The marker set this score, so it need not be the sum of the parts.</p>"
    yield _comment(marks, result.codes[TOTAL])
    if not result.submission.typed:  # they have had no numbers, and may yet hand in
        return
    for number, problem in enumerate(record.problems, start=1):
        variant = result.variants[problem.parts[0].label]
        yield f"<h2>Problem {number}: {escape(problem.title)}</h2>"
        if inputs := escape(inputs_text(record, number, variant)):
            yield f"<details><summary>Inputs</summary><p>{inputs}</p></details>"
        for part in problem.parts:
            points = result.points.get(part.label)
            earned = "not marked yet" if points is None else f"{points:g} of {part.points:g}"
            yield f"<h3>{part.label}: {earned}</h3>{part.question}"
            if isinstance(part, NumberPart):
                yield on_number(part, result.submission.numbers.get(part.label), variant)
                if points != result.automatic[part.label]:
                    yield "<p>The marker has read your working, and changed this mark.</p>"
            else:
                yield _on_words(part, result)
            yield _comment(marks, result.codes[part.label])


def on_number(part: NumberPart, value: float | None, variant: int) -> str:
    """The verdict on a number, with a hint if it is a slip that we know."""
    expected = part.expected[variant]
    if value is None:
        return f"<p>No number was recorded. The answer is {expected:.6g}.</p>"
    if is_right(part, value, variant):
        return f"<p>The number recorded, {value:.6g}, is right.</p>"
    hint = slip_of(part, value, variant)
    return f"<p>The number recorded is {value:.6g}, and the answer is {expected:.6g}.</p>{hint}"


def _on_words(part: WrittenPart, result: Result) -> str:
    if part.label not in result.submission.texts:
        return "<p>No answer was found.</p>"
    shown = _PICTURE.sub(
        "<p>(Your picture is not repeated here.)</p>", result.submission.shown[part.label]
    )
    rubric = f"<p>The marks were for:</p>{part.rubric}" * (part.label in result.points)
    return f"<blockquote>{shown}</blockquote>{rubric}"


def _comment(marks: Marks, code: str) -> str:
    comment = marks.value(code, "comment")
    return comment and f'<div class="comment"><b>Comment:</b> {inert.comment(comment)}</div>'
