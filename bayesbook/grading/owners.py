"""Decide whose work each file is, from the id typed in it, its name, the roster and the marker."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from bayesbook.course.record import Record
from bayesbook.errors import BookError
from bayesbook.grading import platforms
from bayesbook.grading.roster import Enrolled, Roster
from bayesbook.grading.submission import Submission
from lib.practice.receipts import normal_id

NO_ID, WRONG_ID, DUPLICATE, NOT_ON_ROSTER = "no id", "wrong id", "duplicate id", "not on roster"
# Accepting a row's marks does not settle these: they need an owner, or a file set aside.
IDENTITY = {NO_ID, WRONG_ID, DUPLICATE}
_ANY_FILE = {"handout", "homework", "assignment", "untitled", "copy", "final", "late", "ipynb"}


def find_owners(
    files: Sequence[Submission], record: Record, roster: Roster | None, chosen: dict[str, str]
) -> dict[str, Enrolled]:
    """Set each file's student, and return the people on the roster by their files' keys.

    `chosen` holds the owners that the marker has named.
    """
    open_files = [file for file in files if not chosen[file.key]]
    people = _by_roster(open_files, roster) if roster else {}
    if not roster:
        _by_names_alone(open_files, record)
    for file in files:
        if named := chosen[file.key]:
            file.student = named
            if roster and (person := roster.known_as(named)):
                people[file.key] = person
                file.sent_by_another = bool(roster.senders(file.files[0], file.account) - {person})
        if person := people.get(file.key):
            file.student, file.name = person.student or file.student or person.name, person.name
            if file.typed and normal_id(file.typed) != normal_id(file.student):
                file.notes.append(f"The id typed in it: {file.typed}.")
        elif roster and file.student:
            file.findings[NOT_ON_ROSTER] = "The roster does not have this id; is it mistyped?"
        if not file.student and (file.texts or not file.holds or "not run" in file.holds):
            file.hold(NO_ID, "The notebook holds no student id.")
    if roster and not people and (typed := sorted({file.typed for file in files} - {""})):
        raise BookError(
            f"{roster.path} matches nobody. The notebooks carry ids such as {typed[0]}, and the "
            f"column {roster.column!r} has ids such as {roster.people[0].student or 'none'}. "
            "Export the roster with the ids that students typed, or check --id-column"
        )
    return people


def _by_roster(files: Sequence[Submission], roster: Roster) -> dict[str, Enrolled]:
    people = {}
    typed = [file.typed for file in files if file.typed]
    # Moodle's worksheet, for one, need not hold the ids at all. Then only a repeat is suspect.
    has_the_ids = 2 * sum(roster.known_as(one) is not None for one in typed) > len(typed)
    users: dict[str, set[Enrolled]] = defaultdict(set)
    for file in files:
        senders = roster.senders(file.files[0], file.account)
        claimed = roster.with_id(file.typed)
        if (alias := roster.known_as(file.typed)) in senders:
            claimed = alias
        elif len(senders) == 1:
            if claimed or (file.typed and has_the_ids):
                file.hold(WRONG_ID, "The file comes from a student whose id is not the one in it.")
            [claimed] = senders
        if claimed:
            people[file.key] = claimed
            users[normal_id(file.typed)].add(claimed)
    for file in files:
        shared = file.typed and len(users[normal_id(file.typed)]) > 1
        if shared and people.get(file.key) != roster.known_as(file.typed):
            file.hold(WRONG_ID, "Another student's file has the same id in it.")
    return people


def _by_names_alone(files: Sequence[Submission], record: Record) -> None:
    """With no roster, doubt a file whose name lacks its id, but has a word that could be one."""
    words = {file.key: _words(file) for file in files}
    repeats = Counter(word for own in words.values() for word in own)
    ids = {normal_id(file.typed) for file in files}
    named = sum(normal_id(file.typed) in words[file.key] for file in files)
    customary = named >= 2 and 2 * named > len(files)
    usual = _ANY_FILE | {*re.findall(r"[^\W_]+", record.name.casefold())}
    for file in files:
        own = normal_id(file.typed)
        if not own or "".join(filter(str.isalnum, own)) in re.sub(
            r"\W|_", "", file.files[0].lower()
        ):
            continue
        for word in words[file.key] - usual:
            alike = _shape(word) == _shape(own) and "000" in _shape(own)
            alike &= abs(len(word) - len(own)) < 2
            in_its_place = customary and word.isalpha() == own.isalpha()
            if word in ids or (repeats[word] == 1 and (alike or in_its_place)):
                file.hold(WRONG_ID, "The file's name seems to hold another id.")


def _words(file: Submission) -> set[str]:
    undated = re.sub(
        r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d(?!\d)", "", platforms.chosen_part(file.files[0])
    )
    return {normal_id(word) for word in re.findall(r"[^\W_]{3,}", undated)}


def _shape(word: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[^\W\d]+", "a", word))
