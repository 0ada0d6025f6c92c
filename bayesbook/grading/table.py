"""`grades.csv`, with the rows that a version 1 folder holds for work that we no longer have."""

from collections.abc import Sequence
from pathlib import Path

from bayesbook.course.record import Record
from bayesbook.grading.scoring import Result
from bayesbook.grading.sheets import FOR_EXCEL, as_cell, csv_text, read_sheet
from lib.practice.receipts import normal_id

FILE = "grades.csv"
EARLIER = "graded earlier"


def grades_csv(results: Sequence[Result], earlier: Sequence[list[str]], record: Record) -> bytes:
    """The table. Each `earlier` row takes the place of its student's "not handed in"."""
    names = [problem.name for problem in record.problems]
    header = ["student", "name", "score", "out_of", "status", *names, "automatic", "file", "notes"]
    rows = [list(map(as_cell, _row(result, record))) for result in results]
    for row in earlier:
        note = "To change this row, or upload it, grade its file again."
        rows.append([*row[:4], f"{row[4]}; {EARLIER}", *row[5:-1], f"{row[-1]} {note}".strip()])
    rows.sort(key=lambda row: (not row[0], normal_id(row[0].removeprefix("'"))))
    return (FOR_EXCEL + csv_text([header, *rows])).encode(errors="replace")


def _row(result: Result, record: Record) -> list[str | float | None]:
    own, held = result.submission, result.score is None
    by_problem = [
        None if held else sum(result.points.get(part.label, 0) for part in problem.parts)
        for problem in record.problems
    ]
    return [
        *(own.student, own.name, result.score, record.out_of, result.status, *by_problem),
        sum(result.automatic.values()) if own.numbers or not held else None,
        " | ".join(own.files),
        " ".join([*result.findings.values(), *own.notes]),
    ]


def version_1_rows(folder: Path) -> list[list[str]]:
    """The rows for files. Version 1 kept no copies of those, so its rows are all that is left."""
    if not (folder / FILE).exists():
        return []
    sheet = read_sheet(folder / FILE, lambda names: names[:2] == ["student", "name"], "'student'")
    return [cells for cells in sheet.cells.values() if cells[-2]]


def not_superseded(earlier: Sequence[list[str]], results: Sequence[Result]) -> list[list[str]]:
    """The earlier rows whose student, or nameless file, has not been graded since."""
    files = [result.submission for result in results if result.submission.files]
    ids = {normal_id(as_cell(one)) for file in files for one in (file.typed, file.student)} - {""}
    names = {as_cell(name) for file in files for name in file.files}
    return [
        row for row in earlier if not (normal_id(row[0]) in ids if row[0] else row[-2] in names)
    ]
