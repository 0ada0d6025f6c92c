"""Read a class list, such as a gradebook's export, and find the people in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bayesbook.errors import BookError
from bayesbook.grading import platforms
from bayesbook.grading.sheets import Sheet, column_name, read_sheet
from lib.practice.receipts import normal_id, tidy_id

# In order of preference, for when the submissions do not tell them apart.
ID_COLUMNS = (
    *("student id", "studentid", "sis user id", "id number", "student number", "orgdefinedid"),
    *("org defined id", "sid", "id nummer", "matrikelnummer", "id", "user id", "sis login id"),
    *("username", "anmeldename", "login", "netid", "email address", "email", "e mail adresse"),
    *("identifier", "student"),
)
NAME_COLUMNS = (
    *(("first name", "last name"), ("first name", "surname"), ("given name", "family name")),
    *(("firstname", "lastname"), ("vorname", "nachname"), ("prénom", "nom de famille")),
    *(("prénom", "nom"), ("nombre", "apellido s"), ("full name",), ("vollständiger name",)),
    *(("nom complet",), ("nombre completo",), ("student name",), ("name",), ("student",)),
    *(("last name",), ("surname",)),
)
_KNOWN = {*ID_COLUMNS, *(column for names in NAME_COLUMNS for column in names)}
_NOT_PEOPLE = {"points possible", "student test", "test student", "total", "average"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_PARTICIPANT = re.compile(r"(\D{4,}?) ?(\d+)")  # "Participant 7", in the site's language


@dataclass(frozen=True)
class Enrolled:
    """A person, and their line in the roster."""

    student: str
    name: str
    line: int


class Roster:
    """The class. Unless it is named, the id column is the one with most of the `typed` ids."""

    def __init__(self, path: Path, typed: Set[str], id_column: str = ""):
        self.path = path
        self.sheet = _read(path, id_column)
        self.is_worksheet = _is_worksheet(self.sheet)
        self.column = column_name(id_column) or self._likeliest_column(typed)
        others = set(self.sheet.columns) - {self.column}
        second = tuple(self.sheet.columns[1:2]) if self.is_worksheet else ()
        known = (names for names in NAME_COLUMNS if others.issuperset(names))
        self.name_columns = next(known, second)
        self.people = self._read_people()
        if not self.people:
            raise BookError(f"{path} lists no students")
        self._by_id = _unambiguous(
            (form, person) for person in self.people for form in _forms(person.student)
        )
        self._by_clue = _unambiguous(
            (clue, person) for person in self.people for clue in self._clues(person)
        )

    @property
    def is_canvas(self) -> bool:
        """Whether it is Canvas's export of a gradebook."""
        columns = set(self.sheet.columns)
        return {"id", "section"} <= columns and bool({"student", "lastname"} & columns)

    def with_id(self, typed: str) -> Enrolled | None:
        """Whoever has this id in the id column."""
        return self._by_id.get(normal_id(typed))

    def known_as(self, typed: str) -> Enrolled | None:
        """Whoever has this in any column of ids: a user name, say."""
        return self.with_id(typed) or self._by_clue.get(f"id:{normal_id(typed)}")

    def senders(self, file: str, account: str) -> set[Enrolled]:
        """Whoever uploaded a file, by the platform's word; failing that, anyone in its name."""
        platform, _, number = account.partition(":")
        if uploader := self._by_clue.get(f"{platform}:{normal_id(number)}"):
            return {uploader}
        chosen = platforms.chosen_part(file).removesuffix(".ipynb")
        names = (f"name:{_squashed(piece)}" for piece in re.split(r"[_/]| - ", chosen))
        ids = (f"id:{normal_id(word)}" for word in re.findall(r"[^\W_]{3,}", chosen))
        return {self._by_clue[clue] for clue in (*names, *ids) if clue in self._by_clue}

    def _likeliest_column(self, typed: Set[str]) -> str:
        def matches(column: str) -> tuple[int, bool]:
            cells = {_whole(row[column]) for row in self.sheet.rows.values()} - {""}
            ids = {form for cell in cells for form in _forms(cell)}
            # A column of marks may well hold a short id or two, but it repeats itself.
            plausible = column in _KNOWN or 2 * len(cells) > len(self.sheet.rows)
            return len(ids & typed) * plausible, bool(ids)

        usual = [column for column in ID_COLUMNS if column in self.sheet.columns]
        if self.is_worksheet:  # whose first column is the last resort
            usual.sort(key=self.sheet.columns[0].__eq__)
        return max([*usual, *self.sheet.columns], key=matches)

    def _read_people(self) -> list[Enrolled]:
        people: dict[object, Enrolled] = {}
        for line, row in self.sheet.rows.items():
            name = " ".join(" ".join(row[part] for part in self.name_columns).split())
            first, cell = next(cell for cell in row.values() if cell), row[self.column]
            if _NOT_PEOPLE & {column_name(first), column_name(name)} or not (name or cell):
                continue
            if _ROUNDED.fullmatch(cell):
                raise BookError(
                    f"{self.path}, line {line}: a spreadsheet has rounded the id to {cell}; "
                    "use the original export"
                )
            person = Enrolled(tidy_id(_whole(cell)), name, line)
            if (
                earlier := people.setdefault(normal_id(person.student) or line, person)
            ).name != name:
                raise BookError(
                    f"{self.path}, line {line}: {name} and {earlier.name} share the id "
                    f"{person.student}"
                )
        return list(people.values())

    def _clues(self, person: Enrolled) -> Iterator[str]:
        row = self.sheet.rows[person.line]
        for column in {self.column, *ID_COLUMNS} & row.keys():
            if column == "id" and self.is_canvas:
                yield f"canvas:{normal_id(_whole(row[column]))}"
            if column == self.column or column not in ("id", "student"):
                yield from (f"id:{form}" for form in _forms(_whole(row[column])))
        if self.is_worksheet and (
            participant := _PARTICIPANT.fullmatch(row[self.sheet.columns[0]])
        ):
            yield f"moodle:{participant[2]}"
        words = re.findall(r"[^\W\d_]+", person.name)
        for turn in range(len(words) if len(words) > 1 else 0):  # Ann Lee, or Lee Ann
            yield f"name:{_squashed(''.join(words[turn:] + words[:turn]))}"


