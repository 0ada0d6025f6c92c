"""The class at a glance: how each part went, its commonest slip, and what to teach again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean, median

from bayesbook.course.record import NumberPart, SetProblem, WrittenPart
from bayesbook.grading import inert
from bayesbook.grading.marks import Marks
from bayesbook.grading.pages import page
from bayesbook.grading.scoring import Result, is_right, slip_of

FILE = "summary.html"
WEAK = 0.7  # the share of a part's points below which its section is worth teaching again


@dataclass(frozen=True)
class _Outcome:
    """One part, over the students who have a mark for it."""

    part: NumberPart | WrittenPart
    section: str
    points: list[float]
    blank: int
    slips: Counter[str]

    @property
    def share(self) -> float:
        return fmean(self.points) / self.part.points if self.points and self.part.points else 1.0


def summary_page(results: Sequence[Result], marks: Marks) -> bytes:
    """The page. It counts the notebooks that have a score, and names no student."""
    scored = [one for one in results if one.score is not None and one.submission.typed]
    return page(f"{marks.record.name}: the class", _body(scored, len(results), marks))


def _body(scored: Sequence[Result], rows: int, marks: Marks) -> Iterator[str]:
    record = marks.record
    yield f"<p>This counts the {len(scored)} notebooks that have a score, of {rows} rows."
    if finals := [one.score for one in scored if one.final and one.score is not None]:
        yield f"Of the {len(finals)} fully marked, the median has {median(finals):g}"
        yield f"out of {record.out_of:g}."
    outcomes = [
        [_outcome(problem, part, scored, marks) for part in problem.parts]
        for problem in record.problems
    ]
    yield "</p><h2>To teach again</h2>"
    yield from _to_teach([outcome for own in outcomes for outcome in own])
    for number, (problem, own) in enumerate(zip(record.problems, outcomes, strict=True), start=1):
        yield f"<h2>Problem {number}: {escape(problem.title)}</h2>"
        yield from map(_part, own)


def _outcome(
    problem: SetProblem, part: NumberPart | WrittenPart, scored: Sequence[Result], marks: Marks
) -> _Outcome:
    label, slips, blank = part.label, Counter[str](), 0
    for result in scored:
        own, variant = result.submission, result.variants[label]
        if label not in (own.numbers if isinstance(part, NumberPart) else own.texts):
            blank += 1
        elif isinstance(part, WrittenPart):
            comment = marks.value(result.codes[label], "comment")
            if comment and result.points.get(label, part.points) < part.points:
                slips[f"<p>{inert.comment(comment)}</p>"] += 1
        elif not is_right(part, own.numbers[label], variant):
            slips[slip_of(part, own.numbers[label], variant)] += 1
    chapter = re.match(r"(\d+)-", problem.name)
    section = part.section or (f"Chapter {int(chapter[1])}" if chapter else problem.title)
    points = [result.points[label] for result in scored if label in result.points]
    return _Outcome(part, section, points, blank, slips)


def _to_teach(outcomes: Sequence[_Outcome]) -> Iterator[str]:
    weak = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.share):
        if outcome.share < WEAK:
            weak[outcome.section].append(f"{outcome.part.label} ({outcome.share:.0%})")
    if not weak:
        yield f"<p>No part that has been marked averages under {WEAK:.0%}.</p>"
        return
    yield f"<p>These sections teach the parts that average under {WEAK:.0%}, weakest first.</p><ol>"
    for section, parts in weak.items():
        yield f"<li><b>{inert.comment(section)}</b>, for {', '.join(parts)}</li>"
    yield "</ol>"


def _part(outcome: _Outcome) -> str:
    part, points = outcome.part, outcome.points
    score = "Not marked yet."
    if points:
        full = sum(one == part.points for one in points)
        score = (
            f'<meter value="{outcome.share:.3f}" aria-label="Share of the points"></meter> '
            f"Mean {fmean(points):.2f} of {part.points:g}, over {len(points)} marked. "
            f"Full marks: {full}. No answer: {outcome.blank}."
        )
    known = [(hint, count) for hint, count in outcome.slips.most_common() if hint]
    slip = ""
    if known:
        what = "slip" if isinstance(part, NumberPart) else "comment where marks were lost"
        slip = f"<p>The commonest {what} ({known[0][1]}):</p><blockquote>{known[0][0]}</blockquote>"
    if unknown := outcome.slips[""]:
        slip += f"<p>Wrong in no way that we recognise: {unknown}.</p>"
    return (
        f'<section id="part-{part.label}"><h3>{part.label}</h3><p>{score}</p>{slip}'
        f"<p>Taught in <b>{inert.comment(outcome.section)}</b>.</p>"
        f"<details><summary>The question</summary>{part.question}</details></section>"
    )
