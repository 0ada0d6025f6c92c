"""Turn the files into the class's rows: one for each student, and one for each file of nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bayesbook.grading.marks import OWNER, SET_ASIDE, Marks, code_for
from bayesbook.grading.owners import DUPLICATE, find_owners
from bayesbook.grading.roster import Enrolled, Roster
from bayesbook.grading.submission import Submission
from lib.practice.receipts import normal_id

ASIDE = "set aside"


@dataclass(frozen=True)
class Gathered:
    """The rows in order of id, the files set aside, and who is who on the roster."""

    rows: list[Submission]
    aside: list[Submission]
    people: dict[str, Enrolled]


def gather(files: Sequence[Submission], roster: Roster | None, marks: Marks) -> Gathered:
    """Apply the marker's decisions, settle repeated ids, and add those who handed nothing in."""

    def decided(file: Submission, what: str) -> str:
        return marks.value(code_for(marks.record, file.key, what))

    counted: list[Submission] = []
    aside: list[Submission] = []
    for file in files:
        (aside if decided(file, SET_ASIDE) else counted).append(file)
    for file in aside:
        file.hold(ASIDE, "You have set this file aside.")
    chosen = {file.key: decided(file, OWNER) for file in counted}
    by_key = find_owners(counted, marks.record, roster, chosen)
    people = {normal_id(file.student): by_key[file.key] for file in counted if file.key in by_key}

    by_student = defaultdict(list)
    for file in counted:
        by_student[normal_id(file.student)].append(file)
    nameless = by_student.pop("", [])
    rows = [row for own in by_student.values() for row in _settle(own, marks)]
    if roster:
        unplaced = sum(file.key not in by_key for file in counted)
        present = set(people.values())
        for person in (person for person in roster.people if person not in present):
            rows.append(_absent(person, unplaced))
            people[normal_id(person.student)] = person
    rows.sort(key=lambda row: (not row.student, normal_id(row.student)))
    return Gathered(rows + nameless, aside, people)


def _settle(own: list[Submission], marks: Marks) -> list[Submission]:
    """One student's files. Those that hold different work may be two people's: each has a row."""
    if len(own) == 1:
        return own
    work = {file.key: frozenset(file.answers(marks.record).items()) for file in own}
    rivals: dict[object, Submission] = {}
    for file in sorted(own, key=lambda one: not work[one.key]):  # and the oldest, with its marks
        spare = rivals and not work[file.key]
        kept = next(iter(rivals.values())) if spare else rivals.setdefault(work[file.key], file)
        if kept is not file:
            kept.files += file.files
            kept.findings["duplicate file"] = "Another file with this id adds no other answers."
            kept.notes += [f"{file.files[0]}: {status}." for status in file.findings]
            if not spare and not (file.doubts or file.holds):  # a clean run of the same answers
                kept.doubts.clear()
            if spare and (file.texts or not file.typed) and "incomplete" in kept.findings:
                kept.hold("other file", "The missing answers may be in another file.")
    if len(rivals) > 1:
        for file in rivals.values():
            file.hold(DUPLICATE, "Files with different answers carry this id.")
            file.notes.append("Set aside the files that should not count, or name their owners.")
    return list(rivals.values())


def _absent(person: Enrolled, unplaced: int) -> Submission:
    whose = f"absent\n{normal_id(person.student) or person.name}"
    row = Submission([], student=person.student, name=person.name, whose=whose)
    if person.student:
        row.hold("not handed in", "No readable file carries this id.")
    else:
        row.hold("no id on roster", "The roster gives this name, but no id.")
    if unplaced:
        row.notes.append(f"Check the files that match nobody ({unplaced}).")
    return row