def _read(path: Path, id_column: str) -> Sheet:
    wanted = {column_name(id_column)} if id_column else _KNOWN
    needs = repr(id_column) if id_column else "'id' or the like; name yours with --id-column"
    with suppress(BookError):  # a worksheet is known by its shape, in any language
        if not id_column and _is_worksheet(sheet := read_sheet(path, lambda row: len(row) > 6, "")):
            return sheet
    return read_sheet(path, lambda names: not wanted.isdisjoint(names), needs)


def _is_worksheet(sheet: Sheet) -> bool:
    """Whether this is Moodle's grading worksheet for one assignment."""
    first = [_PARTICIPANT.fullmatch(cells[0].strip()) for cells in sheet.cells.values()]
    dated = any(heading.endswith(")") for heading in sheet.headings)
    return dated and all(first) and len({found[1] for found in first if found}) == 1


def _unambiguous(pairs: Iterator[tuple[str, Enrolled]]) -> dict[str, Enrolled]:
    found = defaultdict(set)
    for key, person in pairs:
        found[key].add(person)
    return {key: people.pop() for key, people in found.items() if len(people) == 1}


def _forms(student: str) -> set[str]:
    """An id, and if it is an address, the user name in it."""
    return {normal_id(student), normal_id(student.partition("@")[0])} - {""}


def _squashed(name: str) -> str:
    return "".join(filter(str.isalpha, normal_id(name)))


def _whole(cell: str) -> str:
    """An id less a spreadsheet's decimals or grouping, or the # that Brightspace puts in front."""
    if re.fullmatch(r"\d+[.,]00?|\d{1,3}(?:[,.']\d{3})+(?:[.,]00?)?", cell):
        return re.sub(r"[.,]00?$|\D", "", cell)
    return cell.removeprefix("'").removeprefix("#")
